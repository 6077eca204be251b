//! Machine-level code in static single assignment form. It knows words and memory, and little of PatLang.

use std::fmt;
use std::ops::Not;

use pat_runtime::value::Tag;
use smallvec::SmallVec;

use crate::exits::Snapshot;

/// Assigned once. The low bit says whether it lives in a float register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(u32);

impl Var {
    pub fn index(self) -> usize {
        self.0 as usize >> 1
    }

    pub fn is_float(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Known(i64),
    Var(Var),
    /// The address of the world. Like the next, only a base for a load or store, or an argument.
    World,
    /// The address of the frame's scratch memory, which holds nothing from one instruction to the next.
    Scratch,
    /// Stands for the address of a list or record, of this many parts, that has not been built. No op takes it.
    Apart(u32),
}

impl Word {
    pub fn known(self) -> Option<i64> {
        if let Word::Known(value) = self { Some(value) } else { None }
    }

    pub fn var(self) -> Option<Var> {
        if let Word::Var(var) = self { Some(var) } else { None }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Word::Known(value) => write!(out, "{value}"),
            Word::Var(var) => write!(out, "{}{}", if var.is_float() { "f" } else { "v" }, var.index()),
            Word::World => out.write_str("world"),
            Word::Scratch => out.write_str("scratch"),
            Word::Apart(_) => out.write_str("apart"),
        }
    }
}

impl From<Tag> for Word {
    fn from(tag: Tag) -> Word {
        Word::Known(tag as i64)
    }
}

impl From<i64> for Word {
    fn from(value: i64) -> Word {
        Word::Known(value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// The values are those of `roundsd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Down = 1,
    Up = 2,
    TowardZero = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Byte,
    Half,
    Word,
}

/// `base + offset`, plus `index * scale` if there is an index. The scale is 1 or 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub width: Width,
    pub offset: i32,
    pub scale: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned.
    Below,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
    /// Whether the bit for a head's tag is in `wanted`, given that it is in `possible`.
    Tag {
        wanted: u32,
        possible: u32,
    },
    /// Whether an array has an element at an index.
    InBounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub check: Check,
    /// The outcome of the check that makes the condition true.
    pub outcome: bool,
    pub operands: [Word; 2],
}

impl Check {
    pub fn of(self, first: impl Into<Word>, second: impl Into<Word>) -> Condition {
        Condition { check: self, outcome: true, operands: [first.into(), second.into()] }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Check::FloatEqual | Check::FloatLess | Check::FloatLessOrEqual)
    }
}

impl Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition { outcome: !self.outcome, ..self }
    }
}

pub type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Gives the words in the argument registers.
    Arguments,
    /// Gives its input, which may be known or in the other class of register.
    Copy,
    /// Wraps.
    Int(IntOp),
    /// Adds, subtracts or multiplies, and exits on overflow.
    Checked(IntOp),
    /// The upper word of an unsigned product.
    MultiplyHigh,
    /// Gives the quotient and the remainder. The divisor is positive.
    Divide,
    Float(FloatOp),
    SquareRoot,
    Round(Rounding),
    IntToFloat,
    /// Truncates. A float that is out of range gives the least integer.
    FloatToInt,
    SwapBytes,
    /// Takes the head and payload of an `Int` or a `Float`.
    NumberToFloat,
    /// Takes a base, and perhaps an index.
    Load(Access),
    /// Takes a word, a base, and perhaps an index.
    Store(Access),
    /// These take a head and a payload. A head that is not known may be of a value that has no count.
    Retain,
    Release,
    /// Takes a head and payload, and gives the payload of an equal value that is unique and has this tag.
    /// Given the length too, it makes room for one more element.
    Unshare(Tag),
    /// Tells the world how many calls may still nest, from inside this many inlined ones.
    PublishDepth(u32),
    /// In provisional code, uses up one unit of its version's fuel.
    Burn,
    /// Calls the System V function at this address.
    CallHelper(usize),
    /// Takes a version's address and the arguments, and calls it from inside this many inlined calls.
    CallFunction(u32),
    /// Takes the words of a name and its entry among the recent objects. Gives the object's address, or 0.
    FindObject,
    /// Exits unless the check has this outcome.
    Guard(Check, bool),
    /// The rest end a block. This one goes to the first block if the check has this outcome.
    Branch(Check, bool, [BlockId; 2]),
    /// Its inputs become the block's parameters.
    Jump(BlockId),
    Exit,
    Return,
}

impl Kind {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            Kind::Branch(_, _, blocks) => blocks,
            Kind::Jump(block) => std::slice::from_ref(block),
            _ => &[],
        }
    }

    /// Whether it matters only for its outputs.
    fn is_pure(self) -> bool {
        use Kind::*;
        matches!(self, Copy | Int(_) | MultiplyHigh | Divide | SwapBytes | Load(_))
            || matches!(self, Float(_) | SquareRoot | Round(_) | IntToFloat | FloatToInt | NumberToFloat)
    }

    pub fn takes_floats(self) -> bool {
        match self {
            Kind::Float(_) | Kind::SquareRoot | Kind::Round(_) | Kind::FloatToInt => true,
            Kind::Guard(check, _) | Kind::Branch(check, ..) => check.is_float(),
            _ => false,
        }
    }

    /// Whether this input can be this number itself, with no register to hold it.
    pub fn takes_known(self, position: usize, value: i64) -> bool {
        let is_small = i32::try_from(value).is_ok();
        match self {
            Kind::Copy | Kind::CallHelper(_) | Kind::CallFunction(..) | Kind::Return => true,
            Kind::Int(IntOp::Min | IntOp::Max) => false,
            Kind::Int(_) | Kind::Checked(_) => position == 1 && is_small,
            Kind::Guard(check, _) | Kind::Branch(check, ..) => position == 1 && is_small && !check.is_float(),
            Kind::Store(_) | Kind::Retain | Kind::Release | Kind::Unshare(_) => position == 0 && is_small,
            Kind::MultiplyHigh => position == 1,
            _ => false,
        }
    }
}

#[derive(Debug)]
pub struct Op {
    pub kind: Kind,
    pub inputs: SmallVec<[Word; 3]>,
    pub outputs: SmallVec<[Var; 2]>,
    /// An index into [`Graph::exits`].
    pub exit: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    #[default]
    InLine,
    /// The start of a taken branch. It is usually empty, and should not split the code that falls through.
    Aside,
    Cold,
}

#[derive(Debug, Default)]
pub struct Block {
    pub parameters: Vec<Var>,
    pub ops: Vec<Op>,
    pub placement: Placement,
    pub is_loop_header: bool,
}

/// The first block is the entry, and a loop's blocks are consecutive. Each way out of a branch has a block of its own.
#[derive(Default)]
pub struct Graph {
    pub blocks: Vec<Block>,
    pub exits: Vec<Snapshot<Word>>,
    pub variables: usize,
    pub uses_floats: bool,
    pub scratch_bytes: usize,
    /// Whether it has been frugal with inlining, and is to be compiled again if it stays hot.
    pub is_provisional: bool,
}

impl Graph {
    pub fn variable(&mut self, is_float: bool) -> Var {
        self.variables += 1;
        self.uses_floats |= is_float;
        Var((self.variables as u32 - 1) << 1 | u32::from(is_float))
    }

    pub fn block(&mut self, placement: Placement) -> BlockId {
        self.blocks.push(Block { placement, ..Block::default() });
        self.blocks.len() - 1
    }

    /// One backward sweep, which is enough since block parameters stay.
    pub fn remove_dead_code(&mut self) {
        let mut used = vec![false; self.variables];
        for block in self.blocks.iter_mut().rev() {
            block.ops.reverse();
            block.ops.retain(|op| {
                let has_effect = !op.kind.is_pure() && (op.kind != Kind::Burn || self.is_provisional);
                let is_needed = has_effect || op.outputs.iter().any(|output| used[output.index()]);
                if is_needed {
                    let saved = op.exit.into_iter().flat_map(|exit| self.exits[exit].words());
                    op.inputs
                        .iter()
                        .chain(saved)
                        .filter_map(|word| word.var())
                        .for_each(|var| used[var.index()] = true);
                }
                is_needed
            });
            block.ops.reverse();
        }
    }
}
