//! Hosts for fibers, and for `budgeted` blocks, which are fibers that a clock suspends.

use std::time::{Duration, Instant};

use super::handles::{HandleTo, State};
use super::{FromValue, Host, host};
use crate::error::{Result, fail};
use crate::value::{Closure, Handle, Value};
use crate::world::{Fiber, Step, World};

pub const HOSTS: &[Host] = &[
    host!(fiber_new(f), "A fiber that will run `f`."),
    host!(
        fiber_resume(id, v),
        "Passes `v` to `f` at first, and to `fiber_yield` later. Gives what it yields or returns."
    ),
    host!(fiber_yield(v), "Suspends the running fiber, and gives what it is next resumed with."),
    host!(fiber_alive(id), "Whether it has yet to return or fail."),
    host!("$budgeted" = budgeted(ms, id, block), "Runs a block, or goes on with a paused one, for about that long."),
    host!("$pause_point" = pause_point(), "Pauses the running block if its time is up."),
];

impl State for Fiber {
    const KIND: &'static str = "fiber";
    const DESCRIPTION: &'static str = "a fiber";
}

struct Block(Fiber);

impl State for Block {
    const KIND: &'static str = "paused_block";
    const DESCRIPTION: &'static str = "a paused block";
}

fn fiber_new(world: &mut World, function: Value) -> Result<Handle> {
    let body = world.closure(&function)?;
    Ok(world.new_fiber(body).into_handle(world))
}

fn fiber_resume(world: &mut World, fiber: HandleTo<Fiber>, input: Option<Value>) -> Result<Value> {
    fiber.check_own(world)?;
    match world.resume(&fiber.read(), Ok(input.unwrap_or_default()), None)? {
        Step::Yielded(value) | Step::Returned(value) => Ok(value),
        Step::Paused => unreachable!("it has no deadline"),
    }
}

fn fiber_yield(world: &mut World, value: Option<Value>) -> Result<Value> {
    world.suspend(Step::Yielded(value.unwrap_or_default()))
}

fn fiber_alive(world: &mut World, fiber: HandleTo<Fiber>) -> bool {
    world.is_alive(&fiber.read())
}

fn budgeted(world: &mut World, time: Duration, id: Value, body: Closure) -> Result<[Value; 2]> {
    let id = if id.as_bool() == Some(false) { Block(world.new_fiber(body)).into_handle(world).into() } else { id };
    let block = HandleTo::<Block>::from_value(id.clone())
        .or_else(|id| fail!("budgeted needs `false` or the id of a paused block, but got {}", id.describe()))?;
    block.check_own(world)?;
    let (deadline, mut input) = (Instant::now() + time, Ok(Value::UNIT));
    loop {
        match world.resume(&block.read().0, input, Some(deadline))? {
            Step::Returned(value) => return Ok(["done".into(), value]),
            Step::Paused => return Ok(["paused".into(), id]),
            // The program sees no fiber here, so this is meant for the one round the block.
            yielded @ Step::Yielded(_) => input = world.suspend(yielded),
        }
    }
}

fn pause_point(world: &mut World) -> Result<Value> {
    if world.is_past_deadline() { world.suspend(Step::Paused) } else { Ok(Value::UNIT) }
}
