//! The general way to run an instruction that stays within its call. It works for every type.

use smallvec::SmallVec;

use super::Shortcut;
use super::window::Window;
use crate::bytecode::{Instruction, Test};
use crate::error::Result;
use crate::hosts::{self, Host};
use crate::value::{Map, Tag, Value};
use crate::world::World;

impl Window {
    #[inline]
    pub fn see_operands(self, instruction: &Instruction) {
        let tag = |index: usize| instruction.operands.get(index).map_or(Tag::Unit, |&operand| self.peek(operand).tag());
        instruction.feedback.see_operands(tag(0), tag(1));
    }

    #[inline(never)]
    pub fn call_host(self, instruction: &Instruction, host: &Host, world: &mut World) -> Result<()> {
        self.see_operands(instruction);
        if matches!(instruction.shortcut, Shortcut::Member | Shortcut::Field | Shortcut::Index | Shortcut::ListSet)
            && world.has_jit()
        {
            self.see_field(instruction, world);
        }
        let result = match *instruction.operands {
            [only] => host.call(world, &mut [self.take(only)]),
            [first, second] => host.call(world, &mut [self.take(first), self.take(second)]),
            [first, second, third] => host.call(world, &mut [self.take(first), self.take(second), self.take(third)]),
            _ => {
                let arguments = instruction.operands.iter().map(|&operand| self.take(operand));
                host.call(world, &mut SmallVec::<[Value; 6]>::from_iter(arguments))
            }
        }?;
        instruction.feedback.see_result(result.tag());
        self.write(instruction.result, result);
        Ok(())
    }

    /// Records where a constant key is found.
    fn see_field(self, instruction: &Instruction, world: &World) {
        let [whole, key, _] = instruction.leading;
        if key.is_constant() {
            let (whole, key) = (self.peek(whole), self.peek(key));
            let in_object = || world.objects.find(whole)?.fields.position(key);
            if let Some(position) = whole.view::<Map>().map_or_else(in_object, |map| map.keys().position(key)) {
                instruction.feedback.see_key(position as u32);
            }
        }
    }

    #[inline(never)]
    pub fn test(self, instruction: &Instruction, test: Test) -> Result<bool> {
        self.see_operands(instruction);
        let (first, last) = (instruction.leading[0], instruction.operands[instruction.operands.len() - 1]);
        let outcome = hosts::passes(test, self.peek(first), self.peek(last))?;
        self.release_all(instruction);
        Ok(outcome)
    }

    #[inline]
    pub fn release_all(self, instruction: &Instruction) {
        instruction.operands.iter().for_each(|&operand| self.release(operand));
    }

    #[inline(never)]
    pub fn build(self, instruction: &Instruction, tag: Tag) {
        let built = Value::build(tag, instruction.operands.iter().map(|&operand| self.take(operand)));
        instruction.feedback.see_result(built.tag());
        self.write(instruction.result, built);
    }

    #[inline]
    pub fn vacate(self, instruction: &Instruction) {
        let [whole, key, part] = instruction.leading;
        if self.peek(part).tag().is_heap() {
            self.see_operands(instruction);
            let key = self.peek(key).clone();
            self.register(whole).vacate(&key);
        }
    }
}
