//! The positions in a batch that pass a test.
//!
//! Verdicts are gathered as bits. A branch on each would be mispredicted, and a store to a place that depends on each
//! would hold up the next test's loads.

use crate::Value;

#[derive(Default)]
pub struct Selection(Vec<u32>);

impl Selection {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn set(&mut self, mut verdicts: impl ExactSizeIterator<Item = bool>) {
        self.clear();
        for first in (0..verdicts.len()).step_by(64) {
            self.add(first, mask(verdicts.by_ref().take(64)));
        }
    }

    /// Selects `first + n` for each bit `n`.
    #[inline]
    pub fn add(&mut self, first: usize, mut bits: u64) {
        self.0.extend((0..bits.count_ones()).map(|_| (first + take_lowest(&mut bits)) as u32));
    }

    /// Keeps only the selected items.
    pub fn compact<T: Copy>(&self, items: &mut [T]) {
        for (to, &from) in self.iter().enumerate() {
            items[to] = items[from as usize];
        }
    }
}

impl std::ops::Deref for Selection {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

/// A bit for each of up to 64 verdicts.
#[inline(always)]
pub fn mask(verdicts: impl Iterator<Item = bool>) -> u64 {
    verdicts.enumerate().fold(0, |bits, (bit, passes)| bits | u64::from(passes) << bit)
}

#[inline(always)]
pub fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros();
    *bits &= *bits - 1;
    lowest as usize
}

/// Appends the values of `column` at `positions`.
#[inline]
pub fn gather(target: &mut Vec<Value>, column: &[Value], positions: &[u32]) {
    target.extend(positions.iter().map(|&position| column[position as usize]));
}
