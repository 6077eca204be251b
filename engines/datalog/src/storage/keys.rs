//! Sets of packed rows, probed a batch at a time.

/// No row packs to this.
pub const NO_KEY: u64 = u64::MAX;

/// How many probes ahead memory is asked for.
const LOOKAHEAD: usize = 24;

/// `each` is told, for every key in turn, whether the set held it.
pub trait Keys {
    fn probe(&self, keys: &[u64], each: impl FnMut(bool));
    fn insert(&mut self, keys: &[u64], each: impl FnMut(bool));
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
    fn probe(&self, keys: &[u64], mut each: impl FnMut(bool)) {
        for key in keys {
            each(self.0.get((key / 64) as usize).is_some_and(|word| word >> (key % 64) & 1 == 1));
        }
    }

    fn insert(&mut self, keys: &[u64], mut each: impl FnMut(bool)) {
        let words = &mut self.0[..];
        for key in keys {
            let word = &mut words[(key / 64) as usize];
            let before = *word;
            *word |= 1 << (key % 64);
            each(before == *word);
        }
    }

    fn remove(&mut self, key: u64) {
        self.0[(key / 64) as usize] &= !(1 << (key % 64));
    }

    fn for_each(&self, mut each: impl FnMut(u64)) {
        for (first, &(mut word)) in (0..).step_by(64).zip(&self.0) {
            while word != 0 {
                each(first + u64::from(word.trailing_zeros()));
                word &= word - 1;
            }
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// A key with its bits inverted, so that zeroed memory is an empty table. The key's top bit is clear.
pub trait Slot: Copy + Default + Eq {
    fn of(key: u64) -> Self;
    fn key(self) -> u64;
}

impl Slot for u32 {
    fn of(key: u64) -> Self {
        !(key as u32)
    }

    fn key(self) -> u64 {
        u64::from(!self)
    }
}

impl Slot for u64 {
    fn of(key: u64) -> Self {
        !key
    }

    fn key(self) -> u64 {
        !self
    }
}

/// Linear probing. The owner keeps some slots free.
///
/// A key's home is the top bits of its hash, so moving keys to a larger table reads and writes memory in order.
pub struct Table<S> {
    slots: Vec<S>,
    shift: u32,
}

impl<S: Slot> Table<S> {
    /// `slots` is a power of two, from 2 up.
    pub fn new(slots: usize) -> Self {
        Table { slots: vec![S::default(); slots], shift: 64 - slots.ilog2() }
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let spread = key.wrapping_mul(GOLDEN);
        ((spread ^ spread >> 32).wrapping_mul(GOLDEN) >> self.shift) as usize
    }

    /// The key's slot, or the free one where it belongs.
    #[inline]
    fn find(&self, key: u64) -> usize {
        let mut place = self.home(key);
        while self.slots[place] != S::of(key) && self.slots[place] != S::default() {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }

    #[inline]
    fn prefetch(&self, keys: &[u64]) {
        for &key in keys {
            prefetch(self.slots.as_ptr().wrapping_add(self.home(key)));
        }
    }
}

impl<S: Slot> Keys for Table<S> {
    fn probe(&self, keys: &[u64], mut each: impl FnMut(bool)) {
        self.prefetch(&keys[..keys.len().min(LOOKAHEAD)]);
        for (position, &key) in keys.iter().enumerate() {
            self.prefetch(keys.get(position + LOOKAHEAD..=position + LOOKAHEAD).unwrap_or_default());
            each(self.slots[self.find(key)] != S::default());
        }
    }

    fn insert(&mut self, keys: &[u64], mut each: impl FnMut(bool)) {
        self.prefetch(&keys[..keys.len().min(LOOKAHEAD)]);
        for (position, &key) in keys.iter().enumerate() {
            self.prefetch(keys.get(position + LOOKAHEAD..=position + LOOKAHEAD).unwrap_or_default());
            let place = self.find(key);
            each(std::mem::replace(&mut self.slots[place], S::of(key)) != S::default());
        }
    }

    fn remove(&mut self, key: u64) {
        let mut place = self.find(key);
        self.slots[place] = S::default();
        // The rest of the run may have been placed past the gap.
        loop {
            place = (place + 1) & (self.slots.len() - 1);
            let slot = std::mem::take(&mut self.slots[place]);
            if slot == S::default() {
                return;
            }
            let new_place = self.find(slot.key());
            self.slots[new_place] = slot;
        }
    }

    fn for_each(&self, mut each: impl FnMut(u64)) {
        // Half the slots are free, at random, so they are squeezed out without a branch.
        let mut held = [0; 64];
        for slots in self.slots.chunks(held.len()) {
            let mut count = 0;
            for &slot in slots {
                held[count] = slot.key();
                count += usize::from(slot != S::default());
            }
            held[..count].iter().copied().for_each(&mut each);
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
