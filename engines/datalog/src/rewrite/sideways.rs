//! Passing bindings along a body, to learn what each atom is asked.

use std::cmp::Reverse;

use super::{Pattern, Rewriter, RewrittenRule, Role, bound_part};
use crate::clause::{Bound, Clause, Condition, assignment};
use crate::{Atom, Term};

/// Stored facts as rare as this, like `start(X)`, bind as well as a constant does.
const RARE: usize = 64;

/// The conditions passed so far. They hold in every match of the body, so they ask for enough.
#[derive(Clone)]
struct Prefix<'a> {
    conditions: Vec<Condition>,
    known: Bound,
    /// Known by arithmetic alone. Asking one's own stratum for these could go on for ever.
    computed: Bound,
    guard: Option<&'a Atom>,
    stratum: usize,
    variables: u32,
}

/// What to pass next, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Test,
    Bound { has_free: bool, derived: bool, bound: Reverse<usize> },
    Question,
    Arithmetic,
    Rare,
    Unbound,
}

impl Rewriter<'_> {
    /// Points the body's atoms at versions, and adds the rules that ask for them. True if an atom implies the guard.
    pub(super) fn pass_demand(&mut self, clause: &mut Clause, stratum: usize, guard: Option<&Atom>) -> bool {
        let prefix = Prefix {
            conditions: guard.cloned().map(Condition::Present).into_iter().collect(),
            known: guard.into_iter().flat_map(Atom::variables).collect(),
            computed: Bound::new(),
            guard,
            stratum,
            variables: clause.variables,
        };
        self.pass(&mut clause.body, prefix)
    }

    fn pass(&mut self, body: &mut [Condition], mut prefix: Prefix) -> bool {
        let mut waiting: Vec<&mut Condition> = body.iter_mut().collect();
        let mut implies_guard = false;
        while let Some((urgency, next)) =
            waiting.iter().map(|condition| self.urgency(condition, &prefix)).zip(0..).min()
        {
            let condition = waiting.remove(next);
            match condition {
                Condition::Present(atom) => {
                    implies_guard |= self.ask(atom, &prefix);
                    prefix.computed.retain(|variable| !atom.terms.contains(&Term::Variable(*variable)));
                }
                Condition::Absent(atom) => _ = self.ask(atom, &prefix),
                Condition::Fold(fold) => _ = self.pass(&mut fold.body, prefix.clone()),
                Condition::Compare(comparison) => {
                    if let Some((target, source)) = assignment(comparison, &prefix.known)
                        && source
                            .term()
                            .is_none_or(|term| term.variable().is_some_and(|v| prefix.computed.contains(&v)))
                    {
                        prefix.computed.insert(target);
                    }
                }
            }
            if !matches!(urgency, Urgency::Question | Urgency::Unbound) {
                prefix.known.extend(condition.variables());
                prefix.conditions.push(condition.clone());
            }
        }
        implies_guard
    }

    fn urgency(&self, condition: &Condition, prefix: &Prefix) -> Urgency {
        match condition {
            Condition::Present(atom) => {
                let derived = self.is_derived(atom);
                let bound = self.pattern(atom, prefix).iter().filter(|&&bound| bound).count();
                if bound > 0 {
                    Urgency::Bound { has_free: bound < atom.terms.len(), derived, bound: Reverse(bound) }
                } else if !derived && self.stored[atom.predicate.index()].len() * RARE < self.facts {
                    Urgency::Rare
                } else {
                    Urgency::Unbound
                }
            }
            _ if !condition.is_ready(&prefix.known) => Urgency::Unbound,
            Condition::Compare(comparison) if comparison.has_arithmetic() => Urgency::Arithmetic,
            Condition::Compare(_) => Urgency::Test,
            Condition::Absent(_) | Condition::Fold(_) => Urgency::Question,
        }
    }

    fn is_derived(&self, atom: &Atom) -> bool {
        !self.program.definitions(atom.predicate).is_empty()
    }

    fn pattern(&self, atom: &Atom, prefix: &Prefix) -> Pattern {
        let recursive = self.strata[&atom.predicate] == prefix.stratum;
        let is_bound = |term: &Term| match term {
            Term::Variable(variable) => {
                prefix.known.contains(variable) && !(recursive && prefix.computed.contains(variable))
            }
            Term::Constant(_) => true,
            Term::Wildcard => false,
        };
        atom.terms.iter().map(is_bound).collect()
    }

    /// True if the atom is asked just what the head was, as in left recursion.
    fn ask(&mut self, atom: &mut Atom, prefix: &Prefix) -> bool {
        if !self.is_derived(atom) {
            return false;
        }
        let (version, pattern) = self.version(atom.predicate, self.pattern(atom, prefix));
        atom.predicate = version.answers;
        let Some(demand) = version.demand else { return false };
        let head = bound_part(atom, &pattern, demand);
        let repeats_guard = prefix.guard.is_some_and(|guard| guard.predicate == demand && guard.terms == head.terms);
        if !repeats_guard {
            let clause = Clause { head, body: prefix.conditions.clone(), variables: prefix.variables };
            self.rules.push(RewrittenRule { clause, role: Role::Demand, unbounded: false, stratum: prefix.stratum });
        }
        repeats_guard
    }
}
