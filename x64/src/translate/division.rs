//! Integer division. By a constant it is a multiplication, which is several times as fast.

use super::Translator;
use super::ranges::Range;
use crate::ssa::{Check, FloatOp, IntOp, Kind, Rounding, Word};

/// `m` and `s` such that `n / divisor` is `(n * m) >> (64 + s)` for every `n` from 0 to 2⁶³.
///
/// The divisor is above 2, and no power of 2. See Granlund and Montgomery, "Division by invariant integers using
/// multiplication" (1994).
fn reciprocal(divisor: u64) -> (u64, u32) {
    let shift = divisor.ilog2();
    (((1_u128 << (64 + shift)) / u128::from(divisor) + 1) as u64, shift)
}

impl Translator<'_> {
    /// The quotient rounded towards 0, and the remainder that goes with it. Exits unless the divisor is positive.
    pub(super) fn divide(&mut self, dividend: Word, divisor: Word) -> (Word, Word) {
        self.guard(Check::Less.of(0, divisor));
        let Some(constant @ 1..) = divisor.known() else {
            let [quotient, remainder] = self.path().recall(Kind::Divide, &[dividend, divisor]).unwrap_or_else(|| {
                let outputs = self.push(Kind::Divide, &[dividend, divisor], 2, None);
                self.path().remember(Kind::Divide, &[dividend, divisor], &outputs, false);
                [outputs[0], outputs[1]]
            });
            return (quotient, remainder);
        };
        let sign = self.sign(dividend);
        let size = self.with_sign(dividend, sign);
        let quotient = self.divide_size(size, constant);
        let remainder = if constant.count_ones() == 1 {
            self.int(IntOp::And, size, constant - 1)
        } else {
            let product = self.int(IntOp::Multiply, quotient, constant);
            self.int(IntOp::Subtract, size, product)
        };
        let remainder = self.with_sign(remainder, sign);
        let least = if sign == Word::Known(0) { 0 } else { 1 - constant };
        (self.with_sign(quotient, sign), self.within(remainder, Range { least, most: constant - 1 }))
    }

    /// -1 for a negative number, else 0. Dividends are seldom negative, so this bets on that first.
    fn sign(&mut self, number: Word) -> Word {
        if self.is_bold() && number.known().is_none() {
            self.guard(!Check::Less.of(number, 0));
            return Word::Known(0);
        }
        self.int(IntOp::ShiftRight, number, 63)
    }

    /// Negates the number if the sign is -1.
    fn with_sign(&mut self, number: Word, sign: Word) -> Word {
        let flipped = self.int(IntOp::Xor, number, sign);
        self.int(IntOp::Subtract, flipped, sign)
    }

    fn divide_size(&mut self, size: Word, divisor: i64) -> Word {
        if divisor.count_ones() == 1 {
            return self.int(IntOp::ShiftRightUnsigned, size, i64::from(divisor.ilog2()));
        }
        let (multiplier, shift) = reciprocal(divisor as u64);
        let high = self.compute(Kind::MultiplyHigh, &[size, Word::Known(multiplier as i64)], false);
        self.int(IntOp::ShiftRightUnsigned, high, i64::from(shift))
    }

    pub(super) fn truncating_divide(&mut self) {
        self.on_ints(|this, dividend, divisor| this.divide(dividend, divisor).0);
    }

    pub(super) fn floor_divide(&mut self) {
        self.on_ints(|this, dividend, divisor| match divisor.known() {
            Some(power @ 1..) if power.count_ones() == 1 => {
                this.int(IntOp::ShiftRight, dividend, i64::from(power.ilog2()))
            }
            Some(constant @ 1..) => {
                // For a negative `n`, `floor(n / d)` is `bnot (bnot n / d)`.
                let sign = this.sign(dividend);
                let size = this.int(IntOp::Xor, dividend, sign);
                let quotient = this.divide_size(size, constant);
                this.int(IntOp::Xor, quotient, sign)
            }
            _ => {
                let (quotient, remainder) = this.divide(dividend, divisor);
                let borrow = this.int(IntOp::ShiftRight, remainder, 63);
                this.int(IntOp::Add, quotient, borrow)
            }
        });
        if is_x86_feature_detected!("sse4.1") {
            self.on_floats(|this, dividend, divisor| {
                let quotient = this.float_op(FloatOp::Divide, dividend, divisor);
                this.compute(Kind::Round(Rounding::Down), &[quotient], true)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn multiplying_by_the_reciprocal_divides() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let divisor = (random.u64(..1 << 63) >> random.u32(..62)).max(3);
            if divisor.is_power_of_two() {
                continue;
            }
            let (multiplier, shift) = reciprocal(divisor);
            let last_multiple = (1 << 63) / divisor * divisor;
            for n in [0, divisor - 1, divisor, random.u64(..1 << 63), last_multiple - 1, last_multiple, 1 << 63] {
                let product = u128::from(n) * u128::from(multiplier);
                assert_eq!((product >> (64 + shift)) as u64, n / divisor, "{n} / {divisor}");
            }
        }
    }
}
