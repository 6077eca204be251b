//! The positions in a batch that pass a test.

use crate::Value;

#[derive(Default)]
pub struct Selection {
    /// Only grows, so that it is not cleared for each batch.
    positions: Vec<u32>,
    len: usize,
}

/// A selection being made, one position after another.
pub struct Choice<'a> {
    positions: &'a mut [u32],
    position: u32,
    chosen: usize,
    len: &'a mut usize,
}

impl Selection {
    pub fn choose(&mut self, among: usize) -> Choice<'_> {
        if self.positions.len() < among {
            self.positions.resize(among, 0);
        }
        Choice { positions: &mut self.positions, position: 0, chosen: 0, len: &mut self.len }
    }

    pub fn set(&mut self, verdicts: impl ExactSizeIterator<Item = bool>) {
        let mut choice = self.choose(verdicts.len());
        verdicts.for_each(|passes| choice.next(passes));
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
        &self.positions[..self.len]
    }
}

impl Choice<'_> {
    /// Does not branch, since verdicts are unpredictable.
    #[inline]
    pub fn next(&mut self, passes: bool) {
        self.positions[self.chosen] = self.position;
        self.chosen += usize::from(passes);
        self.position += 1;
    }
}

impl Drop for Choice<'_> {
    fn drop(&mut self) {
        *self.len = self.chosen;
    }
}

/// Appends the values of `column` at `positions`.
#[inline]
pub fn gather(target: &mut Vec<Value>, column: &[Value], positions: &[u32]) {
    target.extend(positions.iter().map(|&position| column[position as usize]));
}
