//! From states back to their ids. The search never asks that, so the shards spend no memory on it.

use crate::StateId;
use crate::shard::{hash, same};

/// No state has this id, since there are at most `MAX_STATES`.
const FREE: StateId = StateId::MAX;

/// An open-addressed table of ids, at most half full. The states stay where the store has them.
pub struct Index {
    slots: Vec<StateId>,
}

impl Index {
    /// Of states that lie end to end, and are all different.
    pub fn new(words: &[u64], width: usize) -> Index {
        let mut index = Index { slots: vec![FREE; (2 * words.len() / width + 1).next_power_of_two()] };
        crate::specialised!(width = width, {
            for (state, id) in words.chunks_exact(width).zip(0..) {
                let free = index.probe(state, |_| false);
                index.slots[free] = id;
            }
        });
        index
    }

    /// The id among `words` of the state that each record starts with.
    pub fn ids(&self, words: &[u64], width: usize, records: &[u64], stride: usize) -> Vec<Option<StateId>> {
        crate::specialised!(width = width, {
            let states = || records.chunks_exact(stride).map(|record| &record[..width]);
            // This pass has no branch on what it reads, so its cache misses overlap.
            let guesses = Vec::from_iter(states().map(|state| self.slots[self.home(state)]));
            let settle = |(state, guess): (&[u64], StateId)| {
                let is_it = |id: StateId| same(&words[id as usize * width..][..width], state);
                let id = if guess == FREE || is_it(guess) { guess } else { self.slots[self.probe(state, is_it)] };
                (id != FREE).then_some(id)
            };
            states().zip(guesses).map(settle).collect()
        })
    }

    #[inline(always)]
    fn home(&self, state: &[u64]) -> usize {
        hash(state) as usize & (self.slots.len() - 1)
    }

    /// The first slot from the state's home on that is free, or whose id `is_it`.
    #[inline(always)]
    fn probe(&self, state: &[u64], is_it: impl Fn(StateId) -> bool) -> usize {
        let mut at = self.home(state);
        while self.slots[at] != FREE && !is_it(self.slots[at]) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }
}
