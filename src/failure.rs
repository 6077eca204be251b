//! Why `pat` could not run anything.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use pat_compiler::{CompileError, Location, render_error};

const COULD_NOT_RUN: i32 = 2;

pub enum Failure {
    Compile(CompileError),
    /// A report that is drawn already.
    Drawn(String),
    /// A mistake in a file that is not PatLang.
    Located {
        message: String,
        at: Option<Location>,
    },
    Other {
        message: String,
        hint: Option<String>,
    },
}

impl Failure {
    pub fn new(message: String) -> Failure {
        Failure::Other { message, hint: None }
    }

    pub fn io(action: &str, path: &Path, error: &io::Error) -> Failure {
        Failure::new(format!("cannot {action} `{}`: {error}", path.display()))
    }

    /// Prints the failure, and gives the exit code.
    pub fn report(self) -> i32 {
        write_to_stderr(&self.render());
        COULD_NOT_RUN
    }

    pub fn render(self) -> String {
        match self {
            Failure::Compile(error) => error.render(wants_colour()),
            Failure::Drawn(report) => report,
            Failure::Located { message, at } => render_error(&message, at.as_ref(), &[], wants_colour()),
            Failure::Other { message, hint } => render_error(&message, None, hint.as_slice(), wants_colour()),
        }
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Failure {
        Failure::Compile(error)
    }
}

/// Whether errors are drawn in colour.
pub fn wants_colour() -> bool {
    io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Unlike `eprint!`, this does not panic when stderr is closed, which leaves nobody to tell.
pub fn write_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
