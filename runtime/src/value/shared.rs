//! A counted box. Unlike `Rc`, it promises machine code that the count is its first word.

use std::cell::Cell;
use std::mem::{ManuallyDrop, offset_of};
use std::ops::Deref;
use std::ptr::NonNull;

#[repr(C)]
struct Block<T> {
    count: Cell<usize>,
    contents: T,
}

#[repr(transparent)]
pub struct Shared<T>(NonNull<Block<T>>);

impl<T> Shared<T> {
    pub const CONTENTS_OFFSET: usize = offset_of!(Block<T>, contents);

    pub fn new(contents: T) -> Shared<T> {
        Shared(NonNull::from(Box::leak(Box::new(Block { count: Cell::new(1), contents }))))
    }

    /// # Safety
    /// The payload must be that of a `Shared<T>`, and the caller gives up one reference to it.
    pub unsafe fn from_payload(payload: u64) -> Shared<T> {
        // SAFETY: the address of a block is not null.
        Shared(unsafe { NonNull::new_unchecked(payload as usize as *mut Block<T>) })
    }

    pub fn into_payload(self) -> u64 {
        ManuallyDrop::new(self).0.as_ptr() as u64
    }

    #[inline]
    fn block(&self) -> &Block<T> {
        // SAFETY: this reference keeps the block alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Clone> Shared<T> {
    /// The contents, copied first if anything else holds them.
    pub fn make_mut(&mut self) -> &mut T {
        if self.block().count.get() > 1 {
            *self = Shared::new(T::clone(self));
        }
        // SAFETY: this is now the only reference, and it stays borrowed as long as the result.
        unsafe { &mut self.0.as_mut().contents }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.block().contents
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        let count = &self.block().count;
        if count.get() > 1 {
            return count.set(count.get() - 1);
        }
        // SAFETY: this is the last reference to a block that `new` leaked from a box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
