//! Facts, rules and goals as they are written. A script's `rule`, a `.dl` file and the REPL share this tree and its
//! grammar. Each part prints as text that reads back as itself.

use std::fmt::{self, Display, Formatter};

use crate::error::CompileError;
use crate::ir::Span;
use crate::sources::{Location, Sources};
use crate::syntax;

/// How deeply arithmetic may nest. Every pass over an [`Expression`] relies on it to recurse safely.
pub const MAX_DEPTH: usize = 100;

/// The name of the variable that matches anything.
pub const WILDCARD: &str = "_";

/// A rule or, with no body, a fact.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub head: Atom,
    pub body: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    pub predicate: String,
    pub terms: Vec<Term>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    Integer(i64),
    Text(String),
    /// A `quoted` one is a script's `"X"`, which may have been meant as a constant.
    Variable {
        name: String,
        quoted: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Positive(Atom),
    Negative(Atom),
    /// By one of `= != < <= > >=`.
    Comparison(Expression, &'static str, Expression, Span),
    Aggregate(Box<Aggregate>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Term(Term),
    /// By one of `+ - * / mod`.
    Binary(Box<Expression>, &'static str, Box<Expression>),
}

/// `result = function operand : { body }`. The body holds no other aggregate.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub result: Term,
    /// `count`, which has no operand, or `sum`, `min` or `max`.
    pub function: &'static str,
    pub operand: Option<Expression>,
    pub body: Vec<Literal>,
    pub span: Span,
}

/// Datalog text, which the spans of its clauses point into.
pub struct Source(Sources);

impl Source {
    pub fn new(name: &str, text: &str) -> Source {
        let mut sources = Sources::default();
        sources.add(name.to_owned(), text);
        Source(sources)
    }

    pub fn clauses(&self) -> Result<Vec<Clause>, CompileError> {
        syntax::parse_clauses(&self.0.files[0].text).map_err(|fault| fault.locate(&self.0))
    }

    /// Reads the text as a rule's body. A `?-` before it and a `.` after it are optional.
    pub fn goal(&self) -> Result<Vec<Literal>, CompileError> {
        syntax::parse_goal(&self.0.files[0].text).map_err(|fault| fault.locate(&self.0))
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        self.0.locate(span)
    }
}

impl Term {
    /// What a bare word stands for.
    pub fn word(word: &str) -> Term {
        match word.starts_with(|c: char| c.is_ascii_uppercase() || c == '_') {
            true => Term::Variable { name: word.to_owned(), quoted: false },
            false => Term::Text(word.to_owned()),
        }
    }

    pub fn variable(&self) -> Option<&str> {
        if let Term::Variable { name, .. } = self { Some(name) } else { None }
    }

    pub fn quoted_variable(&self) -> Option<&str> {
        if let Term::Variable { name, quoted: true } = self { Some(name) } else { None }
    }
}

/// Whether the text is one capital and optional digits, which some calls take as a variable.
pub fn looks_like_variable(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', digits @ ..] if digits.iter().all(u8::is_ascii_digit))
}

impl Atom {
    /// One that is in no source.
    pub fn new(predicate: &str, terms: Vec<Term>) -> Atom {
        Atom { predicate: predicate.to_owned(), terms, span: Span::default() }
    }
}

impl Literal {
    /// Its atoms, those in an aggregate included.
    pub fn atoms(&self) -> Vec<&Atom> {
        match self {
            Literal::Positive(atom) | Literal::Negative(atom) => vec![atom],
            Literal::Comparison(..) => Vec::new(),
            Literal::Aggregate(aggregate) => aggregate.body.iter().flat_map(Literal::atoms).collect(),
        }
    }

    /// The terms that the rest of the body can see, in the order written.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Literal::Positive(atom) | Literal::Negative(atom) => atom.terms.iter().collect(),
            Literal::Comparison(left, _, right, _) => [left.terms(), right.terms()].concat(),
            Literal::Aggregate(aggregate) => vec![&aggregate.result],
        }
    }
}

impl Expression {
    fn terms(&self) -> Vec<&Term> {
        match self {
            Expression::Term(term) => vec![term],
            Expression::Binary(left, _, right) => [left.terms(), right.terms()].concat(),
        }
    }

    fn tightness(&self) -> u8 {
        match self {
            Expression::Binary(_, "+" | "-", _) => 0,
            Expression::Binary(..) => 1,
            Expression::Term(_) => 2,
        }
    }
}

/// Prints its items with commas between them.
pub struct Commas<'a, T>(pub &'a [T]);

impl<T: Display> Display for Commas<'_, T> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { ", " } else { "" }))
    }
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}{}.", self.head, if self.body.is_empty() { "" } else { " :- " }, Commas(&self.body))
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}({})", self.predicate, Commas(&self.terms))
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Term::Integer(integer) => write!(f, "{integer}"),
            Term::Variable { name, .. } => f.write_str(name),
            Term::Text(text) if syntax::is_bare_constant(text) => f.write_str(text),
            Term::Text(text) => write!(f, "\"{}\"", syntax::escape(text)),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Literal::Positive(atom) => write!(f, "{atom}"),
            Literal::Negative(atom) => write!(f, "not {atom}"),
            Literal::Comparison(left, comparator, right, _) => write!(f, "{left} {comparator} {right}"),
            Literal::Aggregate(aggregate) => {
                write!(f, "{} = {} ", aggregate.result, aggregate.function)?;
                aggregate.operand.iter().try_for_each(|operand| write!(f, "{operand} "))?;
                write!(f, ": {{ {} }}", Commas(&aggregate.body))
            }
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let operand = |side: &Expression, least: u8| match side.tightness() < least {
            true => format!("({side})"),
            false => side.to_string(),
        };
        match self {
            Expression::Term(term) => write!(f, "{term}"),
            Expression::Binary(left, operator, right) => {
                write!(f, "{} {operator} {}", operand(left, self.tightness()), operand(right, self.tightness() + 1))
            }
        }
    }
}
