//! One part of the visited set: an open-addressed table that holds the states themselves, so a probe is one cache miss.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;

use crate::Parcel;

const FIRST_SLOTS: usize = 16;
/// How many lookups wait on memory at once.
const LOOKAHEAD: usize = 16;

#[derive(Default)]
pub struct Shard {
    /// A power of two of states, at most three quarters of them in use. One that is all zeros marks a free slot.
    /// They are grouped in buckets, each of which fills from its start and then spills into the next.
    slots: Vec<u64>,
    /// Takes a hash to its bucket.
    shift: u32,
    room: usize,
    has_zeros: bool,
}

#[inline(always)]
pub fn hash(state: &[u64]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    state.iter().for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}

#[inline(always)]
pub fn same(first: &[u64], second: &[u64]) -> bool {
    first.iter().zip(second).fold(0, |differences, (first, second)| differences | (first ^ second)) == 0
}

#[inline(always)]
fn is_zeros(state: &[u64]) -> bool {
    state.iter().fold(0, |bits, word| bits | word) == 0
}

/// A power of two, that fills no more than a cache line unless one state does.
#[inline(always)]
fn bucket_slots(width: usize) -> usize {
    (8 / width.next_power_of_two()).max(1)
}

impl Shard {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots)
    }

    /// Whether the state is new. It is remembered, unless the store `is_full`.
    #[inline(always)]
    pub fn admit(&mut self, state: &[u64], is_full: bool) -> bool {
        if is_zeros(state) {
            return !std::mem::replace(&mut self.has_zeros, true);
        }
        if self.room == 0 {
            self.grow(state.len());
        }
        let Some(free) = self.free_slot_for(state) else { return false };
        if !is_full {
            self.fill(free, state);
        }
        true
    }

    /// `None` if the state is there already. A bucket is compared whole, since where in it a state lies is a coin toss.
    #[inline(always)]
    fn free_slot_for(&self, state: &[u64]) -> Option<usize> {
        let (width, mut at) = (state.len(), self.home(state));
        loop {
            let bucket = self.slots[at..][..bucket_slots(width) * width].chunks_exact(width);
            if bucket.clone().fold(false, |found, slot| found | same(slot, state)) {
                return None;
            }
            let used = bucket.filter(|slot| !is_zeros(slot)).count();
            if used < bucket_slots(width) {
                return Some(at + used * width);
            }
            at = Some(at + used * width).filter(|&next| next < self.slots.len()).unwrap_or(0);
        }
    }

    #[inline(always)]
    fn fill(&mut self, at: usize, state: &[u64]) {
        self.slots[at..at + state.len()].copy_from_slice(state);
        self.room -= 1;
    }

    /// Leaves only the new states in the parcel.
    #[inline(always)]
    pub fn sift(&mut self, width: usize, parcel: &mut Parcel, is_full: bool) {
        let (stride, mut kept) = (width + 1, 0);
        parcel.chunks_exact(stride).take(LOOKAHEAD).for_each(|record| self.prefetch(&record[..width]));
        for at in (0..parcel.len()).step_by(stride) {
            if let Some(ahead) = parcel.get(at + LOOKAHEAD * stride..).and_then(|rest| rest.get(..width)) {
                self.prefetch(ahead);
            }
            if self.admit(&parcel[at..][..width], is_full) {
                parcel.copy_within(at..at + stride, kept);
                kept += stride;
            }
        }
        parcel.truncate(kept);
    }

    #[inline(always)]
    fn home(&self, state: &[u64]) -> usize {
        (hash(state) >> self.shift) as usize * bucket_slots(state.len()) * state.len()
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn prefetch(&self, state: &[u64]) {
        #[cfg(target_arch = "x86_64")]
        if !self.slots.is_empty() {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 processor has this instruction, and it reads nothing that a program can see.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(self.slots.as_ptr().wrapping_add(self.home(state)).cast()) };
        }
    }

    /// States lie in the order of their hashes, so this reads and writes memory in sequence.
    #[cold]
    fn grow(&mut self, width: usize) {
        let count = (2 * self.slots.len() / width).max(FIRST_SLOTS);
        let old = std::mem::replace(&mut self.slots, vec![0; count * width]);
        (self.shift, self.room) = (u64::BITS - (count / bucket_slots(width)).ilog2(), count / 4 * 3);
        crate::specialised!(width = width, {
            for state in old.chunks_exact(width).filter(|state| !is_zeros(state)) {
                self.fill(self.free_slot_for(state).expect("each state is held once"), state);
            }
        });
    }
}
