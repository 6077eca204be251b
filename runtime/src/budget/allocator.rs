//! The allocator that makes `max_memory` work.

use std::alloc::{GlobalAlloc, Layout};

use super::{charge, may_apply, refund};

/// Wraps the program's global allocator. It refuses nothing: a world that overdraws stops at its next step.
pub struct Metered<A>(pub A);

/// The two commonest requests are counted out of line and by a tail call, so the usual way has no registers to save.
impl<A: GlobalAlloc> Metered<A> {
    #[cold]
    #[inline(never)]
    unsafe fn counted_alloc(&self, layout: Layout) -> *mut u8 {
        charge(layout.size());
        // SAFETY: the caller makes the promises of `alloc`.
        unsafe { self.0.alloc(layout) }
    }

    #[cold]
    #[inline(never)]
    unsafe fn counted_dealloc(&self, block: *mut u8, layout: Layout) {
        refund(layout.size());
        // SAFETY: the caller makes the promises of `dealloc`.
        unsafe { self.0.dealloc(block, layout) }
    }
}

// SAFETY: every request goes to the inner allocator unchanged, and counting neither allocates nor unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that the inner allocator needs.
        unsafe { if may_apply() { self.counted_alloc(layout) } else { self.0.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if may_apply() {
            charge(layout.size());
        }
        // SAFETY: as for `alloc`.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from the inner allocator, with this layout.
        unsafe { if may_apply() { self.counted_dealloc(block, layout) } else { self.0.dealloc(block, layout) } }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        if may_apply() {
            refund(layout.size());
            charge(new_size);
        }
        // SAFETY: as for `dealloc`, and the caller vouches for the new size.
        unsafe { self.0.realloc(block, layout, new_size) }
    }
}
