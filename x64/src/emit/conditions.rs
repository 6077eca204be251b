//! Checks, and the jumps that act on them.

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use pat_runtime::value::layout::LENGTH_OFFSET;

use super::{Emitter, Placed};
use crate::ssa::Check;

/// What the flags say if a check holds.
#[derive(Clone, Copy)]
pub(super) enum Flags {
    Equal,
    Less,
    LessOrEqual,
    Below,
    Above,
    AboveOrEqual,
}

impl Emitter<'_> {
    pub(super) fn check(&mut self, check: Check, placed: &Placed<'_>) -> Flags {
        let first = placed.register(0);
        match (check, placed.immediate(1)) {
            (Check::Tag { wanted, possible }, _) => return self.check_tag(first, wanted, possible),
            (Check::InBounds, Some(index)) => x64!(self; cmp DWORD [Rq(first) + LENGTH_OFFSET as i32], index),
            (Check::InBounds, None) => {
                x64!(self; mov r11d, [Rq(first) + LENGTH_OFFSET as i32]; cmp r11, Rq(placed.register(1)));
            }
            // With the operands this way round, NaN comes out as neither above nor equal.
            (Check::FloatLess | Check::FloatLessOrEqual, _) => x64!(self; ucomisd Rx(placed.register(1)), Rx(first)),
            (Check::FloatEqual, _) => x64!(self
                ; movaps xmm15, Rx(first)
                ; cmpeqsd xmm15, Rx(placed.register(1))
                ; movd r11d, xmm15
                ; inc r11d
            ),
            (_, Some(0)) => x64!(self; test Rq(first), Rq(first)),
            (_, Some(value)) => x64!(self; cmp Rq(first), value),
            (_, None) => x64!(self; cmp Rq(first), Rq(placed.register(1))),
        }
        match check {
            Check::Less => Flags::Less,
            Check::LessOrEqual => Flags::LessOrEqual,
            Check::Below => Flags::Below,
            Check::InBounds | Check::FloatLess => Flags::Above,
            Check::FloatLessOrEqual => Flags::AboveOrEqual,
            _ => Flags::Equal,
        }
    }

    /// Uses the cheapest test that tells the wanted tags from the other possible ones.
    fn check_tag(&mut self, head: u8, wanted: u32, possible: u32) -> Flags {
        let (lowest, highest, unwanted) = (wanted.trailing_zeros(), wanted.ilog2(), possible & !wanted);
        let (none_above, none_below) = (unwanted >> lowest == 0, unwanted.trailing_zeros() > highest);
        if lowest == highest || none_above {
            x64!(self; cmp Rb(head), lowest as i8);
            if lowest == highest { Flags::Equal } else { Flags::AboveOrEqual }
        } else if none_below {
            x64!(self; cmp Rb(head), highest as i8 + 1);
            Flags::Below
        } else {
            // Tags are below 32, so the bit test's own masking picks the tag out of the head.
            x64!(self; mov r11d, wanted as i32; bt r11d, Rd(head));
            Flags::Below
        }
    }

    pub(super) fn jump_if(&mut self, flags: Flags, outcome: bool, to: DynamicLabel) {
        match (flags, outcome) {
            (Flags::Equal, true) => x64!(self; je =>to),
            (Flags::Equal, false) => x64!(self; jne =>to),
            (Flags::Less, true) => x64!(self; jl =>to),
            (Flags::Less, false) => x64!(self; jge =>to),
            (Flags::LessOrEqual, true) => x64!(self; jle =>to),
            (Flags::LessOrEqual, false) => x64!(self; jg =>to),
            (Flags::Below, true) | (Flags::AboveOrEqual, false) => x64!(self; jb =>to),
            (Flags::Below, false) | (Flags::AboveOrEqual, true) => x64!(self; jae =>to),
            (Flags::Above, true) => x64!(self; ja =>to),
            (Flags::Above, false) => x64!(self; jbe =>to),
        }
    }

    pub(super) fn label_here(&mut self) -> DynamicLabel {
        let label = self.assembler.new_dynamic_label();
        x64!(self; =>label);
        label
    }
}
