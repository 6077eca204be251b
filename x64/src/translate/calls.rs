//! Calls: by name, through values, to methods and to handlers. Each is inlined if it is small.

use std::mem::offset_of;
use std::rc::Rc;

use pat_runtime::Value;
use pat_runtime::bytecode::{Operand, Register};
use pat_runtime::code::{Function, FunctionId, Target};
use pat_runtime::value::{Closure, Tag, Types};
use pat_runtime::world::layout::OBJECT_CLASS;

use super::Translator;
use super::flow::Declined;
use super::ops::Address;
use super::path::{Hold, Path, Slot};
use crate::abi::{DEPTH_RESERVE, MAX_INPUTS_IN_REGISTERS};
use crate::exits::Site;
use crate::helpers;
use crate::ssa::{Check, Condition, IntOp, Kind, Width, Word};
use crate::version::{Inputs, Version};

/// Sizes are in instructions that have run. A tiny function is no larger than the code that would call it.
const TINY: usize = 8;
const MAX_INLINED_FUNCTION: usize = 48;
const MAX_INLINED_IN_ALL: usize = 400;
/// The same for frugal code, which inlines no recursion either.
const FRUGALLY_INLINED: usize = 50;
const MAX_INLINED_DEPTH: usize = 8;
/// In a larger function, a count or two cost less than compiling another version would.
const MAX_BORROWER: usize = 120;
const _: () = assert!(MAX_INLINED_DEPTH < DEPTH_RESERVE);

#[derive(Clone, Copy)]
enum Input {
    Operand(Operand),
    Constant(Slot),
}

fn passed(operands: &[Operand]) -> impl Iterator<Item = Input> {
    operands.iter().copied().map(Input::Operand)
}

impl Translator<'_> {
    pub(super) fn call_directly(&mut self, id: FunctionId) {
        let function = self.world.code.function(id).clone();
        self.call_function(&function, passed(&self.instruction().operands).collect());
    }

    fn call_function(&mut self, function: &Rc<Function>, inputs: Vec<Input>) {
        self.step();
        if self.should_inline(function) {
            return self.inline(function, inputs);
        }
        self.assemble_operands();
        let is_small = function.bytecode().is_none_or(|bytecode| bytecode.instructions.len() <= MAX_BORROWER);
        let may_lend = is_small && inputs.len() <= MAX_INPUTS_IN_REGISTERS;
        let (lendable, uncounted) = if may_lend { self.lendable(&inputs) } else { (0, 0) };
        let version = self.driver.version(function, lendable, uncounted);
        let pass = |(index, &input): (usize, &Input)| match input {
            _ if may_lend && (version.lent & lendable) >> index & 1 == 1 => self.peek_input(input),
            Input::Operand(operand) => self.take(operand),
            Input::Constant(slot) => self.retain(slot),
        };
        let inputs: Vec<Slot> = inputs.iter().enumerate().map(pass).collect();
        self.discard_operands(&self.instruction().operands);
        let returned = self.call_version(Word::Known(Rc::as_ptr(&version) as i64), &inputs);
        self.give_returned(&returned);
    }

    fn peek_input(&mut self, input: Input) -> Slot {
        match input {
            Input::Operand(operand) => self.peek(operand),
            Input::Constant(slot) => slot,
        }
    }

    /// The inputs that something will keep alive throughout the call, and those that have no count.
    fn lendable(&mut self, inputs: &[Input]) -> (Inputs, Inputs) {
        let moved = self.moved_registers(&self.instruction().operands);
        let (mut lendable, mut uncounted) = (0, 0);
        for (index, &input) in inputs.iter().enumerate() {
            let slot = self.peek_input(input);
            if !slot.may_be_counted() {
                uncounted |= 1 << index;
            } else if !matches!(slot.hold, Hold::Lent(lender) if moved.contains(&lender)) {
                lendable |= 1 << index;
            }
        }
        (lendable, uncounted)
    }

    /// Calls the version at this address, and gives the words that it returns.
    fn call_version(&mut self, version: Word, inputs: &[Slot]) -> Vec<Word> {
        let mut words = vec![version];
        match inputs.len() {
            ..=MAX_INPUTS_IN_REGISTERS => words.extend(inputs.iter().flat_map(|slot| [slot.head, slot.payload])),
            _ => words.push(self.in_scratch(inputs)),
        }
        let returned = self.push(Kind::CallFunction(self.calls.len() as u32 - 1), &words, 2, None);
        self.path().forget_the_world();
        returned
    }

    fn should_inline(&mut self, function: &Function) -> bool {
        let Some(bytecode) = function.bytecode() else { return false };
        let is_thorough = self.is_thorough || super::is_integer_code(bytecode);
        let counts = |instruction: &&pat_runtime::bytecode::Instruction| is_thorough || instruction.feedback.has_run();
        let size = bytecode.instructions.iter().filter(counts).count();
        let recursions = self.calls.iter().filter(|call| call.site.function.id == function.id).count();
        let is_within = |budget: usize| self.inlined_size + size <= if size <= TINY { 2 * budget } else { budget };
        let mut fits = size < MAX_INLINED_FUNCTION
            && recursions <= 1
            && is_within(MAX_INLINED_IN_ALL)
            && self.calls.len() <= MAX_INLINED_DEPTH;
        if fits && self.is_frugal && (recursions > 0 || !is_within(FRUGALLY_INLINED)) {
            (fits, self.out.graph.is_provisional) = (false, true);
        }
        self.inlined_size += if fits { size + 1 } else { 0 };
        fits
    }

    fn inline(&mut self, function: &Rc<Function>, inputs: Vec<Input>) {
        let base = self.register(self.bytecode().registers as Register);
        for (register, input) in (base..).zip(inputs) {
            match input {
                Input::Operand(operand) => self.transfer(operand, register),
                Input::Constant(slot) => self.path().set(register, slot),
            }
        }
        self.discard_operands(&self.instruction().operands);
        self.out.inlined.push(function.clone());
        self.walk(Site { function: function.clone(), position: 0, base });
    }

    pub(super) fn leave_call(&mut self) {
        let operand = self.instruction().operands[0];
        let [.., caller, _] = &self.calls[..] else {
            self.assemble_operands();
            let result = self.take(operand);
            self.push(Kind::Return, &[result.head, result.payload], 0, None);
            return self.path = None;
        };
        self.transfer(operand, caller.site.base + caller.site.instruction().result);
        let callee = self.calls.pop();
        self.go_on();
        self.calls.extend(callee);
    }

    pub(super) fn capture(&mut self) {
        let (closure, index) = (self.operand(0), self.operand(1).payload);
        let address = self.element(closure.payload, index, size_of::<Value>()).next_value();
        let captured = self.load_result(address, Types::ALL, closure.hold);
        self.give(captured);
    }

    /// The function that a closure runs, if it is one that takes this many arguments.
    fn function_of(&mut self, target: Target, arguments: usize) -> Option<Rc<Function>> {
        let Target::Function(id) = target else { return None };
        Some(self.world.code.function(id).clone()).filter(|function| function.parameters == arguments)
    }

    /// Calls a closure that is known while compiling, unless the call is bound to fail.
    fn call_known(&mut self, closure: Closure, mut inputs: Vec<Input>) {
        if let Some(function) = self.function_of(closure.target(), inputs.len()) {
            inputs.extend(function.has_captures.then(|| Input::Constant(self.keep(closure.into()))));
            self.call_function(&function, inputs);
        }
    }

    /// Translates `body` for each choice whose conditions, any of which will do, select it. If none does, that exits
    /// at first, and is left to the host once it has proved common.
    fn dispatch<T>(&mut self, choices: Vec<(Vec<Condition>, T)>, body: impl Fn(&mut Self, T)) {
        let mut remaining: usize = choices.iter().map(|choice| choice.0.len()).sum();
        let mut declined = Vec::new();
        for (conditions, choice) in choices {
            let mut selected: Vec<Path> = Vec::new();
            for condition in conditions {
                remaining -= 1;
                if self.path.is_some() && remaining == 0 && self.is_bold() {
                    self.guard(condition);
                    selected.extend(self.path.take());
                } else if self.path.is_some() {
                    let other = self.split(condition);
                    selected.extend(self.path.take());
                    self.path = other;
                }
            }
            let others = self.path.take();
            self.join(selected);
            if self.path.is_some() {
                body(self, choice);
            }
            declined.extend(self.path.take());
            self.join(Vec::from_iter(others));
        }
        declined.extend(self.path.take());
        self.join(declined);
    }

    /// `f(...)`, or if `accepts_names`, `apply(f, ...)`.
    pub(super) fn call_value(&mut self, accepts_names: bool) {
        let (callee, arguments) = self.instruction().operands.split_first().expect("a call has a callee");
        // Passing the closure last must not change which of its uses moves it.
        if arguments.iter().any(|argument| argument.register().is_some() && argument.register() == callee.register()) {
            return;
        }
        if let Some(closure) = self.operand(0).as_constant().and_then(|constant| constant.view::<Closure>().cloned()) {
            return self.call_known(closure, passed(arguments).collect());
        }
        let seen = self.instruction().feedback.keys().unwrap_or_default();
        let functions: Vec<Rc<Function>> =
            seen.iter().map(|&id| self.world.code.function(FunctionId(id)).clone()).collect();
        self.case(&[Types::of(Tag::Closure)], |this| {
            let target = this.target();
            // A closure that this code has built needs no bet, however many others the instruction has seen.
            let built = target.known().map(|target| this.function_of(Target::decode(target), arguments.len()));
            let functions = built.map_or_else(|| functions.clone(), Vec::from_iter);
            let runs = |function: &Function| Check::Equal.of(target, Target::Function(function.id).encode());
            let choices = functions.iter().map(|function| (vec![runs(function)], function));
            this.dispatch(choices.collect(), |this, function| {
                let closure = function.has_captures.then_some(Input::Operand(*callee));
                this.call_function(function, passed(arguments).chain(closure).collect());
            });
            this.attempt(|this, declined| this.call_any(declined).map(|returned| this.give_returned(&returned)));
        });
        if accepts_names && self.path.is_some() {
            let constant = self.operand(0).as_constant().map(|name| vec![Value::clone(&name)]);
            self.call_by_name(
                constant.unwrap_or_else(|| functions.iter().map(|f| f.name().into()).collect()),
                arguments,
            );
        }
    }

    /// Where a closure says what it runs.
    pub(super) fn target_address(&mut self, closure: Word) -> Address {
        self.element(closure, Word::Known(0), size_of::<Value>()).payload()
    }

    /// What the first operand, a closure, runs.
    fn target(&mut self) -> Word {
        let closure = self.operand(0).payload;
        let address = self.target_address(closure);
        self.load_once(Width::Word, address, false)
    }

    /// Calls the first operand, a closure, if it runs any function that has machine code.
    fn call_any(&mut self, declined: &mut Declined) -> Option<Vec<Word>> {
        let arguments = Some(&self.instruction().operands[1..]).filter(|rest| rest.len() < MAX_INPUTS_IN_REGISTERS)?;
        self.assemble_operands();
        let target = self.target();
        let find = Kind::CallHelper(helpers::find_version as *const () as usize);
        let version = self.push(find, &[Word::World, target, Word::Known(arguments.len() as i64)], 1, None)[0];
        self.require(declined, !Check::Equal.of(version, 0))?;
        self.step();
        // The closure always follows the arguments, but only a function that takes it gets a count to give up.
        let (closure, closures) = (self.operand(0), Address::of(version, offset_of!(Version, closures)));
        let count = Address::of(closure.payload, 0);
        let [before, more] = [count, closures].map(|address| self.load(Width::Word, address, false));
        let after = self.int(IntOp::Add, before, more);
        self.store(Width::Word, count, after);
        let inputs = Vec::from_iter(arguments.iter().map(|&operand| self.take(operand)).chain([closure]));
        self.discard_operands(&self.instruction().operands);
        Some(self.call_version(version, &inputs))
    }

    pub(super) fn try_call(&mut self) {
        self.case(&[Types::of(Tag::Closure)], |this| {
            this.attempt(|this, declined| {
                let returned = this.call_any(declined)?;
                let caught = this.push(Kind::CallHelper(helpers::caught as *const () as usize), &returned, 2, None);
                this.give_returned(&caught);
                None
            });
        });
    }

    fn call_by_name(&mut self, names: Vec<Value>, arguments: &[Operand]) {
        let resolve = |name: Value| Some((self.world.code.named(&name)?, self.world.code.intern(name)));
        let named: Vec<(Closure, Value)> = names.into_iter().filter_map(resolve).collect();
        if !named.is_empty() {
            self.case(&[Types::TEXT], |this| {
                this.guard_epoch();
                let given = this.operand(0);
                let choice = |(closure, name)| (vec![this.identical(given, Slot::constant(&name))], closure);
                let choices = named.into_iter().map(choice).collect();
                this.dispatch(choices, |this, closure| this.call_known(closure, passed(arguments).collect()));
            });
        }
    }

    pub(super) fn send(&mut self) {
        let operands = &self.instruction().operands;
        let Some(name) = self.operand(1).as_constant() else { return };
        let mut methods: Vec<(Vec<u32>, Closure)> = Vec::new();
        for class in self.instruction().feedback.keys().unwrap_or_default() {
            let Some(method) = self.world.objects.methods(class).and_then(|methods| methods.get(&*name)) else {
                continue;
            };
            match methods.iter_mut().find(|(_, known)| known.as_ref().is_identical(method.as_ref())) {
                Some((classes, _)) => classes.push(class),
                None => methods.push((vec![class], method.clone())),
            }
        }
        if methods.is_empty() || name.as_str() == Some("set") {
            return;
        }
        self.case(&[Types::TEXT], |this| {
            this.guard_epoch();
            let object = this.find_object();
            let class = this.load_once(Width::Half, Address::of(object, OBJECT_CLASS), true);
            let is_class = |id: u32| Check::Equal.of(class, i64::from(id));
            let choices = methods.into_iter().map(|(ids, method)| (ids.into_iter().map(is_class).collect(), method));
            this.dispatch(choices.collect(), |this, method| {
                this.call_known(method, passed(&operands[..1]).chain(passed(&operands[2..])).collect());
            });
        });
    }

    /// An event that has one handler, or none.
    pub(super) fn emit_event(&mut self) {
        let Some(event) = self.operand(0).as_constant().filter(|event| event.as_str().is_some()) else { return };
        let handlers = self.world.handlers.of(&event).cloned().unwrap_or_default();
        if handlers.len() > 1 || !self.is_bold() {
            return;
        }
        self.guard_epoch();
        let Some(handler) = handlers.get(0).and_then(|handler| handler.cast().ok()) else { return self.give_unit() };
        let no_data = Input::Constant(Slot::constant(&Value::UNIT));
        self.call_known(handler, passed(&self.instruction().operands).chain([no_data]).take(2).collect());
    }
}
