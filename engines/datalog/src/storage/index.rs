//! An index: for each value of some columns, the numbers of the rows that have it, side by side and ascending.
//!
//! ```text
//! groups   | start len capacity |  one for each key
//!              v
//! rows     … | 3 8 9 14 _ _ _ _ | …   a full group moves to the end, with twice the room
//! ```

use std::ops::Range;

use hashbrown::HashTable;

use super::extent::Extent;
use super::{ColumnList, Columns, fingerprint, spread};
use crate::Value;

pub struct Index {
    pub key: Vec<usize>,
    /// The rows below this are indexed.
    end: usize,
    /// Of the first key column.
    extent: Extent,
    /// Finds a key's group. Without it there is one key column, and its offset in `extent` is the group's number.
    directory: Option<HashTable<Entry>>,
    groups: Vec<Group>,
    rows: Vec<u32>,
}

struct Entry {
    print: u64,
    group: u32,
    /// A row with this key.
    example: u32,
}

#[derive(Clone, Copy, Default)]
struct Group {
    start: u32,
    len: u32,
    capacity: u32,
    /// What `len` will be when the index has caught up.
    target: u32,
}

/// A run of [`Index::rows`].
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Index {
    pub fn new(key: Vec<usize>) -> Self {
        Index { key, end: 0, extent: Extent::default(), directory: None, groups: Vec::new(), rows: Vec::new() }
    }

    pub fn clear(&mut self) {
        *self = Index::new(std::mem::take(&mut self.key));
    }

    pub fn bytes(&self) -> usize {
        let directory = self.directory.as_ref().map_or(0, HashTable::allocation_size);
        directory + self.groups.capacity() * size_of::<Group>() + self.rows.capacity() * size_of::<u32>()
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// Takes in the relation's rows up to `end`.
    pub fn catch_up(&mut self, columns: &[Vec<Value>], end: usize) {
        if self.end == end {
            return;
        }
        let key = self.key_columns(columns);
        self.choose_directory(&key, end);
        let new = self.end..end;
        self.end = end;
        match &mut self.directory {
            None => {
                let extent = self.extent;
                self.file(new.start, key[0][new].iter().map(|&value| extent.offset(value)));
            }
            Some(directory) => {
                let number = |row: usize| {
                    let print = fingerprint(&key, row);
                    let fresh = Entry { print, group: directory.len() as u32, example: row as u32 };
                    let entry =
                        directory.entry(spread(print), has_key(print, &key, &key, row), |old| spread(old.print));
                    entry.or_insert(fresh).get().group
                };
                let numbers: smallvec::SmallVec<[u32; 8]> = new.clone().map(number).collect();
                self.groups.resize(directory.len(), Group::default());
                self.file(new.start, numbers.iter().copied());
            }
        }
    }

    /// Starts again if the keys have outgrown an array of groups, or have become dense enough for one.
    fn choose_directory(&mut self, key: &Columns, end: usize) {
        let extent = match key {
            [column] if self.end == 0 => Extent::of(column[0]).covering(column),
            [column] => self.extent.covering(&column[self.end..]),
            _ => Extent::default().with_bits(32),
        };
        let direct = u64::from(extent.mask) < (64 * end as u64).min(4 * end as u64 + (1 << 16));
        let unchanged =
            if direct { self.directory.is_none() && extent == self.extent } else { self.directory.is_some() };
        if self.end == 0 || !unchanged {
            self.clear();
            match direct {
                true => self.groups = vec![Group::default(); extent.mask as usize + 1],
                false => self.directory = Some(HashTable::new()),
            }
        }
        self.extent = extent;
    }

    /// Files rows from `first` on under their groups. Counting first lets a group move at most once.
    fn file(&mut self, first: usize, numbers: impl ExactSizeIterator<Item = u32> + Clone) {
        for number in numbers.clone() {
            self.groups[number as usize].target += 1;
        }

        for number in numbers.clone() {
            let group = &mut self.groups[number as usize];
            if group.target > group.capacity {
                let (start, capacity) = (self.rows.len(), group.room());
                if start + capacity as usize > self.rows.capacity() {
                    self.repack();
                    break;
                }
                self.rows.extend_from_within(group.span().range());
                self.rows.resize(start + capacity as usize, 0);
                (group.start, group.capacity) = (start as u32, capacity);
            }
        }
        for (row, number) in (first as u32..).zip(numbers) {
            let group = &mut self.groups[number as usize];
            self.rows[(group.start + group.len) as usize] = row;
            group.len += 1;
        }
    }

    /// Moves every group to a new array, with room for its target and without the places that groups have left.
    fn repack(&mut self) {
        let total: usize = self.groups.iter().map(|group| group.room() as usize).sum();
        let spare = if self.rows.is_empty() { 0 } else { total / 2 + self.groups.len() / 4 };
        let mut rows = Vec::with_capacity((total + spare).min(u32::MAX as usize));
        rows.resize(total, 0);
        let mut free = 0;
        for group in &mut self.groups {
            if group.len > 0 {
                rows[free as usize..][..group.len as usize].copy_from_slice(&self.rows[group.span().range()]);
            }
            (group.start, group.capacity) = (free, group.room());
            free += group.capacity;
        }
        self.rows = rows;
    }

    /// Takes out an indexed row, so that a key whose facts come and go does not gather dead ones.
    pub fn remove(&mut self, columns: &[Vec<Value>], row: u32) {
        let (key, at) = (self.key_columns(columns), row as usize);
        let number = self.directory.as_ref().map_or_else(
            || self.extent.offset(key[0][at]),
            |directory| {
                let print = fingerprint(&key, at);
                directory.find(spread(print), has_key(print, &key, &key, at)).expect("the row is indexed").group
            },
        );
        let group = &mut self.groups[number as usize];
        let rows = &mut self.rows[group.span().range()];
        let place = rows.partition_point(|&other| other < row);
        // Whichever side is shorter moves.
        if 2 * place + 1 < rows.len() {
            rows.copy_within(..place, 1);
            (group.start, group.capacity) = (group.start + 1, group.capacity - 1);
        } else {
            rows.copy_within(place + 1.., place);
        }
        (group.len, group.target) = (group.len - 1, group.target - 1);
    }

    /// How many of the relation's rows are indexed.
    pub fn end(&self) -> usize {
        self.end
    }

    /// Finds, for each of `len` keys, its rows within `range`. `columns` are the relation's.
    pub fn find(&self, columns: &[Vec<Value>], keys: &Columns, len: usize, range: Range<usize>, spans: &mut Vec<Span>) {
        let span = |group: u32| self.groups.get(group as usize).map_or(Span::default(), Group::span);
        spans.clear();
        match &self.directory {
            None if self.end == 0 => spans.resize(len, Span::default()),
            None => spans.extend(keys[0][..len].iter().map(|&value| span(self.extent.offset(value)))),
            Some(directory) => {
                let own = self.key_columns(columns);
                spans.extend((0..len).map(|row| {
                    let print = fingerprint(keys, row);
                    let entry = directory.find(spread(print), has_key(print, &own, keys, row));
                    entry.map_or(Span::default(), |entry| span(entry.group))
                }));
            }
        }
        if range.start > 0 || range.end < self.end {
            spans.iter_mut().for_each(|span| *span = self.trim(*span, &range));
        }
    }

    fn trim(&self, span: Span, range: &Range<usize>) -> Span {
        let rows = &self.rows[span.range()];
        let below = |limit: usize| match rows {
            [.., last] if (*last as usize) < limit => span.len,
            _ if limit == 0 => 0,
            _ => rows.partition_point(|&row| (row as usize) < limit) as u32,
        };
        let skipped = below(range.start);
        Span { start: span.start + skipped, len: below(range.end) - skipped }
    }

    fn key_columns<'a>(&self, columns: &'a [Vec<Value>]) -> ColumnList<'a> {
        self.key.iter().map(|&column| &columns[column][..]).collect()
    }
}

impl Group {
    fn span(&self) -> Span {
        Span { start: self.start, len: self.len }
    }

    /// The capacity that the group needs.
    fn room(&self) -> u32 {
        if self.target > self.capacity { self.target.max(2 * self.len) } else { self.capacity }
    }
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// The fingerprint of up to two columns is the key itself.
fn has_key(print: u64, own: &Columns, keys: &Columns, row: usize) -> impl Fn(&Entry) -> bool {
    move |entry| {
        entry.print == print
            && (own.len() <= 2 || own.iter().zip(keys).all(|(own, key)| own[entry.example as usize] == key[row]))
    }
}
