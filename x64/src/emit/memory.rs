//! Loads, stores and reference counts.

use dynasmrt::{DynasmApi, DynasmLabelApi};
use pat_runtime::value::Tag;
use pat_runtime::value::layout::CAPACITY_OFFSET;
use pat_runtime::world::layout::RECENT_OBJECT;

use super::{Emitter, Placed};
use crate::abi;
use crate::exits::Location;
use crate::ssa::{Access, Kind, Width};

/// Assembles an instruction with the address of an access, whose base is input `$base`, between the two brackets.
macro_rules! at {
    ($this:ident, $access:ident, $placed:ident, $base:literal; [$($before:tt)*] [$($after:tt)*]) => {{
        let (base, offset) = ($placed.register($base), $access.offset);
        match $access.scale.map(|scale| (scale, $placed.register($base + 1))) {
            None if let Ok(near) = i8::try_from(offset) => x64!($this; $($before)* [BYTE Rq(base) + near] $($after)*),
            None => x64!($this; $($before)* [Rq(base) + offset] $($after)*),
            Some((1, index)) => x64!($this; $($before)* [Rq(base) + Rq(index) + offset] $($after)*),
            Some((_, index)) => x64!($this; $($before)* [Rq(base) + Rq(index) * 8 + offset] $($after)*),
        }
    }};
}

impl<'a> Emitter<'a> {
    pub(super) fn load(&mut self, access: Access, placed: &Placed<'_>) {
        let to = placed.output();
        match access.width {
            Width::Byte => at!(self, access, placed, 0; [movzx Rd(to), BYTE] []),
            Width::Half => at!(self, access, placed, 0; [mov Rd(to), DWORD] []),
            Width::Word if placed.op.outputs[0].is_float() => at!(self, access, placed, 0; [movsd Rx(to), QWORD] []),
            Width::Word => at!(self, access, placed, 0; [mov Rq(to), QWORD] []),
        }
    }

    pub(super) fn store(&mut self, access: Access, placed: &Placed<'_>) {
        let value = placed.immediate(0).unwrap_or_default();
        match (access.width, placed.places[0]) {
            (Width::Half, Some(Location::Integer(from))) => at!(self, access, placed, 1; [mov DWORD] [, Rd(from)]),
            (Width::Half, None) => at!(self, access, placed, 1; [mov DWORD] [, value]),
            (Width::Word, Some(Location::Integer(from))) => at!(self, access, placed, 1; [mov QWORD] [, Rq(from)]),
            (Width::Word, Some(Location::Float(from))) => at!(self, access, placed, 1; [movsd QWORD] [, Rx(from)]),
            (Width::Word, None) => at!(self, access, placed, 1; [mov QWORD] [, value]),
            _ => unreachable!("no such store is ever made"),
        }
    }

    /// Retains or releases.
    pub(super) fn count(&mut self, placed: Placed<'a>) {
        let (payload, done) = (placed.register(1), self.assembler.new_dynamic_label());
        if placed.immediate(0).is_none() {
            x64!(self; cmp Rb(placed.register(0)), Tag::FIRST_HEAP as i8; jb BYTE =>done);
        }
        if placed.op.kind == Kind::Retain {
            return x64!(self; inc QWORD [Rq(payload)]; =>done);
        }
        let last = self.defer(move |this| {
            this.call_preserving([abi::free::<0>, abi::free::<1>], &placed);
            x64!(this; add rsp, 16; jmp =>done);
        });
        x64!(self; dec QWORD [Rq(payload)]; jz =>last; =>done);
    }

    pub(super) fn unshare(&mut self, form: Tag, placed: Placed<'a>) {
        let (payload, done, appends) =
            (placed.output(), self.assembler.new_dynamic_label(), placed.op.inputs.len() > 2);
        let rare = placed.clone();
        let rare = self.defer(move |this| {
            x64!(this; push i32::from(appends); push form as i32);
            this.call_preserving([abi::unshare::<0>, abi::unshare::<1>], &rare);
            x64!(this; add rsp, 32; mov Rq(payload), r11; jmp =>done);
        });
        match placed.immediate(0) {
            Some(tag) if tag == form as i32 => {}
            Some(_) => return x64!(self; jmp =>rare; =>done),
            None => x64!(self; cmp Rb(placed.register(0)), form as i8; jne =>rare),
        }
        if appends {
            x64!(self; cmp Rd(placed.register(2)), [Rq(payload) + CAPACITY_OFFSET as i32]; jae =>rare);
        }
        x64!(self; cmp QWORD [Rq(payload)], 1; jne =>rare; =>done);
    }

    pub(super) fn find_object(&mut self, placed: Placed<'a>) {
        let ([head, payload, entry], object) = ([0, 1, 2].map(|input| placed.register(input)), placed.output());
        let done = self.assembler.new_dynamic_label();
        let missed = self.defer(move |this| {
            x64!(this; push r15; push r15);
            this.call_preserving([abi::find_object::<0>, abi::find_object::<1>], &placed);
            x64!(this; add rsp, 32; mov Rq(object), r11; jmp =>done);
        });
        x64!(self
            ; cmp [Rq(entry)], Rq(head)
            ; jne =>missed
            ; cmp [Rq(entry) + 8], Rq(payload)
            ; jne =>missed
            ; mov Rq(object), [Rq(entry) + RECENT_OBJECT as i32]
            ; =>done
        );
    }

    /// Pushes the op's payload and head, and calls whichever stub keeps the registers that this code uses.
    fn call_preserving(&mut self, stubs: [unsafe extern "sysv64" fn(); 2], placed: &Placed<'_>) {
        x64!(self; push Rq(placed.register(1)));
        match placed.immediate(0) {
            Some(tag) => x64!(self; push tag),
            None => x64!(self; push Rq(placed.register(0))),
        }
        x64!(self; mov r11, QWORD stubs[usize::from(self.graph.uses_floats)] as usize as i64; call r11);
    }
}
