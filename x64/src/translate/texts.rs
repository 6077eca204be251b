//! Reading the characters of ASCII text.

use pat_runtime::value::{Tag, Types};

use super::Translator;
use super::flow::Declined;
use super::ops::Address;
use super::path::{Hold, Slot};
use crate::ssa::{Check, Condition, IntOp, Kind, Width, Word};

/// Where a short text's characters start, after its tag and length.
const SHORT_START: usize = 2;
/// The most characters that fit in a head.
pub const IN_HEAD: usize = size_of::<u64>() - SHORT_START;

impl Translator<'_> {
    /// Integers that are in the same order as the two operands, which are short texts, if one is all in its head.
    pub(super) fn short_text_ranks(&mut self, declined: &mut Declined) -> Option<[Word; 2]> {
        let texts = [0, 1].map(|index| self.operand(index));
        let lengths = texts.map(|text| self.short_text_length(text));
        if !lengths.iter().any(|length| length.known().is_some_and(|length| length <= IN_HEAD as i64)) {
            let shorter = self.int(IntOp::Min, lengths[0], lengths[1]);
            self.require(declined, Check::LessOrEqual.of(shorter, IN_HEAD as i64))?;
        }
        Some([0, 1].map(|index| {
            let characters = self.int(IntOp::ShiftRightUnsigned, texts[index].head, 8 * SHORT_START as i64);
            let first_highest = match characters {
                Word::Known(characters) => Word::Known(characters.swap_bytes()),
                _ => self.compute(Kind::SwapBytes, &[characters], false),
            };
            self.int(IntOp::Or, first_highest, lengths[index])
        }))
    }

    pub(super) fn short_text_length(&mut self, text: Slot) -> Word {
        let shifted = self.int(IntOp::ShiftRightUnsigned, text.head, 8);
        self.int(IntOp::And, shifted, 0xff)
    }

    /// A case for each form of ASCII text first and an index second. `body` gets whether the index is in bounds.
    fn for_each_ascii_form(&mut self, body: impl Fn(&mut Self, Condition)) {
        for form in [Tag::AsciiText, Tag::ShortText] {
            self.case(&[Types::of(form), Types::INT], |this| {
                let (text, index) = (this.operand(0), this.operand(1).payload);
                let in_bounds = match form {
                    Tag::AsciiText => Check::InBounds.of(text.payload, index),
                    _ => Check::Below.of(index, this.short_text_length(text)),
                };
                body(this, in_bounds);
            });
        }
    }

    /// The byte of the first operand at the second.
    fn text_byte(&mut self) -> Word {
        let (text, index) = (self.operand(0), self.operand(1).payload);
        let address = match text.types.single() {
            Some(Tag::AsciiText) => self.element(text.payload, index, 1),
            _ => Address::of(self.in_scratch(&[text]), SHORT_START).indexed(index, 1),
        };
        self.load(Width::Byte, address, false)
    }

    pub(super) fn text_get(&mut self) {
        self.for_each_ascii_form(|this, in_bounds| {
            this.guard(in_bounds);
            let byte = this.text_byte();
            let placed = this.int(IntOp::ShiftLeft, byte, 8 * SHORT_START as i64);
            let head = this.int(IntOp::Or, placed, 1 << 8 | Tag::ShortText as i64);
            this.give(Slot { head, payload: Word::Known(0), types: Types::of(Tag::ShortText), hold: Hold::Owned });
        });
    }

    /// Past the end is no error here, so once that has happened it is left to the host and not to an exit.
    pub(super) fn char_code(&mut self) {
        self.for_each_ascii_form(|this, in_bounds| {
            let past_the_end = if this.is_bold() { None } else { this.split(in_bounds) };
            if this.path.is_some() {
                this.guard(in_bounds);
                let byte = this.text_byte();
                this.give(Slot::new(Tag::Int, byte));
            }
            this.path = past_the_end;
        });
    }
}
