//! mimalloc, with a lower peak.
//!
//! It keeps freed memory for a second in case it is wanted again. A table that doubles never wants its old blocks, and
//! they would add its whole size again to the peak, so they go back to the system at once.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use mimalloc::MiMalloc;

const LARGE: usize = 1 << 20;
/// A program that frees more large blocks than this is reusing them, and should not have to fault them in each time.
const MOST_RETURNS: usize = 100;
/// Beside a block of this size, what huge pages waste is small.
const HUGE: usize = 16 << 20;

pub struct Thrifty;

/// Until some block is huge, does without huge pages and keeps no freed memory. Huge pages make a table's spare
/// capacity real, and the two nearly double the peak of a job that is many middling tables.
pub fn start_sparingly() {
    IS_SPARING.store(true, Ordering::Relaxed);
    set_sparing(true);
}

static IS_SPARING: AtomicBool = AtomicBool::new(false);

fn set_sparing(is_sparing: bool) {
    // The second pair is mimalloc's default.
    let (delay_ms, least_kib) = if is_sparing { (0, 64) } else { (1000, 0) };
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, delay_ms);
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, least_kib);
    allow_huge_pages(!is_sparing);
}

/// Start-up touches three huge pages' worth of addresses, and clearing those would take longer than all the rest of it.
/// Rust's runtime allocates before `main` does, so this has to run with the constructors.
#[cfg(target_os = "linux")]
#[used]
// SAFETY: the loader calls what is in this section as C functions, and this one needs nothing to be set up.
#[unsafe(link_section = ".init_array")]
static START_ON_SMALL_PAGES: extern "C" fn() = {
    extern "C" fn start() {
        allow_huge_pages(false);
    }
    start
};

/// Start-up is over. Any process that this one starts inherits the setting, so it comes before all of those.
pub fn start_work() {
    allow_huge_pages(!IS_SPARING.load(Ordering::Relaxed));
}

/// As it exits, mimalloc would otherwise give back its pages one call at a time.
pub fn prepare_to_exit() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
}

#[cfg(target_os = "linux")]
fn allow_huge_pages(is_allowed: bool) {
    const UNUSED: libc::c_ulong = 0;
    // SAFETY: these requests take only numbers, and change nothing that a program can read.
    let request = |request, value: libc::c_ulong| unsafe { libc::prctl(request, value, UNUSED, UNUSED, UNUSED) };
    static PARENT_FORBADE: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    if !PARENT_FORBADE.get_or_init(|| request(libc::PR_GET_THP_DISABLE, UNUSED) != 0) {
        request(libc::PR_SET_THP_DISABLE, (!is_allowed).into());
    }
}

#[cfg(not(target_os = "linux"))]
fn allow_huge_pages(_: bool) {}

#[inline]
fn note_wanted(size: usize) {
    if size >= HUGE && IS_SPARING.swap(false, Ordering::Relaxed) {
        set_sparing(false);
    }
}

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
        note_wanted(layout.size());
        // SAFETY: the caller's promises are the ones that mimalloc needs.
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note_wanted(layout.size());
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
        note_wanted(new_size);
        // SAFETY: as for `dealloc`, and the caller vouches for the new size.
        let moved = unsafe { MiMalloc.realloc(block, layout, new_size) };
        note_freed(if moved == block { 0 } else { layout.size() });
        moved
    }
}
