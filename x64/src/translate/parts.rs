//! Small lists and records that are never built.
//!
//! A new one is kept *apart*: each of its parts goes to a register of its own, and the whole is only a
//! [`Word::Apart`]. Moves, loans, merges and loops then treat the parts as they do any other register. The whole is
//! *assembled* when something needs its address, or by an exit. Values have no identity, so nobody can tell.

use pat_runtime::Value;
use pat_runtime::bytecode::{Action, Register, Test};
use pat_runtime::value::{Set, Tag, Types};

use super::Translator;
use super::guards::has_types;
use super::lists::form_for;
use super::ops::Address;
use super::ownership::RESULT;
use super::path::{Hold, MAX_PARTS, Shape, Slot, part};
use crate::ssa::{Check, Width, Word};

/// These pass their arguments on if they are inlined, and see to assembling them if not.
const CALLS: [&str; 3] = ["$call", "apply", "send"];
/// With more apart at once, the parts would only be spilt.
const MAX_WHOLES: usize = 8;

impl Translator<'_> {
    /// Ends a `Build` without building, if what it makes is small enough.
    pub(super) fn keep_apart(&mut self, tag: Tag) -> bool {
        let instruction = self.instruction();
        let (count, whole) = (instruction.operands.len() as Register, self.register(instruction.result));
        let least = if tag == Tag::Map { 2 } else { 1 };
        if tag == Tag::Closure || !(least..=MAX_PARTS).contains(&count) || self.path().wholes().count() >= MAX_WHOLES {
            return false;
        }
        (0..).zip(&instruction.operands).for_each(|(index, &operand)| self.transfer(operand, part(whole, index)));
        self.path().set(whole, Slot::apart(tag, count));
        self.go_on();
        true
    }

    /// Translates the instruction if it can be done on parts. Otherwise it assembles what the instruction needs whole.
    pub(super) fn use_parts(&mut self) -> bool {
        let instruction = self.instruction();
        match instruction.action {
            Action::Host(host) if CALLS.contains(&host.name) => return false,
            Action::Host(_) | Action::Branch { .. } | Action::Vacate | Action::Build(_) => {}
            _ => return false,
        }
        let registers = Vec::from_iter(instruction.operands.iter().map(|operand| operand.register()));
        registers.iter().skip(1).flatten().for_each(|&own| self.assemble(self.register(own)));
        let Some(whole) = registers.first().copied().flatten().map(|own| self.register(own)) else { return false };
        let is_done = self.path().shape(whole).is_some_and(|shape| self.on_parts(whole, shape).is_some());
        if !is_done {
            self.assemble(whole);
        }
        is_done
    }

    fn on_parts(&mut self, whole: Register, shape: Shape) -> Option<()> {
        let instruction = self.instruction();
        match (instruction.action, instruction.action.host_name().unwrap_or_default(), shape.tag) {
            (Action::Branch { test, when, to }, ..) => {
                let jumps = self.outcome(test, shape)? == when;
                self.discard_operands(&instruction.operands);
                self.go_to(if jumps { to as usize } else { self.site().position + 1 });
            }
            (Action::Vacate, ..) => {
                let vacated = part(whole, self.index_of_key(shape)?);
                self.discard([vacated]);
                self.path().set(vacated, Slot::constant(&Value::UNIT));
                self.go_on();
            }
            (_, "len" | "list_len" | "$length", Tag::List) => {
                self.give(Slot::new(Tag::Int, Word::Known(shape.count.into())));
            }
            (_, "$index" | "list_get", Tag::List) | (_, "$index" | "$member" | "map_get", Tag::Map) => {
                let index = self.index_of_key(shape)?;
                let found = self.borrow(part(whole, index));
                self.give(found);
            }
            (_, "$store" | "list_set", Tag::List) | (_, "$store" | "map_put", Tag::Map) => {
                let (index, result) = (self.index_of_key(shape)?, self.register(instruction.result));
                self.transfer(instruction.operands[2], RESULT);
                self.discard_operands(&instruction.operands[1..2]);
                self.transfer(instruction.operands[0], result);
                self.discard([part(result, index)]);
                self.path().rename(RESULT, part(result, index));
                self.go_on();
            }
            _ => return None,
        }
        Some(())
    }

    fn outcome(&mut self, test: Test, shape: Shape) -> Option<bool> {
        let last = self.operand(self.instruction().operands.len() - 1);
        match test {
            Test::Truthy => Some(true),
            Test::Is(types) => Some(types.contains(shape.tag)),
            Test::HasLength => Some(shape.tag == Tag::List && last.payload.known()? == i64::from(shape.count)),
            Test::Equal if !last.types.overlaps(Types::LIST.with(Tag::Map)) => Some(false),
            _ => None,
        }
    }

    /// Which part the second operand names, if that is known.
    fn index_of_key(&mut self, shape: Shape) -> Option<Register> {
        let key = self.operand(1);
        let index = match shape.keys {
            Some(keys) => Slot::new(Tag::Set, keys).as_constant()?.view::<Set>()?.position(&*key.as_constant()?)? + 1,
            None => usize::try_from(key.payload.known().filter(|_| key.types == Types::INT)?).ok()?,
        };
        Register::try_from(index).ok().filter(|&index| index < shape.count)
    }

    pub(super) fn assemble_operands(&mut self) {
        let registers = self.instruction().operands.iter().filter_map(|operand| operand.register());
        registers.for_each(|own| self.assemble(self.register(own)));
    }

    /// Builds what the register holds, if it is apart. Its copies then borrow it, so it is built only once.
    pub(super) fn assemble(&mut self, whole: Register) {
        let Some(shape) = self.path().shape(whole) else { return };
        let copies = self.path().copies_of(whole);
        self.discard(copies.iter().copied());
        let mut slots = Vec::new();
        for register in self.path().parts(whole) {
            self.path().redirect_loans(register, whole);
            let slot = self.path().remove(register).expect("a whole's parts are live");
            slots.push(self.retain(slot));
        }
        let form = if shape.tag == Tag::List { form_for(slots.iter().map(|slot| slot.types)) } else { shape.tag };
        let built = self.allocate(form, &slots);
        self.path().set(whole, built);
        copies.into_iter().for_each(|copy| self.path().set(copy, Slot { hold: Hold::Lent(whole), ..built }));
    }

    /// Bets that the register holds a whole of this shape, with parts of these types, and keeps that apart.
    pub(super) fn take_apart(&mut self, whole: Register, shape: Shape, types: &[Types]) {
        let form = if shape.tag == Tag::List { form_for(types.iter().copied()) } else { shape.tag };
        let slot = self.borrow(whole);
        if !slot.types.contains(form) {
            return;
        }
        self.guard(has_types(slot.head, Types::of(form), slot.types));
        let length = self.array_length(slot.payload);
        self.guard(Check::Equal.of(length, i64::from(shape.count)));
        let mut parts = Vec::new();
        for (index, &types) in (0..).zip(types) {
            let found = match shape.keys.filter(|_| index == 0) {
                Some(keys) => {
                    let address = self.element(slot.payload, Word::Known(0), size_of::<Value>());
                    let own = self.load(Width::Word, Address::payload(address), false);
                    self.guard(Check::Equal.of(own, keys));
                    Slot { hold: Hold::Outlasting, ..Slot::new(Tag::Set, keys) }
                }
                None => self.read_element_of(types, form, slot.payload, Word::Known(index), slot.hold),
            };
            parts.push(found);
        }
        (0..).zip(parts).for_each(|(index, found)| self.path().set(part(whole, index), found));
        self.discard([whole]);
        self.path().set(whole, Slot::apart(shape.tag, shape.count));
    }
}
