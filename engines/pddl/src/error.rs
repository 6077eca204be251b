//! What can be wrong with a PDDL file, and where.

use crate::syntax::MAX_DEPTH;
use pat_planner::{MAX_COST, MAX_VARIABLES};
use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Domain,
    Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: File,
    /// In bytes of the text as given.
    pub span: Range<usize>,
}

/// Displays as a sentence that leaves the location to the caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub location: Location,
    pub mistake: Mistake,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Type,
    Object,
    Predicate,
    Function,
    Variable,
    Section,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mistake {
    Unclosed,
    Unopened,
    TooDeep,
    Expected(&'static str),
    /// Each file is where the other should be, or one is given twice.
    WrongFile,
    WrongDomain {
        wanted: String,
        given: String,
    },
    /// Valid PDDL that the planner cannot handle: a keyword, and what it is for.
    Unsupported {
        keyword: String,
        feature: &'static str,
    },
    UnknownKeyword(String),
    Undeclared(Kind, String),
    Repeated(Kind, String),
    Arity {
        name: String,
        declared: usize,
        given: usize,
    },
    /// The initial state says two things about one atom or function value.
    Contradiction,
    BadCost,
    TooManyVariables,
    NegationInCycle,
}

impl Location {
    pub(crate) fn error(self, mistake: Mistake) -> Error {
        Error { location: self, mistake }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Type => "type",
            Self::Object => "object",
            Self::Predicate => "predicate",
            Self::Function => "function",
            Self::Variable => "variable",
            Self::Section => "section",
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.mistake {
            Mistake::Unclosed => write!(f, "this `(` is never closed"),
            Mistake::Unopened => write!(f, "this `)` closes nothing"),
            Mistake::TooDeep => write!(f, "parentheses are nested more than {MAX_DEPTH} deep"),
            Mistake::Expected(what) => write!(f, "expected {what}"),
            Mistake::WrongFile => match self.location.file {
                File::Domain => write!(f, "this is a problem, but the domain must come first"),
                File::Problem => write!(f, "this is a domain, but the problem must come second"),
            },
            Mistake::WrongDomain { wanted, given } => {
                write!(f, "the problem is for the domain `{wanted}`, but the domain given is `{given}`")
            }
            Mistake::Unsupported { keyword, feature } => write!(f, "{feature} (`{keyword}`) are not supported"),
            Mistake::UnknownKeyword(keyword) => write!(f, "`{keyword}` is not a PDDL keyword that belongs here"),
            Mistake::Undeclared(kind, name) => write!(f, "the {kind} `{name}` is not declared"),
            Mistake::Repeated(kind, name) => write!(f, "the {kind} `{name}` appears twice"),
            Mistake::Arity { name, declared, given } => {
                let plural = if *declared == 1 { "" } else { "s" };
                write!(f, "`{name}` takes {declared} argument{plural}, not {given}")
            }
            Mistake::Contradiction => write!(f, "this contradicts another part of `:init`"),
            Mistake::BadCost => write!(f, "an action's cost must be a whole number from 0 to {MAX_COST}"),
            Mistake::TooManyVariables => {
                write!(f, "too many variables: the limit is {MAX_VARIABLES} in scope, and {} in all", u16::MAX)
            }
            Mistake::NegationInCycle => write!(f, "this derived predicate depends on its own negation"),
        }
    }
}

impl std::error::Error for Error {}
