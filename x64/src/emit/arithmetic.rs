//! Arithmetic. Where an instruction overwrites its first operand, the allocator has made that the output.

use dynasmrt::{DynasmApi, DynasmLabelApi};
use pat_runtime::value::Tag;

use super::{Emitter, Placed};
use crate::ssa::{FloatOp, IntOp, Kind};

impl<'a> Emitter<'a> {
    pub(super) fn int(&mut self, op: IntOp, placed: &Placed<'_>) {
        let to = placed.output();
        macro_rules! apply {
            ($instruction:ident) => {
                match placed.immediate(1) {
                    Some(value) if let Ok(byte) = i8::try_from(value) => x64!(self; $instruction Rq(to), BYTE byte),
                    Some(value) => x64!(self; $instruction Rq(to), value),
                    None => x64!(self; $instruction Rq(to), Rq(placed.register(1))),
                }
            };
        }
        macro_rules! shift {
            ($instruction:ident) => {
                match placed.immediate(1) {
                    Some(count) => x64!(self; $instruction Rq(to), count as i8),
                    None => x64!(self; $instruction Rq(to), cl),
                }
            };
        }
        match op {
            IntOp::Add => apply!(add),
            IntOp::Subtract => apply!(sub),
            IntOp::And => apply!(and),
            IntOp::Or => apply!(or),
            IntOp::Xor => apply!(xor),
            IntOp::ShiftLeft => shift!(shl),
            IntOp::ShiftRight => shift!(sar),
            IntOp::ShiftRightUnsigned => shift!(shr),
            IntOp::Multiply => self.multiply(to, placed),
            IntOp::Min => x64!(self; cmp Rq(to), Rq(placed.register(1)); cmovg Rq(to), Rq(placed.register(1))),
            IntOp::Max => x64!(self; cmp Rq(to), Rq(placed.register(1)); cmovl Rq(to), Rq(placed.register(1))),
        }
    }

    fn multiply(&mut self, to: u8, placed: &Placed<'_>) {
        let left = placed.register(0);
        match placed.immediate(1) {
            Some(value) => x64!(self; imul Rq(to), Rq(left), value),
            None if to == left => x64!(self; imul Rq(to), Rq(placed.register(1))),
            None => x64!(self; mov Rq(to), Rq(left); imul Rq(to), Rq(placed.register(1))),
        }
    }

    /// The exit needs the operands as they were, so a sum is undone, and a product is made to one side.
    pub(super) fn checked(&mut self, op: IntOp, placed: Placed<'a>) {
        let exit = self.exit(&placed);
        if op == IntOp::Multiply {
            self.multiply(11, &placed);
            return x64!(self; jo =>exit; mov Rq(placed.output()), r11);
        }
        self.int(op, &placed);
        let undo = self.defer(move |this| {
            this.int(if op == IntOp::Add { IntOp::Subtract } else { IntOp::Add }, &placed);
            x64!(this; jmp =>exit);
        });
        x64!(self; jo =>undo);
    }

    /// The first operand is in `rax`.
    pub(super) fn wide(&mut self, placed: &Placed<'_>) {
        match placed.op.inputs[1].known() {
            Some(value) => x64!(self; mov r11, QWORD value),
            None => x64!(self; mov r11, Rq(placed.register(1))),
        }
        if placed.op.kind == Kind::MultiplyHigh {
            return x64!(self; mul r11);
        }
        // Many processors divide 32-bit numbers several times as fast.
        let long = self.assembler.new_dynamic_label();
        x64!(self; mov rdx, rax; or rdx, r11; shr rdx, 32; jnz =>long; div r11d);
        let done = self.label_here();
        self.deferred.push(Box::new(move |this| x64!(this; =>long; cqo; idiv r11; jmp =>done)));
    }

    pub(super) fn float(&mut self, placed: &Placed<'_>) {
        let (to, first, last) = (placed.output(), placed.register(0), placed.register(placed.op.inputs.len() - 1));
        match placed.op.kind {
            Kind::Float(FloatOp::Add) => x64!(self; addsd Rx(to), Rx(last)),
            Kind::Float(FloatOp::Subtract) => x64!(self; subsd Rx(to), Rx(last)),
            Kind::Float(FloatOp::Multiply) => x64!(self; mulsd Rx(to), Rx(last)),
            Kind::Float(FloatOp::Divide) => x64!(self; divsd Rx(to), Rx(last)),
            // These write half a register. Writing all of it first keeps them from waiting for its old contents.
            Kind::SquareRoot => x64!(self; movaps Rx(to), Rx(first); sqrtsd Rx(to), Rx(to)),
            Kind::Round(mode) => x64!(self; movaps Rx(to), Rx(first); roundsd Rx(to), Rx(to), mode as i8),
            Kind::IntToFloat => x64!(self; xorps Rx(to), Rx(to); cvtsi2sd Rx(to), Rq(first)),
            _ => x64!(self
                ; movq Rx(to), Rq(last)
                ; cmp Rb(first), Tag::Float as i8
                ; je BYTE >done
                ; cvtsi2sd Rx(to), Rq(last)
                ; done:
            ),
        }
    }
}
