//! The slots of a hash table, searched a window at a time so that a probe has no branch to mispredict.

/// How many slots are searched at once.
pub const WINDOW: usize = 8;

/// A key with its bits inverted, so that zeroed memory is an empty table. The key's top bit is clear.
pub trait Slot: Copy + Default + Eq {
    fn of(key: u64) -> Self;
    fn key(self) -> u64;

    #[inline]
    fn is_among(self, slots: &[Self; 4]) -> bool {
        slots.iter().fold(false, |found, &slot| found | (slot == self))
    }

    /// The first place in the window that holds `self` or is free, or else [`WINDOW`].
    fn search(self, window: &[Self; WINDOW]) -> usize {
        window.iter().position(|&slot| slot == self || slot == Self::default()).unwrap_or(WINDOW)
    }
}

impl Slot for u32 {
    fn of(key: u64) -> Self {
        !(key as u32)
    }

    fn key(self) -> u64 {
        u64::from(!self)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    fn search(self, window: &[Self; WINDOW]) -> usize {
        use std::arch::x86_64::*;
        // SAFETY: every x86-64 processor has SSE2, and any 32 bytes are two vectors.
        unsafe {
            let wanted = _mm_set1_epi32(self as i32);
            let stops =
                |slots| _mm_or_si128(_mm_cmpeq_epi32(slots, wanted), _mm_cmpeq_epi32(slots, _mm_setzero_si128()));
            let [low, high] = std::mem::transmute::<[u32; WINDOW], [__m128i; 2]>(*window);
            (_mm_movemask_epi8(_mm_packs_epi32(stops(low), stops(high))) | 1 << 16).trailing_zeros() as usize / 2
        }
    }
}

impl Slot for u64 {
    fn of(key: u64) -> Self {
        !key
    }

    fn key(self) -> u64 {
        !self
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    fn search(self, window: &[Self; WINDOW]) -> usize {
        use std::arch::x86_64::*;
        // SAFETY: every x86-64 processor has SSE2, and any 64 bytes are four vectors.
        unsafe {
            let [a, b, c, d] = std::mem::transmute::<[u64; WINDOW], [__m128i; 4]>(*window);
            // A bit for each half of each slot.
            let bits = |a, b, c, d| _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d)));
            let equal = |slots| _mm_cmpeq_epi32(slots, _mm_set1_epi64x(self as i64));
            let (same, negative) = (bits(equal(a), equal(b), equal(c), equal(d)), bits(a, b, c, d));
            // Only a free slot has its top bit clear.
            ((same & same << 1 | !negative) & 0xAAAA | 1 << 16).trailing_zeros() as usize / 2
        }
    }
}
