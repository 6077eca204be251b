//! Bets, the guards that check them, and what becomes known once they have passed.

use pat_runtime::bytecode::Register;
use pat_runtime::value::Types;
use pat_runtime::world::layout::{EPOCH, STEPS_LEFT};

use super::Translator;
use super::ops::Address;
use super::path::{Hold, Path, Slot, fixed_head};
use crate::exits::{Apart, Held, Snapshot};
use crate::ssa::{Check, Condition, IntOp, Kind, Width, Word};

/// Whether a value of the `possible` types has one of the `wanted`.
pub fn has_types(head: Word, wanted: Types, possible: Types) -> Condition {
    match wanted & possible {
        Types::NONE => Check::Equal.of(0, 1),
        wanted if wanted == possible => Check::Equal.of(0, 0),
        wanted => Check::Tag { wanted: wanted.bits(), possible: possible.bits() }.of(head, 0),
    }
}

/// Puts a number second, where an instruction can hold it.
fn normalise(condition: Condition) -> Condition {
    match (condition.check, condition.operands) {
        (Check::Equal, [first @ Word::Known(_), second]) => Condition { operands: [second, first], ..condition },
        (check @ (Check::Less | Check::LessOrEqual), [first @ Word::Known(_), second]) => {
            let check = if check == Check::Less { Check::LessOrEqual } else { Check::Less };
            Condition { check, outcome: !condition.outcome, operands: [second, first] }
        }
        _ => condition,
    }
}

impl Translator<'_> {
    /// Whether the instruction may bet on more than types: on a sign, say. It may until such a bet is lost.
    pub(super) fn is_bold(&self) -> bool {
        self.instruction().feedback.strikes.get() == 0
    }

    /// Whether the instruction may bet at all.
    pub(super) fn may_bet(&self) -> bool {
        self.instruction().feedback.strikes.get() < 2
    }

    /// Records the state before the instruction, or after it given its result.
    pub(super) fn snapshot(&mut self, result: Option<[Word; 2]>, only_raises: bool) -> Option<usize> {
        let held = |&(register, slot): &(Register, Slot)| Held {
            register,
            words: [slot.head, slot.payload],
            is_owned: slot.hold == Hold::Owned,
        };
        let path = self.path();
        let held = path.slots.iter().filter(|(_, slot)| !matches!(slot.payload, Word::Apart(_))).map(held).collect();
        let apart =
            |register| Some(Apart { register, tag: path.shape(register)?.tag, parts: path.parts(register).len() });
        let apart = path.wholes().filter_map(apart).collect();
        let calls = self.calls.iter().map(|call| call.site.clone()).collect();
        let evidence = self.instruction().feedback.evidence();
        self.out.graph.exits.push(Snapshot { calls, held, apart, result, only_raises, evidence });
        Some(self.out.graph.exits.len() - 1)
    }

    /// Ends the path by leaving the instruction to the interpreter.
    pub(super) fn exit(&mut self) {
        let exit = self.snapshot(None, false);
        self.push(Kind::Exit, &[], 0, exit);
        self.path = None;
    }

    /// The condition's truth if that is known, or else the form to test it in.
    pub(super) fn decide(&mut self, condition: Condition) -> Result<bool, Condition> {
        let [left, right] = condition.operands.map(|word| self.range(word));
        let either = |always: bool, never: bool| (always || never).then_some(always);
        let outcome = match condition.check {
            Check::Equal => either(
                left.most == right.least && left.least == right.most,
                left.most < right.least || right.most < left.least,
            ),
            Check::Less => either(left.most < right.least, left.least >= right.most),
            Check::LessOrEqual => either(left.most <= right.least, left.least > right.most),
            Check::Below if right.least >= 0 => {
                either(left.least >= 0 && left.most < right.least, left.most < 0 || left.least >= right.most)
            }
            _ => None,
        };
        if let Some(outcome) = outcome {
            return Ok(outcome == condition.outcome);
        }
        let (condition, path) = (normalise(condition), self.path());
        let is_known =
            |&outcome: &bool| path.recall(Kind::Guard(condition.check, outcome), &condition.operands).is_some();
        [true, false].into_iter().find(is_known).map(|outcome| outcome == condition.outcome).ok_or(condition)
    }

    /// Notes that a condition, in the form that [`Translator::decide`] gives, holds on the path.
    pub(super) fn assume(&mut self, condition: Condition) {
        if !self.narrow_registers(condition) {
            self.path().remember(Kind::Guard(condition.check, condition.outcome), &condition.operands, &[], false);
        }
    }

    /// Whether the condition is on the types of registers, which then have only those that it allows. That is due even
    /// if the condition is known: a head may be checked as it is first read, and be read again into a register.
    pub(super) fn narrow_registers(&mut self, Condition { check, outcome, operands }: Condition) -> bool {
        let Check::Tag { wanted, .. } = check else { return false };
        if self.path().slots.iter().all(|(_, slot)| slot.head != operands[0]) {
            return false;
        }
        let wanted = Types::from_bits(if outcome { wanted } else { !wanted });
        for (register, slot) in self.path().slots.clone() {
            if slot.head == operands[0] && slot.types.overlaps(wanted) {
                let narrowed = self.narrow(slot, wanted);
                self.path().set(register, narrowed);
            }
        }
        true
    }

    fn narrow(&mut self, slot: Slot, wanted: Types) -> Slot {
        let types = slot.types & wanted;
        let payload = if types == Types::FLOAT { self.in_register(slot.payload, true) } else { slot.payload };
        Slot { head: fixed_head(types).unwrap_or(slot.head), payload, types, ..slot }
    }

    /// Leaves the instruction to the interpreter unless the condition holds. Nothing of it may have happened yet.
    pub(super) fn guard(&mut self, condition: Condition) {
        let test = match self.decide(condition) {
            Ok(true) => None,
            Ok(false) => Some(Check::Equal.of(self.in_register(Word::Known(0), false), 1)),
            Err(test) => Some(test),
        };
        if let Some(test) = test {
            let exit = self.snapshot(None, false);
            self.push(Kind::Guard(test.check, test.outcome), &test.operands, 0, exit);
            self.assume(test);
        }
        self.narrow_registers(condition);
    }

    /// The types to prepare for in the operand at this index: those it has had, where that is possible here.
    pub(super) fn expected(&mut self, index: usize) -> Types {
        let possible = self.operand(index).types;
        let seen = if index < 2 { self.instruction().feedback.operand(index) & possible } else { possible };
        if seen.is_empty() { possible } else { seen }
    }

    /// Translates the instruction with `body` where its first operands have the wanted types, if that is expected.
    /// The path goes on with whatever else is expected, or ends if nothing is.
    pub(super) fn case(&mut self, wanted: &[Types], body: impl FnOnce(&mut Self)) {
        let is_expected = |this: &mut Self, index: usize| this.expected(index).overlaps(wanted[index]);
        if self.path.is_none() || !self.may_bet() || !(0..wanted.len()).all(|index| is_expected(self, index)) {
            return;
        }
        let mut others: Vec<Path> = Vec::new();
        for (index, &wanted) in wanted.iter().enumerate() {
            let (slot, expected) = (self.operand(index), self.expected(index));
            // One register may be two operands, and the first test may have ruled out the second.
            if expected.is_within(wanted) && slot.types.overlaps(wanted) {
                self.guard(has_types(slot.head, wanted, slot.types));
            } else {
                others.extend(self.split(has_types(slot.head, wanted, slot.types)));
            }
            if self.path.is_none() {
                return self.join(others);
            }
        }
        debug_assert!((0..wanted.len()).all(|index| self.operand(index).types.is_within(wanted[index])));
        body(self);
        others.extend(self.path.take());
        self.join(others);
    }

    /// The types to bet on for the instruction's result. A bet is worth its guard only if it is on one tag.
    pub(super) fn expected_result(&self) -> Types {
        let seen = self.instruction().feedback.result();
        if seen.single().is_some() && self.may_bet() { seen } else { Types::ALL }
    }

    /// Reads the instruction's result from memory, and bets on its type.
    pub(super) fn load_result(&mut self, address: Address, possible: Types, hold: Hold) -> Slot {
        self.load_expecting(self.expected_result(), address, possible, hold)
    }

    pub(super) fn load_expecting(&mut self, expected: Types, address: Address, possible: Types, hold: Hold) -> Slot {
        let types = Some(expected & possible).filter(|types| !types.is_empty()).unwrap_or(possible);
        // What a value lends cannot change, so it need be read only once.
        let load = |this: &mut Self, address, is_float: bool| match hold {
            Hold::Lent(_) if !is_float => this.load_once(Width::Word, address, false),
            _ => this.load(Width::Word, address, is_float),
        };
        let head = load(self, address, false);
        self.guard(has_types(head, types, possible));
        let payload = load(self, address.payload(), types == Types::FLOAT);
        Slot { head: fixed_head(types).unwrap_or(head), payload, types, hold }
    }

    /// Exits if a call has returned an error or, unless it `only_raises`, a value of none of these types.
    pub(super) fn check_returned(&mut self, returned: &[Word], types: Types, only_raises: bool) -> Slot {
        let (head, payload) = (returned[0], returned[1]);
        let exit = self.snapshot(Some([head, payload]), only_raises);
        let check = Check::Tag { wanted: types.bits(), possible: Types::ALL.bits() | 1 };
        self.push(Kind::Guard(check, true), &[head, Word::Known(0)], 0, exit);
        self.narrow(Slot { head, payload, types: Types::BOUND, hold: Hold::Owned }, types)
    }

    /// Ends the instruction with what a call has returned.
    pub(super) fn give_returned(&mut self, returned: &[Word]) {
        self.discard_operands(&self.instruction().operands);
        let result = self.check_returned(returned, self.expected_result(), false);
        self.give(result);
    }

    /// Counts a call or an iteration, and exits if the world must stop. No guard may follow in this instruction.
    pub(super) fn step(&mut self) {
        if let Some(alarm) = self.world.watch.alarm() {
            let raised = self.load(Width::Byte, Address::of(Word::Known(alarm as i64), 0), false);
            self.guard(Check::Equal.of(raised, 0));
        }
        if self.world.watch.counts_steps {
            let address = Address::of(Word::World, STEPS_LEFT);
            let left = self.load(Width::Word, address, false);
            self.guard(!Check::Equal.of(left, 0));
            let left = self.int(IntOp::Subtract, left, 1);
            self.store(Width::Word, address, left);
        }
    }

    /// Checks that names, methods and events still stand for what they do now.
    pub(super) fn guard_epoch(&mut self) {
        let epoch = self.load_once(Width::Word, Address::of(Word::World, EPOCH), true);
        self.guard(Check::Equal.of(epoch, self.world.epoch as i64));
    }
}
