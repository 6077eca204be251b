//! Sets of packed rows, probed a batch at a time.

use super::selection::{mask, take_lowest};
use super::slot::{Slot, WINDOW};

/// No row packs to this.
pub const NO_KEY: u64 = u64::MAX;

/// The most keys in one call.
pub const CHUNK: usize = 64;

/// Both `missing` and `insert` give a bit for each key that the set lacked.
/// `next` are the keys from a little way ahead, for which memory can be fetched.
pub trait Keys {
    fn missing(&self, keys: &[u64], next: &[u64]) -> u64;

    fn insert(&mut self, keys: &[u64], next: &[u64]) -> u64;
    /// Adds keys from a smaller set of the same kind.
    fn adopt(&mut self, keys: &[u64]) {
        self.insert(keys, &[]);
    }
    fn remove(&mut self, key: u64);
    fn for_each(&self, each: impl FnMut(u64));
    fn bytes(&self) -> usize;
}

/// A bit for every possible key.
pub struct Bitmap(Vec<u64>);

impl Bitmap {
    pub fn new(bits: u32) -> Self {
        Bitmap(vec![0; 1 << bits.saturating_sub(6)])
    }
}

impl Keys for Bitmap {
    fn missing(&self, keys: &[u64], _: &[u64]) -> u64 {
        mask(keys.iter().map(|key| self.0.get((key / 64) as usize).is_none_or(|word| word >> (key % 64) & 1 == 0)))
    }

    fn insert(&mut self, keys: &[u64], _: &[u64]) -> u64 {
        let words = &mut self.0[..];
        mask(keys.iter().map(|key| {
            let word = &mut words[(key / 64) as usize];
            let before = *word;
            *word |= 1 << (key % 64);
            before != *word
        }))
    }

    fn remove(&mut self, key: u64) {
        self.0[(key / 64) as usize] &= !(1 << (key % 64));
    }

    fn for_each(&self, mut each: impl FnMut(u64)) {
        for (first, &(mut word)) in (0..).step_by(64).zip(&self.0) {
            while word != 0 {
                each(first + take_lowest(&mut word) as u64);
            }
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// Linear probing. The owner keeps some slots free.
///
/// Homes are in the order of the keys' hashes, so moving keys to a larger table reads and writes memory in order.
pub struct Table<S> {
    slots: Vec<S>,
    /// Whether many of the latest keys were new, so that a first glance would settle few.
    growing: bool,
}

impl<S: Slot> Table<S> {
    pub fn new(slots: usize) -> Self {
        Table { slots: vec![S::default(); slots], growing: true }
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let spread = key.wrapping_mul(GOLDEN);
        let hash = (spread ^ spread >> 32).wrapping_mul(GOLDEN) >> 32;
        ((hash * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, place: usize) -> usize {
        if place + 1 == self.slots.len() { 0 } else { place + 1 }
    }

    /// The key's slot, or the free one where it belongs.
    #[inline(always)]
    fn find(&self, key: u64) -> usize {
        let mut place = self.home(key);
        while let Some(window) = self.slots[place..].first_chunk() {
            let offset = S::of(key).search(window);
            place += offset;
            if offset < WINDOW {
                return place;
            }
        }
        self.find_near_end(key, place)
    }

    #[cold]
    fn find_near_end(&self, key: u64, start: usize) -> usize {
        let stops = |&place: &usize| self.slots[place] == S::of(key) || self.slots[place] == S::default();
        (start..self.slots.len()).chain(0..start).find(stops).expect("some slot is free")
    }

    /// Adds a key that the table lacks.
    #[inline]
    fn settle(&mut self, key: u64) {
        let mut place = self.home(key);
        while self.slots[place] != S::default() {
            place = self.after(place);
        }
        self.slots[place] = S::of(key);
    }

    /// Starts to fetch the slots that [`Self::find`] will read.
    #[inline(always)]
    fn approach(&self, key: u64) {
        let home = self.slots.as_ptr().wrapping_add(self.home(key));
        prefetch(home);
        prefetch(home.wrapping_add(WINDOW - 1));
    }

    /// A bit for each key that is not at or just after its home. With no branch, the cache misses overlap.
    #[inline(always)]
    fn doubtful(&self, keys: &[u64]) -> u64 {
        let is_near = |key| self.slots[self.home(key)..].first_chunk().is_some_and(|near| S::of(key).is_among(near));
        mask(keys.iter().map(|&key| !is_near(key)))
    }
}

/// The bits for which `keep` holds.
#[inline(always)]
fn filter_bits(mut bits: u64, mut keep: impl FnMut(usize) -> bool) -> u64 {
    let mut kept = 0;
    while bits != 0 {
        let bit = take_lowest(&mut bits);
        kept |= u64::from(keep(bit)) << bit;
    }
    kept
}

impl<S: Slot> Keys for Table<S> {
    fn missing(&self, keys: &[u64], next: &[u64]) -> u64 {
        let mut next = next.iter();
        mask(keys.iter().map(|&key| {
            if let Some(&later) = next.next() {
                self.approach(later);
            }
            self.slots[self.find(key)] == S::default()
        }))
    }

    fn insert(&mut self, keys: &[u64], next: &[u64]) -> u64 {
        let mut next = next.iter();
        let candidates = if self.growing { u64::MAX >> (CHUNK - keys.len()) } else { self.doubtful(keys) };
        let new = filter_bits(candidates, |bit| {
            if self.growing
                && let Some(&later) = next.next()
            {
                self.approach(later);
            }
            let place = self.find(keys[bit]);
            std::mem::replace(&mut self.slots[place], S::of(keys[bit])) == S::default()
        });
        self.growing = new.count_ones() as usize * 4 > keys.len();
        new
    }

    /// Keys in the order of their hashes land side by side, where a window would wait for the last write.
    fn adopt(&mut self, keys: &[u64]) {
        for &key in keys {
            self.settle(key);
        }
    }

    fn remove(&mut self, key: u64) {
        let mut place = self.find(key);
        self.slots[place] = S::default();
        // The rest of the run may have been placed past the gap.
        loop {
            place = self.after(place);
            let slot = std::mem::take(&mut self.slots[place]);
            if slot == S::default() {
                return;
            }
            self.settle(slot.key());
        }
    }

    fn for_each(&self, mut each: impl FnMut(u64)) {
        for slots in self.slots.chunks(CHUNK) {
            let mut held = mask(slots.iter().map(|&slot| slot != S::default()));
            while held != 0 {
                each(slots[take_lowest(&mut held)].key());
            }
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}

#[inline]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that reads nothing and cannot fault, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
