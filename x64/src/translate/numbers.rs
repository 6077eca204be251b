//! Arithmetic on `Int`s and `Float`s.

use pat_runtime::number::{Arithmetic, Bitwise};
use pat_runtime::value::{Tag, Types};

use super::Translator;
use super::path::Slot;
use super::ranges::Range;
use crate::ssa::{Check, FloatOp, IntOp, Kind, Rounding, Word};

const REAL: Types = Types::INT.with(Tag::Float);

fn float(value: f64) -> Word {
    Word::Known(value.to_bits() as i64)
}

impl Translator<'_> {
    /// Whether the instruction has always given a number that fits a word.
    fn stays_narrow(&self) -> bool {
        !self.instruction().feedback.result().contains(Tag::Wide)
    }

    pub(super) fn on_int(&mut self, operate: impl FnOnce(&mut Self, Word) -> Word) {
        self.case(&[Types::INT], |this| {
            let operand = this.operand(0).payload;
            let result = operate(this, operand);
            this.give(Slot::new(Tag::Int, result));
        });
    }

    pub(super) fn on_ints(&mut self, operate: impl FnOnce(&mut Self, Word, Word) -> Word) {
        self.case(&[Types::INT, Types::INT], |this| {
            let (left, right) = (this.operand(0).payload, this.operand(1).payload);
            let result = operate(this, left, right);
            this.give(Slot::new(Tag::Int, result));
        });
    }

    fn on_float(&mut self, operate: impl FnOnce(&mut Self, Word) -> Word) {
        self.case(&[Types::FLOAT], |this| {
            let operand = this.operand(0).payload;
            let result = operate(this, operand);
            this.give(Slot::new(Tag::Float, result));
        });
    }

    /// For when at least one operand is a float.
    pub(super) fn on_floats(&mut self, operate: impl Fn(&mut Self, Word, Word) -> Word) {
        for wanted in [[Types::FLOAT, REAL], [REAL, Types::FLOAT]] {
            self.case(&wanted, |this| {
                let [left, right] = [0, 1].map(|index| this.operand(index));
                let (left, right) = (this.as_float(left), this.as_float(right));
                let result = operate(this, left, right);
                this.give(Slot::new(Tag::Float, result));
            });
        }
    }

    /// Of an `Int` or a `Float`.
    pub(super) fn as_float(&mut self, number: Slot) -> Word {
        match (number.types, number.payload) {
            (Types::FLOAT, payload) => payload,
            (Types::INT, Word::Known(integer)) => float(integer as f64),
            (Types::INT, payload) => self.compute(Kind::IntToFloat, &[payload], true),
            (_, payload) => self.compute(Kind::NumberToFloat, &[number.head, payload], true),
        }
    }

    pub(super) fn float_op(&mut self, op: FloatOp, left: Word, right: Word) -> Word {
        self.compute(Kind::Float(op), &[left, right], true)
    }

    /// Exits on overflow.
    fn checked(&mut self, op: IntOp, left: Word, right: Word) -> Word {
        match (op, left, right) {
            _ if Range::after(op, self.range(left), self.range(right)).is_some() => self.int(op, left, right),
            (IntOp::Add | IntOp::Multiply, Word::Known(_), Word::Var(_)) => self.checked(op, right, left),
            // Overflow is undone by using the second operand again, so it must not be the one overwritten.
            (IntOp::Add, ..) if left == right => self.checked(IntOp::Multiply, left, Word::Known(2)),
            (IntOp::Subtract, ..) if left == right => Word::Known(0),
            _ if let Some([earlier, _]) = self.path().recall(Kind::Checked(op), &[left, right]) => earlier,
            _ => {
                let exit = self.snapshot(None, false);
                let result = self.push(Kind::Checked(op), &[left, right], 1, exit);
                self.path().remember(Kind::Checked(op), &[left, right], &result, false);
                result[0]
            }
        }
    }

    pub(super) fn arithmetic(&mut self, operator: Arithmetic) {
        if self.stays_narrow() {
            self.on_ints(|this, left, right| match operator {
                Arithmetic::Add => this.checked(IntOp::Add, left, right),
                Arithmetic::Subtract => this.checked(IntOp::Subtract, left, right),
                Arithmetic::Multiply => this.checked(IntOp::Multiply, left, right),
                Arithmetic::Remainder => this.divide(left, right).1,
                Arithmetic::Divide => {
                    let (quotient, remainder) = this.divide(left, right);
                    this.guard(Check::Equal.of(remainder, 0));
                    quotient
                }
            });
        }
        let op = match operator {
            Arithmetic::Add => FloatOp::Add,
            Arithmetic::Subtract => FloatOp::Subtract,
            Arithmetic::Multiply => FloatOp::Multiply,
            Arithmetic::Divide => FloatOp::Divide,
            Arithmetic::Remainder => return,
        };
        self.on_floats(|this, left, right| this.float_op(op, left, right));
    }

    pub(super) fn negate(&mut self) {
        if self.stays_narrow() {
            self.on_int(|this, integer| this.checked(IntOp::Subtract, Word::Known(0), integer));
        }
        self.on_float(|this, operand| this.float_op(FloatOp::Multiply, operand, float(-1.0)));
    }

    pub(super) fn absolute(&mut self) {
        if self.stays_narrow() {
            self.on_int(|this, integer| {
                let negated = this.checked(IntOp::Subtract, Word::Known(0), integer);
                this.int(IntOp::Max, integer, negated)
            });
        }
        self.on_float(|this, operand| {
            let bits = this.int(IntOp::And, operand, i64::MAX);
            this.in_register(bits, true)
        });
    }

    /// `min` or `max`. Floats that are equal, or not in any order, are left to the host.
    pub(super) fn extreme(&mut self, op: IntOp) {
        self.on_ints(|this, left, right| this.int(op, left, right));
        self.case(&[Types::FLOAT, Types::FLOAT], |this| {
            let [left, right] = [0, 1].map(|index| this.operand(index).payload);
            for (less, more) in [(left, right), (right, left)] {
                this.attempt(|this, declined| {
                    this.require(declined, Check::FloatLess.of(less, more))?;
                    this.give(Slot::new(Tag::Float, if op == IntOp::Min { less } else { more }));
                    None
                });
            }
        });
    }

    pub(super) fn square_root(&mut self) {
        if self.stays_narrow() {
            self.on_float(|this, operand| {
                this.guard(Check::FloatLessOrEqual.of(float(0.0), operand));
                this.compute(Kind::SquareRoot, &[operand], true)
            });
        }
    }

    pub(super) fn round(&mut self, rounding: Rounding) {
        self.on_int(|_, integer| integer);
        if is_x86_feature_detected!("sse4.1") {
            self.on_float(|this, operand| this.compute(Kind::Round(rounding), &[operand], true));
        }
    }

    pub(super) fn bitwise(&mut self, operator: Bitwise) {
        let op = match operator {
            Bitwise::And => IntOp::And,
            Bitwise::Or => IntOp::Or,
            Bitwise::Xor => IntOp::Xor,
            Bitwise::ShiftLeft => IntOp::ShiftLeft,
            Bitwise::ShiftRight => IntOp::ShiftRight,
        };
        self.on_ints(|this, left, right| {
            if matches!(op, IntOp::ShiftLeft | IntOp::ShiftRight) {
                this.guard(Check::Below.of(right, i64::from(i64::BITS)));
            }
            this.int(op, left, right)
        });
    }
}
