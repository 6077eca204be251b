//! Turns a condition into a conjunction of literals.
//!
//! Negations move inward, and what is the same in every state folds away. A disjunction that remains becomes a new
//! derived proposition with an axiom for each alternative, so the result is never larger than the expanded formula.

use super::instantiate::Grounder;
use super::join::{Binding, Join, Matches, patterns, value};
use super::{Literals, Proposition, Test};
use crate::outcome::{Fault, Halt, Limit, Place, TaskError};
use crate::task::{Condition, Conjunct};
use smallvec::SmallVec;

/// Sorts a conjunction and drops repeats. False if it contradicts itself.
pub fn normalise(literals: &mut Literals) -> bool {
    literals.sort_unstable();
    literals.dedup();
    literals.windows(2).all(|pair| pair[0] != !pair[1])
}

type Alternatives = SmallVec<[Literals; 2]>;

impl Grounder<'_, '_> {
    /// `None` if the condition plainly never holds.
    pub(super) fn conjunction(
        &mut self,
        condition: &Condition,
        binding: &mut Binding,
    ) -> Result<Option<Literals>, Halt> {
        self.all(&[(condition, true)], binding)
    }

    fn all(&mut self, conjuncts: &[Conjunct], binding: &mut Binding) -> Result<Option<Literals>, Halt> {
        let mut literals = Literals::new();
        for &conjunct in conjuncts {
            if !self.require(conjunct, binding, &mut literals)? {
                return Ok(None);
            }
        }
        Ok(normalise(&mut literals).then_some(literals))
    }

    /// Adds what the conjunct demands to `literals`. False if it plainly never holds.
    fn require(
        &mut self,
        (condition, positive): Conjunct,
        binding: &mut Binding,
        literals: &mut Literals,
    ) -> Result<bool, Halt> {
        self.meter.spend(20, 0)?;
        let literal = match (condition, positive) {
            (Condition::Atom(atom), _) => match self.meaning(atom, binding).map(|meaning| meaning.truth) {
                None => return Ok(!positive),
                Some(None) => return Ok(positive),
                Some(Some(literal)) => literal,
            },
            (Condition::Fluent(fluent, comparison, amount), _) => {
                let (fluent, amount) = (self.fluent(*fluent), self.amount(*amount, binding)?);
                self.test(Test { fluent, comparison: *comparison, amount })
            }
            (Condition::Compare(left, comparison, right), _) => {
                let objects = [left, right].map(|term| value(*term, binding).expect("scopes are checked"));
                return match self.task.compare(objects[0], *comparison, objects[1]) {
                    Some(holds) => Ok(holds == positive),
                    // An explanation asks about part of a condition, which may lack the guard that the whole has.
                    None if self.place == Place::Goal => Ok(true),
                    None => Err(TaskError { place: self.place, fault: Fault::Unranked(objects) }.into()),
                };
            }
            (Condition::Not(inner), _) => return self.require((inner, !positive), binding, literals),
            (Condition::And(parts), true) | (Condition::Or(parts), false) => {
                for part in parts {
                    if !self.require((part, positive), binding, literals)? {
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
            (Condition::And(parts) | Condition::Or(parts), _) => {
                let mut alternatives = Alternatives::new();
                for part in parts {
                    alternatives.extend(self.all(&[(part, positive)], binding)?);
                }
                return Ok(self.any(alternatives, literals)?);
            }
            (Condition::Exists(_, body), true) => return self.exists(&body.conjuncts(), binding, literals),
            (Condition::Exists(_, body), false) => {
                for inner in self.matches(&body.conjuncts(), binding)?.iter() {
                    if !self.require((body, false), &mut inner.to_vec(), literals)? {
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
        };
        literals.push(if positive { literal } else { !literal });
        Ok(true)
    }

    /// Demands that `conjuncts` hold under some extension of `binding`.
    pub(super) fn exists(
        &mut self,
        conjuncts: &[Conjunct],
        binding: &mut Binding,
        literals: &mut Literals,
    ) -> Result<bool, Halt> {
        let mut alternatives = Alternatives::new();
        for inner in self.matches(conjuncts, binding)?.iter() {
            alternatives.extend(self.all(conjuncts, &mut inner.to_vec())?);
        }
        Ok(self.any(alternatives, literals)?)
    }

    fn any(&mut self, alternatives: Alternatives, literals: &mut Literals) -> Result<bool, Limit> {
        match &alternatives[..] {
            [] => return Ok(false),
            [only] => literals.extend_from_slice(only),
            several if several.iter().any(Literals::is_empty) => {}
            _ => {
                let head = self.propose(Proposition::Derived);
                alternatives.into_iter().try_for_each(|body| self.add_axiom(head, body))?;
                literals.push(head);
            }
        }
        Ok(true)
    }

    /// The extensions of `binding` under which `conjuncts` may hold in some state.
    pub(super) fn matches(&mut self, conjuncts: &[Conjunct], binding: &mut Binding) -> Result<Matches, Limit> {
        let (atoms, mut matches) = (&self.reached.atoms, Matches::default());
        Join { task: self.task, atoms, roles: &self.roles, conjuncts, meter: &mut self.meter, matches: &mut matches }
            .run(&mut patterns(conjuncts, atoms.len()), binding)?;
        Ok(matches)
    }
}
