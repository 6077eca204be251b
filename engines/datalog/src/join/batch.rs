//! Batches of matches, and the buffers that joins reuse.

use crate::storage::{ColumnList, Selection, Span};
use crate::{Value, Variable};

/// A join passes on about this many matches at a time, which keeps its columns in the nearest caches.
pub(super) const BATCH: usize = 2048;

#[derive(Default)]
pub(super) struct Batch {
    pub len: usize,
    /// A column for each variable. It is empty until the variable is bound, and once nothing needs it.
    columns: Vec<Vec<Value>>,
}

impl Batch {
    pub fn reset(&mut self, variables: usize, len: usize) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.columns.resize(variables.max(self.columns.len()), Vec::new());
        self.len = len;
    }

    pub fn select(&self, variables: &[Variable]) -> ColumnList<'_> {
        variables.iter().map(|&variable| &self[variable][..]).collect()
    }

    pub fn retain(&mut self, selection: &Selection) {
        if selection.len() < self.len {
            for column in self.columns.iter_mut().filter(|column| !column.is_empty()) {
                selection.compact(column);
                column.truncate(selection.len());
            }
            self.len = selection.len();
        }
    }

    pub fn one_row(&self, row: usize) -> Batch {
        Batch {
            len: 1,
            columns: self.columns.iter().map(|column| column.get(row).copied().into_iter().collect()).collect(),
        }
    }
}

impl std::ops::Index<Variable> for Batch {
    type Output = Vec<Value>;

    fn index(&self, variable: Variable) -> &Vec<Value> {
        &self.columns[variable.0 as usize]
    }
}

impl std::ops::IndexMut<Variable> for Batch {
    fn index_mut(&mut self, variable: Variable) -> &mut Vec<Value> {
        &mut self.columns[variable.0 as usize]
    }
}

/// Matches paired with the rows that extend them.
pub(super) struct Pairs {
    pub len: usize,
    pub matches: [u32; BATCH + STRIDE],
    pub rows: [u32; BATCH + STRIDE],
}

/// Runs no longer than this are copied whole, without a loop whose length cannot be predicted.
const STRIDE: usize = 8;

impl Default for Pairs {
    fn default() -> Self {
        Pairs { len: 0, matches: [0; _], rows: [0; _] }
    }
}

impl Pairs {
    pub fn is_full(&self) -> bool {
        self.len >= BATCH
    }

    /// Pairs a match with as much of the span as fits, and shortens the span. With no `rows`, it is a range of rows.
    #[inline]
    pub fn take(&mut self, position: u32, span: &mut Span, rows: Option<&[u32]>) {
        let (start, mut taken) = (span.start as usize, span.len as usize);
        if taken <= STRIDE
            && let Some(stride) = rows.and_then(|rows| rows.get(start..start + STRIDE))
        {
            self.matches[self.len..][..STRIDE].fill(position);
            self.rows[self.len..][..STRIDE].copy_from_slice(stride);
        } else {
            taken = taken.min(BATCH - self.len);
            self.matches[self.len..][..taken].fill(position);
            let target = &mut self.rows[self.len..][..taken];
            match rows {
                Some(rows) => target.copy_from_slice(&rows[start..][..taken]),
                None => target.iter_mut().zip(span.start..).for_each(|(target, row)| *target = row),
            }
        }
        self.len += taken;
        *span = Span { start: span.start + taken as u32, len: span.len - taken as u32 };
    }
}

/// What one loop of a join works with.
#[derive(Default)]
pub(super) struct Level {
    pub batch: Batch,
    pub spans: Vec<Span>,
}

/// Buffers kept between joins, so that a small one allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(super) levels: Vec<Level>,
    pub(super) pairs: Option<Box<Pairs>>,
    pub(super) spans: Vec<Span>,
    pub(super) selection: Selection,
}
