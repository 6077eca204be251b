//! The least and most that an integer can be, which saves checks for overflow, sign and the size of a shift.
//!
//! A range follows from how a variable is computed, so it holds on every path.

use super::Translator;
use crate::ssa::{IntOp, Word};

#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub least: i64,
    pub most: i64,
}

impl Range {
    pub const ANY: Range = Range { least: i64::MIN, most: i64::MAX };

    pub fn up_to(most: i64) -> Range {
        Range { least: 0, most }
    }

    /// The narrowest range from `-2ⁿ` or 0 to `2ⁿ - 1` that holds both. No bit operation leaves it.
    fn bits_of_both(self, other: Range) -> Range {
        let magnitude = [self.least, self.most, other.least, other.most].map(|end| end ^ end >> 63).into_iter().max();
        let most = u64::MAX.unbounded_shr(magnitude.unwrap_or(0).leading_zeros()) as i64;
        Range { least: if self.least.min(other.least) < 0 { !most } else { 0 }, most }
    }

    /// `None` if the result might wrap.
    pub fn after(op: IntOp, left: Range, right: Range) -> Option<Range> {
        let corners = |apply: fn(i64, i64) -> Option<i64>| {
            let [a, b] = [left.least, left.most].map(|end| apply(end, right.least).zip(apply(end, right.most)));
            let ends = [a?.0, a?.1, b?.0, b?.1];
            Some(Range { least: ends.into_iter().min()?, most: ends.into_iter().max()? })
        };
        let is_count = right.least >= 0 && right.most < 64;
        match op {
            IntOp::Add => corners(i64::checked_add),
            IntOp::Subtract => corners(i64::checked_sub),
            IntOp::Multiply => corners(i64::checked_mul),
            IntOp::Min => corners(|left, right| Some(left.min(right))),
            IntOp::Max => corners(|left, right| Some(left.max(right))),
            IntOp::And
                if let Some(most) = [left, right].iter().filter(|side| side.least >= 0).map(|side| side.most).min() =>
            {
                Some(Range::up_to(most))
            }
            IntOp::And | IntOp::Or | IntOp::Xor => Some(left.bits_of_both(right)),
            IntOp::ShiftLeft if is_count => {
                corners(|word, count| Some(word << count).filter(|result| result >> count == word))
            }
            IntOp::ShiftRight if is_count => corners(|word, count| Some(word >> count)),
            IntOp::ShiftRightUnsigned if is_count && right.least > 0 => {
                Some(Range::up_to((u64::MAX >> right.least) as i64))
            }
            IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightUnsigned => None,
        }
    }
}

impl Translator<'_> {
    pub(super) fn range(&self, word: Word) -> Range {
        match word {
            Word::Known(value) => Range { least: value, most: value },
            _ => word.var().and_then(|var| self.ranges.get(var.index()).copied()).unwrap_or(Range::ANY),
        }
    }

    /// The range must hold wherever the word is defined.
    pub(super) fn within(&mut self, word: Word, range: Range) -> Word {
        if let Some(index) = word.var().map(|var| var.index()) {
            self.ranges.resize(self.ranges.len().max(index + 1), Range::ANY);
            let known = &mut self.ranges[index];
            *known = Range { least: known.least.max(range.least), most: known.most.min(range.most) };
        }
        word
    }
}

#[cfg(test)]
mod tests {
    use super::super::ops::fold;
    use super::{IntOp, Range};

    #[test]
    fn every_result_is_within_its_range() {
        use IntOp::*;
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let [(left, a), (right, b)] = [(); 2].map(|()| {
                let shift = random.u32(..64);
                let mut ends = [(); 3].map(|()| random.i64(..) >> shift);
                ends.sort_unstable();
                (Range { least: ends[0], most: ends[2] }, ends[random.usize(..3)])
            });
            for op in [Add, Subtract, Multiply, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned, Min, Max] {
                let Range { least, most } = Range::after(op, left, right).unwrap_or(Range::ANY);
                assert!((least..=most).contains(&fold(op, a, b)), "{a} {op:?} {b}");
            }
        }
    }
}
