//! The open list: a priority queue with a bucket for each key, since few keys are in use at once.

use std::collections::{BTreeMap, VecDeque};

pub struct Open<K, T> {
    buckets: BTreeMap<K, VecDeque<T>>,
    len: usize,
}

impl<K: Ord + Copy, T> Open<K, T> {
    pub fn new() -> Self {
        Self { buckets: BTreeMap::new(), len: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn bytes(&self) -> usize {
        2 * self.len * size_of::<T>() + 128 * self.buckets.len()
    }

    #[inline(always)]
    pub fn push(&mut self, key: K, item: T) {
        self.buckets.entry(key).or_default().push_back(item);
        self.len += 1;
    }

    pub fn pop_newest(&mut self) -> Option<(K, T)> {
        self.take(|bucket| bucket.pop_back().expect("no bucket is empty"))
    }

    pub fn pop_oldest(&mut self) -> Option<(K, T)> {
        self.take(|bucket| bucket.pop_front().expect("no bucket is empty"))
    }

    /// Replaces `batch` with up to `most` of the oldest items that have the least key.
    pub fn pop_batch(&mut self, most: usize, batch: &mut Vec<T>) -> Option<K> {
        batch.clear();
        self.take(|bucket| batch.extend(bucket.drain(..most.min(bucket.len())))).map(|(key, ())| key)
    }

    fn take<R>(&mut self, remove: impl FnOnce(&mut VecDeque<T>) -> R) -> Option<(K, R)> {
        let mut entry = self.buckets.first_entry()?;
        let (key, before) = (*entry.key(), entry.get().len());
        let removed = remove(entry.get_mut());
        self.len -= before - entry.get().len();
        if entry.get().is_empty() {
            entry.remove();
        }
        Some((key, removed))
    }
}
