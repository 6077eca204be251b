//! The description of a planning task.
//!
//! There are no types: every variable gets its values from the positive atoms of the condition that introduces it, so
//! a typed parameter is a parameter with one more precondition, and "for all" is "there is no exception".

use smallvec::SmallVec;
use std::collections::BTreeMap;

/// A constant. Any numbering will do, unless the task orders objects with [`Condition::Compare`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object(pub u32);

/// Predicates index tables, so number them from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Predicate(pub u32);

/// An integer that actions change. Its range is that of `i64`, less `i64::MIN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fluent(pub u32);

/// Variables are local to one action, one rule or the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Object(Object),
    Variable(Variable),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    pub predicate: Predicate,
    pub arguments: Vec<Term>,
}

/// An atom without variables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    pub predicate: Predicate,
    pub arguments: Vec<Object>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    Integer(i64),
    /// The entry of [`Task::integers`] for the variable's value.
    Variable(Variable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The atom is stored in the state, or a rule derives it.
    Atom(Atom),
    /// Compares the ids of two objects.
    Compare(Term, Comparison, Term),
    /// False while the fluent is unset.
    Fluent(Fluent, Comparison, Amount),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Exists(Vec<Variable>, Box<Condition>),
}

/// Adds and deletes atoms, for each value of `variables` that satisfies `condition` before the action.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    pub variables: Vec<Variable>,
    pub condition: Condition,
    pub add: Vec<Atom>,
    pub delete: Vec<Atom>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Assign,
    Add,
    Subtract,
    Multiply,
    /// Rounds toward zero. An action that would divide by zero does not apply.
    Divide,
}

/// Changes a fluent, starting from 0 if it is unset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Update {
    pub fluent: Fluent,
    pub operation: Operation,
    pub amount: Amount,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Action {
    /// The variables numbered below this are the action's parameters.
    pub parameters: u16,
    pub precondition: Condition,
    /// The deletes of all effects apply before the adds of any.
    pub effects: Vec<Effect>,
    /// Applied in order.
    pub updates: Vec<Update>,
    /// Summed. The sum must lie between 0 and [`MAX_COST`].
    pub cost: Vec<Amount>,
}

/// The most that one step may cost. It keeps the cost of any plan within 64 bits.
pub const MAX_COST: u32 = u32::MAX;

/// Derives `head` in every state where `body` holds. Actions may store atoms of the same predicate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The variables numbered below this are bound by `body`.
    pub variables: u16,
    pub head: Atom,
    pub body: Condition,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Task {
    pub actions: Vec<Action>,
    /// No predicate may depend on its own negation.
    pub rules: Vec<Rule>,
    /// What is stored at the start.
    pub facts: Vec<Fact>,
    /// The fluents that are set at the start.
    pub fluents: BTreeMap<Fluent, i64>,
    /// The objects that stand for integers.
    pub integers: BTreeMap<Object, i64>,
    /// By object. Two can be ranked only if they have the same scale. With no entries, any two can.
    pub scales: Vec<Option<u8>>,
    pub goal: Condition,
}

impl Task {
    /// `None` if it ranks objects that share no scale.
    pub(crate) fn compare(&self, left: Object, comparison: Comparison, right: Object) -> Option<bool> {
        let [first, second] = [left, right].map(|object| self.scales.get(object.0 as usize));
        let is_meaningful =
            matches!(comparison, Comparison::Equal | Comparison::Unequal) || first == second && first != Some(&None);
        is_meaningful.then(|| comparison.holds(left, right))
    }
}

impl Amount {
    pub(crate) fn term(self) -> Option<Term> {
        match self {
            Self::Integer(_) => None,
            Self::Variable(variable) => Some(Term::Variable(variable)),
        }
    }
}

impl Comparison {
    pub fn holds<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::AtLeast => left >= right,
            Self::Greater => left > right,
        }
    }
}

/// The condition that always holds.
impl Default for Condition {
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

/// A condition, and whether it must be true or false.
pub(crate) type Conjunct<'t> = (&'t Condition, bool);
pub(crate) type Conjuncts<'t> = SmallVec<[Conjunct<'t>; 8]>;

impl Condition {
    /// The parts that must all hold, in order. None is a negation or a conjunction.
    pub(crate) fn conjuncts(&self) -> Conjuncts<'_> {
        fn collect<'t>(condition: &'t Condition, positive: bool, into: &mut Conjuncts<'t>) {
            match (condition, positive) {
                (Condition::Not(inner), _) => collect(inner, !positive, into),
                (Condition::And(parts), true) | (Condition::Or(parts), false) => {
                    parts.iter().for_each(|part| collect(part, positive, into))
                }
                _ => into.push((condition, positive)),
            }
        }
        let mut conjuncts = Conjuncts::new();
        collect(self, true, &mut conjuncts);
        conjuncts
    }

    /// Visits each atom, telling whether it stands under an even number of negations.
    pub(crate) fn visit_atoms(&self, positive: bool, visit: &mut impl FnMut(&Atom, bool)) {
        match self {
            Self::Atom(atom) => visit(atom, positive),
            Self::Compare(..) | Self::Fluent(..) => {}
            Self::Not(inner) => inner.visit_atoms(!positive, visit),
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(|part| part.visit_atoms(positive, visit)),
            Self::Exists(_, body) => body.visit_atoms(positive, visit),
        }
    }
}

/// The atom of a conjunct that can give values to variables.
pub(crate) fn binder<'t>(conjunct: &Conjunct<'t>) -> Option<&'t Atom> {
    match conjunct {
        (Condition::Atom(atom), true) => Some(atom),
        _ => None,
    }
}

impl Effect {
    pub(crate) fn is_unconditional(&self) -> bool {
        self.variables.is_empty() && self.condition == Condition::default()
    }
}
