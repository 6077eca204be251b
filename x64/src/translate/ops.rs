//! Emits ops on the current path, except those whose result is known or has been computed already.

use pat_runtime::Value;
use pat_runtime::value::Types;
use pat_runtime::value::layout::{ELEMENTS_OFFSET, LENGTH_OFFSET};
use smallvec::SmallVec;

use super::Translator;
use super::path::{Hold, Slot, fixed_head};
use super::ranges::Range;
use crate::ssa::{Access, IntOp, Kind, Op, Width, Word};

const PAYLOAD_OFFSET: usize = size_of::<u64>();

#[derive(Clone, Copy)]
pub struct Address {
    base: Word,
    index: Option<(Word, u8)>,
    offset: usize,
}

impl Address {
    pub fn of(base: Word, offset: usize) -> Address {
        Address { base, index: None, offset }
    }

    /// `scale` is 1 or 8.
    pub fn indexed(self, index: Word, scale: u8) -> Address {
        match index.known() {
            Some(near @ 0..0x100_0000) => self.plus(near as usize * usize::from(scale)),
            _ => Address { index: Some((index, scale)), ..self },
        }
    }

    /// Of the payload, where this is of a value.
    pub fn payload(self) -> Address {
        self.plus(PAYLOAD_OFFSET)
    }

    /// Of the value after this one.
    pub fn next_value(self) -> Address {
        self.plus(size_of::<Value>())
    }

    fn plus(self, bytes: usize) -> Address {
        Address { offset: self.offset + bytes, ..self }
    }

    fn split(self, width: Width) -> (Access, SmallVec<[Word; 3]>) {
        let access = Access { width, offset: self.offset as i32, scale: self.index.map(|index| index.1) };
        (access, [self.base].into_iter().chain(self.index.map(|index| index.0)).collect())
    }
}

pub fn fold(op: IntOp, left: i64, right: i64) -> i64 {
    match op {
        IntOp::Add => left.wrapping_add(right),
        IntOp::Subtract => left.wrapping_sub(right),
        IntOp::Multiply => left.wrapping_mul(right),
        IntOp::And => left & right,
        IntOp::Or => left | right,
        IntOp::Xor => left ^ right,
        IntOp::ShiftLeft => left.wrapping_shl(right as u32),
        IntOp::ShiftRight => left.wrapping_shr(right as u32),
        IntOp::ShiftRightUnsigned => (left as u64).wrapping_shr(right as u32) as i64,
        IntOp::Min => left.min(right),
        IntOp::Max => left.max(right),
    }
}

impl Translator<'_> {
    /// Emits an op whose outputs go in integer registers.
    pub(super) fn push(&mut self, kind: Kind, inputs: &[Word], outputs: usize, exit: Option<usize>) -> Vec<Word> {
        let outputs: SmallVec<_> = (0..outputs).map(|_| self.out.graph.variable(false)).collect();
        let words = outputs.iter().copied().map(Word::Var).collect();
        self.append(Op { kind, inputs: inputs.into(), outputs, exit });
        words
    }

    fn push_one(&mut self, kind: Kind, inputs: &[Word], is_float: bool) -> Word {
        let output = self.out.graph.variable(is_float);
        self.append(Op { kind, inputs: inputs.into(), outputs: [output].into_iter().collect(), exit: None });
        Word::Var(output)
    }

    /// First gives each input the form that the op needs.
    fn append(&mut self, mut op: Op) {
        for (position, input) in op.inputs.iter_mut().enumerate() {
            let takes_either = matches!((op.kind, position), (Kind::Copy | Kind::Jump(_), _) | (Kind::Store(_), 0));
            match *input {
                Word::Apart(_) => unreachable!("{:?} was given a value that is apart", op.kind),
                Word::Known(value) if op.kind.takes_known(position, value) => {}
                Word::Var(_) if takes_either => {}
                _ => *input = self.in_register(*input, op.kind.takes_floats()),
            }
        }
        let block = self.path().block;
        self.out.graph.blocks[block].ops.push(op);
    }

    /// The word, in a register of the given class.
    pub(super) fn in_register(&mut self, word: Word, is_float: bool) -> Word {
        match word {
            // A number is cheaper to load again than to keep.
            Word::Known(_) => self.push_one(Kind::Copy, &[word], is_float),
            Word::Var(var) if var.is_float() != is_float => self.compute(Kind::Copy, &[word], is_float),
            _ => word,
        }
    }

    /// An op that depends on nothing but its one or two inputs.
    pub(super) fn compute(&mut self, kind: Kind, inputs: &[Word], is_float: bool) -> Word {
        self.compute_until(false, kind, inputs, is_float)
    }

    /// The same, for an op that may also depend on the world.
    pub(super) fn compute_until(&mut self, is_volatile: bool, kind: Kind, inputs: &[Word], is_float: bool) -> Word {
        self.path().recall(kind, inputs).map(|outputs| outputs[0]).unwrap_or_else(|| {
            let output = self.push_one(kind, inputs, is_float);
            self.path().remember(kind, inputs, &[output], is_volatile);
            output
        })
    }

    /// Wraps on overflow.
    pub(super) fn int(&mut self, op: IntOp, left: Word, right: impl Into<Word>) -> Word {
        use IntOp::*;
        match (op, left, right.into()) {
            (_, Word::Known(left), Word::Known(right)) => Word::Known(fold(op, left, right)),
            (Add | Multiply | And | Or | Xor, Word::Known(_), right) => self.int(op, right, left),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, _, Word::Known(0)) => left,
            (Multiply, _, Word::Known(factor @ 1..)) if factor.count_ones() == 1 => {
                self.int(ShiftLeft, left, i64::from(factor.ilog2()))
            }
            (_, _, right) => {
                let result = self.compute(Kind::Int(op), &[left, right], false);
                self.within(result, Range::after(op, self.range(left), self.range(right)).unwrap_or(Range::ANY))
            }
        }
    }

    pub(super) fn load(&mut self, width: Width, address: Address, is_float: bool) -> Word {
        let (access, inputs) = address.split(width);
        let loaded = self.push_one(Kind::Load(access), &inputs, is_float);
        match width {
            Width::Byte => self.within(loaded, Range::up_to(u8::MAX.into())),
            Width::Half => self.within(loaded, Range::up_to(u32::MAX.into())),
            Width::Word => loaded,
        }
    }

    /// A load from a value, which never changes, or if volatile, from the world.
    pub(super) fn load_once(&mut self, width: Width, address: Address, is_volatile: bool) -> Word {
        let (access, inputs) = address.split(width);
        self.compute_until(is_volatile, Kind::Load(access), &inputs, false)
    }

    /// Notes what [`Translator::load_once`] would find in a value that has just been built.
    pub(super) fn remember_load(&mut self, width: Width, address: Address, word: Word) {
        let (access, inputs) = address.split(width);
        self.path().remember(Kind::Load(access), &inputs, &[word], false);
    }

    pub(super) fn store(&mut self, width: Width, address: Address, word: Word) {
        let (access, mut inputs) = address.split(width);
        inputs.insert(0, word);
        self.push(Kind::Store(access), &inputs, 0, None);
    }

    /// Of a value that is known to have one of these types.
    pub(super) fn load_value(&mut self, address: Address, types: Types, hold: Hold) -> Slot {
        let head = fixed_head(types).unwrap_or_else(|| self.load(Width::Word, address, false));
        Slot { head, payload: self.load(Width::Word, address.payload(), types == Types::FLOAT), types, hold }
    }

    pub(super) fn store_value(&mut self, address: Address, slot: Slot) {
        self.store(Width::Word, address, slot.head);
        self.store(Width::Word, address.payload(), slot.payload);
    }

    /// Writes the values to scratch memory, and gives its address.
    pub(super) fn in_scratch(&mut self, slots: &[Slot]) -> Word {
        self.out.graph.scratch_bytes = self.out.graph.scratch_bytes.max(slots.len() * size_of::<Value>());
        for (index, &slot) in slots.iter().enumerate() {
            self.store_value(Address::of(Word::Scratch, index * size_of::<Value>()), slot);
        }
        Word::Scratch
    }

    pub(super) fn array_length(&mut self, array: Word) -> Word {
        self.load(Width::Half, Address::of(array, LENGTH_OFFSET), false)
    }

    /// The address of an element of an array, given their size.
    pub(super) fn element(&mut self, array: Word, index: Word, size: usize) -> Address {
        let elements = Address::of(array, ELEMENTS_OFFSET);
        if size == size_of::<Value>() {
            return elements.indexed(self.int(IntOp::ShiftLeft, index, i64::from(size.ilog2())), 1);
        }
        elements.indexed(index, size as u8)
    }
}
