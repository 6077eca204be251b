//! Keeps a search to its time, and shows on a terminal how a long one is going.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressFinish};
use pat_planner::Progress;

/// A search that ends sooner shows nothing.
const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub struct Watch {
    /// No plan costs less than this.
    pub lower_bound: u64,
    start: Instant,
    time_limit: Option<Duration>,
    /// `None` if stderr is no terminal.
    next_redraw: Option<Duration>,
    spinner: Option<ProgressBar>,
}

impl Watch {
    pub fn start(time_limit: Option<Duration>) -> Watch {
        let next_redraw = io::stderr().is_terminal().then_some(QUIET_START);
        Watch { lower_bound: 0, start: Instant::now(), time_limit, next_redraw, spinner: None }
    }

    pub fn poll(&mut self, progress: &Progress) -> ControlFlow<()> {
        self.lower_bound = self.lower_bound.max(progress.lower_bound);
        let elapsed = self.start.elapsed();
        if self.next_redraw.is_some_and(|due| elapsed >= due) {
            self.next_redraw = Some(elapsed + REDRAW_INTERVAL);
            self.draw(progress, elapsed);
        }
        if self.time_limit.is_some_and(|limit| elapsed >= limit) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn draw(&mut self, progress: &Progress, elapsed: Duration) {
        let (states, memory) = (HumanCount(progress.states as u64), HumanBytes(progress.memory as u64));
        let mut message = format!("{} s, {states} states, {memory}", elapsed.as_secs());
        if self.lower_bound > 0 {
            message += &format!("; no plan costs less than {}", self.lower_bound);
        }
        let spinner =
            self.spinner.get_or_insert_with(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
        spinner.set_message(message);
        spinner.tick();
    }
}
