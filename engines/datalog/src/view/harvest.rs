//! Storing the heads that one join finds.

use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

use super::Witnesses;
use crate::join::Matches;
use crate::storage::{Relation, Selection, Set, gather};
use crate::{MAX_ROWS, Value};

/// A forecast of fewer rows than this is not worth acting on.
const LARGE: usize = 1 << 19;

/// New rows enter the set at once, but are held back from the columns, which the join may be reading.
pub(super) struct Harvest<'a> {
    pub set: &'a RwLock<Set>,
    pub columns: &'a mut [Vec<Value>],
    pub selection: &'a mut Selection,
    /// Where to record derivations, and the number of the task.
    pub witnesses: Option<(&'a mut Witnesses, usize)>,
    pub new: usize,
}

impl<'a> Harvest<'a> {
    /// Gives how many heads were new, or `None` if the relation is full.
    pub fn take(&mut self, matches: &Matches) -> Option<usize> {
        if matches.len == 0 {
            return Some(0);
        }
        let (heads, bindings) = matches.columns.split_at(self.columns.len());
        let mut set = Some(self.set()).filter(|set| set.len() + matches.len <= MAX_ROWS)?;
        set.insert(heads, matches.len, self.selection);
        drop(set);
        self.columns.iter_mut().zip(heads).for_each(|(held, column)| gather(held, column, self.selection));
        if let Some((Witnesses { rows, values }, task)) = &mut self.witnesses {
            for &row in self.selection.iter() {
                rows.push((*task, values.len()));
                values.extend(bindings.iter().map(|column| column[row as usize]));
            }
        }
        self.new += self.selection.len();
        Some(self.selection.len())
    }

    /// Makes room for about this many more rows in one go, since growing by steps takes twice the time and memory.
    pub fn forecast(&mut self, rows: usize) {
        if (LARGE..MAX_ROWS / 2).contains(&rows) {
            let generous = rows + rows / 4;
            self.set().expect(generous);
            self.columns.iter_mut().for_each(|column| column.reserve_exact(generous));
        }
    }

    /// Gives the relation its set back, with the new rows.
    pub fn finish(self, relation: &mut Relation) {
        relation.set = std::mem::take(&mut self.set());
        if self.new > 0 {
            relation.append(self.columns, self.new);
        }
    }

    fn set(&self) -> RwLockWriteGuard<'a, Set> {
        self.set.write().unwrap_or_else(PoisonError::into_inner)
    }
}
