//! Shorthand for writing tasks.

use pat_planner::*;

pub const X: Term = Term::Variable(Variable(0));
pub const Y: Term = Term::Variable(Variable(1));

pub const fn object(id: u32) -> Term {
    Term::Object(Object(id))
}

pub fn atom(predicate: u32, arguments: &[Term]) -> Atom {
    Atom { predicate: Predicate(predicate), arguments: arguments.to_vec() }
}

pub fn holds(predicate: u32, arguments: &[Term]) -> Condition {
    Condition::Atom(atom(predicate, arguments))
}

pub fn fact(predicate: u32, arguments: &[u32]) -> Fact {
    Fact { predicate: Predicate(predicate), arguments: arguments.iter().copied().map(Object).collect() }
}

/// An action that costs 1.
pub fn action(parameters: u16, precondition: &[Condition], add: &[Atom], delete: &[Atom]) -> Action {
    Action {
        parameters,
        precondition: Condition::And(precondition.to_vec()),
        effects: vec![Effect { add: add.to_vec(), delete: delete.to_vec(), ..Effect::default() }],
        updates: Vec::new(),
        cost: vec![Amount::Integer(1)],
    }
}

pub fn with(strategy: Strategy) -> Options<'static> {
    Options { strategy, ..Options::default() }
}

pub const STRATEGIES: [Strategy; 5] =
    [Strategy::Optimal, Strategy::Blind, Strategy::HMax, Strategy::LmCut, Strategy::Fast];
