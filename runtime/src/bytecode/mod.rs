//! Bytecode: the form that both tiers run, with ownership spelt out.
//!
//! A function has numbered registers: its inputs, then its other variables, then temporaries. An [`Operand`] that
//! reads a register for the last time *moves* the value out, and a value that dies without being read is given up by
//! an explicit [`Action::Drop`]. So **a dead register never holds a reference**, which has three uses: writing a
//! result releases nothing, returning releases nothing, and a collection is usually unique when it is updated.
//!
//! There are few actions, because every operator is a call to a host. A tier may know a quicker way to get some
//! host's result for some types, but the host is what defines it.

mod dismantle;
mod feedback;
mod generate;
mod ownership;
mod vacate;

use std::fmt;

use pat_compiler::ir::Span;

pub use feedback::Feedback;
pub(crate) use generate::generate;

use crate::code::FunctionId;
use crate::hosts::Host;
use crate::interpreter::Shortcut;
use crate::value::{Tag, Types, Value};

/// An index into a frame's registers.
pub type Register = u32;
/// An index into a function's instructions.
pub type Position = u32;

pub struct Bytecode {
    pub instructions: Box<[Instruction]>,
    pub constants: Box<[Value]>,
    pub registers: usize,
    /// For each `Repeat`, in order, the registers that are live there.
    live_at_repeats: Vec<Vec<Register>>,
}

impl Bytecode {
    pub fn live_at_repeat(&self, position: usize) -> impl Iterator<Item = Register> {
        let earlier =
            self.instructions[..position].iter().filter(|earlier| matches!(earlier.action, Action::Repeat(_)));
        self.live_at_repeats[earlier.count()].iter().copied()
    }

    /// An instruction that cannot fail may have no span, and then takes the nearest before it, or else after it.
    pub fn span_near(&self, position: usize) -> Span {
        let (so_far, later) = self.instructions.split_at(position + 1);
        let mut spans = so_far.iter().rev().chain(later).map(|instruction| instruction.span);
        spans.find(|span| *span != Span::default()).unwrap_or_default()
    }
}

/// An instruction a line, with the types of the results that it has given.
impl fmt::Display for Bytecode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, Instruction { action, result, operands, feedback, .. }) in self.instructions.iter().enumerate() {
            let name = action.host_name().map_or_else(|| format!("{action:?}"), str::to_owned);
            let shown = |operand: &Operand| match operand.register() {
                Some(_) => format!("{operand:?}"),
                None => self.constants[operand.index()].excerpt(),
            };
            let operands = Vec::from_iter(operands.iter().map(shown)).join(", ");
            if action.has_result() {
                writeln!(out, "{position:4}  r{result} = {name} {operands}  {:?}", feedback.result())?;
            } else {
                writeln!(out, "{position:4}  {name} {operands}")?;
            }
        }
        Ok(())
    }
}

pub struct Instruction {
    pub action: Action,
    /// Meaningful only if the action [has a result](Action::has_result).
    pub result: Register,
    /// Read from left to right. Only the last to name a register can move it.
    pub operands: Box<[Operand]>,
    pub span: Span,
    pub feedback: Feedback,
    pub(crate) shortcut: Shortcut,
    /// The first operands again, one load nearer.
    pub(crate) leading: [Operand; 3],
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Move,
    /// Gives up whatever its registers hold. They may be dead already.
    Drop,
    /// Always forward.
    Jump(Position),
    /// Jumps forward if the test comes out as `when`.
    Branch {
        test: Test,
        when: bool,
        to: Position,
    },
    /// Does nothing. A loop's body follows it, and is entered in no other way.
    Loop,
    /// Ends a loop's body, and jumps back to its start. It is the only way back.
    Repeat(Position),
    Host(&'static Host),
    Call(FunctionId),
    Return,
    /// Makes a list, map or closure whose slots are the operands.
    Build(Tag),
    /// Has a container let go of the element at a key, so that the third operand, its copy, may become unique.
    /// The element is about to be replaced, or is never read again. See [`vacate`] and [`dismantle`].
    Vacate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Truthy,
    Is(Types),
    /// Whether the first operand is a list, and the second its length.
    HasLength,
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Action {
    pub fn has_result(self) -> bool {
        matches!(self, Action::Move | Action::Host(_) | Action::Call(_) | Action::Build(_))
    }

    pub fn host_name(self) -> Option<&'static str> {
        if let Action::Host(host) = self { Some(host.name) } else { None }
    }

    fn destination_mut(&mut self) -> Option<&mut Position> {
        match self {
            Action::Jump(to) | Action::Repeat(to) | Action::Branch { to, .. } => Some(to),
            _ => None,
        }
    }
}

/// A register or a constant: its offset in bytes, with two flags in the low bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Operand(u32);

impl Operand {
    const CONSTANT: u32 = 1;
    const MOVES: u32 = 2;
    const STRIDE: u32 = size_of::<Value>() as u32;
    /// How many registers, or constants, a function can have.
    const LIMIT: usize = (u32::MAX / Operand::STRIDE) as usize;

    fn of_register(register: Register) -> Operand {
        Operand(register.wrapping_mul(Operand::STRIDE))
    }

    fn of_constant(index: usize) -> Operand {
        Operand(Operand::of_register(index as u32).0 | Operand::CONSTANT)
    }

    fn moving(self) -> Operand {
        Operand(self.0 | Operand::MOVES)
    }

    pub fn copying(self) -> Operand {
        Operand(self.0 & !Operand::MOVES)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 & Operand::CONSTANT != 0
    }

    #[inline]
    pub fn moves(self) -> bool {
        self.0 & Operand::MOVES != 0
    }

    /// Among the registers, or the constants.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 / Operand::STRIDE) as usize
    }

    pub fn register(self) -> Option<Register> {
        (!self.is_constant()).then_some(self.index() as Register)
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_constant() { "k" } else { "r" };
        write!(out, "{}{kind}{}", if self.moves() { "move " } else { "" }, self.index())
    }
}

/// An instruction while its function is being written. Its jumps name labels, not positions.
struct Draft {
    action: Action,
    result: Register,
    operands: Vec<Operand>,
    span: Span,
}

impl Draft {
    fn new(action: Action, operands: Vec<Operand>) -> Draft {
        Draft { action, result: 0, operands, span: Span::default() }
    }
}

type Label = u32;

enum Line {
    Label(Label),
    Do(Draft),
}

/// Turns labels into positions.
fn assemble(lines: Vec<Line>, labels: usize, iterations: u32) -> Box<[Instruction]> {
    let mut positions = vec![0; labels];
    let mut drafts = Vec::with_capacity(lines.len());
    for line in lines {
        match line {
            Line::Label(label) => positions[label as usize] = drafts.len() as Position,
            Line::Do(draft) => drafts.push(draft),
        }
    }
    let finish = |(position, Draft { mut action, result, operands, span })| {
        if let Some(to) = action.destination_mut() {
            *to = positions[*to as usize];
        }
        Instruction {
            action,
            result,
            span,
            feedback: Feedback::new(iterations),
            shortcut: Shortcut::of(action, position),
            leading: std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default()),
            operands: operands.into(),
        }
    };
    (0..).zip(drafts).map(finish).collect()
}
