//! Finds the bindings under which a conjunction may hold.
//!
//! A join matches positive atoms against those found so far, and applies comparisons and negations of given facts.
//! It takes every other conjunct to be true, so it can find too many bindings, but never too few.

use super::atoms::{Arguments, AtomId, Atoms};
use super::roles::Roles;
use crate::options::Meter;
use crate::outcome::Limit;
use crate::task::{Atom, Condition, Conjunct, Object, Task, Term, Variable, binder};
use smallvec::SmallVec;

/// The value of each variable that has one.
pub type Binding = [Option<Object>];

pub fn value(term: Term, binding: &Binding) -> Option<Object> {
    match term {
        Term::Object(object) => Some(object),
        Term::Variable(variable) => binding[usize::from(variable.0)],
    }
}

/// The atom's arguments, if all have values.
pub fn arguments(atom: &Atom, binding: &Binding) -> Option<Arguments> {
    let mut arguments = Arguments::new();
    for &term in &atom.arguments {
        arguments.push(value(term, binding)?);
    }
    Some(arguments)
}

/// Extends `binding` so that `pattern` has these arguments. A failure can leave it partly extended.
pub fn unify(pattern: &Atom, arguments: &[Object], binding: &mut Binding) -> bool {
    pattern.arguments.len() == arguments.len()
        && pattern.arguments.iter().zip(arguments).all(|(term, &argument)| match term {
            Term::Object(object) => *object == argument,
            Term::Variable(variable) => *binding[usize::from(variable.0)].get_or_insert(argument) == argument,
        })
}

/// A positive atom, which may only match atoms numbered below `before`.
#[derive(Clone, Copy)]
pub struct Pattern<'t> {
    pub atom: &'t Atom,
    pub before: AtomId,
}

pub type Patterns<'t> = SmallVec<[Pattern<'t>; 8]>;

pub fn patterns<'t>(conjuncts: &[Conjunct<'t>], before: AtomId) -> Patterns<'t> {
    conjuncts.iter().filter_map(binder).map(|atom| Pattern { atom, before }).collect()
}

/// Bindings of the variables numbered below `width`, end to end.
#[derive(Default)]
pub struct Matches {
    width: usize,
    count: usize,
    values: Vec<Option<Object>>,
}

impl Matches {
    pub fn reset(&mut self, width: usize) {
        (self.width, self.count) = (width, 0);
        self.values.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        (0..self.count).map(|index| &self.values[index * self.width..][..self.width])
    }

    fn bytes(&self) -> usize {
        2 * size_of_val(&self.values[..])
    }
}

pub struct Join<'a, 'p> {
    pub task: &'a Task,
    pub atoms: &'a Atoms,
    pub roles: &'a Roles,
    pub conjuncts: &'a [Conjunct<'a>],
    pub meter: &'a mut Meter<'p>,
    pub matches: &'a mut Matches,
}

impl Join<'_, '_> {
    /// Replaces `matches` with each extension of `binding` that matches all of `patterns`.
    pub fn run(mut self, patterns: &mut [Pattern], binding: &mut Binding) -> Result<(), Limit> {
        self.matches.reset(binding.len());
        self.extend(patterns, binding)?;
        self.meter.release(self.matches.bytes());
        Ok(())
    }

    /// Matches the most selective pattern first. Reorders `patterns`, and leaves `binding` as it was.
    fn extend(&mut self, mut patterns: &mut [Pattern], binding: &mut Binding) -> Result<(), Limit> {
        self.meter.spend(20 * (1 + patterns.len() as u64), 0)?;
        if self.conjuncts.iter().any(|&conjunct| self.refutes(conjunct, binding)) {
            return Ok(());
        }
        let mut settled = 0;
        for index in 0..patterns.len() {
            let Pattern { atom, before } = patterns[index];
            if let Some(arguments) = arguments(atom, binding) {
                if self.atoms.find(atom.predicate, &arguments).is_none_or(|id| id >= before) {
                    return Ok(());
                }
                patterns.swap(settled, index);
                settled += 1;
            }
        }
        patterns = &mut patterns[settled..];

        let atoms = self.atoms;
        let choices = patterns.iter().map(|pattern| atoms.candidates(pattern.atom, binding)).enumerate();
        let Some((chosen, candidates)) = choices.min_by_key(|(_, candidates)| candidates.len()) else {
            self.matches.values.extend_from_slice(binding);
            self.matches.count += 1;
            return self.meter.spend(0, 2 * size_of_val(binding));
        };
        patterns.swap(0, chosen);
        let Pattern { atom, before } = patterns[0];
        let fresh: SmallVec<[Variable; 8]> = (atom.arguments.iter())
            .filter_map(|&term| match term {
                Term::Variable(variable) if value(term, binding).is_none() => Some(variable),
                _ => None,
            })
            .collect();
        self.meter.spend(5 * candidates.len() as u64, 0)?;
        for &id in candidates.iter().take_while(|&&id| id < before) {
            if unify(atom, atoms.arguments(id), binding) {
                self.extend(&mut patterns[1..], binding)?;
            }
            fresh.iter().for_each(|variable| binding[usize::from(variable.0)] = None);
        }
        Ok(())
    }

    fn refutes(&self, (condition, positive): Conjunct, binding: &Binding) -> bool {
        match condition {
            Condition::Compare(left, comparison, right) => (value(*left, binding).zip(value(*right, binding)))
                .is_some_and(|(left, right)| self.task.compare(left, *comparison, right) == Some(!positive)),
            Condition::Atom(atom) if !positive && self.roles.get(atom.predicate).is_given() => {
                arguments(atom, binding).is_some_and(|arguments| self.atoms.find(atom.predicate, &arguments).is_some())
            }
            _ => false,
        }
    }
}
