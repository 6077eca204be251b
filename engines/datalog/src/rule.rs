//! Rules as callers write them.

use crate::Value;

/// A relation, named through [`Database::predicate`](crate::Database::predicate).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Predicate(pub(crate) u32);

impl Predicate {
    /// Predicates are numbered from 0, in the order that they were named.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A variable of one rule or goal, numbered as the caller likes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(pub u32);

/// The caller's mark on a part of a rule, such as an index into a table of source spans. Errors hand it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Variable(Variable),
    Constant(Value),
    /// Matches anything.
    Wildcard,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    pub predicate: Predicate,
    pub terms: Vec<Term>,
    pub label: Label,
}

/// `head :- body`. The order of the body does not change the answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub head: Atom,
    pub body: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Positive(Atom),
    Negative(Atom),
    Comparison(Comparison),
    Aggregate(Aggregate),
}

/// A test. `X = expression`, either way round, also binds `X` when nothing else has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub left: Expression,
    pub comparator: Comparator,
    pub right: Expression,
    pub label: Label,
}

/// Any two constants compare, in the order of [`Constant`](crate::Constant).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    Term(Term),
    Binary(Box<Expression>, Operator, Box<Expression>),
}

/// Arithmetic on 64-bit integers. Division rounds towards zero, and a remainder has the sign of the dividend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// `result = function : { body }`, over the distinct matches of the body, wildcard positions included.
///
/// A variable that also occurs outside every aggregate must be bound there. The others are local.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aggregate {
    pub result: Term,
    pub function: Function,
    pub body: Vec<Literal>,
    pub label: Label,
}

/// Over no matches `Count` and `Sum` give 0, and `Min` and `Max` fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Function {
    Count,
    Sum(Expression),
    Min(Expression),
    Max(Expression),
}

impl Term {
    pub fn variable(self) -> Option<Variable> {
        if let Term::Variable(variable) = self { Some(variable) } else { None }
    }

    pub fn constant(self) -> Option<Value> {
        if let Term::Constant(value) = self { Some(value) } else { None }
    }
}

impl Atom {
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.terms.iter().filter_map(|term| term.variable())
    }

    /// The columns that hold a constant or a bound variable.
    pub(crate) fn key_columns(&self, is_bound: impl Fn(Variable) -> bool) -> Vec<usize> {
        let is_known = |term: Term| term.constant().is_some() || term.variable().is_some_and(&is_bound);
        (0..self.terms.len()).filter(|&column| is_known(self.terms[column])).collect()
    }
}

impl Literal {
    pub fn label(&self) -> Label {
        match self {
            Literal::Positive(atom) | Literal::Negative(atom) => atom.label,
            Literal::Comparison(comparison) => comparison.label,
            Literal::Aggregate(aggregate) => aggregate.label,
        }
    }
}

impl Expression {
    pub(crate) fn term(&self) -> Option<Term> {
        if let Expression::Term(term) = self { Some(*term) } else { None }
    }

    pub(crate) fn variables(&self) -> Vec<Variable> {
        match self {
            Expression::Term(term) => term.variable().into_iter().collect(),
            Expression::Binary(left, _, right) => [left.variables(), right.variables()].concat(),
        }
    }
}

impl From<Term> for Expression {
    fn from(term: Term) -> Self {
        Expression::Term(term)
    }
}

impl Comparison {
    pub(crate) fn equal(left: Term, right: Term, label: Label) -> Self {
        Comparison { left: left.into(), comparator: Comparator::Equal, right: right.into(), label }
    }

    pub(crate) fn variables(&self) -> Vec<Variable> {
        [self.left.variables(), self.right.variables()].concat()
    }

    pub(crate) fn has_arithmetic(&self) -> bool {
        self.left.term().is_none() || self.right.term().is_none()
    }
}

impl Function {
    pub(crate) fn map(&self, change: impl FnOnce(&Expression) -> Expression) -> Function {
        match self {
            Function::Count => Function::Count,
            Function::Sum(operand) => Function::Sum(change(operand)),
            Function::Min(operand) => Function::Min(change(operand)),
            Function::Max(operand) => Function::Max(change(operand)),
        }
    }

    pub(crate) fn operand(&self) -> Option<&Expression> {
        match self {
            Function::Count => None,
            Function::Sum(operand) | Function::Min(operand) | Function::Max(operand) => Some(operand),
        }
    }
}
