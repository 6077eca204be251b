//! Tasks without variables, and how a lifted task becomes one.

mod atoms;
mod formula;
mod instantiate;
mod join;
mod reach;
mod roles;

pub use atoms::AtomId;
pub use instantiate::Grounder;
pub use join::{Binding, arguments, unify, value};
pub use roles::Roles;

use crate::task::{Comparison, Operation};
use smallvec::SmallVec;

/// A proposition or its negation: twice the proposition's number, plus one if it is negated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(pub u32);

/// A conjunction, or a set of effects. It is sorted, and names no proposition twice.
pub type Literals = SmallVec<[Literal; 6]>;

impl Literal {
    pub fn new(proposition: usize, positive: bool) -> Self {
        Self(2 * proposition as u32 + u32::from(!positive))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn proposition(self) -> usize {
        self.index() / 2
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// Tests the literal against one bit for each proposition.
    #[inline(always)]
    pub fn holds(self, bits: &[u64]) -> bool {
        (bits[self.proposition() / 64] >> (self.proposition() % 64) ^ u64::from(self.0)) & 1 == 1
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy)]
pub enum Proposition {
    Stored {
        atom: AtomId,
        initially: bool,
        /// A guess at the share of states in which it is true.
        frequency: f32,
    },
    /// True if one of its axioms says so.
    Derived,
    Test(Test),
}

/// The value of a fluent that is not set.
pub const UNSET: i64 = i64::MIN;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Test {
    pub fluent: u32,
    pub comparison: Comparison,
    pub amount: i64,
}

impl Test {
    pub fn holds(self, value: i64) -> bool {
        value != UNSET && self.comparison.holds(value, self.amount)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Update {
    pub fluent: u32,
    pub operation: Operation,
    pub amount: i64,
}

impl Update {
    /// The new value, unless it is out of range.
    pub fn apply(self, value: i64) -> Option<i64> {
        let value = if value == UNSET { 0 } else { value };
        let result = match self.operation {
            Operation::Assign => Some(self.amount),
            Operation::Add => value.checked_add(self.amount),
            Operation::Subtract => value.checked_sub(self.amount),
            Operation::Multiply => value.checked_mul(self.amount),
            Operation::Divide => value.checked_div(self.amount),
        };
        result.filter(|&result| result != UNSET)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Conditional {
    pub condition: Literals,
    pub effects: Literals,
}

#[derive(Clone)]
pub struct Operator {
    /// The instance of an action that it stands for.
    pub instance: u32,
    pub cost: u32,
    pub precondition: Literals,
    pub effects: Literals,
    pub conditionals: Vec<Conditional>,
    pub updates: Vec<Update>,
}

#[derive(Clone)]
pub struct Axiom {
    pub stratum: u32,
    pub head: Literal,
    pub body: Literals,
}

#[derive(Default)]
pub struct Ground {
    pub propositions: Vec<Proposition>,
    /// The initial value of each fluent.
    pub fluents: Vec<i64>,
    pub operators: Vec<Operator>,
    /// In order of stratum.
    pub axioms: Vec<Axiom>,
    pub goal: Literals,
}

impl Ground {
    pub fn literal_count(&self) -> usize {
        2 * self.propositions.len()
    }

    pub fn is_derived(&self, literal: Literal) -> bool {
        matches!(self.propositions[literal.proposition()], Proposition::Derived)
    }

    pub fn is_stored(&self, literal: Literal) -> bool {
        matches!(self.propositions[literal.proposition()], Proposition::Stored { .. })
    }

    /// Only for a simplified task, whose stored propositions come first.
    pub fn stored_count(&self) -> usize {
        self.propositions.partition_point(|proposition| matches!(proposition, Proposition::Stored { .. }))
    }

    /// Whether each operator's conditions and effects are plain literals. Only for a simplified task.
    pub fn is_plain(&self) -> bool {
        let is_plain = |operator: &Operator| operator.conditionals.is_empty() && operator.updates.is_empty();
        self.stored_count() == self.propositions.len() && self.operators.iter().all(is_plain)
    }

    pub fn tests(&self) -> impl Iterator<Item = (usize, Test)> + Clone {
        self.propositions.iter().enumerate().filter_map(|(index, proposition)| match proposition {
            Proposition::Test(test) => Some((index, *test)),
            _ => None,
        })
    }

    /// For each proposition, the literal that holds at the start, before any axiom is applied.
    pub fn initial_literals(&self) -> impl Iterator<Item = Literal> {
        self.propositions.iter().enumerate().map(|(index, proposition)| match *proposition {
            Proposition::Stored { initially, .. } => Literal::new(index, initially),
            Proposition::Derived => Literal::new(index, false),
            Proposition::Test(test) => Literal::new(index, test.holds(self.fluents[test.fluent as usize])),
        })
    }
}
