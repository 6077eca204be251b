//! Hosts for codebooks, which turn any list of values into words for a store of states, and back.
//!
//! Each position in the list interns its own values, and a word is a value's number.

use std::cell::Cell;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use smallvec::{SmallVec, smallvec};

use super::handles::{HandleTo, State};
use super::lists::check_length;
use super::{Host, host};
use crate::budget;
use crate::error::{Result, fail};
use crate::value::{Handle, List, Map, Set, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(codebook_new(length, max_bytes), "A codebook for lists of this length."),
    host!(
        codebook_encode(book, words, xs),
        "`words` with a word added for each of `xs`. It fails once the book is too large."
    ),
    host!(codebook_decode(book, words, at), "The list whose words start at index `at`."),
    host!(codebook_bytes(book), "About how much memory its values take."),
];

/// What an interned value costs besides its footprint: its hash and its place in the index.
const BYTES_PER_ENTRY: usize = 24;
/// What a block on the heap costs besides its contents.
const BYTES_PER_BLOCK: usize = 32;
/// What a member of a large set or map costs in its hash index and in room to grow.
const BYTES_PER_INDEXED: usize = 32;

struct Codebook {
    columns: Vec<Column>,
    bytes: usize,
    max_bytes: usize,
}

#[derive(Clone, Default)]
struct Column {
    values: IndexSet<Value, FixedState>,
    /// Most of a state comes through an operation untouched, and then needs no hashing.
    last_decoded: Cell<usize>,
}

impl State for Codebook {
    const KIND: &'static str = "codebook";
    const DESCRIPTION: &'static str = "a codebook";
}

fn codebook_new(world: &mut World, length: usize, max_bytes: usize) -> Result<Handle> {
    check_length(length)?;
    budget::ask(length * size_of::<Column>())?;
    Ok(Codebook { columns: vec![Column::default(); length], bytes: 0, max_bytes }.into_handle(world))
}

fn codebook_encode(world: &mut World, book: HandleTo<Codebook>, mut words: List, values: List) -> Result<List> {
    let book = &mut *book.change(world)?;
    if values.len() != book.columns.len() {
        fail!("this codebook is for lists of length {}, but got one of {}", book.columns.len(), values.len());
    } else if book.bytes > book.max_bytes {
        fail!("this codebook has outgrown its {} bytes", book.max_bytes);
    }
    check_length(words.len() + values.len())?;
    for (column, value) in book.columns.iter_mut().zip(values.iter()) {
        if column.values.get_index(column.last_decoded.get()).is_some_and(|last| last.is_identical(&value)) {
            words.push(column.last_decoded.get().into());
            continue;
        }
        let (number, is_new) = column.values.insert_full(value);
        book.bytes += if is_new { BYTES_PER_ENTRY + footprint(&column.values[number]) } else { 0 };
        words.push(number.into());
    }
    Ok(words)
}

/// It only notes a hint, so the book need not be the caller's own.
fn codebook_decode(book: HandleTo<Codebook>, words: List, at: usize) -> Result<List> {
    let decode = |(column, index): (&Column, usize)| {
        let number = words.get(at.saturating_add(index))?.as_int()? as usize;
        column.last_decoded.set(number);
        column.values.get_index(number).cloned()
    };
    let values: Option<SmallVec<[Value; 8]>> = book.read().columns.iter().zip(0..).map(decode).collect();
    values.map_or_else(
        || fail!("the words from index {at} are not from this codebook"),
        |values| Ok(List::from_iter(values)),
    )
}

fn codebook_bytes(book: HandleTo<Codebook>) -> usize {
    book.read().bytes
}

/// The bytes that a value would take if it shared nothing. That bounds the time spent hashing it as well.
fn footprint(value: &Value) -> usize {
    let mut pending: SmallVec<[Value; 16]> = smallvec![value.clone()];
    let mut bytes = 0;
    while let Some(value) = pending.pop().filter(|_| budget::check().is_ok()) {
        bytes += size_of::<Value>();
        if value.tag().is_heap() {
            bytes += BYTES_PER_BLOCK + value.as_str().map_or(0, str::len);
        }
        if let Some(set) = value.view::<Set>().or_else(|| value.view().map(Map::keys)) {
            bytes += if set.is_in_order() { 0 } else { set.len() * BYTES_PER_INDEXED };
            pending.extend(set.members().iter().cloned());
        }
        if let Some(map) = value.view::<Map>() {
            pending.extend(map.values().iter().cloned());
        } else if let Some(list) = value.view::<List>() {
            pending.extend(list.iter());
        }
    }
    bytes
}
