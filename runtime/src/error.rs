//! Runtime errors. They travel as returned values through both tiers, gathering a call stack on the way out.

use std::fmt;

use pat_compiler::ir::Span;

use crate::code::FunctionId;

pub type Result<T> = std::result::Result<T, Error>;

/// One word, so that success stays cheap.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    fault: Fault,
    trace: Vec<Place>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The only kind that `try_call` catches.
    Raised(String),
    /// The program asked to end with this code.
    Exit(i32),
    /// Nobody reads the output any more.
    OutputClosed,
    /// A fiber's world is ending, and the fiber must give back what it holds.
    Cancelled,
    Interrupted,
    OutOfSteps,
    /// A search stopped at a limit, and to go on would pass that off as an answer. The exit code is 3.
    NoVerdict(String),
}

/// Where one call was when the error passed through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub function: FunctionId,
    pub span: Span,
}

impl Error {
    #[cold]
    pub fn raised(message: impl Into<String>) -> Error {
        Fault::Raised(message.into()).into()
    }

    /// For machine code to carry. It is never 0.
    pub fn into_word(self) -> u64 {
        Box::into_raw(self.0) as u64
    }

    /// # Safety
    /// The word must have come from [`Error::into_word`], and not be used again.
    pub unsafe fn from_word(word: u64) -> Error {
        // SAFETY: it is the address of a box that nothing else owns.
        Error(unsafe { Box::from_raw(word as usize as *mut Details) })
    }

    pub fn fault(&self) -> &Fault {
        &self.0.fault
    }

    /// Innermost call first.
    pub fn trace(&self) -> &[Place] {
        &self.0.trace
    }

    pub fn passing(mut self, place: Place) -> Error {
        self.0.trace.push(place);
        self
    }
}

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Error {
        Error(Box::new(Details { fault, trace: Vec::new() }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fault() {
            Fault::Raised(message) | Fault::NoVerdict(message) => out.write_str(message),
            Fault::Exit(code) => write!(out, "the program exited with code {code}"),
            Fault::OutputClosed => out.write_str("the output was closed"),
            Fault::Cancelled => out.write_str("the fiber was cancelled"),
            Fault::Interrupted => out.write_str("interrupted"),
            Fault::OutOfSteps => out.write_str("the step budget is spent"),
        }
    }
}

/// `; did you mean ...?` if one of the candidates is close to the name, else nothing.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    pat_compiler::nearest(name, candidates).map_or_else(String::new, |near| format!("; did you mean `{near}`?"))
}

/// Returns a raised error with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::error::Error::raised(format!($($message)*)))
    };
}
pub(crate) use fail;
