//! Runtime errors. They travel as returned values through both tiers, gathering a call stack on the way out.

use std::fmt;

use pat_compiler::ir::Span;

use crate::code::FunctionId;
use crate::value::Value;

pub type Result<T> = std::result::Result<T, Error>;

/// One word, so that success stays cheap.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    fault: Fault,
    trace: Vec<Place>,
    is_deliberate: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The only kind that `try_call` catches.
    Raised(String),
    /// The program asked to end with this code.
    Exit(i32),
    /// Nobody reads the output any more.
    OutputClosed,
    /// The output cannot be written, for this reason. No line of the program is to blame, and the exit code is 2.
    OutputFailed(String),
    /// A fiber's world is ending, and the fiber must give back what it holds.
    Cancelled,
    Interrupted,
    OutOfSteps,
    /// A search stopped at a limit, and to go on would pass that off as an answer. The exit code is 3.
    NoVerdict(String),
    OutOfMemory,
    OutOfDepth,
    Timeout,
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

    /// An error that code asked for, with `fail` or a contract.
    pub fn deliberate(message: String) -> Error {
        let mut error = Error::raised(message);
        error.0.is_deliberate = true;
        error
    }

    pub fn is_deliberate(&self) -> bool {
        self.0.is_deliberate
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
        Error(Box::new(Details { fault, trace: Vec::new(), is_deliberate: false }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fault() {
            Fault::Raised(message) | Fault::NoVerdict(message) => out.write_str(message),
            Fault::Exit(code) => write!(out, "the program exited with code {code}"),
            Fault::OutputClosed => out.write_str("the output was closed"),
            Fault::OutputFailed(reason) => write!(out, "cannot write the output: {reason}"),
            Fault::Cancelled => out.write_str("the fiber was cancelled"),
            Fault::Interrupted => out.write_str("interrupted"),
            Fault::OutOfSteps => out.write_str("the step budget is spent"),
            Fault::OutOfMemory => out.write_str("the memory budget is spent"),
            Fault::OutOfDepth => out.write_str("the depth budget is spent: calls nest too deeply"),
            Fault::Timeout => out.write_str("timeout: the time budget is spent"),
        }
    }
}

/// A `Result<Value>` in two registers: a value's words, or 0 and an error. Rust itself would return one in memory.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Returned {
    pub head: u64,
    pub payload: u64,
}

impl Returned {
    /// From machine code for a loop, when it has handed its calls back to the interpreter.
    pub const LEFT: Returned = Returned { head: 0, payload: 0 };

    /// `None` for [`Returned::LEFT`].
    ///
    /// # Safety
    /// It must have come from machine code or from a `Result`, and not be used again.
    #[inline]
    pub unsafe fn into_result(self) -> Option<Result<Value>> {
        // SAFETY: the words are those of an owned value, or else 0 and an owned error.
        unsafe {
            match (self.head, self.payload) {
                (0, 0) => None,
                (0, error) => Some(Err(Error(Box::from_raw(error as usize as *mut Details)))),
                (head, payload) => Some(Ok(Value::from_words([head, payload]))),
            }
        }
    }
}

impl From<Result<Value>> for Returned {
    #[inline]
    fn from(result: Result<Value>) -> Returned {
        let [head, payload] = result.map_or_else(|error| [0, Box::into_raw(error.0) as u64], Value::into_words);
        Returned { head, payload }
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
