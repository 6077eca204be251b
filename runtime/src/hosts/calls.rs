//! Hosts that call functions, raise and catch errors, and carry events.

use super::{Host, Rest, host};
use crate::code::Target;
use crate::error::{Error, Fault, Result, fail};
use crate::value::{Closure, List, Text, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(apply(f, arguments), "Calls `f`: a closure, or a function's name as text, as wherever a host takes one."),
    host!(apply_list(f, arguments), "Calls `f` with the elements of a list."),
    host!(arity(f), "How many arguments `f` needs."),
    host!("fail" = raise(message), "Raises a runtime error."),
    host!(try_call(f), "Calls `f`, and gives `[\"ok\", value]` or `[\"error\", message]`."),
    host!(emit(event, data), "Runs the event's handlers in order, and gives the last one's result, or unit."),
    host!("$when" = when(event, handler), "Registers a handler."),
    host!("$call" = call(f, arguments), "`f(arguments)`, where `f` is a value."),
];

fn call(world: &mut World, function: Value, Rest(arguments): Rest) -> Result<Value> {
    match function.view() {
        Some(closure) => world.call_closure(closure, arguments),
        None if function.is::<Text>() => fail!("{} is not a function; `apply` calls one by name", function.describe()),
        None => fail!("{} is not a function", function.describe()),
    }
}

fn apply(world: &mut World, function: Value, Rest(arguments): Rest) -> Result<Value> {
    world.call(&function, arguments)
}

fn apply_list(world: &mut World, function: Value, arguments: List) -> Result<Value> {
    world.call(&function, arguments.iter())
}

fn arity(world: &mut World, function: Value) -> Result<usize> {
    Ok(match world.closure(&function)?.target() {
        Target::Function(id) => world.function(id).parameters,
        Target::Host(id) => id.host().min_arguments(),
    })
}

fn raise(message: Value) -> Result<()> {
    Err(Error::deliberate(message.to_string()))
}

fn try_call(world: &mut World, function: Value) -> Result<Value> {
    let closure = world.closure(&function)?;
    caught(world.call_closure(&closure, []))
}

/// What `try_call` gives for a call with this result.
#[inline]
pub fn caught(result: Result<Value>) -> Result<Value> {
    let pair: [Value; 2] = match result {
        Ok(value) => ["ok".into(), value],
        Err(ref error) if let Fault::Raised(message) = error.fault() => ["error".into(), message.as_str().into()],
        Err(error) => return Err(error),
    };
    Ok(pair.into())
}

fn emit(world: &mut World, event: Text, data: Option<Value>) -> Result<Value> {
    let (event, data, mut result) = (Value::from(event), data.unwrap_or_default(), Value::UNIT);
    for handler in world.handlers.of(&event).cloned().iter().flat_map(List::iter) {
        result = world.call(&handler, [event.clone(), data.clone()])?;
    }
    Ok(result)
}

fn when(world: &mut World, event: Text, handler: Closure) -> Result<()> {
    world.check_writable("register a handler")?;
    world.handlers.add(event.into(), handler);
    world.epoch += 1;
    Ok(())
}
