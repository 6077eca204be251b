//! Writes a function's bytecode from its IR.

mod expression;
mod pattern;
mod statement;
mod update;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use pat_compiler::ir::{self, Span};

use super::{Action, Bytecode, Draft, Label, Line, Operand, Register, Test, assemble, dismantle, ownership, vacate};
use crate::code::{Code, Function};
use crate::error::{Result, fail};
use crate::hosts;
use crate::value::{Types, Value};

/// The most that a function's labels times its registers may come to. Liveness takes a bit for each.
const MAX_AREA: usize = 1 << 31;

pub(crate) fn generate(function: &Function, code: &mut Code) -> Result<Bytecode> {
    let source = function.ir();
    let variables = source.variables.len() + usize::from(function.has_captures);
    let mut generator = Generator {
        function,
        code,
        lines: Vec::new(),
        constants: Vec::new(),
        constant_indices: HashMap::new(),
        next_temporary: variables as Register,
        registers: variables,
        bound: Some(FixedBitSet::with_capacity(variables)),
        bound_at: Vec::new(),
        loops: Vec::new(),
        prefetched: None,
    };
    generator.prologue();
    generator.block(&source.body);
    generator.return_constant(Value::UNIT);
    generator.finish()
}

struct Generator<'a> {
    function: &'a Function,
    code: &'a mut Code,
    lines: Vec<Line>,
    constants: Vec<Value>,
    constant_indices: HashMap<[u64; 2], usize>,
    /// Temporaries are a stack.
    next_temporary: Register,
    registers: usize,
    /// The variables that are bound however this point is reached, or `None` if it cannot be.
    bound: Option<FixedBitSet>,
    /// The same for each label that is still ahead.
    bound_at: Vec<Option<FixedBitSet>>,
    /// Where `continue` and `break` go in each enclosing loop.
    loops: Vec<(Label, Label)>,
    /// An expression that has been evaluated just ahead of its turn, and its value.
    prefetched: Option<(*const ir::Expression, Operand)>,
}

impl Generator<'_> {
    fn prologue(&mut self) {
        let source = self.function.ir();
        (0..source.parameters).for_each(|parameter| self.mark_bound(parameter));
        for index in 0..source.captures {
            let operands = vec![Operand::of_register(source.parameters), self.constant(i64::from(index))];
            self.host("$capture", operands, self.register_of(source.parameters + index), Span::default());
        }
    }

    fn finish(mut self) -> Result<Bytecode> {
        let (labels, spare) = (self.bound_at.len(), self.registers as Register);
        let registers = self.registers + 1;
        if labels.saturating_mul(registers) > MAX_AREA || registers.max(self.constants.len()) > Operand::LIMIT / 2 {
            fail!("`{}` is too large to run; split it into smaller functions", self.function.name());
        }
        let unbound = self.constant(Value::UNBOUND);
        let live_at = ownership::live_at_labels(&self.lines, labels, registers);
        let live_at_repeats = ownership::live_at_repeats(&self.lines, &live_at);
        let lines = ownership::assign(self.lines.split_off(0), &live_at, registers, self.function.inputs(), unbound);
        let lines = vacate::insert(lines, spare, &self.constants.clone(), |text| self.text(text));
        let lines = dismantle::insert(lines, &self.constants);
        let instructions = assemble(lines, labels, self.code.patience_with(self.function).iterations);
        Ok(Bytecode { instructions, constants: self.constants.into(), registers, live_at_repeats })
    }

    /// The closure, if there is one, comes between the parameters and the other variables.
    fn register_of(&self, variable: ir::Variable) -> Register {
        variable + u32::from(self.function.has_captures && variable as usize >= self.function.parameters)
    }

    fn temporary(&mut self) -> Register {
        self.next_temporary += 1;
        self.registers = self.registers.max(self.next_temporary as usize);
        self.next_temporary - 1
    }

    /// Frees the temporaries that `write` takes.
    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let mark = self.next_temporary;
        write(self);
        self.next_temporary = mark;
    }

    fn constant(&mut self, value: impl Into<Value>) -> Operand {
        let value = value.into();
        let index = *self.constant_indices.entry(value.words()).or_insert(self.constants.len());
        if index == self.constants.len() {
            self.constants.push(value);
        }
        Operand::of_constant(index)
    }

    fn text(&mut self, text: &str) -> Operand {
        let text = self.code.intern(text.into());
        self.constant(text)
    }

    fn emit(&mut self, action: Action, operands: Vec<Operand>, result: Register, span: Span) {
        if self.bound.is_some() {
            self.lines.push(Line::Do(Draft { action, result, operands, span }));
        }
        if matches!(action, Action::Jump(_) | Action::Repeat(_) | Action::Return) {
            self.bound = None;
        }
    }

    fn host(&mut self, name: &str, operands: Vec<Operand>, result: Register, span: Span) {
        self.emit(Action::Host(hosts::internal(name)), operands, result, span);
    }

    /// Calls a host into a new temporary.
    fn host_value(&mut self, name: &str, operands: Vec<Operand>, span: Span) -> Operand {
        let result = self.temporary();
        self.host(name, operands, result, span);
        Operand::of_register(result)
    }

    fn copy(&mut self, operand: Operand, result: Register) {
        if operand.register() != Some(result) {
            self.emit(Action::Move, vec![operand], result, Span::default());
        }
    }

    fn return_value(&mut self, value: Operand) {
        self.emit(Action::Return, vec![value], 0, Span::default());
    }

    fn return_constant(&mut self, value: Value) {
        let value = self.constant(value);
        self.return_value(value);
    }

    /// Calls a host that always fails.
    fn raise(&mut self, name: &str, operands: Vec<Operand>, span: Span) {
        self.scoped(|this| {
            let never = this.host_value(name, operands, span);
            this.return_value(never);
        });
    }

    fn label(&mut self) -> Label {
        self.bound_at.push(None);
        self.bound_at.len() as Label - 1
    }

    /// Notes that control may pass from here to the label.
    fn reach(&mut self, label: Label) {
        match (&mut self.bound_at[label as usize], &self.bound) {
            (Some(there), Some(here)) => there.intersect_with(here),
            (there @ None, here) => there.clone_from(here),
            (Some(_), None) => {}
        }
    }

    fn place(&mut self, label: Label) {
        self.reach(label);
        self.bound = self.bound_at[label as usize].take();
        self.lines.push(Line::Label(label));
    }

    fn jump(&mut self, to: Label) {
        self.reach(to);
        self.emit(Action::Jump(to), Vec::new(), 0, Span::default());
    }

    fn branch(&mut self, test: Test, operands: Vec<Operand>, when: bool, to: Label, span: Span) {
        self.reach(to);
        self.emit(Action::Branch { test, when, to }, operands, 0, span);
    }

    fn mark_bound(&mut self, register: Register) {
        self.bound.iter_mut().for_each(|bound| bound.insert(register as usize));
    }

    /// Writes `otherwise`, which must not fall through, for the case that the variable is unbound.
    fn read_or(&mut self, variable: ir::Variable, otherwise: impl FnOnce(&mut Self)) -> Operand {
        let register = self.register_of(variable);
        let operand = Operand::of_register(register);
        if self.bound.as_ref().is_some_and(|bound| !bound[register as usize]) {
            let bound = self.label();
            self.branch(Test::Is(Types::UNBOUND), vec![operand], false, bound, Span::default());
            otherwise(self);
            self.place(bound);
            self.mark_bound(register);
        }
        operand
    }

    fn read(&mut self, variable: ir::Variable, span: Span) -> Operand {
        self.read_or(variable, |this| {
            let name = this.text(&this.function.ir().variables[variable as usize]);
            this.raise("$unbound", vec![name], span);
        })
    }
}
