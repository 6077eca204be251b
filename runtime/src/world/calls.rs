//! Calls from Rust into PatLang, on whichever tier has the function.

use smallvec::SmallVec;

use super::{COMPILER_STACK, World};
use crate::bytecode::Bytecode;
use crate::code::{Function, FunctionId, Target};
use crate::error::{Error, Fault, Result, fail, suggestion};
use crate::interpreter;
use crate::value::{Closure, Text, Value};

/// How deeply calls may nest. Both tiers count exactly, so they fail at the same call.
pub const MAX_DEPTH: usize = 250_000;

impl World {
    /// Calls a closure, or a function by its name as text.
    pub fn call(&mut self, function: &Value, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        let closure = self.closure(function)?;
        self.call_closure(&closure, arguments)
    }

    pub fn call_named(&mut self, name: &str, arguments: Vec<Value>) -> Result<Value> {
        self.call(&name.into(), arguments)
    }

    /// What a host means by a function: a closure, or a function's name as text.
    pub fn closure(&mut self, function: &Value) -> Result<Closure> {
        if let Some(closure) = function.view().cloned().or_else(|| self.code.named(function)) {
            return Ok(closure);
        }
        match function.view::<Text>() {
            Some(name) => fail!("there is no function called `{name}`{}", suggestion(name, self.code.names())),
            None => fail!("{} is not a function", function.describe()),
        }
    }

    pub fn call_closure(&mut self, closure: &Closure, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        let mut inputs = SmallVec::<[Value; 6]>::new();
        arguments.into_iter().for_each(|argument| inputs.push(argument));
        match closure.target() {
            Target::Function(id) => {
                let function = self.function(id);
                check_count(function.name(), function.parameters, Some(function.parameters), inputs.len())?;
                if function.has_captures {
                    inputs.push(closure.clone().into());
                }
                self.call_function(id, &mut inputs)
            }
            Target::Host(id) => {
                let host = id.host();
                check_count(host.name, host.min_arguments(), host.max_arguments(), inputs.len())?;
                self.counted(|world| host.call(world, &mut inputs))
            }
        }
    }

    /// There must be as many inputs as the function takes. They are moved out, unless the call is too deep.
    pub(crate) fn call_function(&mut self, id: FunctionId, inputs: &mut [Value]) -> Result<Value> {
        self.counted(|world| world.run_function(id, inputs))
    }

    /// The same, for a call that is already counted and has room on the machine's stack.
    pub fn run_function(&mut self, id: FunctionId, inputs: &mut [Value]) -> Result<Value> {
        let function = self.function(id);
        let native = if function.count_call() { self.offer_call(id, inputs) } else { None };
        native.unwrap_or_else(|| interpreter::interpret(self, function, inputs))
    }

    /// Runs `call` one level deeper.
    #[inline]
    pub fn counted(&mut self, call: impl FnOnce(&mut World) -> Result<Value>) -> Result<Value> {
        self.enter_call()?;
        let result = self.with_room(0, call);
        self.calls_left += 1;
        result
    }

    #[inline]
    pub(crate) fn enter_call(&mut self) -> Result<()> {
        self.allow_step()?;
        self.calls_left = self.calls_left.checked_sub(1).ok_or_else(|| too_deep(self.watch.limits_depth))?;
        self.count_step();
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn offer_call(&mut self, id: FunctionId, inputs: &mut [Value]) -> Option<Result<Value>> {
        let function = self.code.function(id).clone();
        let Some(jit) = self.jit() else {
            function.countdown.set(u32::MAX);
            return None;
        };
        jit.call(self, &function, inputs)
    }

    /// The reference does not borrow the world, and so is only for code that runs inside a call on it.
    #[inline]
    pub(crate) fn function<'w>(&mut self, id: FunctionId) -> &'w Function {
        // SAFETY: a world neither unloads a function nor is dropped while a call on it is under way.
        unsafe { &*std::rc::Rc::as_ptr(self.code.function(id)) }
    }

    #[inline]
    pub fn bytecode<'f>(&mut self, function: &'f Function) -> Result<&'f Bytecode> {
        function.bytecode().map_or_else(|| self.first_bytecode(function), Ok)
    }

    #[cold]
    fn first_bytecode<'f>(&mut self, function: &'f Function) -> Result<&'f Bytecode> {
        self.with_room(COMPILER_STACK, |world| world.code.generate(function))
    }
}

#[cold]
fn too_deep(is_budget: bool) -> Error {
    if is_budget {
        return Fault::OutOfDepth.into();
    }
    Error::raised(format!("stack overflow: calls nest more than {MAX_DEPTH} deep; is there a recursion with no end?"))
}

#[inline]
fn check_count(name: &str, min: usize, max: Option<usize>, given: usize) -> Result<()> {
    if given >= min && max.is_none_or(|max| given <= max) {
        return Ok(());
    }
    let wanted = match max {
        Some(max) if max == min => format!("{min}"),
        Some(max) => format!("{min} to {max}"),
        None => format!("at least {min}"),
    };
    let plural = if max.unwrap_or(min) == 1 { "" } else { "s" };
    fail!("`{name}` takes {wanted} argument{plural}, but was given {given}")
}
