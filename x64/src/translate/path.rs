//! What is known at one point of one way through the code.

use std::mem::ManuallyDrop;
use std::ops::Range;

use pat_runtime::Value;
use pat_runtime::bytecode::Register;
use pat_runtime::code::FunctionId;
use pat_runtime::value::{Tag, Types};

use crate::helpers::borrow;
use crate::ssa::{BlockId, Kind, Word};

/// How many earlier computations a path remembers.
const MAX_FACTS: usize = 48;

/// The most elements of a list that is kept apart. A record's keys count as one.
pub const MAX_PARTS: Register = 8;
/// The calls' own registers come before this, and the parts of what they hold come after.
pub const MAX_REGISTERS: Register = 1 << 24;

pub fn part(whole: Register, index: Register) -> Register {
    MAX_REGISTERS + whole * MAX_PARTS + index
}

/// Of a value that is kept apart.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    /// `List`, for any form of list, or `Map`.
    pub tag: Tag,
    pub count: Register,
    /// The payload of a map's first part.
    pub keys: Option<Word>,
}

/// What keeps a value alive. It means nothing for a value that is not on the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// The slot has a count of its own.
    Owned,
    /// This register owns the value, or one that it is part of. The slot takes a count before that ends or changes.
    Lent(Register),
    /// The value is sure to outlast the code: it is a constant, an input that the caller lends, or part of one.
    Outlasting,
}

/// A description of a value. The head is known whenever the types fix it, and a float's payload is in a float register.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub head: Word,
    pub payload: Word,
    pub types: Types,
    pub hold: Hold,
}

impl Slot {
    /// The value must outlive the code.
    pub fn constant(value: &Value) -> Slot {
        let [head, payload] = value.words().map(|word| Word::Known(word as i64));
        Slot { head, payload, types: Types::of(value.tag()), hold: Hold::Outlasting }
    }

    /// A new value, which is not a short text.
    pub fn new(tag: Tag, payload: Word) -> Slot {
        Slot { head: tag.into(), payload, types: Types::of(tag), hold: Hold::Owned }
    }

    pub fn apart(tag: Tag, count: Register) -> Slot {
        Slot { hold: Hold::Outlasting, ..Slot::new(tag, Word::Apart(count)) }
    }

    pub fn as_constant(&self) -> Option<ManuallyDrop<Value>> {
        let (head, payload) = (self.head.known()?, self.payload.known()?);
        // SAFETY: a payload is known to be an address only for a constant, and constants outlive the code.
        Some(unsafe { borrow(head as u64, payload as u64) })
    }

    pub fn may_be_counted(&self) -> bool {
        self.types.overlaps(Types::HEAP)
    }

    pub fn is_owned(&self) -> bool {
        self.hold == Hold::Owned && self.may_be_counted()
    }
}

/// The head that every value of these types has, if there is one.
pub fn fixed_head(types: Types) -> Option<Word> {
    types.single().filter(|&tag| tag != Tag::ShortText).map(Word::from)
}

/// An op that has run with these inputs on every way here. A guard's fact is that it passed.
#[derive(Clone, Copy, PartialEq)]
pub struct Fact {
    pub inputs: [Option<Word>; 2],
    pub kind: Kind,
    pub outputs: [Word; 2],
    /// Whether it holds only until something changes the world.
    pub is_volatile: bool,
}

#[derive(Clone)]
pub struct Path {
    pub block: BlockId,
    pub is_cold: bool,
    /// The live registers, in order.
    pub slots: Vec<(Register, Slot)>,
    pub facts: Vec<Fact>,
    /// The function that a profile is known to see as running.
    pub marked: Option<FunctionId>,
}

impl Path {
    pub fn new(block: BlockId) -> Path {
        Path { block, is_cold: false, slots: Vec::new(), facts: Vec::new(), marked: None }
    }

    /// How many registers are, besides the parts.
    pub fn live(&self) -> usize {
        self.slots.partition_point(|entry| entry.0 < MAX_REGISTERS)
    }

    fn find(&self, register: Register) -> Result<usize, usize> {
        self.slots.binary_search_by_key(&register, |entry| entry.0)
    }

    pub fn get(&self, register: Register) -> Option<Slot> {
        self.find(register).ok().map(|index| self.slots[index].1)
    }

    pub fn set(&mut self, register: Register, slot: Slot) {
        match self.find(register) {
            Ok(index) => self.slots[index].1 = slot,
            Err(index) => self.slots.insert(index, (register, slot)),
        }
    }

    pub fn remove(&mut self, register: Register) -> Option<Slot> {
        self.find(register).ok().map(|index| self.slots.remove(index).1)
    }

    /// Those that are no parts.
    pub fn registers(&self) -> Vec<Register> {
        self.slots[..self.live()].iter().map(|entry| entry.0).collect()
    }

    /// The registers that are kept apart.
    pub fn wholes(&self) -> impl Iterator<Item = Register> {
        self.slots.iter().filter(|entry| matches!(entry.1.payload, Word::Apart(_))).map(|entry| entry.0)
    }

    /// `None` unless the register is kept apart.
    pub fn shape(&self, whole: Register) -> Option<Shape> {
        let Slot { payload: Word::Apart(count), types, .. } = self.get(whole)? else { return None };
        let keys = self.get(part(whole, 0)).filter(|_| types.contains(Tag::Map)).map(|keys| keys.payload);
        Some(Shape { tag: types.single()?, count, keys })
    }

    /// There are none unless the register is kept apart.
    pub fn parts(&self, whole: Register) -> Range<Register> {
        self.shape(whole).map_or(0..0, |shape| part(whole, 0)..part(whole, shape.count))
    }

    /// The other registers that are kept apart, and have just the same parts.
    pub fn copies_of(&self, whole: Register) -> Vec<Register> {
        let words = |whole| self.parts(whole).map(|part| self.get(part).map(|slot| (slot.head, slot.payload)));
        let is_copy = |&other: &Register| self.shape(other) == self.shape(whole) && words(other).eq(words(whole));
        self.wholes().filter(|&other| other != whole).filter(is_copy).collect()
    }

    pub fn borrowers(&self, lender: Register) -> Vec<Register> {
        self.slots.iter().filter(|entry| entry.1.hold == Hold::Lent(lender)).map(|entry| entry.0).collect()
    }

    /// Moves a value to a dead register. What it lends stays lent.
    pub fn rename(&mut self, from: Register, to: Register) {
        self.parts(from).zip(0..).for_each(|(own, index)| self.rename(own, part(to, index)));
        let slot = self.remove(from).expect("only a live register is moved");
        self.set(to, slot);
        self.redirect_loans(from, to);
    }

    pub fn redirect_loans(&mut self, from: Register, to: Register) {
        let loans = self.slots.iter_mut().filter(|entry| entry.1.hold == Hold::Lent(from));
        loans.for_each(|entry| entry.1.hold = Hold::Lent(to));
    }

    pub fn recall(&self, kind: Kind, inputs: &[Word]) -> Option<[Word; 2]> {
        let inputs = [inputs.first().copied(), inputs.get(1).copied()];
        self.facts.iter().find(|fact| fact.inputs == inputs && fact.kind == kind).map(|fact| fact.outputs)
    }

    /// Only the first two inputs tell one fact from another.
    pub fn remember(&mut self, kind: Kind, inputs: &[Word], outputs: &[Word], is_volatile: bool) {
        if self.facts.len() == MAX_FACTS {
            self.facts.remove(0);
        }
        let inputs = [inputs.first().copied(), inputs.get(1).copied()];
        let outputs = [0, 1].map(|index| outputs.get(index).copied().unwrap_or(Word::Known(0)));
        self.facts.push(Fact { kind, inputs, outputs, is_volatile });
    }

    pub fn forget_the_world(&mut self) {
        self.facts.retain(|fact| !fact.is_volatile);
        self.marked = None;
    }
}
