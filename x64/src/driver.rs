//! Compiles what is due, keeps the code, and enters it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use foldhash::HashMap;
use pat_runtime::bytecode::{Bytecode, Register};
use pat_runtime::code::{Function, FunctionId};
use pat_runtime::interpreter;
use pat_runtime::jit::{Departure, Jit, LoopOutcome, Patience};
use pat_runtime::value::Types;
use pat_runtime::world::COMPILER_STACK;
use pat_runtime::{Result, Value, World};
use smallvec::SmallVec;

use crate::abi::{self, ARGUMENTS, DEPTH_RESERVE, MAX_INPUTS_IN_REGISTERS};
use crate::emit::{self, MachineCode};
use crate::exits::Site;
use crate::health::{Gate, Health};
use crate::schedule::{self, FIRST_OFFER, Schedule};
use crate::statistics::{self, Compilation};
use crate::translate::{self, Entry, Request};
use crate::version::{Inputs, Version, Versions};
use crate::{Mode, Options, allocate, inspect};

/// From this generation on, code that has never run is compiled too, so that a function with many rare branches is
/// not compiled again for each.
const THOROUGH_GENERATION: u32 = 4;

/// The fewest exits that retire a piece of code, and the passes that are then interpreted to learn more.
const LEAST_EXITS: u64 = 40;
const PAUSE: u32 = 20;

/// The calls and iterations that a function's first code runs for, if it has saved on inlining. Most never get there.
const FUEL: i64 = 200_000;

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
    options: Options,
    versions: RefCell<HashMap<FunctionId, Versions>>,
    schedule: Schedule,
    /// By the keys of gates.
    latest: RefCell<HashMap<usize, Rc<Compiled>>>,
    /// Retired code may still be on the stack, so nothing is freed before the world.
    all: RefCell<Vec<(Rc<Compiled>, Compilation)>>,
    too_large: RefCell<Vec<Site>>,
}

impl Driver {
    pub fn new(options: Options) -> Driver {
        let (versions, schedule, latest, all, too_large) = Default::default();
        Driver { options, versions, schedule, latest, all, too_large }
    }

    pub fn first_offer(&self) -> Patience {
        match self.options.mode {
            Mode::Adaptive => FIRST_OFFER,
            Mode::Eager | Mode::ForceExits => Patience { calls: 1, iterations: 1 },
        }
    }

    pub fn fuel(&self) -> i64 {
        if self.options.mode == Mode::Adaptive { FUEL } else { 200 }
    }

    /// See [`Versions::choose`].
    pub fn version(&self, function: &Rc<Function>, lendable: Inputs, uncounted: Inputs) -> Rc<Version> {
        let mut versions = self.versions.borrow_mut();
        versions.entry(function.id).or_insert_with(|| Versions::new(function, self)).choose(lendable, uncounted, self)
    }

    /// Makes a call that machine code could not, with inputs that are all owned.
    pub fn call_uncompiled(&self, world: &mut World, version: &Version, inputs: &mut [Value]) -> Result<Value> {
        let (function, countdown) = (&version.function, version.countdown());
        // A fiber that was suspended when its world was relinked may call a function that has been replaced.
        let is_current = Rc::ptr_eq(world.code.function(function.id), function);
        if is_current && version.fuel.get() < 0 {
            self.retire_provisional(version);
        }
        if version.lent == 0 || !is_current {
            return world.run_function(function.id, inputs);
        }
        if !version.is_compiled() && countdown.replace(countdown.get().saturating_sub(1)) == 0 {
            self.compile_version(world, self.version(function, version.lent, 0));
        }
        // The call counts for this version alone, so that the plain one is compiled only if it is needed too.
        if Version::plain(function).is_some_and(Version::is_compiled) {
            world.run_function(function.id, inputs)
        } else {
            interpreter::interpret(world, function, inputs)
        }
    }

    /// The version is then compiled in full at once, and never again frugally.
    fn retire_provisional(&self, version: &Version) {
        let gate = Gate::Call(self.version(&version.function, version.lent, 0));
        self.latest.borrow()[&gate.key()].health.retire();
        version.countdown().set(0);
        version.fuel.set(i64::MAX);
    }

    fn compile_version(&self, world: &mut World, version: Rc<Version>) -> Option<usize> {
        let compiled = self.compile(world, &Gate::Call(version.clone()), Entry::Call(version.lent))?;
        version.entry.set(compiled.code.address());
        Some(version.entry.get())
    }

    /// If it cannot be compiled, it is not offered again.
    fn compile(&self, world: &mut World, gate: &Gate, entry: Entry) -> Option<Rc<Compiled>> {
        if !self.is_due(gate, gate.function().bytecode()?) {
            return None;
        }
        let mut compiled = None;
        let _ = world.with_room(COMPILER_STACK, |world| {
            compiled = self.try_compile(world, gate, entry);
            Ok(())
        });
        if compiled.is_none() {
            gate.countdown().set(u32::MAX);
            let position = if let Gate::Loop(_, repeat) = gate { *repeat } else { 0 };
            self.too_large.borrow_mut().push(Site { function: gate.function().clone(), position, base: 0 });
        }
        compiled
    }

    fn is_due(&self, gate: &Gate, bytecode: &Bytecode) -> bool {
        let is_new = |gate: &Gate| !self.latest.borrow().contains_key(&gate.key());
        if self.options.mode != Mode::Adaptive || !is_new(gate) {
            return true;
        }
        let mut wider = Vec::new();
        if let Gate::Loop(function, repeat) = gate {
            let loops = schedule::loops_around(bytecode, *repeat).skip(1);
            wider.extend(loops.map(|(_, repeat)| Gate::Loop(function.clone(), repeat)));
            wider.push(Gate::Call(self.version(function, 0, 0)));
        }
        self.schedule.is_due(gate, bytecode, &wider, is_new)
    }

    fn try_compile(&self, world: &mut World, gate: &Gate, entry: Entry) -> Option<Rc<Compiled>> {
        let (start, function, mode) = (Instant::now(), gate.function(), self.options.mode);
        let generation = self.latest.borrow().get(&gate.key()).map_or(0, |earlier| earlier.generation + 1);
        let is_frugal = matches!(gate, Gate::Call(version) if version.fuel.get() <= self.fuel());
        let is_thorough = generation >= THOROUGH_GENERATION;
        let request = Request { function, entry: &entry, driver: self, is_thorough, is_frugal };
        let translation = translate::translate(world, &request)?;
        // An exit costs about as much as compiling a few variables does.
        let exits = LEAST_EXITS.max(translation.graph.variables as u64 / 4);
        let (tolerance, pause) = if mode == Mode::Adaptive { (exits, PAUSE) } else { (1, 0) };
        let health = Rc::new(Health::new(gate.clone(), tolerance << generation.min(32), pause));
        let allocation = allocate::allocate(&translation.graph)?;
        let code = emit::emit(&translation.graph, &allocation, &health, mode == Mode::ForceExits)?;
        let compilation = Compilation {
            function: function.clone(),
            is_loop: health.is_loop(),
            inlined: translation.inlined,
            bytes: code.size(),
            time: start.elapsed(),
        };
        inspect::show(world, self.options, gate, &translation.graph, &code);
        let inputs = if let Entry::Loop { live, .. } = entry { live } else { Vec::new() };
        let compiled = Rc::new(Compiled { code, health, generation, inputs, _constants: translation.constants });
        self.latest.borrow_mut().insert(gate.key(), compiled.clone());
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
        let gate = Gate::Loop(function.clone(), repeat);
        let latest = self.latest.borrow().get(&gate.key()).cloned();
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
        self.compile(world, &gate, Entry::Loop { repeat, live })
    }
}

/// Moves the inputs out.
///
/// # Safety
/// The code must be this world's, for this version if it is no loop, and expect just these inputs, in registers or not.
#[inline]
unsafe fn run(
    world: &mut World,
    version: Option<&Version>,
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
    let result = unsafe { abi::enter(world, version, &arguments, code, calls_left).into_result() };
    world.calls_left = calls_left;
    result
}

impl Jit for Driver {
    fn patience(&self) -> Patience {
        self.first_offer()
    }

    fn call(&self, world: &mut World, function: &Rc<Function>, arguments: &mut [Value]) -> Option<Result<Value>> {
        if world.calls_left < DEPTH_RESERVE {
            return None;
        }
        let code = match Version::plain(function).filter(|version| version.is_compiled()) {
            Some(version) => version.entry.get(),
            None => self.compile_version(world, self.version(function, 0, 0))?,
        };
        let in_registers = arguments.len() <= MAX_INPUTS_IN_REGISTERS;
        // SAFETY: the entry is the function's code, and the runtime passes as many arguments as it has inputs.
        unsafe { run(world, Version::plain(function), code, arguments.iter_mut().map(Value::take), in_registers) }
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
        let result = unsafe { run(world, None, compiled.code.address(), inputs, false) };
        result.map_or_else(|| LoopOutcome::Left(compiled.health.handed_back.take()), LoopOutcome::Finished)
    }

    fn departures(&self) -> Vec<Departure> {
        let (all, too_large) = (self.all.borrow(), self.too_large.borrow());
        let taken = all.iter().flat_map(|(compiled, _)| &compiled.code.exits).filter(|exit| exit.taken.get() > 0);
        let exits = taken.map(|exit| (exit.snapshot.innermost(), exit.reason(), exit.taken.get()));
        let refusals = too_large.iter().map(|site| (site, "the function is too large to compile", 1));
        let departure =
            |(site, reason, count): (&Site, _, u32)| Departure { place: site.place(), reason, count: count.into() };
        exits.chain(refusals).map(departure).collect()
    }

    fn statistics(&self) -> String {
        let all = self.all.borrow();
        statistics::report(all.iter().map(|(compiled, compilation)| (compilation, compiled.health.exits.get())))
    }
}
