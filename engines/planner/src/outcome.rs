//! What planning can come to.

use crate::task::{Fact, Fluent, Object, Task, Variable};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A plan of at least one step.
    Plan(Plan),
    GoalAlreadyHolds,
    /// Proved. [`explain`](crate::explain) says why.
    NoPlan,
    /// There is no verdict.
    Stopped(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    States,
    Memory,
    /// The caller's poll hook asked to stop.
    Interrupted,
    /// The answer depends on a step that takes a fluent out of its range.
    Overflow,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub cost: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// An index into [`Task::actions`].
    pub action: usize,
    /// The value of each parameter.
    pub arguments: Vec<Object>,
    pub cost: u64,
    /// The facts that the step makes true and false, and the fluents whose values it changes.
    pub added: Vec<Fact>,
    pub deleted: Vec<Fact>,
    pub fluents: Vec<(Fluent, i64)>,
}

/// The stored facts and the fluents that are set. What rules derive is left out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    pub facts: BTreeSet<Fact>,
    pub fluents: BTreeMap<Fluent, i64>,
}

impl State {
    pub fn initial(task: &Task) -> Self {
        Self { facts: task.facts.iter().cloned().collect(), fluents: task.fluents.clone() }
    }

    /// Moves on to the state after `step`. Applying a plan's steps in turn gives each intermediate state.
    pub fn apply(&mut self, step: &Step) {
        for fact in &step.deleted {
            self.facts.remove(fact);
        }
        self.facts.extend(step.added.iter().cloned());
        self.fluents.extend(step.fluents.iter().copied());
    }
}

impl Plan {
    pub fn final_state(&self, task: &Task) -> State {
        let mut state = State::initial(task);
        self.steps.iter().for_each(|step| state.apply(step));
        state
    }
}

/// A part of a task, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Action(usize),
    Rule(usize),
    Goal,
}

/// A task that has no meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskError {
    pub place: Place,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// No positive atom gives the variable a value.
    Unbound(Variable),
    /// A quantifier introduces a variable that is already in scope.
    Rebound(Variable),
    /// More than [`MAX_VARIABLES`](crate::MAX_VARIABLES) are in scope at once.
    TooManyVariables,
    /// The rule's head depends on its own negation.
    NegationInCycle,
    /// An amount is bound to an object that [`Task::integers`] lacks.
    NotAnInteger(Object),
    /// An instance that may apply ranks these objects, which share none of [`Task::scales`].
    Unranked([Object; 2]),
    /// A cost is negative, or above [`MAX_COST`](crate::MAX_COST).
    CostOutOfRange,
}

/// Whatever ends planning early.
#[derive(Debug)]
pub(crate) enum Halt {
    Limit(Limit),
    Error(TaskError),
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<TaskError> for Halt {
    fn from(error: TaskError) -> Self {
        Self::Error(error)
    }
}
