//! Writes machine code for a graph whose variables have their places.
//!
//! ```text
//! prologue │ blocks in line │ blocks aside │ rare paths and exits │ float constants
//! ```

#![allow(clippy::useless_conversion, reason = "dynasm converts every register number that it is given")]

/// Assembles instructions at the end of the code.
macro_rules! x64 {
    ($emitter:expr; $($instructions:tt)*) => {
        dynasmrt::dynasm!($emitter.assembler; .arch x64; $($instructions)*)
    };
}

mod arithmetic;
mod conditions;
mod memory;

use std::mem::offset_of;
use std::rc::Rc;

use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};
use pat_runtime::world::layout::{CALLS_LEFT, STACK_LIMIT};
use regalloc2::InstPosition;

use crate::abi::{self, ARGUMENTS, CALL, DEPTH_RESERVE, RESULTS, Register};
use crate::allocate::Allocated;
use crate::exits::{Exit, Location};
use crate::health::{Gate, Health};
use crate::ssa::{BlockId, Graph, Kind, Op, Placement, Word};
use crate::version::{self, Version};

pub struct MachineCode {
    /// Pages of its own, which were made executable only once they were no longer writable.
    pages: ExecutableBuffer,
    /// How much of them comes before the data.
    instruction_bytes: usize,
    /// The code holds their addresses.
    pub exits: Vec<Rc<Exit>>,
}

impl MachineCode {
    pub fn address(&self) -> usize {
        self.pages.as_ptr() as usize
    }

    pub fn size(&self) -> usize {
        self.pages.len()
    }

    pub fn instructions(&self) -> &[u8] {
        &self.pages[..self.instruction_bytes]
    }
}

/// An op, with a place for each input that is a variable, and then for each output.
#[derive(Clone)]
struct Placed<'a> {
    op: &'a Op,
    number: usize,
    places: Vec<Option<Location>>,
}

impl Placed<'_> {
    /// Of an input, or past the inputs, of an output.
    fn register(&self, position: usize) -> Register {
        match (self.places[position], self.op.inputs.get(position)) {
            (Some(Location::Integer(register) | Location::Float(register)), _) => register,
            (_, Some(Word::World)) => abi::WORLD,
            (_, Some(Word::Scratch)) => abi::RSP,
            _ => unreachable!("operand {position} of {:?} is not in a register", self.op),
        }
    }

    fn output(&self) -> Register {
        self.register(self.op.inputs.len())
    }

    /// An input that is known, and so small enough for its instruction.
    fn immediate(&self, position: usize) -> Option<i32> {
        self.op.inputs[position].known().map(|value| value as i32)
    }
}

type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

struct Emitter<'a> {
    assembler: VecAssembler<X64Relocation>,
    graph: &'a Graph,
    allocated: &'a Allocated<'a>,
    health: &'a Rc<Health>,
    forces_exits: bool,
    frame_bytes: i32,
    labels: Vec<DynamicLabel>,
    /// What goes after the blocks.
    deferred: Vec<Deferred<'a>>,
    floats: Vec<(DynamicLabel, i64)>,
    exits: Vec<Rc<Exit>>,
}

/// `None` if the system gives no executable memory.
pub fn emit(graph: &Graph, allocated: &Allocated<'_>, health: &Rc<Health>, forces_exits: bool) -> Option<MachineCode> {
    let mut assembler = VecAssembler::new(0);
    let mut emitter = Emitter {
        labels: graph.blocks.iter().map(|_| assembler.new_dynamic_label()).collect(),
        // With the return address, this keeps the stack aligned for calls.
        frame_bytes: allocated.frame_bytes().next_multiple_of(16) as i32 + 8,
        deferred: Vec::new(),
        floats: Vec::new(),
        exits: Vec::new(),
        assembler,
        graph,
        allocated,
        health,
        forces_exits,
    };
    emitter.prologue();
    emitter.blocks();
    emitter.appendix();
    let instruction_bytes = emitter.assembler.offset().0;
    emitter.data();
    let bytes = emitter.assembler.finalize().expect("every label is placed");
    let mut pages = MutableBuffer::new(bytes.len()).ok()?;
    pages.set_len(bytes.len());
    pages.copy_from_slice(&bytes);
    Some(MachineCode { pages: pages.make_exec().ok()?, instruction_bytes, exits: emitter.exits })
}

impl<'a> Emitter<'a> {
    fn prologue(&mut self) {
        if !self.health.is_loop() {
            let short = self.defer(|this| x64!(this; mov r11, QWORD version::uncompiled() as i64; jmp r11));
            x64!(self; cmp rsp, [r15 + STACK_LIMIT as i32]; jb =>short; cmp r14, DEPTH_RESERVE as i32; jb =>short);
            if self.burn() {
                x64!(self; js =>short);
            }
        }
        x64!(self; sub rsp, self.frame_bytes);
    }

    /// Whether there is fuel to use up.
    fn burn(&mut self) -> bool {
        let (Gate::Call(version), true) = (&self.health.gate, self.graph.is_provisional) else { return false };
        x64!(self; mov r11, QWORD version.fuel.as_ptr() as i64; dec QWORD [r11]);
        true
    }

    fn epilogue(&mut self) {
        x64!(self; add rsp, self.frame_bytes; ret);
    }

    fn blocks(&mut self) {
        let mut order: Vec<BlockId> = (0..self.graph.blocks.len()).filter(|&id| self.destination(id) == id).collect();
        order.sort_by_key(|&id| self.graph.blocks[id].placement != Placement::InLine);
        for (index, &id) in order.iter().enumerate() {
            let block = &self.graph.blocks[id];
            if block.is_loop_header {
                self.align();
            }
            x64!(self; =>self.labels[id]);
            for (number, op) in self.allocated.ops_of(id).zip(&block.ops) {
                self.moves(number, InstPosition::Before);
                let placed = Placed { op, number, places: self.allocated.operands_of(number) };
                self.op(placed, order.get(index + 1).copied());
                self.moves(number, InstPosition::After);
            }
        }
    }

    /// The way into a loop runs through its padding, so that is made of as few instructions as it can be.
    fn align(&mut self) {
        const NOPS: [&[u8]; 9] = [
            b"",
            b"\x90",
            b"\x66\x90",
            b"\x0f\x1f\0",
            b"\x0f\x1f\x40\0",
            b"\x0f\x1f\x44\0\0",
            b"\x66\x0f\x1f\x44\0\0",
            b"\x0f\x1f\x80\0\0\0\0",
            b"\x0f\x1f\x84\0\0\0\0\0",
        ];
        let padding = self.assembler.offset().0.wrapping_neg() % 16;
        self.assembler.extend(NOPS[padding.min(8)].iter().chain(NOPS[padding.saturating_sub(8)]));
    }

    /// Looks through blocks that do nothing but jump.
    fn destination(&self, mut id: BlockId) -> BlockId {
        while let [Op { kind: Kind::Jump(to), .. }] = self.graph.blocks[id].ops[..]
            && !self.graph.blocks[id].is_loop_header
            && self.allocated.moves(self.allocated.ops_of(id).start, InstPosition::Before).next().is_none()
        {
            id = to;
        }
        id
    }

    fn appendix(&mut self) {
        while let Some(write) = self.deferred.pop() {
            write(self);
        }
        x64!(self; ->exit:; call QWORD [->take_exit]);
        self.epilogue();
    }

    fn data(&mut self) {
        x64!(self; .align 8; ->take_exit:; .i64 abi::take_exit as *const () as i64);
        for (label, bits) in std::mem::take(&mut self.floats) {
            x64!(self; =>label; .i64 bits);
        }
    }

    /// The label of code that goes out of the way, and does not fall through.
    fn defer(&mut self, write: impl FnOnce(&mut Emitter<'a>) + 'a) -> DynamicLabel {
        let label = self.assembler.new_dynamic_label();
        self.deferred.push(Box::new(move |this| {
            x64!(this; =>label);
            write(this);
        }));
        label
    }

    /// The label of the op's exit. Call it before changing any register, since a forced exit leaves from here.
    fn exit(&mut self, placed: &Placed<'_>) -> DynamicLabel {
        let snapshot = &self.graph.exits[placed.op.exit.expect("this kind of op has an exit")];
        let snapshot = snapshot.map(|&word| self.allocated.saved(placed.number, word));
        let (health, kind) = (self.health.clone(), placed.op.kind);
        let exit = Rc::new(Exit { snapshot, health, kind, visits: 0.into(), taken: 0.into() });
        let address = Rc::as_ptr(&exit) as i64;
        let label = self.defer(move |this| x64!(this; mov r11, QWORD address; jmp ->exit));
        if self.forces_exits && !exit.snapshot.only_raises && placed.op.kind != Kind::Exit {
            x64!(self
                ; mov r11, QWORD exit.visits.as_ptr() as i64
                ; push QWORD [r11]
                ; inc QWORD [r11]
                ; mov r11, [r11]
                ; test [rsp], r11
                ; pop r11
                ; jz =>label
            );
        }
        self.exits.push(exit);
        label
    }

    fn op(&mut self, placed: Placed<'a>, next: Option<BlockId>) {
        match placed.op.kind {
            Kind::Arguments => {}
            Kind::Burn => drop(self.burn()),
            Kind::Copy => {
                let known = placed.op.inputs[0].known().map(Location::Known);
                self.copy(
                    known.or(placed.places[0]).expect("it is a word"),
                    placed.places[1].expect("it is a variable"),
                );
            }
            Kind::Int(op) => self.int(op, &placed),
            Kind::Checked(op) => self.checked(op, placed),
            Kind::MultiplyHigh | Kind::Divide => self.wide(&placed),
            Kind::Float(_) | Kind::SquareRoot | Kind::Round(_) | Kind::IntToFloat | Kind::NumberToFloat => {
                self.float(&placed);
            }
            Kind::FloatToInt => x64!(self; cvttsd2si Rq(placed.output()), Rx(placed.register(0))),
            Kind::SwapBytes => x64!(self; mov Rq(placed.output()), Rq(placed.register(0)); bswap Rq(placed.output())),
            Kind::Load(access) => self.load(access, &placed),
            Kind::Store(access) => self.store(access, &placed),
            Kind::Retain | Kind::Release => self.count(placed),
            Kind::Unshare(form) => self.unshare(form, placed),
            Kind::PublishDepth(inlined) => {
                x64!(self; lea r11, [r14 - inlined as i32]; mov [r15 + CALLS_LEFT as i32], r11)
            }
            Kind::CallHelper(address) => {
                self.pass_constants(&placed, &ARGUMENTS);
                x64!(self; mov r11, QWORD address as i64; call r11);
            }
            Kind::FindObject => self.find_object(placed),
            Kind::CallFunction(inlined) => {
                self.pass_constants(&placed, &CALL);
                let (entry, deeper) = (offset_of!(Version, entry) as i32, inlined as i8 + 1);
                x64!(self; sub r14, BYTE deeper; call QWORD [rax + entry]; add r14, BYTE deeper);
            }
            Kind::Guard(check, outcome) => {
                let exit = self.exit(&placed);
                let holds = self.check(check, &placed);
                self.jump_if(holds, !outcome, exit);
            }
            Kind::Branch(check, outcome, blocks) => {
                let ([mut first, mut second], mut outcome) = (blocks.map(|id| self.destination(id)), outcome);
                if Some(first) == next || second < first && Some(second) != next {
                    (first, second, outcome) = (second, first, !outcome);
                }
                let holds = self.check(check, &placed);
                self.jump_if(holds, outcome, self.labels[first]);
                self.jump(second, next);
            }
            Kind::Jump(to) => self.jump(self.destination(to), next),
            Kind::Exit => {
                let exit = self.exit(&placed);
                x64!(self; jmp =>exit);
            }
            Kind::Return => {
                self.pass_constants(&placed, &RESULTS);
                self.epilogue();
            }
        }
    }

    fn jump(&mut self, to: BlockId, next: Option<BlockId>) {
        if Some(to) != next {
            x64!(self; jmp =>self.labels[to]);
        }
    }

    /// Fills in the inputs that are not variables. The allocator has placed the rest.
    fn pass_constants(&mut self, placed: &Placed<'_>, registers: &[Register]) {
        for (&input, &register) in placed.op.inputs.iter().zip(registers) {
            match input {
                Word::Var(_) => {}
                Word::Known(value) => self.copy(Location::Known(value), Location::Integer(register)),
                Word::World => x64!(self; mov Rq(register), r15),
                Word::Scratch => x64!(self; mov Rq(register), rsp),
                Word::Apart(_) => unreachable!("an argument is assembled first"),
            }
        }
    }

    fn moves(&mut self, op: usize, position: InstPosition) {
        self.allocated.moves(op, position).for_each(|(from, to)| self.copy(from, to));
    }

    fn copy(&mut self, from: Location, to: Location) {
        use Location::{Float, Integer, Known, Stack};
        match (from, to) {
            (Known(0), Integer(to)) => x64!(self; xor Rd(to), Rd(to)),
            (Known(value), Integer(to)) if u32::try_from(value).is_ok() => x64!(self; mov Rd(to), value as i32),
            (Known(value), Integer(to)) => x64!(self; mov Rq(to), QWORD value),
            (Known(bits), Float(to)) => {
                let label = self.assembler.new_dynamic_label();
                self.floats.push((label, bits));
                x64!(self; movsd Rx(to), QWORD [=>label]);
            }
            (Integer(from), Integer(to)) => x64!(self; mov Rq(to), Rq(from)),
            (Integer(from), Float(to)) => x64!(self; movq Rx(to), Rq(from)),
            (Integer(from), Stack(to)) => x64!(self; mov [rsp + to], Rq(from)),
            (Float(from), Integer(to)) => x64!(self; movq Rq(to), Rx(from)),
            (Float(from), Float(to)) => x64!(self; movaps Rx(to), Rx(from)),
            (Float(from), Stack(to)) => x64!(self; movsd QWORD [rsp + to], Rx(from)),
            (Stack(from), Integer(to)) => x64!(self; mov Rq(to), [rsp + from]),
            (Stack(from), Float(to)) => x64!(self; movsd Rx(to), QWORD [rsp + from]),
            (Known(_) | Stack(_), Stack(_)) | (_, Known(_)) => unreachable!("every move involves a register"),
        }
    }
}
