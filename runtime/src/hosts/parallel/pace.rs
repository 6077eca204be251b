//! When a `parallel_map` is worth threads.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use hashbrown::HashMap;

use super::workers;
use crate::error::Result;
use crate::value::{Closure, List, Value};
use crate::world::World;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Calls are timed for this long before their speed is believed.
const TRIAL: Duration = Duration::from_millis(1);
/// Less work than this does not pay for new worlds, which start with no machine code.
const LEAST_WORK: Duration = Duration::from_millis(2);
/// A quicker call costs less than copying its input and result.
const LEAST_CALL: Duration = Duration::from_micros(1);
/// With no more inputs than this for each core, trying one alone would give up much of the gain.
const FEW: usize = 8;

/// What a world has learnt from earlier jobs.
#[derive(Default)]
pub(crate) struct Costs {
    /// The time of one call, by function.
    calls: HashMap<i64, Duration>,
    /// The time that it last took to copy the world.
    snapshot: Duration,
}

pub struct Pace<'a> {
    function: &'a Closure,
    count: usize,
    started: Instant,
    may_share: bool,
}

impl Pace<'_> {
    pub fn new<'a>(world: &World, function: &'a Closure, count: usize) -> Pace<'a> {
        let may_share = *CORES > 1 && world.watch.may_use_threads && !world.is_frozen();
        Pace { function, count, started: Instant::now(), may_share }
    }

    fn is_worth_sharing(&self, costs: &Costs, done: usize) -> bool {
        let left = self.count - done;
        let pays = |call: Duration| call >= LEAST_CALL && call * left as u32 >= LEAST_WORK + 4 * costs.snapshot;
        match done {
            _ if left < 2 => false,
            0 => costs.calls.get(&self.function.target().encode()).map_or(left <= FEW * *CORES, |&call| pays(call)),
            // Reading the clock takes as long as a quick call.
            _ if done > 64 && !done.is_multiple_of(64) => false,
            _ => Some(self.started.elapsed()).is_some_and(|spent| spent >= TRIAL && pays(spent / done as u32)),
        }
    }

    /// The results from `done` on, if threads are worth it and the world can be copied.
    pub fn share_out(&mut self, world: &mut World, inputs: &List, done: usize) -> Option<Result<Vec<Value>>> {
        if !self.may_share || !self.is_worth_sharing(&world.resources.parallel_costs, done) {
            return None;
        }
        self.may_share = false;
        let (left, copying) = (self.count - done, Instant::now());
        let job = workers::Job::new(world, self.function, inputs.iter().skip(done).collect(), left.min(*CORES));
        world.resources.parallel_costs.snapshot = copying.elapsed();
        Some(job?.run(world).map(|(results, work)| {
            self.remember(world, work / left as u32);
            results
        }))
    }

    /// For a job that ran in the calling world to its end.
    pub fn record(&self, world: &mut World) {
        if let Some(call) = self.started.elapsed().checked_div(self.count as u32) {
            self.remember(world, call);
        }
    }

    fn remember(&self, world: &mut World, call: Duration) {
        world.resources.parallel_costs.calls.insert(self.function.target().encode(), call);
    }
}
