//! Enclosures: calls to code under test, which cannot end the program, keep it for ever or write among its results.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;
use std::{mem, thread};

use super::handles::{HandleTo, State};
use super::{Host, host};
use crate::error::{Error, Fault, Result, fail};
use crate::value::{Handle, List, Value};
use crate::world::{Interrupter, World};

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

/// The watchdog looks this many times in the time allowed, so that a call need not read the clock.
const LOOKS: u32 = 8;

/// How often the watchdog has seen the call that is under way, if one is.
#[derive(Default)]
struct Looks(Mutex<Option<u32>>);

impl Looks {
    fn lock(&self) -> MutexGuard<'_, Option<u32>> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }
}

struct Enclosure(Arc<Looks>);

impl State for Enclosure {
    const KIND: &'static str = "enclosure";
    const DESCRIPTION: &'static str = "an enclosure";
}

fn enclosure_new(world: &mut World, timeout: Option<Duration>) -> Result<Handle> {
    let looks = Arc::default();
    if let Some(timeout) = timeout {
        // Machine code that has been compiled already still does not look, but none of it is the code under test.
        world.watch.is_interruptible = true;
        let (looks, interrupter) = (Arc::downgrade(&looks), world.interrupter());
        let watchdog = thread::Builder::new().spawn(move || watch(&looks, timeout / LOOKS, &interrupter));
        watchdog.or_else(|error| fail!("cannot start a thread: {error}"))?;
    }
    Ok(Enclosure(looks).into_handle(world))
}

fn watch(looks: &Weak<Looks>, pause: Duration, interrupter: &Interrupter) {
    while let Some(looks) = looks.upgrade() {
        if let Some(count) = &mut *looks.lock() {
            *count += 1;
            if *count > LOOKS {
                interrupter.interrupt();
            }
        }
        thread::sleep(pause);
    }
}

fn enclosure_call(world: &mut World, enclosure: HandleTo<Enclosure>, f: Value, arguments: List) -> Result<[Value; 2]> {
    let (looks, exit_code) = (enclosure.read().0.clone(), world.exit_code);
    *looks.lock() = Some(0);
    let result = with_output_as_errors(world, |world| world.call(&f, arguments.iter()));
    let is_late = looks.lock().take().is_some_and(|count| count > LOOKS);
    if is_late {
        world.interrupter().clear();
    }
    world.exit_code = exit_code;
    let error = match result {
        Ok(value) => return Ok(["ok".into(), value]),
        Err(error) => error,
    };
    let cause = match error.fault() {
        Fault::Raised(_) if is_programs_own(world, &error) => "fail",
        Fault::Raised(_) | Fault::NoVerdict(_) => "error",
        Fault::Exit(_) => "exit",
        Fault::Interrupted if is_late => "timeout",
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
