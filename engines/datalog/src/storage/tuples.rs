//! Tuples as single words, which make small and quick keys for a map.

use hashbrown::HashMap;

use super::Columns;

/// Two values are a word as they are. Before each further one, the word so far is swapped for a number.
#[derive(Default)]
pub struct TupleKeys {
    prefixes: HashMap<u64, u32>,
}

impl TupleKeys {
    /// Rows of the same width have the same key only if they are equal.
    #[inline]
    pub fn of(&mut self, columns: &Columns, row: usize) -> u64 {
        let mut key = 0;
        for (place, column) in columns.iter().enumerate() {
            if place >= 2 {
                let next = self.prefixes.len() as u32;
                key = u64::from(*self.prefixes.entry(key).or_insert(next));
            }
            key = key << 32 | u64::from(column[row].0);
        }
        key
    }
}
