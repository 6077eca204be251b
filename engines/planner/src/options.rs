//! How to search, and when to give up.

use crate::outcome::Limit;
use std::cell::LazyCell;
use std::ops::ControlFlow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// A cheapest plan, by whichever of the next three suits the task.
    #[default]
    Optimal,
    Blind,
    HMax,
    LmCut,
    /// Any plan, by greedy search with the FF heuristic.
    Fast,
}

/// Is called every millisecond or so of work, and stops the planner by breaking.
pub type Poll<'p> = &'p mut dyn FnMut(&Progress) -> ControlFlow<()>;

#[derive(Default)]
pub struct Options<'p> {
    pub strategy: Strategy,
    /// The most states that one search may store.
    pub max_states: Option<usize>,
    /// In bytes.
    pub max_memory: Option<usize>,
    /// Says how many bytes the machine has free. A large search asks once, and keeps within three quarters of that.
    pub free_memory: Option<fn() -> usize>,
    pub poll: Option<Poll<'p>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The states stored: 0 until the search starts.
    pub states: usize,
    /// No plan costs less than this.
    pub lower_bound: u64,
    /// Roughly the bytes in use.
    pub memory: usize,
}

/// Effort is counted, never timed, so that every run decides alike. A unit is about a nanosecond.
pub(crate) type Work = u64;

const POLL_INTERVAL: Work = 1_000_000;

/// Holds one call of the planner to its limits.
pub(crate) struct Meter<'p> {
    pub max_states: usize,
    /// Work beyond this total counts as too many states.
    pub max_work: Work,
    pub work: Work,
    max_memory: usize,
    /// Asked of the system only once a task proves large.
    spare_memory: LazyCell<usize, fn() -> usize>,
    /// The bytes that the task takes, apart from any search.
    task_memory: usize,
    next_poll: Work,
    poll: Option<Poll<'p>>,
}

impl<'p> Meter<'p> {
    pub fn new(options: Options<'p>) -> Self {
        Self {
            max_states: options.max_states.unwrap_or(usize::MAX),
            max_work: Work::MAX,
            work: 0,
            max_memory: options.max_memory.unwrap_or(usize::MAX),
            spare_memory: LazyCell::new(options.free_memory.unwrap_or(|| usize::MAX)),
            task_memory: 0,
            next_poll: POLL_INTERVAL,
            poll: options.poll,
        }
    }

    /// Records work on the task itself, and the bytes that it keeps.
    #[inline]
    pub fn spend(&mut self, work: Work, bytes: usize) -> Result<(), Limit> {
        self.task_memory = self.task_memory.saturating_add(bytes);
        if bytes > 0 && !self.has_room_for(0) {
            return Err(Limit::Memory);
        }
        self.report(work, Progress::default())
    }

    pub fn release(&mut self, bytes: usize) {
        self.task_memory -= bytes;
    }

    /// Records work, and polls the caller if that is due.
    #[inline]
    pub fn report(&mut self, work: Work, progress: Progress) -> Result<(), Limit> {
        self.work += work;
        if self.work > self.max_work {
            return Err(Limit::States);
        }
        if self.work < self.next_poll { Ok(()) } else { self.poll(progress) }
    }

    #[cold]
    fn poll(&mut self, progress: Progress) -> Result<(), Limit> {
        self.next_poll = self.work + POLL_INTERVAL;
        let progress = Progress { memory: progress.memory.saturating_add(self.task_memory), ..progress };
        let stop = self.poll.as_mut().is_some_and(|poll| poll(&progress).is_break());
        if stop { Err(Limit::Interrupted) } else { Ok(()) }
    }

    #[inline]
    pub fn has_room_for(&mut self, search_memory: usize) -> bool {
        const SMALL: usize = 16 << 20;
        let total = self.task_memory.saturating_add(search_memory);
        total <= self.max_memory && (total <= SMALL || total <= *self.spare_memory / 4 * 3)
    }
}
