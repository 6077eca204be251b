//! From actions, rules and goals in the terms of the Datalog store to those of the planner.

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use pat_datalog::{self as datalog, Comparator, Literal};
use pat_planner::{self as planner, Comparison, Condition, Effect, Fluent, Object, Predicate, Term, Update, Variable};

use super::scope::{Scope, sides};
use super::{Action, Amount, Numeric};

/// What each of the planner's ids stands for. They are given out in order of first use.
pub(super) struct Symbols<'d> {
    pub objects: IndexSet<datalog::Value, FixedState>,
    pub predicates: IndexSet<datalog::Predicate, FixedState>,
    pub fluents: IndexSet<&'d str, FixedState>,
    /// Whether some condition depends on the order of the objects' ids.
    pub orders_objects: bool,
    /// Whether some amount is the value of a variable.
    pub counts_objects: bool,
}

impl<'d> Symbols<'d> {
    /// These objects get the first ids.
    pub fn new(objects: impl IntoIterator<Item = datalog::Value>) -> Self {
        const USUAL: usize = 28;
        let mut symbols = Symbols {
            objects: IndexSet::with_capacity_and_hasher(USUAL, FixedState::default()),
            predicates: IndexSet::with_capacity_and_hasher(USUAL, FixedState::default()),
            fluents: IndexSet::default(),
            orders_objects: false,
            counts_objects: false,
        };
        symbols.objects.extend(objects);
        symbols
    }

    pub fn object(&mut self, value: datalog::Value) -> Object {
        Object(self.objects.insert_full(value).0 as u32)
    }

    pub fn predicate(&mut self, predicate: datalog::Predicate) -> Predicate {
        Predicate(self.predicates.insert_full(predicate).0 as u32)
    }

    fn fluent(&mut self, name: &'d str) -> Fluent {
        Fluent(self.fluents.insert_full(name).0 as u32)
    }

    pub fn action(&mut self, action: &'d Action) -> planner::Action {
        let mut clause = Clause::new(self, &action.scope);
        let precondition = clause.conjunction(&action.precondition, &action.tests);
        let [add, delete] =
            [&action.add, &action.delete].map(|atoms| atoms.iter().map(|atom| clause.atom(atom)).collect());
        let updates = action.updates.iter().map(|Numeric { fluent, operator, amount }| Update {
            fluent: clause.symbols.fluent(fluent),
            operation: *operator,
            amount: clause.amount(*amount),
        });
        planner::Action {
            parameters: action.scope.parameters,
            precondition,
            effects: vec![Effect { add, delete, ..Effect::default() }],
            updates: updates.collect(),
            cost: vec![clause.amount(action.cost)],
        }
    }

    /// The rule must have no arithmetic and no aggregate.
    pub fn rule(&mut self, rule: &datalog::Rule, scope: &Scope) -> planner::Rule {
        let mut clause = Clause::new(self, scope);
        let body = clause.conjunction(&rule.body, &[]);
        planner::Rule { variables: scope.parameters, head: clause.atom(&rule.head), body }
    }

    pub fn goal(&mut self, literals: &[Literal], tests: &'d [Numeric<Comparison>]) -> Condition {
        Clause::new(self, &Scope::default()).conjunction(literals, tests)
    }
}

/// One action, rule or goal on its way.
struct Clause<'a, 'd> {
    symbols: &'a mut Symbols<'d>,
    scope: &'a Scope,
    /// The variable for the next `_`.
    next_wildcard: u16,
}

impl<'a, 'd> Clause<'a, 'd> {
    fn new(symbols: &'a mut Symbols<'d>, scope: &'a Scope) -> Self {
        Clause { symbols, scope, next_wildcard: scope.named.len() as u16 }
    }

    fn conjunction(&mut self, literals: &[Literal], tests: &'d [Numeric<Comparison>]) -> Condition {
        let mut parts = Vec::with_capacity(literals.len() + tests.len());
        parts.extend(literals.iter().map(|literal| self.literal(literal)));
        parts.extend(tests.iter().map(|Numeric { fluent, operator, amount }| {
            Condition::Fluent(self.symbols.fluent(fluent), *operator, self.amount(*amount))
        }));
        Condition::And(parts)
    }

    fn literal(&mut self, literal: &Literal) -> Condition {
        match literal {
            Literal::Positive(atom) => Condition::Atom(self.atom(atom)),
            Literal::Negative(atom) => {
                // Its wildcards are its own, and are numbered after the parameters.
                let outer = std::mem::replace(&mut self.next_wildcard, self.scope.parameters);
                let atom = Condition::Atom(self.atom(atom));
                let own = self.scope.parameters..std::mem::replace(&mut self.next_wildcard, outer);
                !if own.is_empty() { atom } else { Condition::Exists(own.map(Variable).collect(), atom.into()) }
            }
            Literal::Comparison(test) if let Some([left, right]) = sides(test) => {
                self.symbols.orders_objects |= !matches!(test.comparator, Comparator::Equal | Comparator::NotEqual);
                Condition::Compare(self.term(left), comparison(test.comparator), self.term(right))
            }
            _ => unreachable!("arithmetic and aggregates have been refused"),
        }
    }

    fn atom(&mut self, atom: &datalog::Atom) -> planner::Atom {
        let arguments = atom.terms.iter().map(|&term| self.term(term)).collect();
        planner::Atom { predicate: self.symbols.predicate(atom.predicate), arguments }
    }

    fn term(&mut self, term: datalog::Term) -> Term {
        match self.scope.resolve(term) {
            Some(datalog::Term::Constant(value)) => Term::Object(self.symbols.object(value)),
            Some(datalog::Term::Variable(variable)) => Term::Variable(self.variable(variable)),
            _ => {
                self.next_wildcard += 1;
                Term::Variable(Variable(self.next_wildcard - 1))
            }
        }
    }

    fn variable(&self, variable: datalog::Variable) -> Variable {
        Variable(self.scope.named.get_index_of(&variable).expect("it has been resolved") as u16)
    }

    fn amount(&mut self, amount: Amount) -> planner::Amount {
        match amount {
            Amount::Integer(integer) => planner::Amount::Integer(integer),
            Amount::Variable(variable) => {
                self.symbols.counts_objects = true;
                planner::Amount::Variable(self.variable(variable))
            }
        }
    }
}

fn comparison(comparator: Comparator) -> Comparison {
    match comparator {
        Comparator::Equal => Comparison::Equal,
        Comparator::NotEqual => Comparison::Unequal,
        Comparator::Less => Comparison::Less,
        Comparator::LessOrEqual => Comparison::AtMost,
        Comparator::Greater => Comparison::Greater,
        Comparator::GreaterOrEqual => Comparison::AtLeast,
    }
}
