//! The budgets of the child world that is running on this thread.
//!
//! The allocator, arithmetic and printing are given no world, and yet must stop when its time or memory is spent. So
//! for as long as a child runs, its thread knows its [`Alarm`] and how many more bytes it may hold. Outside a child
//! world nothing here ever fails.

mod alarm;
mod allocator;
#[cfg(feature = "native")]
mod timer;

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

#[cfg(feature = "native")]
pub(crate) use alarm::Branch;
pub(crate) use alarm::{Alarm, Cause};
pub use allocator::Metered;
#[cfg(feature = "native")]
pub(crate) use timer::Timer;

use crate::error::Result;

/// More than can be used up, and far from overflowing when other threads' blocks are freed here.
const UNLIMITED: isize = isize::MAX / 2;

/// How many calls of [`within`] are under way, on any thread. While there are none, reading this is all that budgets
/// cost an allocation or a host. A thread sees its own calls at once, and those of others do not concern it.
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
fn may_apply() -> bool {
    UNDER_WAY.load(Relaxed) != 0
}

thread_local! {
    static ROOM: Cell<isize> = const { Cell::new(UNLIMITED) };
    static ALARM: Cell<*const Alarm> = const { Cell::new(ptr::null()) };
}

/// Runs `work` under this alarm, with room for at most `max_memory` of the bytes that the thread has left.
pub(crate) fn within<T>(alarm: &Alarm, max_memory: Option<usize>, work: impl FnOnce() -> T) -> T {
    struct Outer(*const Alarm, isize);

    impl Drop for Outer {
        fn drop(&mut self) {
            ALARM.set(self.0);
            ROOM.set(ROOM.get() + self.1);
            UNDER_WAY.fetch_sub(1, Relaxed);
        }
    }

    UNDER_WAY.fetch_add(1, Relaxed);
    let room = ROOM.get().min(max_memory.map_or(isize::MAX, signed));
    let _outer = Outer(ALARM.replace(alarm), ROOM.replace(room) - room);
    work()
}

fn signed(bytes: usize) -> isize {
    bytes.try_into().unwrap_or(isize::MAX)
}

#[inline]
fn with_alarm<T>(look: impl FnOnce(&Alarm) -> T) -> Option<T> {
    // SAFETY: it is null except during `within`, which borrows the alarm for that long.
    unsafe { ALARM.get().as_ref() }.map(look)
}

/// Whether [`check`] can fail, and so whether long work must be done in pieces.
#[inline]
pub(crate) fn applies() -> bool {
    may_apply() && !ALARM.get().is_null()
}

/// Fails if the running world must stop. It then always will.
#[inline]
pub(crate) fn check() -> Result<()> {
    #[cold]
    fn look() -> Result<()> {
        with_alarm(Alarm::check).unwrap_or(Ok(()))
    }
    if may_apply() { look() } else { Ok(()) }
}

/// Stops the running world before it allocates this many bytes, if it has no room for them.
#[inline]
pub(crate) fn ask(bytes: usize) -> Result<()> {
    if may_apply() && signed(bytes) > ROOM.get() {
        overdraw();
    }
    check()
}

/// How many more bytes the running world may hold, if it has a memory budget.
pub(crate) fn room() -> Option<usize> {
    Some(ROOM.get()).filter(|&room| room < UNLIMITED / 2).map(|room| room.max(0).unsigned_abs())
}

/// Counts memory as held. The allocator does this for all that it hands to this thread.
#[inline]
pub(crate) fn charge(bytes: usize) {
    let room = ROOM.get().wrapping_sub_unsigned(bytes);
    ROOM.set(room);
    if room < 0 {
        overdraw();
    }
}

#[inline]
pub(crate) fn refund(bytes: usize) {
    ROOM.set(ROOM.get().wrapping_add_unsigned(bytes));
}

/// Leaves out of the count all that `work` allocates and frees. It is for blocks that go to or come from other threads.
#[cfg(feature = "native")]
pub(crate) fn unmetered<T>(work: impl FnOnce() -> T) -> T {
    let room = ROOM.replace(UNLIMITED);
    let result = work();
    ROOM.set(room);
    result
}

/// Stops the running world for want of memory.
#[cold]
pub(crate) fn overdraw() {
    with_alarm(|alarm| alarm.ring_alone(Cause::OutOfMemory));
}

/// Whether the program's allocator is [`Metered`].
pub(crate) fn is_metered() -> bool {
    within(&Alarm::default(), None, || {
        let before = ROOM.get();
        let _probe = std::hint::black_box(Box::new(0_u8));
        ROOM.get() != before
    })
}
