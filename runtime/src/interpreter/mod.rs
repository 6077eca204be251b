//! The interpreter. It runs everything, on every platform, and records what it sees for the JIT.
//!
//! Calls between interpreted functions take no machine stack. A call that comes from a host or from machine code
//! starts a new run, with a [`Stack`] of its own.

mod general;
mod shortcut;
mod stack;
mod window;

use std::rc::Rc;

pub(crate) use shortcut::Shortcut;
pub(crate) use stack::Stack;

use crate::bytecode::{Action, Instruction, Operand};
use crate::code::{Function, FunctionId, Target};
use crate::error::Result;
use crate::jit::LoopOutcome;
use crate::number::Arithmetic;
use crate::value::{Closure, Tag, Value};
use crate::world::World;
use stack::Frame;
use window::Window;

/// A call that machine code hands over to the interpreter.
pub struct Activation {
    pub function: Rc<Function>,
    /// The position to go on from. In all but the innermost call, the instruction before it awaits a result.
    pub next: usize,
    pub registers: Vec<Value>,
}

/// Runs a call that is already counted against the depth limit, and moves the inputs out.
pub fn interpret(world: &mut World, function: &Function, inputs: &mut [Value]) -> Result<Value> {
    let bytecode = world.bytecode(function).inspect_err(|_| inputs.fill(Value::UNIT))?;
    with_spare_stack(world, |world, stack| {
        let frame = stack.open(function, bytecode, 0);
        stack.registers_of(&frame)[..inputs.len()].swap_with_slice(inputs);
        run(world, stack, frame)
    })
}

/// Finishes calls, outermost first, of which only the first is counted against the depth limit so far.
pub fn resume(world: &mut World, activations: Vec<Activation>) -> Result<Value> {
    with_spare_stack(world, |world, stack| {
        world.calls_left -= activations.len() - 1;
        let frame = stack.reopen(activations, 0);
        run(world, stack, frame)
    })
}

fn with_spare_stack<T>(world: &mut World, work: impl FnOnce(&mut World, &mut Stack) -> T) -> T {
    let mut stack = world.spare_stacks.pop().unwrap_or_default();
    let result = work(world, &mut stack);
    world.spare_stacks.push(stack);
    result
}

/// Why the running call has stopped.
enum Stop {
    Returned(Value),
    /// It has had an error of its own, or from something that it called.
    Failed(crate::Error),
    /// Machine code finished it.
    Finished(Result<Value>),
}

fn run(world: &mut World, stack: &mut Stack, mut frame: Frame) -> Result<Value> {
    let mut result = match run_calls(world, stack, &mut frame) {
        Stop::Returned(value) => return Ok(value),
        Stop::Failed(error) => Err(stack.abandon(&frame, error)),
        Stop::Finished(result) => result,
    };
    while let Some(caller) = stack.waiting.pop() {
        world.calls_left += 1;
        result = result.map_err(|error| stack.abandon(&caller, error));
    }
    result
}

/// Runs until the outermost call ends or any fails, and leaves `last` at the call that did.
fn run_calls(world: &mut World, stack: &mut Stack, last: &mut Frame) -> Stop {
    let (mut frame, mut window): (Frame, Window);
    macro_rules! switch_to {
        ($frame:expr) => {{
            frame = $frame;
            window = stack.window(&frame);
            world.marker.interpreting(frame.function().id);
        }};
    }
    switch_to!(*last);
    macro_rules! attempt {
        ($result:expr) => {
            match $result {
                Ok(value) => value,
                Err(error) => {
                    *last = frame;
                    return Stop::Failed(error);
                }
            }
        };
    }
    macro_rules! branch {
        ($instruction:ident, $jumps:expr, $distance:expr) => {{
            if $jumps {
                $instruction.feedback.see_branch(true);
                frame.next = frame.next.wrapping_offset($distance as isize);
            } else {
                $instruction.feedback.see_branch(false);
            }
            continue;
        }};
    }
    macro_rules! call {
        ($id:expr, $operands:expr, $closure:expr) => {{
            switch_to!(attempt!(call(world, stack, frame, $id, $operands, $closure)));
            continue;
        }};
    }
    loop {
        let instruction = frame.advance();
        match instruction.shortcut {
            Shortcut::Move => {
                window.write(instruction.result, window.take(instruction.leading[0]));
                continue;
            }
            Shortcut::Jump(by) => {
                frame.next = frame.next.wrapping_offset(by as isize);
                continue;
            }
            Shortcut::Truthy(when, by) if let Some(is) = window.truthy(instruction) => {
                branch!(instruction, is == when, by)
            }
            Shortcut::Equal(when, by) if let Some(is) = window.equal(instruction) => {
                branch!(instruction, is == when, by)
            }
            Shortcut::Less(when, by) if let Some(is) = window.compare(instruction, i64::lt) => {
                branch!(instruction, is == when, by)
            }
            Shortcut::LessOrEqual(when, by) if let Some(is) = window.compare(instruction, i64::le) => {
                branch!(instruction, is == when, by)
            }
            Shortcut::Greater(when, by) if let Some(is) = window.compare(instruction, i64::gt) => {
                branch!(instruction, is == when, by)
            }
            Shortcut::GreaterOrEqual(when, by) if let Some(is) = window.compare(instruction, i64::ge) => {
                branch!(instruction, is == when, by)
            }
            Shortcut::HasLength(when, by) if let Some(is) = window.has_length(instruction) => {
                branch!(instruction, is == when, by)
            }
            Shortcut::Member if window.member(instruction) => continue,
            Shortcut::Add if window.arithmetic(instruction, Arithmetic::Add) => continue,
            Shortcut::Subtract if window.arithmetic(instruction, Arithmetic::Subtract) => continue,
            Shortcut::Multiply if window.arithmetic(instruction, Arithmetic::Multiply) => continue,
            Shortcut::Divide if window.arithmetic(instruction, Arithmetic::Divide) => continue,
            Shortcut::Remainder if window.arithmetic(instruction, Arithmetic::Remainder) => continue,
            Shortcut::FloorDivide if window.floor_divide(instruction) => continue,
            Shortcut::Bitwise(operator) if window.on_ints(instruction, |a, b| operator.on_ints(a, b)) => continue,
            Shortcut::Index if window.index(instruction) => continue,
            Shortcut::Length if window.length(instruction) => continue,
            Shortcut::ListSet if window.list_set(instruction) => continue,
            Shortcut::ListPush if window.list_push(instruction) => continue,
            Shortcut::Capture if window.capture(instruction) => continue,
            Shortcut::Global if window.global(instruction, world) => continue,
            Shortcut::VacateCell if window.vacate_nothing(instruction) => continue,
            Shortcut::Once if instruction.feedback.result().contains(Tag::Bool) => continue,
            Shortcut::CallValue | Shortcut::Send
                if let Some((id, skipped, closure)) = dynamic_callee(world, window, instruction) =>
            {
                let (before, after) = (&instruction.operands[..skipped], &instruction.operands[skipped + 1..]);
                call!(id, before.iter().chain(after), Some(closure))
            }
            _ => {}
        }
        let returned = match instruction.action {
            Action::Call(id) => {
                window.see_operands(instruction);
                call!(id, instruction.operands.iter(), None)
            }
            Action::Return => window.take(instruction.leading[0]),
            Action::Repeat(start) => {
                attempt!(world.allow_step());
                let countdown = &instruction.feedback.countdown;
                let outcome = match countdown.get().checked_sub(1) {
                    Some(left) => {
                        countdown.set(left);
                        world.count_step();
                        frame.go_to(start as usize);
                        continue;
                    }
                    None => offer_loop(world, stack, frame),
                };
                match outcome {
                    LoopOutcome::Finished(Ok(value)) => value,
                    LoopOutcome::Finished(failure) => return Stop::Finished(failure),
                    LoopOutcome::Declined => {
                        world.count_step();
                        frame.go_to(start as usize);
                        window = stack.window(&frame);
                        continue;
                    }
                    LoopOutcome::Left(activations) => {
                        world.calls_left -= activations.len() - 1;
                        switch_to!(stack.replace(&frame, activations));
                        continue;
                    }
                }
            }
            Action::Branch { test, when, to } => {
                let jumps = attempt!(window.test(instruction, test)) == when;
                instruction.feedback.see_branch(jumps);
                if jumps {
                    frame.go_to(to as usize);
                }
                continue;
            }
            action => {
                match action {
                    Action::Host(host) => {
                        attempt!(window.call_host(instruction, host, world));
                        // It may have called back.
                        world.marker.interpreting(frame.function().id);
                    }
                    Action::Drop => window.release_all(instruction),
                    Action::Build(tag) => window.build(instruction, tag),
                    Action::Vacate => window.vacate(instruction),
                    _ => unreachable!("the shortcut for this action always applies"),
                }
                continue;
            }
        };
        let Some(caller) = stack.waiting.pop() else { return Stop::Returned(returned) };
        world.calls_left += 1;
        switch_to!(caller);
        receive(window, frame.running(), returned);
    }
}

#[inline]
fn receive(window: Window, call: &Instruction, result: Value) {
    call.feedback.see_result(result.tag());
    window.write(call.result, result);
}

/// Gives the frame to go on with: the callee's, or the caller's again if machine code made the call.
#[inline(always)]
fn call<'a>(
    world: &mut World,
    stack: &mut Stack,
    caller: Frame,
    id: FunctionId,
    operands: impl Iterator<Item = &'a Operand>,
    closure: Option<Closure>,
) -> Result<Frame> {
    let function = world.function(id);
    let bytecode = world.bytecode(function)?;
    world.enter_call()?;
    let callee = stack.open(function, bytecode, caller.end());
    let (from, to) = (stack.window(&caller), stack.window(&callee));
    (0..).zip(operands).for_each(|(register, &operand)| to.write(register, from.take(operand)));
    if let Some(closure) = closure.filter(|_| function.has_captures) {
        to.write(function.parameters as u32, closure.into());
    }
    if function.count_call()
        && let Some(result) = world.offer_call(id, &mut stack.registers_of(&callee)[..function.inputs()])
    {
        world.calls_left += 1;
        receive(stack.window(&caller), caller.running(), result?);
        return Ok(caller);
    }
    stack.waiting.push(caller);
    Ok(callee)
}

/// If a call through a value is to a function that takes these arguments: the function, the operand that named it,
/// which is now released, and its closure.
#[inline(never)]
fn dynamic_callee(world: &mut World, window: Window, call: &Instruction) -> Option<(FunctionId, usize, Closure)> {
    let (first, is_send) = (window.peek(call.leading[0]), matches!(call.shortcut, Shortcut::Send));
    let found = if is_send {
        let name = window.peek(call.leading[1]);
        // `send(o, "set", field, v)` sets the field, whatever methods the class has.
        let sets_field = call.operands.len() == 4 && name.as_str() == Some("set");
        world.objects.method(first, name).filter(|_| !sets_field).map(|(class, method)| (Some(class), method))
    } else {
        let by_name = || world.code.named(first).filter(|_| call.action.host_name() == Some("apply"));
        first.view().cloned().or_else(by_name).map(|closure| (None, closure))
    };
    if let Some((class, closure)) = found
        && let Target::Function(id) = closure.target()
        && world.function(id).parameters == call.operands.len() - 1
    {
        window.see_operands(call);
        call.feedback.see_key(class.unwrap_or(id.0));
        let skipped = usize::from(is_send);
        // A register that is passed twice is moved by its last operand, so this one must not be among the others.
        if !call.operands[..skipped].iter().any(|other| other.register() == call.leading[skipped].register()) {
            window.release(call.leading[skipped]);
            return Some((id, skipped, closure));
        }
    }
    call.feedback.see_too_many_keys();
    None
}

#[cold]
fn offer_loop(world: &mut World, stack: &mut Stack, frame: Frame) -> LoopOutcome {
    let function = world.code.function(frame.function().id).clone();
    // A fiber that was suspended when its world was relinked runs bytecode that the JIT no longer knows.
    let Some(jit) = world.jit().filter(|_| std::ptr::eq(&*function, frame.function())) else {
        frame.running().feedback.countdown.set(u32::MAX);
        return LoopOutcome::Declined;
    };
    jit.enter_loop(world, &function, frame.position(), stack.registers_of(&frame))
}
