//! Compile errors, as data. `wording.rs` puts them into words.

use std::fmt;

use crate::ir::Span;
use crate::report::Report;
use crate::sources::{Location, Sources};

/// Why a program does not compile, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct CompileError(Box<Located>);

#[derive(Clone, Debug, PartialEq)]
struct Located {
    problem: Problem,
    at: Location,
    related: Option<Location>,
}

impl CompileError {
    pub fn problem(&self) -> &Problem {
        &self.0.problem
    }

    pub fn location(&self) -> &Location {
        &self.0.at
    }

    /// A second place that bears on the mistake, and what it is.
    pub fn related(&self) -> Option<(&Location, &'static str)> {
        self.0.related.as_ref().map(|location| (location, self.problem().related_label()))
    }

    /// The message with its source line, a caret and any hint, ending in a newline.
    pub fn render(&self, colour: bool) -> String {
        let (problem, at, related) = (self.problem(), self.location(), self.related());
        Report { message: &problem.to_string(), at: Some(at), related, notes: problem.hint().as_slice() }.render(colour)
    }
}

/// One line: `FILE:LINE:COLUMN: message`.
impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location(), self.problem())
    }
}

impl std::error::Error for CompileError {}

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    InvalidUtf8,
    StrayCharacter(char),
    UnterminatedString,
    UnterminatedHole,
    Unexpected { expected: Vec<String>, found: String, habit: Option<Habit> },
    Unclosed { closer: String, found: String },
    ReservedWord(String),
    TooDeep,
    TooLarge,
    NotAConstant(String),
    LoneVariable(String),
    ArithmeticTooDeep,

    MissingInclude { path: String, nearest: Option<String> },
    UnreadableInclude { path: String, reason: String },

    Undefined { name: String, nearest: Option<String> },
    NotIncluded { name: String, file: String },
    PrivateElsewhere { name: String, file: String },
    NotConstant(String),
    Repeated { what: &'static str, name: String },
    ArgumentCount { name: String, min: usize, max: Option<usize>, given: usize },
    AssignsImmutable(String),
    AssignsOuter(String),
    AssignsElement,
    AssignsExpression,
    OutsideLoop(&'static str),
    NotAtTopLevel(&'static str),
    LogicUnavailable,
    MissingHost(&'static str),

    NotADeclaration,
    HidesHost(String),

    LayoutMatters,
}

/// A slip, or a spelling from another language.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Habit {
    SingleEquals,
    CompoundAssignment,
    BarForOr,
    ElseIf,
    MixedBranches,
    SlashComment,
    Power,
    BareNot,
    IfAsValue,
    PatternAsParameter,
    BarePair,
    /// A word that starts a statement and is probably meant as this keyword.
    Keyword(&'static str),
}

impl Problem {
    pub(crate) fn at(self, span: Span) -> Fault {
        Fault { problem: Box::new(self), span, related: None }
    }
}

/// A problem whose place is still an offset.
#[derive(Debug)]
pub(crate) struct Fault {
    problem: Box<Problem>,
    span: Span,
    related: Option<Span>,
}

pub(crate) type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// Points at a second place too, such as an earlier definition.
    pub fn see(self, related: Span) -> Fault {
        Fault { related: Some(related), ..self }
    }

    pub fn locate(self, sources: &Sources) -> CompileError {
        let at = sources.locate(self.span).expect("a fault lies in a file that was read");
        let related = self.related.and_then(|span| sources.locate(span));
        CompileError(Box::new(Located { problem: *self.problem, at, related }))
    }
}
