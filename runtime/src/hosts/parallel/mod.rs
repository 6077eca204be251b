//! `parallel_map`. The function cannot change the world, so it does not matter which world runs it.
//!
//! Small jobs run in the calling world and large ones in copies of it on other threads. The results, the output and
//! the first error are the same either way, so the choice can rest on timing.

mod crew;
#[cfg(feature = "native")]
mod pace;
#[cfg(feature = "native")]
mod workers;

#[cfg(feature = "native")]
pub(super) use pace::Costs;

use super::{Host, copy_handle, host};
use crate::error::{Error, Result};
use crate::value::portable::{Packer, Unportable};
use crate::value::{Closure, List, Value};
use crate::world::World;

use crew::{crew_new, crew_run};

pub const HOSTS: &[Host] = &[
    host!(
        parallel_map(xs, f),
        "`f` of each element, in order, using every core. `f` may read the world and change only handles that it makes."
    ),
    host!(
        crew_new(size, f),
        "Up to `size` threads, the caller among them, that can each call `f` as `parallel_map` does."
    ),
    host!(crew_run(crew, kind, n), "`f(kind, i)` for each `i` below `n`, in order. Each must give a list of integers."),
];

fn parallel_map(world: &mut World, inputs: List, function: Value) -> Result<List> {
    let function = world.closure(&function)?;
    let mut results = List::new();
    let mut packer = Packer::new(copy_handle, world.next_serial);
    #[cfg(feature = "native")]
    let mut pace = pace::Pace::new(world, &function, inputs.len());
    for input in inputs.iter() {
        #[cfg(feature = "native")]
        if let Some(rest) = pace.share_out(world, &inputs, results.len()) {
            results.extend(rest?);
            return Ok(results);
        }
        let first_serial = world.next_serial;
        let result = call_frozen(world, &function, [input])?;
        // What could not come back from another thread is refused here too.
        if world.next_serial != first_serial {
            packer.pack(&result)?;
        }
        results.push(result);
    }
    #[cfg(feature = "native")]
    pace.record(world);
    Ok(results)
}

fn call_frozen(world: &mut World, function: &Closure, inputs: impl IntoIterator<Item = Value>) -> Result<Value> {
    let outer = std::mem::replace(&mut world.frozen_before, world.next_serial);
    let result = world.call_closure(function, inputs);
    world.frozen_before = outer;
    result
}

impl From<Unportable> for Error {
    fn from(Unportable(kind): Unportable) -> Error {
        Error::raised(format!("a function under parallel_map cannot return a {kind} that it made"))
    }
}
