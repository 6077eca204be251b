//! The line on which a long search shows how it is going.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

/// A search that ends sooner shows nothing.
const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// The line is cleared when this is dropped.
pub struct Spinner {
    /// `None` if stderr is no terminal.
    next_redraw: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Spinner {
    pub fn start() -> Spinner {
        Spinner { next_redraw: io::stderr().is_terminal().then(|| Instant::now() + QUIET_START), bar: None }
    }

    /// Asks for the message only if it is time to draw.
    pub fn show(&mut self, message: impl FnOnce() -> String) {
        if let Some(due) = self.next_redraw.as_mut().filter(|due| Instant::now() >= **due) {
            *due = Instant::now() + REDRAW_INTERVAL;
            let bar = self.bar.get_or_insert_with(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
            bar.set_message(message());
            bar.tick();
        }
    }
}
