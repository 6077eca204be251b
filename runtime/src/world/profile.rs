//! Where a world spends its time: a thread samples its marker by the clock.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::code::FunctionId;
use crate::error::Place;
use crate::world::World;

const INTERVAL: Duration = Duration::from_micros(500);
const MOST_ROWS: usize = 25;

/// For each function, the time interpreted and the time in machine code.
type Times = BTreeMap<FunctionId, [Duration; 2]>;

impl World {
    /// Does `job`, and gives a report of its time with its result. No code may have been compiled yet.
    pub fn profiled<T>(&mut self, job: impl FnOnce(&mut World) -> T) -> (T, String) {
        self.marker.is_sampled = true;
        let (word, (running, ended)) = (self.marker.word.clone(), mpsc::channel::<()>());
        let sampler = thread::spawn(move || {
            let (mut times, mut last) = (Times::new(), Instant::now());
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let (seen, since) = (word.load(Ordering::Relaxed), std::mem::replace(&mut last, Instant::now()));
                if let Some(function) = (seen >> 1).checked_sub(1) {
                    times.entry(FunctionId(function)).or_default()[seen as usize & 1] += last - since;
                }
            }
            times
        });
        let result = job(self);
        drop(running);
        let times = sampler.join().expect("the sampler does not panic");
        (result, self.time_table(times) + &self.departure_table())
    }

    fn describe_place(&mut self, place: Place) -> String {
        let name = self.function(place.function).name();
        self.locate(place).map_or_else(|| name.to_owned(), |location| format!("{name} at {location}"))
    }

    fn time_table(&mut self, times: Times) -> String {
        if times.is_empty() {
            return "time by function: the run was too short to sample\n".to_owned();
        }
        let total: Duration = times.values().flatten().sum();
        let mut rows = Vec::from_iter(times.into_iter().map(|(id, [slow, fast])| (slow + fast, fast, id)));
        rows.sort_by(|left, right| right.cmp(left));
        let mut table = format!("time by function, of {total:.1?}\n   share       ms  compiled  function\n");
        for (time, compiled, function) in rows.into_iter().take(MOST_ROWS) {
            let span = self.function(function).bytecode().map(|code| code.span_near(0)).unwrap_or_default();
            table += &format!(
                "{:7.1}% {:8.1} {:8.0}%  {}\n",
                100.0 * time.div_duration_f64(total),
                1000.0 * time.as_secs_f64(),
                100.0 * compiled.div_duration_f64(time),
                self.describe_place(Place { function, span }),
            );
        }
        table
    }

    fn departure_table(&mut self) -> String {
        let mut counts = BTreeMap::<_, u64>::new();
        for departure in self.jit().map(|jit| jit.departures()).unwrap_or_default() {
            *counts.entry((self.describe_place(departure.place), departure.reason)).or_default() += departure.count;
        }
        let mut rows = Vec::from_iter(counts);
        rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let heading = (!rows.is_empty()).then(|| "why hot code left the JIT\n   times  place\n".to_owned());
        let line = |((place, reason), count)| format!("{count:8}  {place}: {reason}\n");
        heading.into_iter().chain(rows.into_iter().take(MOST_ROWS).map(line)).collect()
    }
}
