//! The allocator that makes `max_memory` work.

use std::alloc::{GlobalAlloc, Layout};

use super::{charge, may_apply, refund};

/// Wraps the program's global allocator. It refuses nothing: a world that overdraws stops at its next step.
pub struct Metered<A>(pub A);

#[inline(always)]
fn count(freed: usize, taken: usize) {
    #[cold]
    #[inline(never)]
    fn record(freed: usize, taken: usize) {
        refund(freed);
        charge(taken);
    }
    if may_apply() {
        record(freed, taken);
    }
}

// SAFETY: every request goes to the inner allocator unchanged, and counting neither allocates nor unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's promises are the ones that the inner allocator needs.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: as for `alloc`.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the block came from the inner allocator, with this layout.
        unsafe { self.0.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        // SAFETY: as for `dealloc`, and the caller vouches for the new size.
        unsafe { self.0.realloc(block, layout, new_size) }
    }
}
