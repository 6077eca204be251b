//! Objects that were looked up lately, in a table simple enough for machine code to probe.
//!
//! ```text
//! entry:  │ name's head │ name's payload │ object │ unused │
//! ```
//!
//! A name is kept by the words of the very string that the object is filed under, which lasts as long as the object.
//! Each has one place, which it may lose to another.

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr;

use super::Object;
use crate::value::Value;

pub const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
pub const OBJECT_OFFSET: usize = offset_of!(Entry, object);

/// Few names then share a place. An empty entry costs no room in the processor's cache.
const ENTRIES_AN_OBJECT: usize = 16;
const MAX_ENTRIES: usize = 1 << 16;

#[derive(Clone)]
#[repr(C, align(32))]
struct Entry {
    /// Zeros in an empty entry, which no value has.
    name: Cell<[u64; 2]>,
    object: Cell<*mut Object>,
}

pub(super) struct Recent {
    entries: Box<[Entry]>,
    /// The address of the entries.
    pub start: usize,
    /// The offset of the last entry, in bytes.
    pub mask: usize,
}

impl Recent {
    pub fn with_room_for(objects: usize) -> Recent {
        let empty = Entry { name: Cell::default(), object: Cell::new(ptr::null_mut()) };
        let entries: Box<[Entry]> = vec![empty; Recent::size_for(objects)].into();
        Recent { start: entries.as_ptr() as usize, mask: (entries.len() - 1) * size_of::<Entry>(), entries }
    }

    fn size_for(objects: usize) -> usize {
        (objects * ENTRIES_AN_OBJECT).next_power_of_two().min(MAX_ENTRIES)
    }

    pub fn has_room_for(&self, objects: usize) -> bool {
        Recent::size_for(objects) <= self.entries.len()
    }

    /// Machine code computes the same offset.
    #[inline]
    fn entry(&self, name: &Value) -> &Entry {
        let [head, payload] = name.words();
        let mixed = head ^ payload;
        let offset = ((mixed ^ mixed >> 32).wrapping_mul(MULTIPLIER) >> 32) as usize & self.mask;
        &self.entries[offset / size_of::<Entry>()]
    }

    #[inline]
    pub fn get(&self, name: &Value) -> Option<*mut Object> {
        let entry = self.entry(name);
        (entry.name.get() == name.words()).then(|| entry.object.get())
    }

    pub fn keep(&self, name: &Value, object: *mut Object) {
        let entry = self.entry(name);
        entry.name.set(name.words());
        entry.object.set(object);
    }

    pub fn forget(&self, name: &Value) {
        self.entry(name).name.take();
    }
}

impl Default for Recent {
    fn default() -> Recent {
        Recent::with_room_for(0)
    }
}
