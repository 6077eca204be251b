//! A radix heap: a priority queue of facts whose keys never fall below the last one taken.

use super::FactId;

pub struct Queue {
    /// Bucket `i` holds the keys whose highest difference from `last` is bit `i - 1`.
    buckets: [Vec<(u32, FactId)>; 33],
    /// A bit for each bucket that is not empty. The first may be set regardless.
    occupied: u64,
    last: u32,
}

impl Queue {
    pub fn new() -> Self {
        Self { buckets: std::array::from_fn(|_| Vec::new()), occupied: 0, last: 0 }
    }

    pub fn clear(&mut self) {
        while self.occupied != 0 {
            self.buckets[self.occupied.trailing_zeros() as usize].clear();
            self.occupied &= self.occupied - 1;
        }
        self.last = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, key: u32, fact: FactId) {
        let bucket = 32 - (key ^ self.last).leading_zeros();
        self.buckets[bucket as usize].push((key, fact));
        self.occupied |= 1 << bucket;
    }

    /// Of equal keys, the last pushed comes first.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u32, FactId)> {
        if self.buckets[0].is_empty() {
            self.refill()?;
        }
        self.buckets[0].pop()
    }

    fn refill(&mut self) -> Option<()> {
        self.occupied &= !1;
        let lowest = self.occupied.trailing_zeros() as usize;
        let mut entries = std::mem::take(self.buckets.get_mut(lowest)?);
        self.occupied &= self.occupied - 1;
        self.last = entries.iter().map(|entry| entry.0).min()?;
        entries.drain(..).for_each(|(key, fact)| self.push(key, fact));
        self.buckets[lowest] = entries;
        Some(())
    }
}
