//! Stopping a world from outside. Both tiers look at each *step*: a call, or an iteration of a loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::World;
use crate::error::{Fault, Result};

/// Stops a world's code from a signal handler or another thread.
#[derive(Clone, Default)]
pub struct Interrupter(Arc<AtomicBool>);

impl Interrupter {
    /// Every step then fails with [`Fault::Interrupted`], until [`Interrupter::clear`].
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub struct Watch {
    interrupter: Interrupter,
    /// Otherwise machine code spends nothing on looking at the interrupter.
    is_interruptible: bool,
    /// Otherwise machine code does not count steps.
    pub counts_steps: bool,
    pub(crate) steps_left: u64,
}

impl Watch {
    pub(super) fn new(is_interruptible: bool, max_steps: Option<u64>) -> Watch {
        Watch {
            interrupter: Interrupter::default(),
            is_interruptible,
            counts_steps: max_steps.is_some(),
            steps_left: max_steps.unwrap_or(u64::MAX),
        }
    }

    /// The byte that machine code must find 0 at each step, if it has to look.
    pub fn alarm(&self) -> Option<*const bool> {
        self.is_interruptible.then(|| self.interrupter.0.as_ptr().cast_const())
    }
}

impl World {
    /// It stops machine code only if the world was set up as interruptible.
    pub fn interrupter(&self) -> Interrupter {
        self.watch.interrupter.clone()
    }

    /// Fails if the world must stop. A host that may run or wait for long calls this now and then.
    #[inline]
    pub fn poll(&self) -> Result<()> {
        if self.watch.interrupter.is_raised() { Err(Fault::Interrupted.into()) } else { Ok(()) }
    }

    /// Fails unless there may be another step.
    #[inline]
    pub(crate) fn allow_step(&self) -> Result<()> {
        if self.watch.steps_left == 0 { Err(Fault::OutOfSteps.into()) } else { self.poll() }
    }

    /// Only once the step has been allowed.
    #[inline]
    pub(crate) fn count_step(&mut self) {
        self.watch.steps_left -= 1;
    }
}
