//! Keeps a search to its time, and shows on a terminal how a long one is going.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount};
use pat_planner::Progress;

use crate::spinner::Spinner;

pub struct Watch {
    /// No plan costs less than this.
    pub lower_bound: u64,
    start: Instant,
    time_limit: Option<Duration>,
    spinner: Spinner,
}

impl Watch {
    pub fn start(time_limit: Option<Duration>) -> Watch {
        Watch { lower_bound: 0, start: Instant::now(), time_limit, spinner: Spinner::start() }
    }

    pub fn poll(&mut self, progress: &Progress) -> ControlFlow<()> {
        self.lower_bound = self.lower_bound.max(progress.lower_bound);
        let elapsed = self.start.elapsed();
        self.spinner.show(|| describe(progress, elapsed, self.lower_bound));
        if self.time_limit.is_some_and(|limit| elapsed >= limit) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

fn describe(progress: &Progress, elapsed: Duration, lower_bound: u64) -> String {
    let (states, memory) = (HumanCount(progress.states as u64), HumanBytes(progress.memory as u64));
    let bound = if lower_bound > 0 { format!("; no plan costs less than {lower_bound}") } else { String::new() };
    format!("{} s, {states} states, {memory}{bound}", elapsed.as_secs())
}
