//! A set of rows that are too wide to pack.

use hashbrown::HashTable;

use super::{Columns, fingerprint, spread};
use crate::Value;

#[derive(Default)]
pub struct WideRows {
    /// Each row's fingerprint, and where it starts in `cells`.
    table: HashTable<(u64, usize)>,
    cells: Vec<Value>,
}

impl WideRows {
    pub fn contains(&self, columns: &Columns, row: usize) -> bool {
        let print = fingerprint(columns, row);
        self.table.find(spread(print), is_row(&self.cells, print, columns, row)).is_some()
    }

    /// Whether the row was new.
    pub fn insert(&mut self, columns: &Columns, row: usize) -> bool {
        let is_new = !self.contains(columns, row);
        if is_new {
            let print = fingerprint(columns, row);
            self.table.insert_unique(spread(print), (print, self.cells.len()), |&(print, _)| spread(print));
            self.cells.extend(columns.iter().map(|column| column[row]));
        }
        is_new
    }

    pub fn remove(&mut self, columns: &Columns, row: usize) {
        let print = fingerprint(columns, row);
        if let Ok(entry) = self.table.find_entry(spread(print), is_row(&self.cells, print, columns, row)) {
            entry.remove();
        }
    }

    pub fn bytes(&self) -> usize {
        self.table.allocation_size() + self.cells.capacity() * size_of::<Value>()
    }
}

fn is_row(cells: &[Value], print: u64, columns: &Columns, row: usize) -> impl Fn(&(u64, usize)) -> bool {
    move |&(other, start)| {
        other == print && columns.iter().zip(&cells[start..]).all(|(column, &cell)| column[row] == cell)
    }
}
