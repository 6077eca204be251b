//! Watches a command's search: shows its progress, and lets Ctrl-C or `pat stop` end it with what is known so far.
//!
//! Nothing is set up until a search first reports, which a short one never does.

#[cfg(unix)]
pub mod socket;

use std::sync::{Arc, Mutex, MutexGuard};

use pat_runtime::world::Observer;

use crate::spinner::Spinner;

/// What the search shares with the threads that may stop it.
#[derive(Clone, Default)]
pub struct Board(Arc<Mutex<Notices>>);

#[derive(Default)]
struct Notices {
    /// `None` between searches.
    progress: Option<String>,
    must_stop: bool,
}

impl Board {
    fn notices(&self) -> MutexGuard<'_, Notices> {
        self.0.lock().expect("nothing panics while it holds the notices")
    }

    /// With no search to wind up, or one that has been asked already, Ctrl-C is as abrupt as usual.
    #[cfg(not(target_family = "wasm"))]
    fn interrupt(&self) {
        /// What a shell reports for a process that Ctrl-C has killed.
        const INTERRUPTED: i32 = 130;
        let mut notices = self.notices();
        if notices.progress.is_none() || std::mem::replace(&mut notices.must_stop, true) {
            std::process::exit(INTERRUPTED);
        }
    }
}

#[derive(Default)]
pub struct Monitor {
    board: Option<Board>,
    spinner: Option<Spinner>,
    #[cfg(unix)]
    _listener: Option<socket::Listener>,
}

impl Observer for Monitor {
    fn progress(&mut self, line: Option<&str>) -> bool {
        match line {
            Some(line) => self.spinner.get_or_insert_with(Spinner::start).show(|| line.to_owned()),
            None => self.spinner = None,
        }
        let is_first = self.board.is_none();
        if is_first && line.is_none() {
            return true;
        }
        let board = self.board.get_or_insert_default();
        board.notices().progress = line.map(str::to_owned);
        if is_first {
            // A search is no less right for being out of reach, so neither of these can fail it.
            #[cfg(not(target_family = "wasm"))]
            {
                let interrupted = board.clone();
                let _ = ctrlc::set_handler(move || interrupted.interrupt());
            }
            #[cfg(unix)]
            {
                self._listener = socket::Listener::start(board.clone()).ok();
            }
        }
        !board.notices().must_stop
    }
}
