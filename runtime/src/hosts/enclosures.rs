//! Enclosures: calls to code under test, which cannot end the program, keep it for ever or write among its results.

use std::cell::RefCell;
use std::io::{self, Write};
use std::mem;
use std::rc::Rc;
use std::time::Duration;

use super::handles::{HandleTo, State};
use super::{Host, host};
use crate::error::{Error, Fault, Result};
use crate::value::{Handle, List, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(
        enclosure_new(timeout_ms),
        "An enclosure, whose calls may each take that long. What they print goes to stderr."
    ),
    host!(
        enclosure_call(enclosure, f, arguments),
        "`[\"ok\", value]`, or `[cause, [message, place]]`. The cause is `\"fail\"` for the program's own `fail` or \
         contract, `\"error\"`, `\"exit\"` or `\"timeout\"`."
    ),
];

struct Enclosure {
    timeout: Option<Duration>,
}

impl State for Enclosure {
    const KIND: &'static str = "enclosure";
    const DESCRIPTION: &'static str = "an enclosure";
}

fn enclosure_new(world: &mut World, timeout: Option<Duration>) -> Handle {
    // A child world must never silence its own alarm, so only its budgets bound its calls.
    let timeout = timeout.filter(|_| !world.watch.is_child());
    // Machine code that has been compiled already still does not look, but none of it is the code under test.
    world.watch.is_interruptible |= timeout.is_some();
    Enclosure { timeout }.into_handle(world)
}

/// Whether the time ran out, and what the call gave.
#[cfg(feature = "native")]
fn timed<T>(world: &mut World, timeout: Option<Duration>, call: impl FnOnce(&mut World) -> T) -> Result<(bool, T)> {
    let timer = timeout.map(|time| crate::budget::Timer::start(&world.watch.alarm, time)).transpose()?;
    let result = call(world);
    let was_timed = timer.map(drop).is_some();
    let is_late = was_timed && world.poll().is_err_and(|error| *error.fault() == Fault::Timeout);
    if is_late {
        world.watch.alarm.clear();
    }
    Ok((is_late, result))
}

/// This platform has no thread to keep time.
#[cfg(not(feature = "native"))]
fn timed<T>(world: &mut World, _: Option<Duration>, call: impl FnOnce(&mut World) -> T) -> Result<(bool, T)> {
    Ok((false, call(world)))
}

fn enclosure_call(world: &mut World, enclosure: HandleTo<Enclosure>, f: Value, arguments: List) -> Result<[Value; 2]> {
    let (timeout, exit_code) = (enclosure.read().timeout, world.exit_code);
    let call = |world: &mut World| with_output_as_errors(world, |world| world.call(&f, arguments.iter()));
    let (is_late, result) = timed(world, timeout, call)?;
    world.exit_code = exit_code;
    let error = match result {
        Ok(value) => return Ok(["ok".into(), value]),
        Err(error) => error,
    };
    let cause = match error.fault() {
        Fault::Raised(_) if is_programs_own(world, &error) => "fail",
        Fault::Raised(_) => "error",
        Fault::Exit(_) => "exit",
        Fault::Timeout if is_late => "timeout",
        _ => return Err(error),
    };
    let place = world.place_of(&error).map(|location| location.to_string());
    Ok([cause.into(), [Value::from(error.to_string()), place.into()].into()])
}

/// The library calls `fail` too, but at a mistake of its caller's.
fn is_programs_own(world: &mut World, error: &Error) -> bool {
    error.is_deliberate() && error.trace().first().is_some_and(|place| world.function(place.function).unit().is_some())
}

#[derive(Clone)]
struct SharedWriter(Rc<RefCell<Box<dyn Write>>>);

impl Write for SharedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.borrow_mut().flush()
    }
}

fn with_output_as_errors<T>(world: &mut World, call: impl FnOnce(&mut World) -> T) -> T {
    let errors = SharedWriter(Rc::new(mem::replace(&mut world.streams.errors, Box::new(io::sink())).into()));
    world.streams.errors = Box::new(errors.clone());
    let output = mem::replace(&mut world.streams.output, Box::new(errors.clone()));
    let result = call(world);
    world.streams.output = output;
    world.streams.errors = errors.0.replace(Box::new(io::sink()));
    result
}
