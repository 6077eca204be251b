//! The set of a relation's rows. Evaluation spends most of its time here, turning away rows that it has seen.
//!
//! A row is packed into one integer, with only as many bits for each column as its values need:
//!
//! ```text
//! | unused | column 0 | column 1 | … | last column |
//! ```
//!
//! When the rows fill enough of that space the set is a bitmap, and otherwise a hash table of 32-bit or 64-bit keys.
//! Rows that need more than 63 bits are kept whole. The set picks its layout again whenever it outgrows it.

use super::extent::Extent;
use super::keys::{Bitmap, CHUNK, Keys, NO_KEY, Table};
use super::wide::WideRows;
use super::{Columns, Selection};
use crate::Value;

/// A bitmap may spend this many bits on each row that it holds.
const BITS_PER_ROW: u64 = 256;

/// Rows are packed this many at a time, on the stack.
const BLOCK: usize = 512;

/// How many keys ahead memory is asked for.
const LOOKAHEAD: usize = 24;

#[derive(Default)]
pub struct Set {
    len: usize,
    /// The most rows that the layout suits.
    capacity: usize,
    expected: usize,
    /// What the rows use of each column.
    used: Vec<Extent>,
    /// What the keys have room for.
    packing: Vec<Extent>,
    layout: Layout,
}

enum Layout {
    Dense(Bitmap),
    Short(Table<u32>),
    Long(Table<u64>),
    Wide(WideRows),
}

impl Default for Layout {
    fn default() -> Self {
        Layout::Wide(WideRows::default())
    }
}

/// Runs the same code, compiled for each packed layout.
macro_rules! with_layout {
    ($layout:expr, $keys:ident => $packed:expr, $rows:pat => $wide:expr) => {
        match $layout {
            Layout::Dense($keys) => $packed,
            Layout::Short($keys) => $packed,
            Layout::Long($keys) => $packed,
            Layout::Wide($rows) => $wide,
        }
    };
}

impl Set {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        with_layout!(&self.layout, keys => keys.bytes(), rows => rows.bytes())
    }

    /// Makes the next layout large enough for this many more rows.
    pub fn expect(&mut self, more: usize) {
        self.expected = self.len + more;
    }

    /// Selects those of `len` rows that the set holds or, if `wanted` is false, lacks.
    pub fn select(&self, columns: &Columns, len: usize, wanted: bool, selection: &mut Selection) {
        if self.len == 0 {
            return selection.set((0..len).map(|_| !wanted));
        }
        selection.clear();
        let flip = |chunk: &[u64]| if wanted { u64::MAX >> (CHUNK - chunk.len()) } else { 0 };
        with_layout!(
            &self.layout,
            keys => packed(&self.packing, columns, len, true, |first, chunk, ahead| selection.add(first, keys.missing(chunk, ahead) ^ flip(chunk))),
            rows => selection.set((0..len).map(|row| rows.contains(columns, row) == wanted))
        );
    }

    /// Adds `len` rows, and selects those that were new.
    pub fn insert(&mut self, columns: &Columns, len: usize, selection: &mut Selection) {
        if len > 0 {
            self.make_room(columns, len);
        }
        selection.clear();
        with_layout!(
            &mut self.layout,
            keys => packed(&self.packing, columns, len, false, |first, chunk, ahead| selection.add(first, keys.insert(chunk, ahead))),
            rows => selection.set((0..len).map(|row| rows.insert(columns, row)))
        );
        self.len += selection.len();
    }

    /// Removes the one row of `columns`, which the set holds.
    pub fn remove(&mut self, columns: &Columns) {
        with_layout!(
            &mut self.layout,
            keys => packed(&self.packing, columns, 1, false, |_, chunk, _| keys.remove(chunk[0])),
            rows => rows.remove(columns, 0)
        );
        self.len -= 1;
    }

    fn make_room(&mut self, columns: &Columns, more: usize) {
        if self.capacity == 0 {
            self.used = columns.iter().map(|column| Extent::of(column[0])).collect();
        }
        for (extent, column) in self.used.iter_mut().zip(columns) {
            *extent = extent.covering(&column[..more]);
        }
        let fits = self.used.iter().zip(&self.packing).all(|(used, room)| used.mask <= room.mask);
        if !fits || self.len + more > self.capacity {
            self.lay_out(self.expected.max(self.len + more));
        }
    }

    #[cold]
    fn lay_out(&mut self, rows: usize) {
        let bits: u32 = self.used.iter().map(|extent| extent.bits()).sum();
        // Growing is dear, so a table that is still small grows fourfold.
        let grown = (rows * if rows < 1 << 16 { 4 } else { 1 }).next_power_of_two();
        let capacity = if self.expected == rows { rows.max(2 * self.len).max(4) } else { grown };
        let slots = capacity + capacity / 2;
        // Spare bits are shared out, so that columns can widen for free.
        let padded = |key_bits: u32| {
            let spare = (key_bits - bits) / self.used.len().max(1) as u32;
            self.used.iter().map(|extent| extent.with_bits(extent.bits() + spare)).collect()
        };
        let (layout, packing, capacity) = match bits {
            ..40 if 1 << bits <= BITS_PER_ROW * rows as u64 => {
                (Layout::Dense(Bitmap::new(bits)), self.used.clone(), usize::MAX)
            }
            ..32 => (Layout::Short(Table::new(slots)), padded(31), capacity),
            32..64 => (Layout::Long(Table::new(slots)), padded(63), capacity),
            64.. => (Layout::default(), Vec::new(), usize::MAX),
        };
        let old_layout = std::mem::replace(&mut self.layout, layout);
        let old_packing = std::mem::replace(&mut self.packing, packing);
        self.capacity = capacity;
        let mut chunk = Vec::with_capacity(self.len.min(CHUNK));
        let mut take = |key| {
            chunk.push(key);
            if chunk.len() == CHUNK {
                self.adopt(&chunk, &old_packing);
                chunk.clear();
            }
        };
        // Columns never narrow, so rows that were wide are never laid out again.
        with_layout!(&old_layout, keys => keys.for_each(&mut take), _ => {});
        self.adopt(&chunk, &old_packing);
    }

    /// Adds keys that were packed for an earlier layout.
    fn adopt(&mut self, old: &[u64], old_packing: &[Extent]) {
        if old.is_empty() {
            return;
        }
        if old_packing == self.packing {
            return with_layout!(&mut self.layout, keys => keys.adopt(old), _ => {});
        }
        let columns = unpack(old, old_packing);
        let columns: Vec<&[Value]> = columns.iter().map(Vec::as_slice).collect();
        with_layout!(
            &mut self.layout,
            keys => packed(&self.packing, &columns, old.len(), false, |_, chunk, ahead| _ = keys.insert(chunk, ahead)),
            rows => (0..old.len()).for_each(|row| _ = rows.insert(&columns, row))
        );
    }
}

/// Hands the rows to `each` as chunks of keys, with the position of the first and the keys a little way ahead.
/// If `checked`, a row may lie outside the packing, and gives [`NO_KEY`].
#[inline]
fn packed(
    packing: &[Extent],
    columns: &Columns,
    len: usize,
    checked: bool,
    mut each: impl FnMut(usize, &[u64], &[u64]),
) {
    let mut block = [0; BLOCK];
    for start in (0..len).step_by(BLOCK) {
        let keys = &mut block[..BLOCK.min(len - start)];
        keys.fill(0);
        for (extent, column) in packing.iter().zip(columns) {
            let bits = extent.bits();
            for (key, &value) in keys.iter_mut().zip(&column[start..]) {
                *key = *key << bits | u64::from(extent.offset(value));
            }
        }
        for (extent, column) in packing.iter().zip(columns).filter(|_| checked) {
            for (key, &value) in keys.iter_mut().zip(&column[start..]) {
                *key |= if extent.offset(value) > extent.mask { NO_KEY } else { 0 };
            }
        }
        for (first, chunk) in (0..).step_by(CHUNK).zip(keys.chunks(CHUNK)) {
            each(start + first, chunk, keys.get(first + LOOKAHEAD..).unwrap_or_default());
        }
    }
}

fn unpack(keys: &[u64], packing: &[Extent]) -> Vec<Vec<Value>> {
    let mut shift: u32 = packing.iter().map(|extent| extent.bits()).sum();
    let column = |extent: &Extent| {
        shift -= extent.bits();
        keys.iter().map(|key| Value(extent.prefix | (key >> shift) as u32 & extent.mask)).collect()
    };
    packing.iter().map(column).collect()
}
