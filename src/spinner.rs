//! The line on which a long search shows how it is going.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

/// A search that ends sooner shows nothing.
const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// The line is cleared when this is dropped.
pub struct Spinner {
    /// `None` if stderr is no terminal.
    next_redraw: Option<Instant>,
    line: Option<Line>,
}

impl Spinner {
    pub fn start() -> Spinner {
        Spinner { next_redraw: io::stderr().is_terminal().then(|| Instant::now() + QUIET_START), line: None }
    }

    /// Asks for the message only if it is time to draw.
    pub fn show(&mut self, message: impl FnOnce() -> String) {
        if let Some(due) = self.next_redraw.as_mut().filter(|due| Instant::now() >= **due) {
            *due = Instant::now() + REDRAW_INTERVAL;
            self.line.get_or_insert_with(Line::new).draw(message());
        }
    }
}

#[cfg(not(target_family = "wasm"))]
struct Line(indicatif::ProgressBar);

#[cfg(not(target_family = "wasm"))]
impl Line {
    fn new() -> Line {
        Line(indicatif::ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear))
    }

    fn draw(&self, message: String) {
        self.0.set_message(message);
        self.0.tick();
    }
}

/// The playground's status line.
#[cfg(target_family = "wasm")]
struct Line;

#[cfg(target_family = "wasm")]
impl Line {
    fn new() -> Line {
        Line
    }

    fn draw(&self, message: String) {
        // SAFETY: `playground/src/worker.js` supplies it, and only reads the bytes.
        #[link(wasm_import_module = "page")]
        unsafe extern "C" {
            safe fn show_progress(start: *const u8, length: usize);
        }
        show_progress(message.as_ptr(), message.len());
    }
}
