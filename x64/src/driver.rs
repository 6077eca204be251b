//! Decides when to compile, enters the code, and throws it away when it exits too often.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use pat_runtime::bytecode::Register;
use pat_runtime::code::{Function, FunctionId};
use pat_runtime::interpreter::Activation;
use pat_runtime::jit::{Jit, LoopOutcome, Patience};
use pat_runtime::value::Types;
use pat_runtime::world::COMPILER_STACK;
use pat_runtime::{Result, Value, World};
use smallvec::SmallVec;

use crate::abi::{self, ARGUMENTS, DEPTH_RESERVE, MAX_INPUTS_IN_REGISTERS};
use crate::emit::{self, MachineCode};
use crate::exits::Exit;
use crate::statistics::{self, Compilation};
use crate::translate::{self, Entry, Request};
use crate::{Mode, allocate};

/// From this generation on, code that has never run is compiled too, so that a function with many rare branches is
/// not compiled again for each.
const THOROUGH_GENERATION: u32 = 4;

/// When code is first offered. Only integer code is taken then: it has few guards, so it is cheap to compile.
const FIRST_OFFER: Patience = Patience { calls: 500, iterations: 500 };
/// How much longer other code waits. By then the interpreter has spent about as long on it as compiling will take.
const SECOND_OFFER: u32 = 3500;

/// A function, and the position of a `Repeat` if it is entered there.
type Key = (FunctionId, Option<usize>);

/// How one piece of machine code is faring.
pub struct Health {
    function: Rc<Function>,
    repeat: Option<usize>,
    /// How many exits it may take. Each generation may take twice as many, so compiling never dominates.
    tolerance: u64,
    /// How long to interpret after that, to learn more.
    pause: u32,
    pub exits: Cell<u64>,
    is_retired: Cell<bool>,
    /// What a loop leaves for the interpreter that entered it.
    pub handed_back: Cell<Vec<Activation>>,
}

impl Health {
    pub fn is_loop(&self) -> bool {
        self.repeat.is_some()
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
    fn retire(&self) {
        self.is_retired.set(true);
        if !self.is_loop() {
            self.function.entry.set(uncompiled());
        }
        countdown(&self.function, self.repeat).set(self.pause);
    }
}

/// The entry of a function that has no machine code.
pub fn uncompiled() -> usize {
    abi::call_runtime as *const () as usize
}

fn countdown(function: &Function, repeat: Option<usize>) -> &Cell<u32> {
    let at_repeat = repeat.zip(function.bytecode()).map(|(at, bytecode)| &bytecode.instructions[at].feedback.countdown);
    at_repeat.unwrap_or(&function.countdown)
}

struct Compiled {
    code: MachineCode,
    health: Rc<Health>,
    generation: u32,
    /// For a loop: the live registers, and the types that it accepts in them.
    inputs: Vec<(Register, Types)>,
    /// Values whose addresses are in the code.
    _constants: Vec<Value>,
}

pub struct Driver {
    mode: Mode,
    offered: RefCell<HashSet<Key>>,
    latest: RefCell<HashMap<Key, Rc<Compiled>>>,
    /// Retired code may still be on the stack, so nothing is freed before the world.
    all: RefCell<Vec<(Rc<Compiled>, Compilation)>>,
}

impl Driver {
    pub fn new(mode: Mode) -> Driver {
        Driver { mode, offered: RefCell::default(), latest: RefCell::default(), all: RefCell::default() }
    }

    /// If it cannot be compiled, it is not offered again.
    fn compile(&self, world: &mut World, function: &Rc<Function>, entry: Entry) -> Option<Rc<Compiled>> {
        let repeat = entry.repeat();
        let is_first_offer = self.mode == Mode::Adaptive && self.offered.borrow_mut().insert((function.id, repeat));
        if is_first_offer && !function.bytecode().is_some_and(translate::is_integer_code) {
            countdown(function, repeat).set(SECOND_OFFER);
            return None;
        }
        let mut compiled = None;
        let _ = world.with_room(COMPILER_STACK, |world| {
            compiled = self.try_compile(world, function, entry);
            Ok(())
        });
        if compiled.is_none() {
            countdown(function, repeat).set(u32::MAX);
        }
        compiled
    }

    fn try_compile(&self, world: &mut World, function: &Rc<Function>, entry: Entry) -> Option<Rc<Compiled>> {
        let (start, key) = (Instant::now(), (function.id, entry.repeat()));
        let generation = self.latest.borrow().get(&key).map_or(0, |earlier| earlier.generation + 1);
        let (tolerance, pause) = if self.mode == Mode::Adaptive { (40_u64, 20) } else { (1, 0) };
        let health = Rc::new(Health {
            function: function.clone(),
            repeat: key.1,
            tolerance: tolerance << generation.min(32),
            pause,
            exits: 0.into(),
            is_retired: false.into(),
            handed_back: Cell::default(),
        });
        let request = Request { function, entry: &entry, is_thorough: generation >= THOROUGH_GENERATION };
        let translation = translate::translate(world, &request)?;
        let allocation = allocate::allocate(&translation.graph)?;
        let code = emit::emit(&translation.graph, &allocation, &health, self.mode == Mode::ForceExits)?;
        let compilation = Compilation {
            function: function.clone(),
            is_loop: health.is_loop(),
            inlined: translation.inlined,
            bytes: code.size(),
            time: start.elapsed(),
        };
        let inputs = if let Entry::Loop { live, .. } = entry { live } else { Vec::new() };
        let compiled = Rc::new(Compiled { code, health, generation, inputs, _constants: translation.constants });
        self.latest.borrow_mut().insert(key, compiled.clone());
        self.all.borrow_mut().push((compiled.clone(), compilation));
        Some(compiled)
    }

    /// Code for the loop that accepts what is in the registers.
    fn code_for_loop(
        &self,
        world: &mut World,
        function: &Rc<Function>,
        repeat: usize,
        registers: &[Value],
    ) -> Option<Rc<Compiled>> {
        let latest = self.latest.borrow().get(&(function.id, Some(repeat))).cloned();
        let tag = |register: Register| registers[register as usize].tag();
        let mut live = match latest {
            Some(code) if !code.health.is_retired.get() && code.inputs.iter().all(|&(r, is)| is.contains(tag(r))) => {
                return Some(code);
            }
            Some(code) => {
                code.health.is_retired.set(true);
                code.inputs.clone()
            }
            None => function.bytecode()?.live_at_repeat(repeat).map(|register| (register, Types::NONE)).collect(),
        };
        for (register, types) in &mut live {
            let seen = Types::of(tag(*register));
            *types = if types.is_empty() || seen.is_within(*types) { *types | seen } else { Types::ALL };
        }
        self.compile(world, function, Entry::Loop { repeat, live })
    }
}

/// Moves the inputs out.
///
/// # Safety
/// The code must be this world's, for this function, and expect just these inputs, in registers or not.
#[inline]
unsafe fn run(
    world: &mut World,
    function: &Function,
    code: usize,
    inputs: impl Iterator<Item = Value>,
    in_registers: bool,
) -> Option<Result<Value>> {
    let (mut arguments, mut in_memory) = ([0; ARGUMENTS.len()], SmallVec::<[[u64; 2]; 16]>::new());
    if in_registers {
        arguments.as_chunks_mut().0.iter_mut().zip(inputs).for_each(|(pair, input)| *pair = input.into_words());
    } else {
        in_memory.extend(inputs.map(Value::into_words));
        arguments[0] = in_memory.as_mut_ptr() as u64;
    }
    let calls_left = world.calls_left;
    // SAFETY: the caller vouches for the code, and the arguments follow the convention.
    let result = unsafe { abi::enter(world, function, &arguments, code, calls_left).into_result() };
    world.calls_left = calls_left;
    result
}

impl Jit for Driver {
    fn patience(&self) -> Patience {
        match self.mode {
            Mode::Adaptive => FIRST_OFFER,
            Mode::Eager | Mode::ForceExits => Patience { calls: 1, iterations: 1 },
        }
    }

    fn call(&self, world: &mut World, function: &Rc<Function>, arguments: &mut [Value]) -> Option<Result<Value>> {
        if world.calls_left < DEPTH_RESERVE {
            return None;
        }
        if [0, uncompiled()].contains(&function.entry.get()) {
            function.entry.set(self.compile(world, function, Entry::Call)?.code.address());
        }
        let in_registers = arguments.len() <= MAX_INPUTS_IN_REGISTERS;
        // SAFETY: the entry is the function's code, and the runtime passes as many arguments as it has inputs.
        unsafe { run(world, function, function.entry.get(), arguments.iter_mut().map(Value::take), in_registers) }
    }

    fn enter_loop(
        &self,
        world: &mut World,
        function: &Rc<Function>,
        position: usize,
        registers: &mut [Value],
    ) -> LoopOutcome {
        let has_depth = world.calls_left >= DEPTH_RESERVE;
        let Some(compiled) = has_depth.then(|| self.code_for_loop(world, function, position, registers)).flatten()
        else {
            return LoopOutcome::Declined;
        };
        let inputs = compiled.inputs.iter().map(|&(register, _)| registers[register as usize].take());
        // SAFETY: the code was compiled for these registers, and accepts the types that are in them.
        let result = unsafe { run(world, function, compiled.code.address(), inputs, false) };
        result.map_or_else(|| LoopOutcome::Left(compiled.health.handed_back.take()), LoopOutcome::Finished)
    }

    fn statistics(&self) -> String {
        let all = self.all.borrow();
        statistics::report(all.iter().map(|(compiled, compilation)| (compilation, compiled.health.exits.get())))
    }
}
