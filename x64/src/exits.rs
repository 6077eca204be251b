//! Exits: how machine code hands its calls back to the interpreter, or ends them with an error.

use std::cell::Cell;
use std::rc::Rc;

use pat_runtime::bytecode::{Action, Bytecode, Instruction, Register};
use pat_runtime::code::Function;
use pat_runtime::error::{Place, Returned};
use pat_runtime::interpreter::{self, Activation};
use pat_runtime::value::Tag;
use pat_runtime::{Error, Value, World};

use crate::abi::{self, Saved};
use crate::health::Health;
use crate::helpers::borrow;
use crate::ssa::{Check, Kind};

/// An instruction in one of the calls that a piece of machine code is running.
#[derive(Clone)]
pub struct Site {
    pub function: Rc<Function>,
    pub position: usize,
    /// Where the call's registers start, with those of all the calls laid end to end.
    pub base: Register,
}

impl Site {
    pub fn instruction(&self) -> &Instruction {
        &self.bytecode().instructions[self.position]
    }

    fn bytecode(&self) -> &Bytecode {
        self.function.bytecode().expect("a function runs before it is compiled")
    }

    pub fn place(&self) -> Place {
        Place { function: self.function.id, span: self.bytecode().span_near(self.position) }
    }
}

pub struct Held<W> {
    pub register: Register,
    pub words: [W; 2],
    /// Otherwise something else keeps it alive.
    pub is_owned: bool,
}

/// A list or record that has yet to be built from this many held values.
#[derive(Clone, Copy)]
pub struct Apart {
    pub register: Register,
    pub tag: Tag,
    pub parts: usize,
}

/// What the interpreter would hold at this point. `W` says where to find a word.
pub struct Snapshot<W> {
    /// Outermost first.
    pub calls: Vec<Site>,
    /// In order of their registers, so the parts come last.
    pub held: Vec<Held<W>>,
    pub apart: Vec<Apart>,
    /// What the innermost instruction gave, which may be an error. Without it, the instruction is still to run.
    pub result: Option<[W; 2]>,
    /// Whether the result is sure to be an error.
    pub only_raises: bool,
    /// The instruction's feedback when the bet was made.
    pub evidence: (u64, u8),
}

impl<W> Snapshot<W> {
    pub fn words(&self) -> impl Iterator<Item = &W> {
        self.held.iter().flat_map(|held| &held.words).chain(self.result.iter().flatten())
    }

    pub fn map<V>(&self, convert: impl Fn(&W) -> V) -> Snapshot<V> {
        let pair = |words: &[W; 2]| words.each_ref().map(&convert);
        let held = |held: &Held<W>| Held { register: held.register, words: pair(&held.words), is_owned: held.is_owned };
        Snapshot {
            calls: self.calls.clone(),
            held: self.held.iter().map(held).collect(),
            apart: self.apart.clone(),
            result: self.result.as_ref().map(pair),
            only_raises: self.only_raises,
            evidence: self.evidence,
        }
    }

    pub fn innermost(&self) -> &Site {
        self.calls.last().expect("machine code runs at least one call")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Known(i64),
    Integer(abi::Register),
    Float(abi::Register),
    /// Bytes above the stack pointer.
    Stack(i32),
}

pub struct Exit {
    pub snapshot: Snapshot<Location>,
    pub health: Rc<Health>,
    /// Of the op that takes it.
    pub kind: Kind,
    /// Counted only when exits are forced.
    pub visits: Cell<u64>,
    pub taken: Cell<u32>,
}

impl Exit {
    /// Which bet was lost, in a user's words.
    pub fn reason(&self) -> &'static str {
        let is_branch = matches!(self.snapshot.innermost().instruction().action, Action::Branch { .. });
        match self.kind {
            Kind::Exit => "this code had not run before",
            Kind::Checked(_) => "an integer outgrew 64 bits",
            Kind::Guard(Check::Tag { .. }, _) => "a value had a type not seen here before",
            _ if is_branch => "the test went a way that it had not before",
            Kind::Guard(Check::InBounds, _) => "an index or a key was not where it had been",
            _ => "a callee, a key or a number's sign or size was not as before",
        }
    }
}

/// # Safety
/// Only for the exit's own code, with its registers and its stack pointer.
pub unsafe extern "sysv64" fn take(
    world: &mut World,
    exit: &Exit,
    saved: &Saved,
    frame: *const u8,
    calls_left: usize,
) -> Returned {
    let read = |location: Location| match location {
        Location::Known(word) => word as u64,
        Location::Integer(register) => saved.integers[usize::from(register)],
        Location::Float(register) => saved.floats[usize::from(register)],
        // SAFETY: the offset is that of a spill slot in the caller's frame.
        Location::Stack(offset) => unsafe { frame.offset(offset as isize).cast::<u64>().read() },
    };
    let snapshot = &exit.snapshot;
    let result = snapshot.result.and_then(|words| {
        // SAFETY: these are the words that a call has just returned.
        unsafe { Returned { head: read(words[0]), payload: read(words[1]) }.into_result() }
    });
    let held = snapshot.held.iter().map(|held| {
        // SAFETY: the snapshot says where the words of each live value are.
        let value = unsafe { borrow(read(held.words[0]), read(held.words[1])) };
        (held.register, held.is_owned, value)
    });
    let result = match result.transpose() {
        Ok(result) => result,
        Err(error) => {
            held.filter(|held| held.1).for_each(|(.., value)| drop(std::mem::ManuallyDrop::into_inner(value)));
            return Err(pass_through(&snapshot.calls, error)).into();
        }
    };
    let own = |(register, is_owned, value): (_, _, std::mem::ManuallyDrop<Value>)| {
        (register, if is_owned { std::mem::ManuallyDrop::into_inner(value) } else { Value::clone(&value) })
    };
    let activations = activations(snapshot, held.map(own), result);
    exit.health.count(exit);
    if exit.health.is_loop() {
        exit.health.handed_back.set(activations);
        return Returned::LEFT;
    }
    world.calls_left = calls_left;
    interpreter::resume(world, activations).into()
}

fn pass_through(calls: &[Site], error: Error) -> Error {
    calls.iter().rev().map(Site::place).fold(error, Error::passing)
}

fn activations(
    snapshot: &Snapshot<Location>,
    mut held: impl ExactSizeIterator<Item = (Register, Value)>,
    result: Option<Value>,
) -> Vec<Activation> {
    let activation = |site: &Site| Activation {
        function: site.function.clone(),
        next: site.position + 1,
        registers: vec![Value::UNIT; site.function.bytecode().map_or(0, |bytecode| bytecode.registers)],
    };
    let mut activations: Vec<Activation> = snapshot.calls.iter().map(activation).collect();
    let mut restore = |(register, value): (Register, Value)| {
        let call = snapshot.calls.partition_point(|site| site.base <= register) - 1;
        activations[call].registers[(register - snapshot.calls[call].base) as usize] = value;
    };
    let parts: usize = snapshot.apart.iter().map(|whole| whole.parts).sum();
    held.by_ref().take(snapshot.held.len() - parts).for_each(&mut restore);
    for &Apart { register, tag, parts } in &snapshot.apart {
        restore((register, Value::build(tag, held.by_ref().take(parts).map(|(_, value)| value))));
    }
    let (instruction, innermost) = (snapshot.innermost().instruction(), &mut activations[snapshot.calls.len() - 1]);
    match result {
        Some(result) => {
            instruction.feedback.see_result(result.tag());
            innermost.registers[instruction.result as usize] = result;
        }
        None => innermost.next -= 1,
    }
    activations
}
