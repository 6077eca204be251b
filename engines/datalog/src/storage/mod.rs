//! Relations: columns of values in the order added, a set of the rows, and indexes that catch up when asked.
//!
//! Rows are only appended, so "the facts that are new to this rule" is a range of row numbers.

mod extent;
mod index;
mod keys;
mod selection;
mod set;
mod slot;
mod tuples;
mod wide;

use std::ops::Range;

use smallvec::SmallVec;

use self::index::Index;
pub use self::index::Span;
pub use self::selection::{Selection, gather, take_lowest};
pub use self::set::Set;
pub use self::tuples::TupleKeys;
use crate::Value;

/// The most facts in one relation. An index takes up to four 32-bit places a row, and half the rows may be retracted.
pub const MAX_ROWS: usize = 500_000_000;

/// So many gaps are not worth closing.
const FEW_GAPS: usize = 2;

/// Some rows, column by column.
pub type Columns<'a> = [&'a [Value]];
pub type ColumnList<'a> = SmallVec<[&'a [Value]; 4]>;

pub fn borrow(columns: &[Vec<Value>]) -> ColumnList<'_> {
    columns.iter().map(Vec::as_slice).collect()
}

fn one_row(values: &[Value]) -> ColumnList<'_> {
    values.chunks(1).collect()
}

#[derive(Default)]
pub struct Relation {
    pub columns: Vec<Vec<Value>>,
    pub set: Set,
    /// One past the last row number.
    end: usize,
    indexes: Vec<Index>,
    /// Which rows are retracted; those past its end are not.
    retracted: Vec<bool>,
    /// Changes whenever the relation is cleared.
    pub epoch: u64,
}

impl Relation {
    pub fn new(arity: usize) -> Self {
        Relation { columns: vec![Vec::new(); arity], ..Relation::default() }
    }

    pub fn arity(&self) -> usize {
        self.columns.len()
    }

    pub fn len(&self) -> usize {
        self.set.len()
    }

    pub fn end(&self) -> usize {
        self.end
    }

    pub fn has_gaps(&self) -> bool {
        !self.retracted.is_empty()
    }

    pub fn is_live(&self, row: u32) -> bool {
        self.retracted.get(row as usize) != Some(&true)
    }

    pub fn live_rows(&self) -> impl Iterator<Item = u32> {
        (0..self.end as u32).filter(|&row| self.is_live(row))
    }

    pub fn row(&self, row: u32) -> impl ExactSizeIterator<Item = Value> {
        self.columns.iter().map(move |column| column[row as usize])
    }

    pub fn bytes(&self) -> usize {
        let cells: usize = self.columns.iter().map(Vec::capacity).sum();
        cells * size_of::<Value>() + self.set.bytes() + self.indexes.iter().map(Index::bytes).sum::<usize>()
    }

    pub fn contains(&self, values: &[Value], selection: &mut Selection) -> bool {
        self.set.select(&one_row(values), 1, true, selection);
        !selection.is_empty()
    }

    /// Adds the rows that are new, and leaves them selected.
    pub fn insert(&mut self, columns: &Columns, len: usize, selection: &mut Selection) {
        self.set.insert(columns, len, selection);
        for (target, column) in self.columns.iter_mut().zip(columns) {
            gather(target, column, selection);
        }
        self.end += selection.len();
    }

    pub fn insert_row(&mut self, values: &[Value], selection: &mut Selection) -> bool {
        self.insert(&one_row(values), 1, selection);
        !selection.is_empty()
    }

    /// Moves in `len` rows that are already in the set.
    pub fn append(&mut self, columns: &mut [Vec<Value>], len: usize) {
        for (target, column) in self.columns.iter_mut().zip(columns) {
            if target.capacity() == 0 && column.len() * 2 >= column.capacity() {
                std::mem::swap(target, column);
            }

            target.append(column);
        }
        self.end += len;
    }

    pub fn retract(&mut self, values: &[Value]) {
        let Some(row) = self.position(values) else { return };
        self.set.remove(&one_row(values));
        for index in &mut self.indexes {
            index.catch_up(&self.columns, self.end);
            index.remove(&self.columns, row);
        }
        self.retracted.resize(self.end, false);
        self.retracted[row as usize] = true;
    }

    /// If most rows are retracted, numbers the others afresh, and gives the numbers that they had.
    pub fn close_gaps(&mut self) -> Option<Vec<u32>> {
        (2 * self.len() + FEW_GAPS < self.end).then(|| {
            let (live, epoch) = (Vec::from_iter(self.live_rows()), self.epoch);
            let columns = self.project(0..self.arity(), &live);
            self.clear();
            self.insert(&borrow(&columns), live.len(), &mut Selection::default());
            self.epoch = epoch;
            live
        })
    }

    /// A copy of the live rows, with no indexes.
    pub fn compacted(&self) -> Relation {
        let (live, mut copy) = (Vec::from_iter(self.live_rows()), Relation::new(self.arity()));
        copy.insert(&borrow(&self.project(0..self.arity(), &live)), live.len(), &mut Selection::default());
        copy
    }

    pub fn project(&self, columns: impl IntoIterator<Item = usize>, rows: &[u32]) -> Vec<Vec<Value>> {
        let project = |column: usize| rows.iter().map(|&row| self.columns[column][row as usize]).collect();
        columns.into_iter().map(project).collect()
    }

    /// Index numbers stay valid, since plans hold them.
    pub fn clear(&mut self) {
        self.columns.fill(Vec::new());
        self.indexes.iter_mut().for_each(Index::clear);
        (self.set, self.end, self.retracted) = Default::default();
        self.epoch += 1;
    }

    /// The number of the index on these columns.
    pub fn index_on(&mut self, key: &[usize]) -> usize {
        self.indexes.iter().position(|index| index.key == key).unwrap_or_else(|| {
            self.indexes.push(Index::new(key.to_vec()));
            self.indexes.len() - 1
        })
    }

    /// How many rows an index on these columns has yet to take in.
    pub fn unindexed(&self, key: &[usize]) -> usize {
        self.end - self.indexes.iter().find(|index| index.key == key).map_or(0, Index::end)
    }

    pub fn catch_up(&mut self, index: usize) {
        self.indexes[index].catch_up(&self.columns, self.end);
    }

    /// Finds the rows within `range` for each of `len` keys, as spans of the slice returned. Some may be retracted.
    pub fn find(&self, index: usize, keys: &Columns, len: usize, range: Range<usize>, spans: &mut Vec<Span>) -> &[u32] {
        self.indexes[index].find(&self.columns, keys, len, range, spans);
        self.indexes[index].rows()
    }

    /// The rows with these values in these columns. Some may be retracted.
    pub fn rows_with(&mut self, key: &[usize], values: &[Value]) -> &[u32] {
        let (index, mut spans) = (self.index_on(key), Vec::new());
        self.catch_up(index);
        let rows = self.find(index, &one_row(values), 1, 0..self.end, &mut spans);
        &rows[spans[0].range()]
    }

    pub fn position(&mut self, values: &[Value]) -> Option<u32> {
        let key: SmallVec<[usize; 4]> = (0..values.len()).collect();
        // A fact that was retracted and added again is live in its last row only.
        self.rows_with(&key, values).last().copied().filter(|&row| self.is_live(row))
    }

    /// Up to `size` values, spread over `rows`. Each seed draws differently.
    pub fn sample(&self, column: usize, rows: Range<usize>, size: usize, seed: u64) -> impl Iterator<Item = Value> {
        let values = &self.columns[column][rows];
        let stretches = values.chunks(values.len().div_ceil(size).max(1)).zip(seed << 32..);
        stretches.map(|(stretch, draw)| stretch[spread(draw) as u32 as usize % stretch.len()])
    }

    /// Makes room for this many more rows.
    pub fn reserve(&mut self, more: usize) {
        self.columns.iter_mut().for_each(|column| column.reserve(more));
        self.set.expect(more);
    }
}

/// Up to two values exactly, and a hash of more.
#[inline]
fn fingerprint(columns: &Columns, row: usize) -> u64 {
    match columns {
        [only] => u64::from(only[row].0),
        [first, second] => u64::from(first[row].0) << 32 | u64::from(second[row].0),
        _ => columns.iter().fold(1, |print, column| spread(print).wrapping_add(u64::from(column[row].0))),
    }
}

#[inline]
fn spread(print: u64) -> u64 {
    let product = u128::from(print ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}
