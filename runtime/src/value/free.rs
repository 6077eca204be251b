//! Frees a value and all that only it holds, in bounded stack however deeply they nest.

use std::mem::ManuallyDrop;

use super::array::Array;
use super::shared::Shared;
use super::{Tag, Value, handle, set_index, text, vector};
use crate::number::Wide;

/// Recursion is the fastest walk, so it serves this far down; deeper values wait in a list.
const MAX_RECURSION: u32 = 48;

impl Value {
    /// Gives up one reference, unless it is the last: then the count stays 1 and the caller must free the value.
    #[inline]
    pub(super) fn release(&self) -> bool {
        let Some(count) = self.count() else { return false };
        let last = count.get() == 1;
        if !last {
            count.set(count.get() - 1);
        }
        last
    }
}

/// # Safety
/// The words must be the only reference to a heap value, and must not be used again.
#[inline(never)]
pub unsafe fn free(head: u64, payload: u64) {
    let mut waiting = Vec::new();
    // SAFETY: the caller's promise covers the first value, and `release` said the same of each waiting one.
    unsafe {
        free_nested([head, payload], 0, &mut waiting);
        while let Some(words) = waiting.pop() {
            free_nested(words, 0, &mut waiting);
        }
    }
}

/// # Safety
/// As for [`free`].
unsafe fn free_nested(words: [u64; 2], depth: u32, waiting: &mut Vec<[u64; 2]>) {
    let mut let_go = |child: &Value| match child.release() {
        // SAFETY: the parent held the last reference, and is freed without dropping it.
        true if depth < MAX_RECURSION => unsafe { free_nested(child.words(), depth + 1, waiting) },
        true => waiting.push(child.words()),
        false => {}
    };
    let payload = words[1];
    // SAFETY: the tag says what the payload points to, and the caller gave up the only reference.
    unsafe {
        match ManuallyDrop::new(Value::from_words(words)).tag() {
            Tag::List | Tag::Set | Tag::Map | Tag::Closure => {
                let slots = Array::<Value>::from_payload(payload);
                slots.iter().for_each(let_go);
                slots.deallocate();
            }
            Tag::EmptyList | Tag::IntList | Tag::FloatList => Array::<u64>::from_payload(payload).deallocate(),
            Tag::AsciiText => Array::<u8>::from_payload(payload).deallocate(),
            Tag::Vector => {
                let items = Shared::<vector::Contents>::from_payload(payload).take_items();
                let_go(&ManuallyDrop::new(items));
            }
            Tag::UnicodeText => drop(Shared::<text::Unicode>::from_payload(payload)),
            Tag::Wide => drop(Shared::<Wide>::from_payload(payload)),
            Tag::Handle => drop(Shared::<handle::Contents>::from_payload(payload)),
            Tag::SetIndex => drop(Shared::<set_index::Index>::from_payload(payload)),
            Tag::Unbound | Tag::Unit | Tag::Bool | Tag::Int | Tag::Float | Tag::ShortText => {}
        }
    }
}
