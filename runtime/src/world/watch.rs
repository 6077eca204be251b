//! Stopping a world from outside. Both tiers look at each *step*: a call, or an iteration of a loop.

use std::sync::Arc;

use super::World;
use crate::budget::{self, Alarm, Cause};
use crate::error::{Fault, Result};

/// Stops a world's code, with its children and workers, from another thread.
#[derive(Clone, Default)]
pub struct Interrupter(Arc<Alarm>);

impl Interrupter {
    /// Every step then fails with [`Fault::Interrupted`], until [`Interrupter::clear`].
    pub fn interrupt(&self) {
        self.0.ring(Cause::Interrupted);
    }

    pub fn clear(&self) {
        self.0.clear();
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.is_ringing()
    }
}

#[derive(Clone)]
pub struct Watch {
    pub(crate) alarm: Arc<Alarm>,
    /// Otherwise machine code spends nothing on looking at the alarm.
    pub(crate) is_interruptible: bool,
    /// Otherwise machine code does not count steps.
    pub counts_steps: bool,
    pub(crate) steps_left: u64,
    /// Whether the depth of calls is a budget, and not only a guard against endless recursion.
    pub(crate) limits_depth: bool,
    /// Steps and memory are counted on one thread, and a worker's cores are taken already.
    pub(crate) may_use_threads: bool,
    /// How many worlds it is inside. A worker has its caller's number.
    pub(crate) nesting: usize,
}

impl Watch {
    pub(super) fn new(is_interruptible: bool, max_steps: Option<u64>) -> Watch {
        Watch {
            alarm: Arc::default(),
            is_interruptible,
            counts_steps: max_steps.is_some(),
            steps_left: max_steps.unwrap_or(u64::MAX),
            limits_depth: false,
            may_use_threads: max_steps.is_none(),
            nesting: 0,
        }
    }

    pub(crate) fn is_child(&self) -> bool {
        self.nesting > 0
    }

    /// Runs `work` on another thread of this world's, where its budgets must reach as well.
    pub(crate) fn govern<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.is_child() { budget::within(&self.alarm, None, work) } else { work() }
    }

    /// The byte that machine code must find 0 at each step, if it has to look.
    pub fn alarm(&self) -> Option<*const u8> {
        self.is_interruptible.then(|| self.alarm.address())
    }
}

impl World {
    /// It stops machine code only if the world was set up as interruptible.
    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.watch.alarm.clone())
    }

    /// Fails if the world must stop. A host that may run or wait for long calls this now and then.
    #[inline]
    pub fn poll(&self) -> Result<()> {
        self.watch.alarm.check()
    }

    /// The same, for a host whose work since it last polled is worth this many steps.
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        let left = self.watch.steps_left.checked_sub(if self.watch.counts_steps { steps } else { 0 });
        self.watch.steps_left = left.unwrap_or(0);
        if left.is_none() { Err(Fault::OutOfSteps.into()) } else { self.poll() }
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
