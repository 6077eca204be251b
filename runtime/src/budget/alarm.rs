//! The byte that tells a world to stop, and why.
//!
//! Alarms form a tree as worlds do. One that rings takes those below it along, so a world looks only at its own, and a
//! child that is stopped leaves its caller's untouched.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Fault, Result};

const SILENT: u8 = 0;

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Interrupted = 1,
    OutOfMemory,
    Timeout,
    /// Nobody wants a worker's results any more.
    #[cfg(feature = "native")]
    Cancelled,
}

/// The first cause stays.
#[derive(Default)]
pub(crate) struct Alarm {
    cause: AtomicU8,
    below: Mutex<Vec<Arc<Alarm>>>,
}

/// An alarm that rings whenever the one above it does, until this is dropped.
pub(crate) struct Branch {
    pub alarm: Arc<Alarm>,
    above: Arc<Alarm>,
}

impl Alarm {
    pub fn branch(self: &Arc<Alarm>) -> Branch {
        // The lock orders this against `ring`: either the cause is seen here, or the branch is seen there.
        let mut below = self.below();
        let alarm = Arc::new(Alarm { cause: self.cause.load(Relaxed).into(), ..Alarm::default() });
        below.push(alarm.clone());
        Branch { alarm, above: self.clone() }
    }

    pub fn ring(self: &Arc<Alarm>, cause: Cause) {
        let mut waiting = vec![self.clone()];
        while let Some(alarm) = waiting.pop() {
            alarm.ring_alone(cause);
            waiting.extend(alarm.below().iter().cloned());
        }
    }

    /// For the innermost world. It takes no lock and allocates nothing.
    pub fn ring_alone(&self, cause: Cause) {
        let _ = self.cause.compare_exchange(SILENT, cause as u8, Relaxed, Relaxed);
    }

    pub fn clear(&self) {
        self.cause.store(SILENT, Relaxed);
    }

    #[inline]
    pub fn is_ringing(&self) -> bool {
        self.cause.load(Relaxed) != SILENT
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.cause.load(Relaxed) {
            SILENT => Ok(()),
            cause => Err(error(cause)),
        }
    }

    pub fn address(&self) -> *const u8 {
        self.cause.as_ptr()
    }

    fn below(&self) -> MutexGuard<'_, Vec<Arc<Alarm>>> {
        self.below.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Branch {
    fn drop(&mut self) {
        self.above.below().retain(|alarm| !Arc::ptr_eq(alarm, &self.alarm));
    }
}

#[cold]
fn error(cause: u8) -> Error {
    Error::from(match cause {
        _ if cause == Cause::Interrupted as u8 => Fault::Interrupted,
        _ if cause == Cause::OutOfMemory as u8 => Fault::OutOfMemory,
        _ if cause == Cause::Timeout as u8 => Fault::Timeout,
        _ => Fault::Cancelled,
    })
}
