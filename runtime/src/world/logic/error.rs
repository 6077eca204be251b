//! What goes wrong with facts, rules and goals, in words and at its place.

use std::fmt;

use pat_compiler::rules::WILDCARD;
use pat_compiler::{CompileError, Location, nearest, render_error};
use pat_datalog::{self as engine, Fault, Label, MAX_LITERALS, MAX_ROWS, Misfit, Scale};

use super::{Logic, Origin};
use crate::error::Error;

pub(super) type Outcome<T> = Result<T, LogicError>;

#[derive(Debug)]
pub struct LogicError {
    pub cause: Cause,
    message: String,
    at: Option<Box<Location>>,
    hint: Option<String>,
}

#[derive(Debug)]
pub enum Cause {
    Mistake,
    /// The work stopped at a limit, so there is no telling what the answers are.
    Limit,
    /// The world refused the work, or stopped it.
    World(Error),
}

impl LogicError {
    pub(super) fn new(message: String, at: Option<Location>) -> LogicError {
        LogicError { cause: Cause::Mistake, message, at: at.map(Box::new), hint: None }
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> LogicError {
        LogicError { hint: Some(hint.into()), ..self }
    }

    pub(super) fn two_arities(name: &str, expected: usize, found: usize, at: Option<Location>) -> LogicError {
        LogicError::new(format!("`{name}` has {} here, but {expected} elsewhere", counted(found, "argument")), at)
    }

    /// The message with its source line, a caret and any hint, ending in a newline.
    pub fn render(&self, colour: bool) -> String {
        render_error(&self.message, self.at.as_deref(), self.hint.as_slice(), colour)
    }
}

/// `1 fact`, `2 facts`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// One line: `FILE:LINE:COLUMN: message; hint`.
impl fmt::Display for LogicError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.at.iter().try_for_each(|at| write!(f, "{at}: "))?;
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

impl From<CompileError> for LogicError {
    fn from(error: CompileError) -> LogicError {
        let problem = error.problem();
        LogicError { hint: problem.hint(), ..LogicError::new(problem.to_string(), Some(error.location().clone())) }
    }
}

impl From<Error> for LogicError {
    fn from(error: Error) -> LogicError {
        LogicError { message: error.to_string(), cause: Cause::World(error), at: None, hint: None }
    }
}

impl From<LogicError> for Error {
    fn from(error: LogicError) -> Error {
        match error.cause {
            Cause::World(error) => error,
            _ => Error::raised(error.to_string()),
        }
    }
}

impl Logic {
    pub(in crate::world) fn word(&self, error: engine::Error) -> LogicError {
        use engine::Error::*;
        let name = |predicate| self.database.name(predicate);
        match error {
            Unsafe { variable, at } => {
                let variable = variable.map_or(WILDCARD, |variable| self.variable_name(variable));
                self.error_at(at, format!("nothing gives the variable `{variable}` a value"))
                    .hint("it must appear in a condition that is a plain atom, or be set with `=`")
            }
            Unstratifiable { cycle, at } => {
                let names = Vec::from_iter(cycle.iter().chain(&cycle[..1]).map(|&predicate| name(predicate)));
                self.error_at(at, format!("`{}` depends on itself through a negation or an aggregate", names[0]))
                    .hint(format!("the cycle is {}", names.join(" -> ")))
            }
            Arity { predicate, expected, found, at } => {
                LogicError::two_arities(name(predicate), expected, found, at.and_then(|at| self.locate(at)))
            }
            RuleTooLong { at } => self.error_at(at, format!("a rule cannot have more than {MAX_LITERALS} conditions")),
            Undefined { predicate, at } => self.undefined(name(predicate), self.locate(at), &[]),
            Arithmetic { fault, at } => self.error_at(at, self.describe_fault(fault)),
            Budget { limit, at } => {
                let message = format!("recursion through arithmetic has spent its budget of {limit} facts");
                LogicError { cause: Cause::Limit, ..self.error_at(at, message) }
                    .hint("if it is meant to end, bound it with a comparison such as `N < 1000`")
            }
            TooManyRows { predicate } => {
                let message = format!("`{}` would have more than {MAX_ROWS} facts", name(predicate));
                LogicError { cause: Cause::Limit, ..LogicError::new(message, None) }
            }
            Interrupted => Error::from(crate::Fault::Interrupted).into(),
            Table { .. } => unreachable!("`load_table` words this, with the file's name"),
        }
    }

    /// `others` are further names that could have been meant.
    pub(super) fn undefined(&self, name: &str, at: Option<Location>, others: &[&str]) -> LogicError {
        let near = nearest(name, self.predicates().map(|predicate| predicate.name).chain(others.iter().copied()));
        let error = LogicError::new(format!("no fact, rule or table defines `{name}`"), at);
        LogicError { hint: near.map(|near| format!("did you mean `{near}`?")), ..error }
    }

    pub(in crate::world) fn describe_fault(&self, fault: Fault) -> String {
        match fault {
            Fault::Overflow => "the result does not fit in 64 bits".to_owned(),
            Fault::DivisionByZero => "division by zero".to_owned(),
            Fault::Unranked(value) => {
                let text = self.written_constant(value);
                let leave_out = &format!("leave it out with a condition such as `X != {text}`");
                let (kind, remedy) = match self.database.constant(value).scale() {
                    Ok(Scale::Words) => ("a number, date or time", &**leave_out),
                    Ok(Scale::Times) => ("a number or date", &**leave_out),
                    Ok(_) => ("a number", &**leave_out),
                    Err(Misfit::Number) => ("a number", "use plain integers, such as cents for a price"),
                    Err(Misfit::Moment) => ("a date or time", "write those as \"2027-01-31\" and \"09:30\""),
                };
                format!("{text} is text, so it cannot be ranked as {kind}; {remedy}")
            }
            Fault::NotAnInteger(value) => {
                format!("arithmetic needs integers, but got {}", self.written_constant(value))
            }
        }
    }

    fn origin(&self, label: Label) -> Option<&Origin> {
        self.origins.get((label.0 as usize).checked_sub(1)?)
    }

    pub(super) fn locate(&self, label: Label) -> Option<Location> {
        let Origin::Text(source, span) = self.origin(label)? else { return None };
        source.locate(*span)
    }

    fn error_at(&self, label: Label, message: String) -> LogicError {
        match self.origin(label) {
            Some(&Origin::Script(head)) => {
                LogicError::new(format!("in a rule for `{}`, {message}", self.database.name(head)), None)
            }
            _ => LogicError::new(message, self.locate(label)),
        }
    }
}
