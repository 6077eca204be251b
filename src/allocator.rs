//! mimalloc, made to hand outgrown blocks back to the system at once.
//!
//! It keeps freed memory for a second in case it is wanted again. A table that doubles never wants its old blocks, and
//! they would add its whole size again to the peak.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};

use mimalloc::MiMalloc;

const LARGE: usize = 1 << 20;
/// A program that frees more large blocks than this is reusing them, and should not have to fault them in each time.
const MOST_RETURNS: usize = 100;

pub struct Thrifty;

#[inline]
fn note_freed(size: usize) {
    static RETURNS: AtomicUsize = AtomicUsize::new(0);
    if size >= LARGE && RETURNS.fetch_add(1, Ordering::Relaxed) < MOST_RETURNS {
        mimalloc::collect(true);
    }
}

// SAFETY: every request goes to mimalloc unchanged, and collecting touches only memory that is free.
unsafe impl GlobalAlloc for Thrifty {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that mimalloc needs.
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from mimalloc, with this layout.
        unsafe { MiMalloc.dealloc(block, layout) };
        note_freed(layout.size());
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: as for `dealloc`, and the caller vouches for the new size.
        let moved = unsafe { MiMalloc.realloc(block, layout, new_size) };
        note_freed(if moved == block { 0 } else { layout.size() });
        moved
    }
}
