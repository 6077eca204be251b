//! What happens when the system has no more to give. Left alone, `pat` would die of a signal.

use std::ffi::{c_int, c_void};
use std::ptr;

use crate::failure::write_to_stderr;

/// As for a search that stops at its own bound on memory.
const NO_VERDICT: i32 = 3;

pub fn prepare() {
    // SAFETY: the function takes what mimalloc passes, and neither allocates nor unwinds.
    unsafe { mimalloc::sys::mi_register_error(Some(allocation_failed), ptr::null_mut()) };
    #[cfg(unix)]
    let_long_writes_fail();
}

/// mimalloc calls this, so an allocation that succeeds pays nothing for it.
extern "C" fn allocation_failed(code: c_int, _: *mut c_void) {
    /// The same on every platform.
    const ENOMEM: c_int = 12;
    if code != ENOMEM {
        return;
    }
    write_to_stderr("error: out of memory: the system will give `pat` no more\n");
    cfg_select! {
        // SAFETY: it ends the process, and runs no exit handler that could come back into the allocator.
        unix => unsafe { libc::_exit(NO_VERDICT) },
        _ => std::process::exit(NO_VERDICT),
    }
}

/// A write past `ulimit -f` then gives an error, as on a full disk. Child processes would inherit an ignored signal,
/// but they do not inherit a handler.
#[cfg(unix)]
fn let_long_writes_fail() {
    extern "C" fn carry_on(_: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as extern "C" fn(c_int) as libc::sighandler_t) };
}
