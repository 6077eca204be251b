//! Branches.

use pat_runtime::bytecode::{Action, Test};
use pat_runtime::value::{Tag, Types};

use super::Translator;
use super::guards::has_types;
use super::path::Slot;
use super::texts::IN_HEAD;
use crate::helpers;
use crate::ssa::{Check, Condition, IntOp, Kind, Word};

/// The types whose values are equal to another exactly when their words are the same.
const IDENTIFIED: Types = Types::of(Tag::ShortText).with(Tag::Bool).with(Tag::Unit);
/// The types whose values are true exactly when their payload is not 0.
const TRUE_BY_PAYLOAD: Types = Types::range(Tag::Unbound, Tag::Int);

impl Translator<'_> {
    pub(super) fn branch(&mut self, test: Test, when: bool, to: usize) {
        let finish = move |this: &mut Self, holds: Condition| this.finish_branch(if when { holds } else { !holds }, to);
        let blocks_before = self.out.graph.blocks.len();
        match test {
            Test::Is(types) => {
                let slot = self.operand(0);
                return finish(self, has_types(slot.head, types, slot.types));
            }
            Test::Truthy => {
                self.case_of(&[TRUE_BY_PAYLOAD], finish, |_, value, _| !Check::Equal.of(value.payload, 0));
                self.case_of(&[Types::LIST], finish, |_, list, _| Check::InBounds.of(list.payload, 0));
            }
            Test::HasLength => self.case_of(&[Types::LIST], finish, |this, list, length| {
                Check::Equal.of(this.array_length(list.payload), length.payload)
            }),
            Test::Equal => self.equality(finish),
            Test::Less | Test::LessOrEqual | Test::Greater | Test::GreaterOrEqual => self.order(test, finish),
        }
        if self.is_left_over(blocks_before) {
            let holds = self.test_in_general();
            finish(self, holds);
        }
    }

    /// A [`Translator::case`] that gives a condition on the first and last operands.
    fn case_of(
        &mut self,
        wanted: &[Types],
        finish: impl FnOnce(&mut Self, Condition),
        condition: impl FnOnce(&mut Self, Slot, Slot) -> Condition,
    ) {
        self.case(wanted, |this| {
            let (first, last) = (this.operand(0), this.operand(this.instruction().operands.len() - 1));
            let holds = condition(this, first, last);
            finish(this, holds);
        });
    }

    fn equality(&mut self, finish: impl Fn(&mut Self, Condition) + Copy) {
        let (left, right) = (self.operand(0), self.operand(1));
        if left.types.is_within(IDENTIFIED) || right.types.is_within(IDENTIFIED) {
            let holds = self.identical(left, right);
            return finish(self, holds);
        }
        self.case_of(&[Types::INT, Types::INT], finish, |_, left, right| Check::Equal.of(left.payload, right.payload));
        self.compare_floats(finish, |left, right| Check::FloatEqual.of(left, right));
        self.case_of(&[IDENTIFIED], finish, Self::identical);
        self.case_of(&[Types::ALL, IDENTIFIED], finish, Self::identical);
    }

    /// Whether the two have the same words.
    pub(super) fn identical(&mut self, left: Slot, right: Slot) -> Condition {
        let is_all_head = |slot: Slot| {
            slot.as_constant().is_some_and(|value| {
                value.is_unit() || value.as_str().is_some_and(|text| text.len() <= IN_HEAD && text.is_ascii())
            })
        };
        if !left.types.overlaps(right.types) {
            Check::Equal.of(0, 1)
        } else if is_all_head(left) || is_all_head(right) {
            Check::Equal.of(left.head, right.head)
        } else if left.head == right.head {
            Check::Equal.of(left.payload, right.payload)
        } else {
            let (heads, payloads) =
                (self.int(IntOp::Xor, left.head, right.head), self.int(IntOp::Xor, left.payload, right.payload));
            Check::Equal.of(self.int(IntOp::Or, heads, payloads), 0)
        }
    }

    fn order(&mut self, test: Test, finish: impl Fn(&mut Self, Condition) + Copy) {
        let in_order = |left: Word, right: Word| match test {
            Test::Less => Check::Less.of(left, right),
            Test::LessOrEqual => Check::LessOrEqual.of(left, right),
            Test::Greater => !Check::LessOrEqual.of(left, right),
            _ => !Check::Less.of(left, right),
        };
        self.case_of(&[Types::INT, Types::INT], finish, |_, left, right| in_order(left.payload, right.payload));
        self.compare_floats(finish, |left, right| match test {
            Test::Less => Check::FloatLess.of(left, right),
            Test::LessOrEqual => Check::FloatLessOrEqual.of(left, right),
            Test::Greater => Check::FloatLess.of(right, left),
            _ => Check::FloatLessOrEqual.of(right, left),
        });
        if self.instruction().feedback.operand(0).contains(Tag::ShortText) {
            self.case(&[Types::of(Tag::ShortText); 2], |this| {
                this.attempt(|this, declined| {
                    let [left, right] = this.short_text_ranks(declined)?;
                    finish(this, in_order(left, right));
                    None
                });
            });
        }
    }

    /// Compares a float with a float, or with an integer that a float holds exactly.
    fn compare_floats(
        &mut self,
        finish: impl Fn(&mut Self, Condition) + Copy,
        check: impl Fn(Word, Word) -> Condition,
    ) {
        const EXACT: i64 = 1 << f64::MANTISSA_DIGITS;
        for wanted in [[Types::FLOAT, Types::FLOAT], [Types::FLOAT, Types::INT], [Types::INT, Types::FLOAT]] {
            self.case_of(&wanted, finish, |this, left, right| {
                for integer in [left, right].into_iter().filter(|slot| slot.types == Types::INT) {
                    let shifted = this.int(IntOp::Add, integer.payload, EXACT);
                    this.guard(Check::Below.of(shifted, 2 * EXACT));
                }
                check(this.as_float(left), this.as_float(right))
            });
        }
    }

    fn test_in_general(&mut self) -> Condition {
        let instruction = self.instruction();
        let Action::Branch { test, .. } = &instruction.action else { unreachable!("only a branch has a test") };
        let (first, last) = (self.operand(0), self.operand(instruction.operands.len() - 1));
        let arguments = [first.head, first.payload, last.head, last.payload, Word::Known(&raw const *test as i64)];
        let returned = self.push(Kind::CallHelper(helpers::passes as *const () as usize), &arguments, 2, None);
        !Check::Equal.of(self.check_returned(&returned, Types::BOOL, true).payload, 0)
    }

    /// A way that has never been taken becomes an exit.
    fn finish_branch(&mut self, jumps: Condition, to: usize) {
        let instruction = self.instruction();
        let may_prune = self.is_bold() && !self.call().is_thorough && self.decide(jumps).is_err();
        let (mut jumped, mut went_past) = (None, None);
        match [true, false].map(|way| instruction.feedback.has_branched(way) || !may_prune) {
            [true, false] => {
                self.guard(jumps);
                jumped = self.path.take();
            }
            [false, true] => {
                self.guard(!jumps);
                went_past = self.path.take();
            }
            _ => (jumped, went_past) = (self.split(!jumps), self.path.take()),
        }
        let has_split = jumped.is_some() && went_past.is_some();
        for (path, position, way) in [(jumped, to, true), (went_past, self.site().position + 1, false)] {
            self.path = path;
            if self.path.is_some() {
                if has_split && instruction.feedback.seldom_branches(way) {
                    self.go_cold();
                }
                self.discard_operands(&instruction.operands);
                self.go_to(position);
            }
        }
    }
}
