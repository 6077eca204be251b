//! Limits on one call.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use crate::{Error, Label};

/// About a tenth of a millisecond of joining.
pub(crate) const STEPS_BETWEEN_POLLS: u64 = 1 << 15;

/// What one call may spend.
pub struct Budget<'a> {
    /// The most facts that recursive rules with arithmetic may derive. No other rule can run for ever.
    pub max_computed: u64,
    /// Called often during long work, on the calling thread. A break ends the call with [`Error::Interrupted`].
    pub poll: Option<&'a mut dyn FnMut(Progress) -> ControlFlow<()>>,
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Budget { max_computed: 20_000_000, poll: None }
    }
}

/// What the call has spent so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Rows looked at.
    pub steps: u64,
    /// An estimate of the memory taken by the facts derived.
    pub bytes: usize,
}

/// A budget in use. A join and whatever receives its rows share it.
pub(crate) struct Meter<'a> {
    budget: RefCell<Budget<'a>>,
    steps: Cell<u64>,
    bytes: Cell<usize>,
    computed: Cell<u64>,
}

impl<'a> Meter<'a> {
    pub fn new(budget: Budget<'a>) -> Self {
        Meter { budget: RefCell::new(budget), steps: Cell::new(0), bytes: Cell::new(0), computed: Cell::new(0) }
    }

    pub fn step(&self, steps: u64) -> Result<(), Error> {
        let before = self.steps.replace(self.steps.get() + steps);
        let progress = Progress { steps: self.steps.get(), bytes: self.bytes.get() };
        if before / STEPS_BETWEEN_POLLS != progress.steps / STEPS_BETWEEN_POLLS
            && let Some(poll) = &mut self.budget.borrow_mut().poll
            && poll(progress).is_break()
        {
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    /// Counts new rows, with their share of a set and an index.
    pub fn store(&self, rows: usize, arity: usize) {
        self.bytes.set(self.bytes.get().saturating_add(rows * (4 * arity + 16)));
    }

    pub fn compute(&self, rows: usize, at: Label) -> Result<(), Error> {
        let limit = self.budget.borrow().max_computed;
        self.computed.set(self.computed.get() + rows as u64);
        if self.computed.get() > limit { Err(Error::Budget { limit, at }) } else { Ok(()) }
    }

    pub fn forget_computed(&self) {
        self.computed.set(0);
    }
}
