//! The system's allocator, with counts kept for each thread so that tests can run side by side.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use pat_runtime::Metered;

const LARGE: usize = 100_000;

#[derive(Clone, Copy)]
pub struct Usage {
    pub live_bytes: isize,
    pub large_allocations: usize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { live_bytes: 0, large_allocations: 0 }) };
}

pub fn usage() -> Usage {
    USAGE.get()
}

fn record(old_size: usize, new_size: usize) {
    let Usage { live_bytes, large_allocations } = usage();
    USAGE.set(Usage {
        live_bytes: live_bytes + new_size as isize - old_size as isize,
        large_allocations: large_allocations + usize::from(new_size >= LARGE),
    });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Metered<Counting> = Metered(Counting);

// SAFETY: every request goes to `System` unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record(layout.size(), new_size);
        // SAFETY: as for `dealloc`, and the caller vouches for the new size.
        unsafe { System.realloc(block, layout, new_size) }
    }
}
