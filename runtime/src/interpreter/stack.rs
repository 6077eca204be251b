//! The calls that one run of the interpreter has under way.

use std::ptr;
use std::rc::Rc;

use super::Activation;
use super::window::Window;
use crate::bytecode::{Bytecode, Instruction};
use crate::code::Function;
use crate::error::{Error, Place};
use crate::value::Value;

/// A call under way. It points into its function, which lasts as long as the world.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    function: *const Function,
    bytecode: *const Bytecode,
    /// The instruction after the one that is running.
    pub next: *const Instruction,
    /// Where its registers start.
    base: usize,
}

impl Frame {
    #[inline]
    pub fn function<'w>(&self) -> &'w Function {
        // SAFETY: functions last as long as the world, and a frame exists only while its world runs it.
        unsafe { &*self.function }
    }

    #[inline]
    pub fn bytecode<'w>(&self) -> &'w Bytecode {
        // SAFETY: the bytecode is part of the function.
        unsafe { &*self.bytecode }
    }

    #[inline]
    pub fn go_to(&mut self, position: usize) {
        self.next = &self.bytecode().instructions[position];
    }

    /// Moves on to the next instruction.
    #[inline]
    pub fn advance<'w>(&mut self) -> &'w Instruction {
        // SAFETY: bytecode ends in an instruction that does not fall through, and its jumps stay inside it.
        let instruction = unsafe { &*self.next };
        self.next = self.next.wrapping_add(1);
        instruction
    }

    /// Only after [`Frame::advance`].
    #[inline]
    pub fn running<'w>(&self) -> &'w Instruction {
        // SAFETY: `advance` has just left this instruction behind.
        unsafe { &*self.next.wrapping_sub(1) }
    }

    pub fn position(&self) -> usize {
        self.bytecode().instructions.element_offset(self.running()).expect("a frame runs its own instructions")
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.base + self.bytecode().registers
    }
}

/// Registers past the running call's hold no references, so a stack can be used again without clearing it.
#[derive(Default)]
pub(crate) struct Stack {
    registers: Vec<Value>,
    /// The calls that wait for the running one.
    pub(super) waiting: Vec<Frame>,
}

impl Stack {
    /// Makes room for a call whose registers start at `base`. Earlier windows must not be used again.
    #[inline]
    pub(super) fn open(&mut self, function: &Function, bytecode: &Bytecode, base: usize) -> Frame {
        if base + bytecode.registers > self.registers.len() {
            self.grow(base + bytecode.registers);
        }
        Frame { function, bytecode: ptr::from_ref(bytecode), next: bytecode.instructions.as_ptr(), base }
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.registers.resize(length.max(2 * self.registers.len()), Value::UNIT);
    }

    /// Makes frames for calls that machine code began, and gives the innermost.
    pub(super) fn reopen(&mut self, activations: Vec<Activation>, base: usize) -> Frame {
        let mut innermost: Option<Frame> = None;
        for Activation { function, next, registers } in activations {
            self.waiting.extend(innermost);
            let bytecode = Rc::as_ref(&function).bytecode().expect("compiled functions have bytecode");
            let mut frame = self.open(&function, bytecode, innermost.map_or(base, |caller| caller.end()));
            frame.go_to(next);
            self.registers_of(&frame).iter_mut().zip(registers).for_each(|(register, value)| *register = value);
            innermost = Some(frame);
        }
        innermost.expect("machine code leaves at least one call")
    }

    /// Puts the calls that machine code left in the place of the one that entered it.
    pub(super) fn replace(&mut self, frame: &Frame, activations: Vec<Activation>) -> Frame {
        self.reopen(activations, frame.base)
    }

    /// The frame must be one of this stack's. The window is good until the stack is next used in another way.
    #[inline]
    pub(super) fn window(&mut self, frame: &Frame) -> Window {
        // SAFETY: `open` made room for the frame's registers, and the stack never shrinks.
        unsafe { Window::new(self.registers.as_mut_ptr().add(frame.base), frame.bytecode()) }
    }

    #[inline]
    pub(super) fn registers_of(&mut self, frame: &Frame) -> &mut [Value] {
        &mut self.registers[frame.base..frame.end()]
    }

    /// Ends a call that has failed.
    pub(super) fn abandon(&mut self, frame: &Frame, error: Error) -> Error {
        self.registers_of(frame).fill(Value::UNIT);
        error.passing(Place { function: frame.function().id, span: frame.running().span })
    }
}
