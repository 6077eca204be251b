//! The registers and constants of the running call.

use crate::bytecode::{Bytecode, Operand, Register};
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) struct Window {
    registers: *mut Value,
    constants: *const Value,
}

impl Window {
    /// # Safety
    /// `registers` must point to as many values as the bytecode uses. While the window is in use they must stay
    /// where they are, it must be given only that bytecode's operands and results, and a value that it has lent
    /// must not be used once its register has been taken from, released or written.
    #[inline]
    pub unsafe fn new(registers: *mut Value, bytecode: &Bytecode) -> Window {
        Window { registers, constants: bytecode.constants.as_ptr() }
    }

    #[inline]
    pub fn peek<'a>(self, operand: Operand) -> &'a Value {
        let values = std::hint::select_unpredictable(operand.is_constant(), self.constants, self.registers);
        // SAFETY: the operand is the bytecode's own, so it is in bounds.
        unsafe { &*values.add(operand.index()) }
    }

    /// The operand must not be a constant.
    #[inline]
    pub fn register<'a>(self, operand: Operand) -> &'a mut Value {
        debug_assert!(!operand.is_constant());
        // SAFETY: the operand is one of the bytecode's own registers, so it is in bounds.
        unsafe { &mut *self.registers.add(operand.index()) }
    }

    /// The register, if the operand moves it.
    #[inline]
    fn moved<'a>(self, operand: Operand) -> Option<&'a mut Value> {
        operand.moves().then(|| self.register(operand))
    }

    /// Moves or copies the value, as the operand says.
    #[inline]
    pub fn take(self, operand: Operand) -> Value {
        self.moved(operand).map_or_else(|| self.peek(operand).clone(), Value::take)
    }

    /// Finishes with an operand that was only looked at.
    #[inline]
    pub fn release(self, operand: Operand) {
        if let Some(value) = self.moved(operand).filter(|value| value.tag().is_heap()) {
            *value = Value::UNIT;
        }
    }

    /// The register is dead, so there is nothing in it to drop.
    #[inline]
    pub fn write(self, register: Register, value: Value) {
        // SAFETY: the register is the bytecode's own, so it is in bounds.
        unsafe {
            let slot = self.registers.add(register as usize);
            debug_assert!(!(*slot).tag().is_heap(), "a dead register holds a reference");
            slot.write(value);
        }
    }
}
