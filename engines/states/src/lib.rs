//! The visited set of a breadth-first search, which many threads fill as if they were one.
//!
//! A state is a fixed number of words, whose meaning is the caller's affair. States are compared in full, so two are
//! never confused. They are numbered in the order found, which makes the store its own queue. Each remembers only the
//! state that it was first reached from: whoever wants an edge generates it again.
//!
//! The search goes in rounds. The tasks of each step may run in any order, on any threads:
//!
//! | Step | Tasks | Does |
//! |---|---|---|
//! | [`Store::open`] | 1 | splits the next states in the queue into batches |
//! | [`Store::offer`] | one a batch | deals a batch's successors out into parcels, one for each shard |
//! | [`Store::sift`] | one a shard | passes the shard's parcels through it in batch order, and keeps what is new |
//! | [`Store::fresh`] | one a batch | puts a batch's new states back in order, for the caller to check |
//! | [`Store::close`] | 1 | numbers them |
//!
//! Every copy of a state goes to the same shard, which meets the earliest first. So the numbering is just what one
//! thread would give. A shard sees nothing but parcels, and could as well be on another machine.

mod index;
mod shard;

use std::iter;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, OnceLock};

use index::Index;
use shard::{Shard, hash};

/// How many states were found before this one.
pub type StateId = u32;

/// The most states that a store can number.
pub const MAX_STATES: usize = StateId::MAX as usize;

/// Many more than there are threads, so that they share the work evenly and no table is large when it doubles.
pub const SHARDS: usize = 16;

/// Successors end to end. Each is its words and then a label: its rank in its batch above its parent's id.
type Parcel = Vec<u64>;

#[derive(Default)]
struct Batch {
    parcels: [Mutex<Parcel>; SHARDS],
    fresh: Mutex<Parcel>,
}

pub struct Store {
    width: usize,
    max_states: usize,
    /// The states end to end, by id.
    words: Vec<u64>,
    /// By id. A start is its own parent.
    parents: Vec<StateId>,
    shards: [Mutex<Shard>; SHARDS],
    /// Made when it is first needed, and dropped when states are added.
    index: OnceLock<Index>,
    /// The states of this round.
    open: Range<usize>,
    batch_size: usize,
    batch_count: usize,
    /// Kept from round to round, for their buffers.
    batches: Vec<Batch>,
    has_overflowed: bool,
    depth: usize,
    /// The first state at that depth.
    deepest: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no task has panicked")
}

/// A shard's table goes by the high bits.
#[inline]
fn shard_of(state: &[u64]) -> usize {
    hash(state) as usize % SHARDS
}

/// Runs the body with the width as a constant if it is small, which turns loops over words into single instructions.
macro_rules! specialised {
    ($width:ident = $value:expr, $body:expr) => {
        match $value {
            1 => $crate::specialised!(@$width = 1, $body),
            2 => $crate::specialised!(@$width = 2, $body),
            3 => $crate::specialised!(@$width = 3, $body),
            other => $crate::specialised!(@$width = other, $body),
        }
    };
    (@$width:ident = $value:expr, $body:expr) => {{
        let $width: usize = $value;
        $body
    }};
}
use specialised;

impl Store {
    /// A store that holds `starts`, which lie end to end, and keeps no more than `max_states`.
    ///
    /// # Panics
    /// If `width` is 0.
    pub fn new(starts: &[u64], width: usize, max_states: usize) -> Store {
        let mut store = Store {
            width,
            max_states: max_states.clamp(1, MAX_STATES),
            words: Vec::new(),
            parents: Vec::new(),
            shards: Default::default(),
            index: OnceLock::new(),
            open: 0..0,
            batch_size: 1,
            batch_count: 0,
            batches: Vec::new(),
            has_overflowed: false,
            depth: 0,
            deepest: 0,
        };
        for start in starts.chunks_exact(width) {
            if !lock(&store.shards[shard_of(start)]).admit(start, store.is_full()) {
                continue;
            }
            if store.is_full() {
                store.has_overflowed = true;
                break;
            }
            store.parents.push(store.kept() as StateId);
            store.words.extend(start);
        }
        store
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// How many states it keeps.
    pub fn kept(&self) -> usize {
        self.parents.len()
    }

    /// The most steps from a start to any that it keeps.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether a new state has been turned away.
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// The memory that it has written to.
    pub fn bytes(&self) -> usize {
        let tables: usize = self.shards.iter().map(|shard| lock(shard).bytes()).sum();
        size_of_val(&*self.words) + size_of_val(&*self.parents) + tables
    }

    /// End to end.
    pub fn states(&self, ids: Range<usize>) -> &[u64] {
        &self.words[ids.start * self.width..ids.end * self.width]
    }

    /// The id of each state that it keeps. One starts at every `stride` words of `records`.
    ///
    /// # Panics
    /// If `stride` is less than the width.
    pub fn ids(&self, records: &[u64], stride: usize) -> Vec<Option<StateId>> {
        self.index.get_or_init(|| Index::new(&self.words, self.width)).ids(&self.words, self.width, records, stride)
    }

    /// The ids from this state back to a start.
    pub fn ancestry(&self, id: StateId) -> impl Iterator<Item = StateId> {
        iter::successors(Some(id), |&child| Some(self.parents[child as usize]).filter(|&parent| parent != child))
    }

    /// Begins a round of at most `most` states, and gives the number of batches: 0 once the queue is empty.
    pub fn open(&mut self, most: usize, batch_size: usize) -> usize {
        self.open = self.open.end..self.kept().min(self.open.end.saturating_add(most));
        self.batch_size = batch_size.clamp(1, MAX_STATES);
        self.batch_count = self.open.len().div_ceil(self.batch_size);
        self.batches.resize_with(self.batches.len().max(self.batch_count), Batch::default);
        self.batch_count
    }

    /// The ids of the latest round's states.
    pub fn round(&self) -> Range<usize> {
        self.open.clone()
    }

    /// The ids of a batch's states, if this round has such a batch.
    pub fn batch(&self, batch: usize) -> Option<Range<usize>> {
        let start = (batch < self.batch_count).then(|| self.open.start + batch * self.batch_size)?;
        Some(start..self.open.end.min(start + self.batch_size))
    }

    fn is_full(&self) -> bool {
        self.kept() == self.max_states
    }

    /// Takes a batch's successors, end to end. `ends` says where those of each of its states end.
    ///
    /// If it is the round's only batch, they are sifted at once.
    ///
    /// # Panics
    /// If there is no such batch, or `ends` does not divide the successors between its states.
    pub fn offer(&self, batch: usize, successors: &[u64], ends: &[u64]) {
        specialised!(width = self.width, {
            if self.batch_count == 1 {
                let (mut fresh, is_full) = (lock(&self.batches[batch].fresh), self.is_full());
                let mut shards: [Option<MutexGuard<Shard>>; SHARDS] = Default::default();
                self.label(width, batch, successors, ends, |state, label| {
                    let shard = shard_of(state);
                    if shards[shard].get_or_insert_with(|| lock(&self.shards[shard])).admit(state, is_full) {
                        append(&mut fresh, state, label);
                    }
                });
            } else {
                let mut parcels = self.batches[batch].parcels.each_ref().map(lock);
                self.label(width, batch, successors, ends, |state, label| {
                    append(&mut parcels[shard_of(state)], state, label);
                });
            }
        });
    }

    /// Leaves out each successor that is its own parent.
    #[inline(always)]
    fn label(&self, width: usize, batch: usize, successors: &[u64], ends: &[u64], mut take: impl FnMut(&[u64], u64)) {
        let (mut start, mut rank) = (0, 0_u64);
        for (parent, &end) in self.batch(batch).expect("the round has this batch").zip(ends) {
            let before = &self.words[parent * width..][..width];
            for state in successors[start..end as usize].chunks_exact(width) {
                if !shard::same(state, before) {
                    take(state, rank << StateId::BITS | parent as u64);
                    rank += 1;
                }
            }
            start = end as usize;
        }
    }

    /// Only once every batch has been offered.
    pub fn sift(&self, shard: usize) {
        let mut table = lock(&self.shards[shard]);
        for batch in &self.batches[..self.batch_count] {
            specialised!(width = self.width, table.sift(width, &mut lock(&batch.parcels[shard]), self.is_full()));
        }
    }

    /// The batch's successors that were not known, end to end and in order. Only once every shard has sifted.
    pub fn fresh(&self, batch: usize) -> Vec<u64> {
        let (batch, stride) = (&self.batches[batch], self.width + 1);
        let mut fresh = lock(&batch.fresh);
        if self.batch_count > 1 {
            let parcels = batch.parcels.each_ref().map(lock);
            let records = parcels.iter().flat_map(|parcel| parcel.chunks_exact(stride));
            let mut records = Vec::from_iter(records.map(|record| (record[self.width], record)));
            records.sort_unstable_by_key(|record| record.0);
            records.iter().for_each(|(label, record)| append(&mut fresh, &record[..self.width], *label));
            parcels.into_iter().for_each(|mut parcel| parcel.clear());
        }
        fresh.chunks_exact(stride).flat_map(|record| &record[..self.width]).copied().collect()
    }

    /// Ends the round, once each batch's fresh states have been asked for.
    pub fn close(&mut self) {
        for batch in &mut self.batches[..self.batch_count] {
            let fresh = batch.fresh.get_mut().expect("no task has panicked");
            let (records, room) = (fresh.chunks_exact(self.width + 1), self.max_states - self.parents.len());
            self.has_overflowed |= records.len() > room;
            for record in records.take(room) {
                let parent = record[self.width] as StateId;
                if parent as usize >= self.deepest {
                    (self.depth, self.deepest) = (self.depth + 1, self.parents.len());
                }
                self.words.extend(record[..self.width].iter().copied());
                self.parents.push(parent);
            }
            fresh.clear();
        }
        self.batch_count = 0;
        self.index.take();
    }
}

#[inline(always)]
fn append(parcel: &mut Parcel, state: &[u64], label: u64) {
    parcel.extend(state.iter().copied().chain([label]));
}
