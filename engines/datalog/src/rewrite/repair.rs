//! Rules that mend what has been derived, when a relation loses rows or a negated one gains some.
//!
//! First *doubting* rules find each fact that some derivation ties to the change. Those facts are removed, and
//! *retrying* rules derive again whichever still hold. For `p(X) :- a(X), not b(X)`:
//!
//! ```text
//! losing_p(X)  :- losing_a(X), p(X).
//! touched(X)   :- losing_b(X).                   and the same for gained_b
//! losing_p(X)  :- touched(X), a(X), p(X).
//!
//! p(X) :- lost_p(X), a(X), not b(X).             lost_p is what losing_p held
//! p(X) :- to_retry(X), a(X), not b(X).           to_retry is what touched held
//! ```
//!
//! Doubting leaves out negations and aggregates, which have changed since, and so it may doubt too much but never too
//! little. Demand is not mended, since asking for too much is harmless.

use hashbrown::HashMap;

use super::{Derived, FIRST_DERIVED, RewrittenRule, Role};
use crate::clause::{Bound, Clause, Condition, written_order};
use crate::{Atom, Predicate, Term, Variable};

/// The relations that those rules add to a view.
#[derive(Default)]
pub(crate) struct Ledger {
    /// By relation, the one that holds the rows that it is about to lose.
    pub losing: HashMap<Predicate, Predicate>,
    /// By negated or aggregated relation, the one that holds the rows that it has just gained.
    pub gained: HashMap<Predicate, Predicate>,
    pub handovers: Vec<Handover>,
}

/// Where the rows that doubting has `found` go next.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    pub found: Predicate,
    pub to_retry: Predicate,
    pub removed_from: Option<Predicate>,
}

pub(crate) struct Mender<'a> {
    pub relations: &'a mut Vec<Derived>,
    pub ledger: Ledger,
    /// In these rules and in those that retry, the first atom is the one whose rows call for work.
    pub doubting: Vec<RewrittenRule>,
}

impl Mender<'_> {
    /// Adds the rules that doubt what `rule` has derived, and gives those that retry it.
    pub fn mend(&mut self, rule: &RewrittenRule) -> Vec<RewrittenRule> {
        let head = &rule.clause.head;
        if self.relations[head.predicate.derived().expect("a rewritten head is derived")].is_demand {
            return Vec::new();
        }
        let losing = self.losing(head, rule);
        let lost = match self.ledger.handovers.iter().find(|handover| handover.found == losing.predicate) {
            Some(handover) => Atom { predicate: handover.to_retry, ..head.clone() },
            None => self.hand_over(&losing, Some(head.predicate), rule),
        };
        let mut triggers = vec![lost];
        for (position, condition) in rule.clause.body.iter().enumerate() {
            if let Condition::Present(atom) = condition {
                let trigger = self.losing(atom, rule);
                self.doubt(rule, &losing, trigger, Some(position));
                continue;
            }
            for (atom, beside) in atoms_within(condition) {
                let touched = self.touch(rule, condition, atom, &beside);
                triggers.push(self.hand_over(&touched, None, rule));
                self.doubt(rule, &losing, touched, None);
            }
        }
        let retry = |trigger| {
            let mut clause = rule.clause.clone();
            clause.body.insert(0, Condition::Present(trigger));
            RewrittenRule { clause, ..*rule }
        };
        triggers.into_iter().map(retry).collect()
    }

    /// Doubts the heads that go with `trigger`, which takes the place of the condition at `replaced`.
    fn doubt(&mut self, rule: &RewrittenRule, losing: &Atom, trigger: Atom, replaced: Option<usize>) {
        let others = rule.clause.body.iter().enumerate().filter(|&(position, condition)| {
            Some(position) != replaced && matches!(condition, Condition::Present(_) | Condition::Compare(_))
        });
        let mut body = vec![Condition::Present(trigger), Condition::Present(rule.clause.head.clone())];
        body.extend(others.map(|(_, condition)| condition.clone()));
        // A comparison may need the result of an aggregate.
        let body = written_order(&body, &mut Bound::new()).into_iter().map(|position| body[position].clone()).collect();
        self.add_doubting(rule, Clause { head: losing.clone(), body, variables: rule.clause.variables });
    }

    /// An atom that holds of the variables of `condition` wherever a change to `atom` may matter to it.
    fn touch(&mut self, rule: &RewrittenRule, condition: &Condition, atom: &Atom, beside: &[&Atom]) -> Atom {
        let (mut atom, mut variables) = (atom.clone(), rule.clause.variables);
        for term in atom.terms.iter_mut().filter(|term| **term == Term::Wildcard) {
            *term = Term::Variable(Variable(variables));
            variables += 1;
        }
        let bound: Bound = beside.iter().copied().chain([&atom]).flat_map(Atom::variables).collect();
        let inputs = condition.missing(&Bound::new()).into_iter().filter(|variable| bound.contains(variable));
        let touched = self.fresh(&Atom { terms: inputs.map(Term::Variable).collect(), ..atom }, rule);
        let known = self.ledger.gained.get(&atom.predicate).copied();
        let gained = known.unwrap_or_else(|| self.fresh(&atom, rule).predicate);
        self.ledger.gained.insert(atom.predicate, gained);
        for trigger in [self.losing(&atom, rule), Atom { predicate: gained, ..atom }] {
            let body = [&trigger].into_iter().chain(beside.iter().copied()).cloned().map(Condition::Present).collect();
            self.add_doubting(rule, Clause { head: touched.clone(), body, variables });
        }
        touched
    }

    fn add_doubting(&mut self, rule: &RewrittenRule, clause: Clause) {
        self.doubting.push(RewrittenRule { clause, role: Role::Doubt, unbounded: false, ..*rule });
    }

    fn losing(&mut self, atom: &Atom, rule: &RewrittenRule) -> Atom {
        let known = self.ledger.losing.get(&atom.predicate).copied();
        let predicate = known.unwrap_or_else(|| self.fresh(atom, rule).predicate);
        self.ledger.losing.insert(atom.predicate, predicate);
        Atom { predicate, ..atom.clone() }
    }

    fn hand_over(&mut self, found: &Atom, removed_from: Option<Predicate>, rule: &RewrittenRule) -> Atom {
        let to_retry = self.fresh(found, rule);
        self.ledger.handovers.push(Handover { found: found.predicate, to_retry: to_retry.predicate, removed_from });
        to_retry
    }

    /// The atom, in a new relation with the same owner as the rule's head.
    fn fresh(&mut self, atom: &Atom, rule: &RewrittenRule) -> Atom {
        let like = self.relations[rule.clause.head.predicate.derived().expect("a rewritten head is derived")];
        self.relations.push(Derived { arity: atom.terms.len(), ..like });
        Atom { predicate: Predicate(FIRST_DERIVED + self.relations.len() as u32 - 1), ..atom.clone() }
    }
}

/// Each atom of a condition, with the other positive atoms of the aggregates that hold it.
fn atoms_within(condition: &Condition) -> Vec<(&Atom, Vec<&Atom>)> {
    match condition {
        Condition::Present(atom) | Condition::Absent(atom) => vec![(atom, Vec::new())],
        Condition::Compare(_) => Vec::new(),
        Condition::Fold(fold) => {
            let mut found = Vec::from_iter(fold.body.iter().flat_map(atoms_within));
            for (atom, beside) in &mut found {
                beside.extend(
                    fold.body.iter().filter_map(Condition::positive).filter(|other| !std::ptr::eq(*other, *atom)),
                );
            }
            found
        }
    }
}
