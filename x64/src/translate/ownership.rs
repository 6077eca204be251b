//! Follows the bytecode's moves, copies and drops, but takes a count only when it must.
//!
//! A copy of a register, or a part of what it holds, is merely *lent* by it. Counts are put off until the borrower is
//! stored or passed on, or the lender dies or changes. Most never get that far.

use pat_runtime::bytecode::{Operand, Register};
use pat_runtime::value::{Tag, Types};

use super::Translator;
use super::path::{Hold, Slot, part};
use crate::ssa::Kind;

/// Holds an instruction's result while its operands are given up.
pub const RESULT: Register = Register::MAX;

impl Translator<'_> {
    /// The operand's value, as a borrower would hold it.
    pub(super) fn peek(&mut self, operand: Operand) -> Slot {
        let Some(register) = operand.register().map(|own| self.register(own)) else {
            return Slot::constant(&self.bytecode().constants[operand.index()]);
        };
        self.borrow(register)
    }

    pub(super) fn borrow(&mut self, register: Register) -> Slot {
        let slot = self.path().get(register).expect("only a live register is read");
        if slot.hold == Hold::Owned { Slot { hold: Hold::Lent(register), ..slot } } else { slot }
    }

    /// The same for the instruction's operand at this index.
    pub(super) fn operand(&mut self, index: usize) -> Slot {
        self.peek(self.instruction().operands[index])
    }

    /// The operand's value, with a count that the caller must pass on. No guard may follow in this instruction.
    pub(super) fn take(&mut self, operand: Operand) -> Slot {
        let Some(register) = operand.register().filter(|_| operand.moves()).map(|own| self.register(own)) else {
            let copy = self.peek(operand);
            return self.retain(copy);
        };
        self.end_loans(register);
        let slot = self.path().remove(register).expect("only a live register is moved");
        self.retain(slot)
    }

    /// Moves or copies an operand to a dead register, at no cost.
    pub(super) fn transfer(&mut self, operand: Operand, to: Register) {
        if let Some(from) = operand.register().map(|own| self.register(own)) {
            if operand.moves() {
                return self.path().rename(from, to);
            }
            for (own, index) in self.path().parts(from).zip(0..) {
                let copy = self.borrow(own);
                self.path().set(part(to, index), copy);
            }
        }
        let copy = self.peek(operand);
        self.path().set(to, copy);
    }

    /// Makes the slot one that is owned.
    pub(super) fn retain(&mut self, slot: Slot) -> Slot {
        if slot.hold != Hold::Owned && slot.may_be_counted() {
            let head = if slot.types.is_within(Types::HEAP) { Tag::FIRST_HEAP.into() } else { slot.head };
            self.push(Kind::Retain, &[head, slot.payload], 0, None);
        }
        Slot { hold: Hold::Owned, ..slot }
    }

    pub(super) fn release(&mut self, slot: Slot) {
        if slot.is_owned() {
            self.push(Kind::Release, &[slot.head, slot.payload], 0, None);
        }
    }

    pub(super) fn own(&mut self, register: Register) {
        let slot = self.path().get(register).expect("only a live register is owned");
        let owned = self.retain(slot);
        self.path().set(register, owned);
    }

    pub(super) fn end_loans(&mut self, lender: Register) {
        self.path().borrowers(lender).into_iter().for_each(|borrower| self.own(borrower));
    }

    /// Gives up what these registers hold, if anything.
    pub(super) fn discard(&mut self, registers: impl IntoIterator<Item = Register>) {
        // All go before any is released, so that none takes a count only to give it up.
        let mut removed = Vec::new();
        for whole in registers {
            let path = self.path();
            removed.extend(path.parts(whole).chain([whole]).filter_map(|it| Some((it, path.remove(it)?))));
        }
        for (register, slot) in removed {
            let path = self.path();
            let is_same = |other: Slot| (other.head, other.payload) == (slot.head, slot.payload);
            match path.borrowers(register).into_iter().find(|&borrower| path.get(borrower).is_some_and(is_same)) {
                Some(heir) => {
                    path.redirect_loans(register, heir);
                    path.set(heir, slot);
                }
                None => {
                    self.end_loans(register);
                    self.release(slot);
                }
            }
        }
    }

    /// Gives up those of the operands that move and have not been taken.
    pub(super) fn discard_operands(&mut self, operands: &[Operand]) {
        self.discard(self.moved_registers(operands));
    }

    pub(super) fn moved_registers(&self, operands: &[Operand]) -> Vec<Register> {
        let moved = operands.iter().filter(|operand| operand.moves()).filter_map(|operand| operand.register());
        moved.map(|own| self.register(own)).collect()
    }

    /// Ends the instruction with this result.
    pub(super) fn give(&mut self, result: Slot) {
        let instruction = self.instruction();
        self.path().set(RESULT, result);
        self.discard_operands(&instruction.operands);
        let register = self.register(instruction.result);
        self.path().rename(RESULT, register);
        self.go_on();
    }
}
