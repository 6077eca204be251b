//! Decides whether code that the runtime offers is yet worth compiling.
//!
//! Compiling costs in proportion to the code's size, and the interpreter's counts of branches tell both that size and
//! what interpreting has cost so far. Code is due once the two are about even.

use std::cell::RefCell;

use foldhash::HashMap;
use pat_runtime::bytecode::{Action, Bytecode};
use pat_runtime::jit::Patience;

use crate::health::Gate;
use crate::translate;

/// When code is first offered.
pub const FIRST_OFFER: Patience = Patience { calls: PASSES, iterations: PASSES };
const PASSES: u32 = 500;
/// Compiling an instruction takes about as long as interpreting it this many times.
const BREAK_EVEN: u64 = 2500;
/// Integer code has few guards, so it costs little more than any compilation does: about this many instructions.
const LEAST_COST: usize = 60_000;
/// What a call or a turn of a loop costs the interpreter, in instructions.
const PASS_COST: usize = 10;
const LONGEST_WAIT: u64 = 50_000;

#[derive(Clone, Copy)]
struct Record {
    /// How many passes the gate has been told to wait, in all.
    granted: u32,
    has_given_way: bool,
}

#[derive(Default)]
pub struct Schedule {
    /// By the keys of gates.
    records: RefCell<HashMap<usize, Record>>,
}

impl Schedule {
    /// Whether to compile now. If not, the gate is told how long to wait.
    ///
    /// Code that is entered at an inner loop holds a part of each loop around it twice, and is of no use to the others.
    /// So a short loop first gives way to the widest of the `uncompiled` gates around it, whose code serves them all.
    pub fn is_due(&self, gate: &Gate, bytecode: &Bytecode, wider: &[Gate], uncompiled: impl Fn(&Gate) -> bool) -> bool {
        let (mut record, passes) = (self.record(gate), self.passes(gate));
        let is_often_passed = |around: &&Gate| self.passes(around) >= (passes / PASSES).max(4);
        let heir = wider.iter().rev().find(is_often_passed).filter(|_| !record.has_given_way);
        let mut wait = passes_to_break_even(heir.unwrap_or(gate), bytecode, passes);
        if let (0, Some(heir)) = (wait, heir) {
            if uncompiled(heir) {
                let record = Record { granted: self.passes(heir), ..self.record(heir) };
                self.records.borrow_mut().insert(heir.key(), record);
                heir.countdown().set(0);
            }
            (wait, record.has_given_way) = (passes, true);
        }
        gate.countdown().set(wait);
        self.records.borrow_mut().insert(gate.key(), Record { granted: passes.saturating_add(wait), ..record });
        wait == 0
    }

    fn record(&self, gate: &Gate) -> Record {
        self.records.borrow().get(&gate.key()).copied().unwrap_or(Record { granted: PASSES, has_given_way: false })
    }

    /// How often the interpreter has passed it.
    fn passes(&self, gate: &Gate) -> u32 {
        self.record(gate).granted.saturating_sub(gate.countdown().get())
    }
}

/// The starts and `Repeat`s of the loops that hold a position, innermost first.
pub fn loops_around(bytecode: &Bytecode, position: usize) -> impl Iterator<Item = (usize, usize)> {
    (position..bytecode.instructions.len()).filter_map(move |repeat| match bytecode.instructions[repeat].action {
        Action::Repeat(start) if start as usize <= position => Some((start as usize, repeat)),
        _ => None,
    })
}

/// How many more passes, like those so far, will have cost as much as compiling from this gate.
fn passes_to_break_even(gate: &Gate, bytecode: &Bytecode, passes: u32) -> u32 {
    if translate::is_integer_code(bytecode) {
        return ((LEAST_COST / (bytecode.instructions.len() + PASS_COST)) as u32).saturating_sub(passes);
    }
    let (start, copies) = match *gate {
        Gate::Call(_) => (0, 1),
        Gate::Loop(_, repeat) => {
            loops_around(bytecode, repeat).fold((0, 0), |(_, count), (start, _)| (start, count + 1))
        }
    };
    let counts = bytecode.instructions[start..].iter().map(|instruction| instruction.feedback.times_branched());
    let counts = counts.filter(|&count| count > 0).chain([passes.max(1).into()]);
    let (spent, size) = counts.fold((0, 0), |(spent, size), count| (spent + count, size + 1));
    match (BREAK_EVEN * size * copies).checked_sub(spent) {
        Some(short @ 1..) => (short * u64::from(passes) / spent).clamp(PASSES.into(), LONGEST_WAIT) as u32,
        _ => 0,
    }
}
