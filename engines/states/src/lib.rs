//! The visited set of a state-space search.
//!
//! A state is a fixed number of words, whose meaning is the caller's affair. States are compared in full, so two are
//! never confused. They are numbered in the order found, which makes the store its own breadth-first queue. Each
//! remembers only the state that it was first reached from: whoever wants an edge generates it again.

use std::hash::BuildHasher;
use std::iter;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// How many states were found before this one.
pub type StateId = u32;

/// The most states that a store can number.
pub const MAX_STATES: usize = StateId::MAX as usize;

pub struct Store {
    width: usize,
    /// The states end to end, by id.
    words: Vec<u64>,
    /// By id. A state that has no parent is its own.
    parents: Vec<StateId>,
    table: HashTable<StateId>,
}

impl Store {
    /// A store for states of `width` words.
    pub fn new(width: usize) -> Store {
        Store { width, words: Vec::new(), parents: Vec::new(), table: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    /// The memory that the store has written to.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.parents) + self.table.allocation_size()
    }

    #[inline]
    pub fn state(&self, id: StateId) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<StateId> {
        self.table.find(hash(state), |&id| self.state(id) == state).copied()
    }

    /// Adds a state, and gives its id if it is new.
    ///
    /// # Panics
    /// If the state has the wrong width, the parent is not in the store, or there would be over [`MAX_STATES`].
    #[inline]
    pub fn insert(&mut self, state: &[u64], parent: Option<StateId>) -> Option<StateId> {
        if self.find(state).is_some() {
            return None;
        }
        assert!(state.len() == self.width && self.len() < MAX_STATES);
        let id = self.len() as StateId;
        assert!(parent.is_none_or(|parent| parent < id));
        if self.table.len() == self.table.capacity() {
            self.grow();
        }
        self.words.extend_from_slice(state);
        self.parents.push(parent.unwrap_or(id));
        self.index(id);
        Some(id)
    }

    /// The ids from this state back to one that has no parent.
    pub fn ancestry(&self, id: StateId) -> impl Iterator<Item = StateId> {
        iter::successors(Some(id), |&child| Some(self.parents[child as usize]).filter(|&parent| parent != child))
    }

    #[inline]
    fn index(&mut self, id: StateId) {
        self.table.insert_unique(hash(self.state(id)), id, |_| unreachable!("the table has room"));
    }

    /// Rebuilds the table from the states, which reads them in sequence and never holds two tables at once.
    #[cold]
    fn grow(&mut self) {
        self.table = HashTable::new();
        self.table = HashTable::with_capacity((2 * self.len()).max(16));
        (0..self.len() as StateId).for_each(|id| self.index(id));
    }
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    FixedState::default().hash_one(state)
}
