//! Says why a task has no plan.
//!
//! Each claim is proved by planning for a smaller goal: one part of the real goal, or the first few preconditions of
//! an action. What a short search cannot settle is left unsaid.

use crate::ground::{Binding, Grounder, arguments, unify, value};
use crate::options::{Meter, Options, Strategy, Work};
use crate::outcome::{Halt, Limit, Place, TaskError};
use crate::scope;
use crate::search::search;
use crate::task::{Amount, Atom, Condition, Conjunct, Conjuncts, Fact, Task, Term, Variable, binder};

/// A part of the goal that holds in no reachable state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub goal: Condition,
    /// For an atom, the actions and rules that would give it; for its negation, the actions that would delete it.
    pub blockers: Vec<Blocker>,
    /// Whether there is any such action or rule. One whose blocker was not found is not listed.
    pub has_source: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocker {
    pub place: Place,
    /// The first precondition that cannot be met, with the goal's objects filled in.
    pub precondition: Condition,
    /// Whether it fails by itself. If not, it never holds together with the preconditions before it.
    pub alone: bool,
}

/// All the searches together do no more than this, and each may use a quarter of what is left.
const MAX_WORK: Work = 1_000_000_000;

/// The parts of the goal that cannot be reached. There are none if only their combination is impossible,
/// or if proving any one of them would take a long search.
///
/// On reaching a limit in `options`, it gives those found so far.
pub fn explain(task: &Task, options: Options) -> Result<Vec<Obstacle>, TaskError> {
    let mut obstacles = Vec::new();
    let finished = Grounder::new(task, Meter::new(options))
        .and_then(|grounder| Inquiry { task, grounder, work_left: MAX_WORK }.run(&mut obstacles));
    match finished {
        Err(Halt::Error(error)) => Err(error),
        Ok(()) | Err(Halt::Limit(_)) => Ok(obstacles),
    }
}

struct Inquiry<'t, 'p> {
    task: &'t Task,
    grounder: Grounder<'t, 'p>,
    work_left: Work,
}

impl<'t> Inquiry<'t, '_> {
    fn run(mut self, obstacles: &mut Vec<Obstacle>) -> Result<(), Halt> {
        let mut unbound = vec![None; self.grounder.variables];
        for goal in self.task.goal.conjuncts() {
            if !self.is_impossible(&[goal], &mut unbound)? {
                continue;
            }
            let (mut blockers, mut has_source) = (Vec::new(), false);
            if let (Condition::Atom(atom), positive) = goal {
                let arguments = arguments(atom, &unbound).expect("scopes are checked").to_vec();
                let fact = Fact { predicate: atom.predicate, arguments };
                for (place, pattern, conditions) in self.sources(&fact, positive) {
                    let mut binding = unbound.clone();
                    if unify(pattern, &fact.arguments, &mut binding) {
                        has_source = true;
                        let blocker = self.blocker(place, conditions, &mut binding)?;
                        blockers.extend(blocker.filter(|blocker| !blockers.contains(blocker)));
                    }
                }
            }
            obstacles.push(Obstacle { goal: self.fill_in(goal, &unbound), blockers, has_source });
        }
        Ok(())
    }

    /// Each effect or head that could make the fact true or false, and what it requires.
    fn sources(&self, fact: &Fact, positive: bool) -> Vec<(Place, &'t Atom, Conjuncts<'t>)> {
        let mut sources = Vec::new();
        for (index, action) in self.task.actions.iter().enumerate() {
            for effect in &action.effects {
                let atoms = if positive { &effect.add } else { &effect.delete };
                for atom in atoms.iter().filter(|atom| atom.predicate == fact.predicate) {
                    let mut conditions = action.precondition.conjuncts();
                    conditions.extend(effect.condition.conjuncts());
                    sources.push((Place::Action(index), atom, conditions));
                }
            }
        }
        for (index, rule) in self.task.rules.iter().enumerate() {
            if positive && rule.head.predicate == fact.predicate {
                sources.push((Place::Rule(index), &rule.head, rule.body.conjuncts()));
            }
        }
        sources
    }

    fn blocker(
        &mut self,
        place: Place,
        mut conditions: Conjuncts,
        binding: &mut Binding,
    ) -> Result<Option<Blocker>, Halt> {
        // Positive atoms go first, so that every prefix binds the variables that it uses.
        conditions.sort_by_key(|conjunct| binder(conjunct).is_none());
        for (index, &last) in conditions.iter().enumerate() {
            if self.is_impossible(&conditions[..=index], binding)? {
                let stands_alone = binder(&last).is_some() || is_closed(last.0, binding);
                let alone = stands_alone && self.is_impossible(&[last], binding)?;
                return Ok(Some(Blocker { place, precondition: self.fill_in(last, binding), alone }));
            }
        }
        Ok(None)
    }

    fn is_impossible(&mut self, conjuncts: &[Conjunct], binding: &mut Binding) -> Result<bool, Halt> {
        if !self.grounder.aim_at(conjuncts, binding)? {
            return Ok(true);
        }
        let Grounder { ground, meter, .. } = &mut self.grounder;
        let start = meter.work;
        meter.max_work = start + self.work_left / 4;
        let verdict = search(ground, Strategy::Fast, meter);
        meter.max_work = Work::MAX;
        self.work_left = self.work_left.saturating_sub(meter.work - start);
        match verdict {
            Err(Limit::Interrupted) => Err(Limit::Interrupted.into()),
            other => Ok(other == Ok(None)),
        }
    }

    fn fill_in(&self, (condition, positive): Conjunct, binding: &Binding) -> Condition {
        let term = |term: Term| value(term, binding).map_or(term, Term::Object);
        let inner = |inner| self.fill_in((inner, true), binding);
        let filled = match condition {
            Condition::Atom(Atom { predicate, arguments }) => Condition::Atom(Atom {
                predicate: *predicate,
                arguments: arguments.iter().copied().map(term).collect(),
            }),
            Condition::Compare(left, comparison, right) => Condition::Compare(term(*left), *comparison, term(*right)),
            Condition::Fluent(fluent, comparison, amount) => {
                let known = amount.term().and_then(|term| self.task.integers.get(&value(term, binding)?));
                Condition::Fluent(*fluent, *comparison, known.map_or(*amount, |&integer| Amount::Integer(integer)))
            }
            Condition::Not(negated) => !inner(negated),
            Condition::And(parts) => Condition::And(parts.iter().map(inner).collect()),
            Condition::Or(parts) => Condition::Or(parts.iter().map(inner).collect()),
            Condition::Exists(variables, body) => Condition::Exists(variables.clone(), Box::new(inner(body))),
        };
        if positive { filled } else { !filled }
    }
}

/// Whether every variable that is free in `condition` has a value.
fn is_closed(condition: &Condition, binding: &Binding) -> bool {
    let bound = binding.iter().zip(0..=u16::MAX).filter(|(value, _)| value.is_some()).map(|(_, index)| Variable(index));
    scope::is_closed(condition, bound.collect())
}
