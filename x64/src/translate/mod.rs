//! Turns bytecode into SSA, by running it on descriptions of values instead of values.
//!
//! A [`Path`] is one way through the code so far. For each live register it knows the two words, which tags the value
//! can have, and whether it holds a count. Instructions are visited in order, each with the merge of the paths that
//! reach it. Most optimisation falls out of that one walk: a check on a known tag emits nothing, a value that is
//! only borrowed is never counted, and an inlined call is just more registers.
//!
//! A loop's header is written before its end has been seen. So the walk assumes what it hopes, notes where the end
//! disagrees, and starts again until nothing does.

mod branches;
mod calls;
mod carrying;
mod division;
mod fields;
mod flow;
mod guards;
mod hosts;
mod lists;
mod loops;
mod nested;
mod numbers;
mod ops;
mod ownership;
mod parts;
mod path;
mod ranges;
mod texts;
mod vectors;

use std::collections::BTreeMap;
use std::rc::Rc;

use pat_runtime::bytecode::{Action, Bytecode, Instruction, Register};
use pat_runtime::code::Function;
use pat_runtime::value::{Tag, Types};
use pat_runtime::world::Marker;
use pat_runtime::{Value, World};

use crate::abi::MAX_INPUTS_IN_REGISTERS;
use crate::driver::Driver;
use crate::exits::Site;
use crate::ssa::{Graph, Kind, Placement, Width, Word};
use crate::version::Inputs;
use loops::{Lessons, OpenLoop};
use ops::Address;
use path::{Hold, MAX_REGISTERS, Path, Slot};

/// Register allocation takes more than linear time, so a function larger than this stays interpreted.
const MAX_VARIABLES: usize = 40_000;
const MAX_LIVE_REGISTERS: usize = 500;
const MAX_WALKS: usize = 12;

pub enum Entry {
    /// At the start, with these inputs only lent.
    Call(Inputs),
    /// At a `Repeat`, with values of these types in its live registers.
    Loop { repeat: usize, live: Vec<(Register, Types)> },
}

pub struct Request<'a> {
    pub function: &'a Rc<Function>,
    pub entry: &'a Entry,
    pub driver: &'a Driver,
    /// Whether to compile code that has never run, and not exit there.
    pub is_thorough: bool,
    /// Whether to inline little, so as to compile quickly.
    pub is_frugal: bool,
}

/// Whether all that the function has done is work on integers and lists of them. What it has yet to run is then as
/// predictable as the rest, and is better compiled now than waited for.
pub fn is_integer_code(bytecode: &Bytecode) -> bool {
    const PLAIN: Types = Types::range(Tag::Unit, Tag::Int).with(Tag::EmptyList).with(Tag::IntList);
    bytecode.instructions.iter().all(|Instruction { feedback, action, .. }| {
        let is_plain = (feedback.operand(0) | feedback.operand(1) | feedback.result() | PLAIN) == PLAIN;
        is_plain && (feedback.has_run() || !matches!(action, Action::Call(_)))
    })
}

#[derive(Default)]
pub struct Translation {
    pub graph: Graph,
    /// Values that must outlive the code.
    pub constants: Vec<Value>,
    pub inlined: Vec<Rc<Function>>,
}

/// `None` if the function is too large.
pub fn translate(world: &mut World, request: &Request<'_>) -> Option<Translation> {
    let mut lessons = Lessons::default();
    for walk in 1..=MAX_WALKS {
        lessons.begin_walk(walk == MAX_WALKS);
        let mut translator = Translator {
            world,
            driver: request.driver,
            lessons: &mut lessons,
            is_thorough: request.is_thorough,
            is_frugal: request.is_frugal,
            out: Translation::default(),
            calls: Vec::new(),
            path: None,
            ranges: Vec::new(),
            inlined_size: 0,
            is_too_large: false,
        };
        translator.start(request)?;
        let (mut translation, is_too_large) = (translator.out, translator.is_too_large);
        if is_too_large {
            return None;
        }
        if !lessons.has_learnt() {
            translation.graph.remove_dead_code();
            return Some(translation);
        }
    }
    None
}

/// A call that is being translated: the function itself, or one inlined into it.
struct Call {
    site: Site,
    /// The paths that wait at each position ahead.
    waiting: BTreeMap<usize, Vec<Path>>,
    loops: Vec<OpenLoop>,
    /// How often the walk has gone back to the start of a loop that it peeled or entered midway.
    rewinds: usize,
    inlined_before_peeling: Option<usize>,
    /// Whether to compile code that has never run, and not exit there.
    is_thorough: bool,
}

struct Translator<'a> {
    world: &'a mut World,
    driver: &'a Driver,
    lessons: &'a mut Lessons,
    is_thorough: bool,
    is_frugal: bool,
    out: Translation,
    /// Outermost first.
    calls: Vec<Call>,
    /// `None` once it has ended, or gone to wait at a later instruction.
    path: Option<Path>,
    /// By variable.
    ranges: Vec<ranges::Range>,
    /// Instructions inlined so far.
    inlined_size: usize,
    is_too_large: bool,
}

impl<'a> Translator<'a> {
    fn start(&mut self, request: &Request<'_>) -> Option<()> {
        request.function.bytecode()?;
        self.path = Some(Path::new(self.out.graph.block(Placement::InLine)));
        let all_inputs = (0..request.function.inputs() as Register).map(|input| (input, Types::BOUND));
        let (position, inputs, lent) = match request.entry {
            Entry::Call(lent) => (0, all_inputs.collect(), Some(*lent)),
            Entry::Loop { repeat, live } => (*repeat, live.clone(), None),
        };
        let in_registers = lent.is_some() && inputs.len() <= MAX_INPUTS_IN_REGISTERS;
        let arguments = self.push(Kind::Arguments, &[], if in_registers { 2 * inputs.len() } else { 1 }, None);
        for (index, &(register, types)) in inputs.iter().enumerate() {
            let slot = if in_registers {
                let hold = if lent? >> index & 1 == 1 { Hold::Outlasting } else { Hold::Owned };
                Slot { head: arguments[2 * index], payload: arguments[2 * index + 1], types, hold }
            } else {
                self.load_value(Address::of(arguments[0], index * size_of::<Value>()), types, Hold::Owned)
            };
            self.path().set(register, slot);
        }
        self.walk(Site { function: request.function.clone(), position, base: 0 });
        Some(())
    }

    /// Translates a call from this site on, starting with the current path.
    fn walk(&mut self, site: Site) {
        let start = site.position;
        let is_thorough = self.is_thorough || site.function.bytecode().is_some_and(is_integer_code);
        self.calls.push(Call {
            site,
            waiting: BTreeMap::new(),
            loops: Vec::new(),
            rewinds: 0,
            inlined_before_peeling: None,
            is_thorough,
        });
        self.is_too_large |= self.site().base as usize + self.bytecode().registers > MAX_REGISTERS as usize;
        self.go_to(start);
        while let Some((position, paths)) = self.call().waiting.pop_first() {
            self.is_too_large |= self.out.graph.variables > MAX_VARIABLES || paths[0].live() > MAX_LIVE_REGISTERS;
            if self.is_too_large {
                break;
            }
            self.call().site.position = position;
            self.join(paths);
            self.mark();
            self.translate_instruction();
            debug_assert!(self.path.is_none(), "{:?} did not pass its path on", self.instruction().action);
        }
        self.calls.pop();
    }

    /// Tells a profile, if one is being taken, whose code this is.
    fn mark(&mut self) {
        let function = self.site().function.id;
        if let Some(marker) = self.world.marker.address()
            && self.path().marked.replace(function) != Some(function)
        {
            let word = Word::Known(Marker::encode(function, true).into());
            self.store(Width::Half, Address::of(Word::Known(marker as i64), 0), word);
        }
    }

    fn translate_instruction(&mut self) {
        let instruction = self.instruction();
        match instruction.action {
            Action::Host(_) | Action::Call(_) | Action::Branch { .. }
                if !instruction.feedback.has_run() && !self.call().is_thorough =>
            {
                self.exit();
            }
            _ if self.use_parts() => {}
            Action::Move => {
                self.transfer(instruction.operands[0], self.register(instruction.result));
                self.go_on();
            }
            Action::Branch { test, when, to } => self.branch(test, when, to as usize),
            Action::Loop => self.begin_loop(),
            Action::Repeat(start) => self.repeat(start as usize),
            Action::Host(host) => self.host(host),
            Action::Call(id) => self.call_directly(id),
            Action::Return => self.leave_call(),
            Action::Build(tag) => self.build(tag),
            Action::Vacate => self.vacate(),
            Action::Drop | Action::Jump(_) => unreachable!("paths pass these on their way"),
        }
    }

    fn call(&mut self) -> &mut Call {
        self.calls.last_mut().expect("a call is being translated")
    }

    fn site(&self) -> &Site {
        &self.calls.last().expect("a call is being translated").site
    }

    fn bytecode(&self) -> &'a Bytecode {
        let bytecode = self.site().function.bytecode().expect("only functions that have run are translated");
        // SAFETY: a world keeps its functions as long as it lasts, and it is borrowed for `'a`.
        unsafe { &*std::ptr::from_ref(bytecode) }
    }

    fn instruction(&self) -> &'a Instruction {
        &self.bytecode().instructions[self.site().position]
    }

    /// The innermost call's register, in the numbering that all the calls share.
    fn register(&self, own: Register) -> Register {
        self.site().base + own
    }

    fn path(&mut self) -> &mut Path {
        self.path.as_mut().expect("code is emitted only on a path")
    }
}
