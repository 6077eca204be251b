//! Counts the exits that machine code takes, and stops using code that takes too many.

use std::cell::Cell;
use std::ptr;
use std::rc::Rc;

use pat_runtime::code::Function;
use pat_runtime::interpreter::Activation;

use crate::exits::Exit;
use crate::version::{Version, uncompiled};

/// Where machine code is entered.
#[derive(Clone)]
pub enum Gate {
    Call(Rc<Version>),
    /// At the `Repeat` in this position.
    Loop(Rc<Function>, usize),
}

impl Gate {
    pub fn function(&self) -> &Rc<Function> {
        match self {
            Gate::Call(version) => &version.function,
            Gate::Loop(function, _) => function,
        }
    }

    /// How many more times it is passed before the JIT is offered it.
    pub fn countdown(&self) -> &Cell<u32> {
        match self {
            Gate::Call(version) => version.countdown(),
            Gate::Loop(function, repeat) => {
                &function.bytecode().expect("a loop is offered as it runs").instructions[*repeat].feedback.countdown
            }
        }
    }

    /// Tells it from every other gate.
    pub fn key(&self) -> usize {
        ptr::from_ref(self.countdown()) as usize
    }
}

/// How one piece of machine code is faring.
pub struct Health {
    pub gate: Gate,
    /// How many exits it may take. Each generation may take twice as many, so compiling never dominates.
    tolerance: u64,
    /// How long to interpret after that, to learn more.
    pause: u32,
    pub exits: Cell<u64>,
    pub is_retired: Cell<bool>,
    /// What a loop leaves for the interpreter that entered it.
    pub handed_back: Cell<Vec<Activation>>,
}

impl Health {
    pub fn new(gate: Gate, tolerance: u64, pause: u32) -> Health {
        Health { gate, tolerance, pause, exits: 0.into(), is_retired: false.into(), handed_back: Cell::default() }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.gate, Gate::Loop(..))
    }

    pub fn count(&self, exit: &Exit) {
        if exit.visits.get().is_power_of_two() {
            return;
        }
        self.exits.set(self.exits.get() + 1);
        let taken = exit.taken.replace(exit.taken.get().saturating_add(1));
        if self.exits.get() >= self.tolerance && taken > 0 && !self.is_retired.get() {
            // The interpreter has been here since the bet was made. If it learnt nothing, the same bet must not recur.
            let feedback = &exit.snapshot.innermost().instruction().feedback;
            if feedback.evidence() == exit.snapshot.evidence {
                feedback.strikes.set(feedback.strikes.get().saturating_add(1));
            }
            self.retire();
        }
    }

    /// The code stays right, and calls that are in it finish there. It is only never entered again.
    pub fn retire(&self) {
        self.is_retired.set(true);
        if let Gate::Call(version) = &self.gate {
            version.entry.set(uncompiled());
        }
        self.gate.countdown().set(self.pause);
    }
}
