//! The threads of a `parallel_map`.
//!
//! Workers claim batches of inputs in order, and report what each batch wrote. The calling thread plays the reports
//! back in input order and stops at the first error. It does not wait for later calls then, since one after the other
//! they would never have begun, and they may never end. Their alarm stops them instead.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use hashbrown::HashMap;

use super::call_frozen;
use crate::budget::{Branch, Cause};
use crate::error::{Result, fail};
use crate::hosts::copy_handle;
use crate::value::portable::{Packed, Packer, Portable};
use crate::value::{Closure, List, Value};
use crate::world::{Snapshot, Streams, World};

/// Enough to even out calls of different lengths.
const BATCHES_EACH: usize = 32;
/// Each input has this many serials to itself, so handles come back in the order of their inputs.
const SERIALS_EACH: u64 = 1 << 32;

pub struct Job {
    shared: Arc<Shared>,
    branch: Branch,
    originals: HashMap<u64, Value>,
    count: usize,
    workers: usize,
}

struct Shared {
    snapshot: Snapshot,
    batch: usize,
    next: AtomicUsize,
    /// No input from here on is wanted.
    end: AtomicUsize,
}

struct Report {
    start: usize,
    worker: usize,
    written: Written,
    results: Result<Vec<Packed>>,
    time: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Output,
    Errors,
}

/// Keeps what both streams write, in order.
struct Recorder(Stream, Rc<RefCell<Written>>);

type Written = Vec<(Stream, Vec<u8>)>;

impl Write for Recorder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = self.1.borrow_mut();
        match written.last_mut() {
            Some((stream, earlier)) if *stream == self.0 => earlier.extend(bytes),
            _ => written.push((self.0, bytes.into())),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Job {
    /// `None` if the world holds a handle that cannot be copied.
    pub fn new(world: &World, function: &Closure, inputs: List, workers: usize) -> Option<Job> {
        let count = inputs.len();
        let (mut snapshot, originals) = world.snapshot(&[Value::from(function.clone()), inputs.into()].into()).ok()?;
        let batch = count.div_ceil(workers * BATCHES_EACH);
        let branch = world.watch.alarm.branch();
        (snapshot.watch.alarm, snapshot.watch.is_interruptible) = (branch.alarm.clone(), true);
        let shared = Shared { snapshot, batch, next: 0.into(), end: count.into() };
        Some(Job { shared: shared.into(), branch, originals, count, workers })
    }

    /// The results, and the time that the calls took in all.
    pub fn run(self, world: &mut World) -> Result<(Vec<Value>, Duration)> {
        world.streams.flush()?;
        let (sender, reports) = mpsc::channel();
        let start = move |worker| {
            let (shared, sender) = (self.shared.clone(), sender.clone());
            thread::Builder::new().spawn(move || shared.snapshot.watch.govern(|| shared.work(worker, &sender)))
        };
        let threads = (0..self.workers).map(start).collect::<io::Result<Vec<_>>>();
        let threads = threads.or_else(|error| fail!("cannot start a thread: {error}"));
        let played = threads.and_then(|threads| Ok((threads, play_back(world, self.count, reports)?)));
        let (threads, (results, time)) = played.inspect_err(|_| self.branch.alarm.ring(Cause::Cancelled))?;
        world.poll()?;
        let parcels = Vec::from_iter(threads.into_iter().map(|thread| thread.join().expect("a worker has panicked")));
        let values = world.receive(&parcels, &self.originals);
        Ok((results.into_iter().map(|(worker, result)| values[worker].get(result)).collect(), time))
    }
}

/// Gives each result with the worker that holds it.
fn play_back(world: &mut World, count: usize, reports: Receiver<Report>) -> Result<(Vec<(usize, Packed)>, Duration)> {
    let (mut results, mut time, mut early) = (Vec::with_capacity(count), Duration::ZERO, BTreeMap::new());
    while results.len() < count {
        let Some(report): Option<Report> = early.remove(&results.len()) else {
            world.streams.flush()?;
            let report = reports.recv().expect("a worker has panicked");
            early.insert(report.start, report);
            continue;
        };
        for (stream, bytes) in &report.written {
            match stream {
                Stream::Output => world.streams.write(&String::from_utf8_lossy(bytes))?,
                Stream::Errors => world.streams.write_error(String::from_utf8_lossy(bytes)),
            }
        }
        results.extend(report.results?.into_iter().map(|result| (report.worker, result)));
        time += report.time;
    }
    Ok((results, time))
}

impl Shared {
    /// Gives the values of all this worker's results.
    fn work(&self, worker: usize, reports: &Sender<Report>) -> Portable {
        let written = Rc::default();
        let recorder = |stream| Box::new(Recorder(stream, Rc::clone(&written)));
        let streams = Streams {
            input: Box::new(io::empty()),
            output: recorder(Stream::Output),
            errors: recorder(Stream::Errors),
        };
        let (mut world, luggage) = self.snapshot.restore(streams);
        let (function, inputs) = unpack_luggage(&luggage).expect("`Job::new` packs a function and a list");
        let first_serial = world.next_serial;
        let mut packer = Packer::new(copy_handle, first_serial);
        loop {
            let (start, began) = (self.next.fetch_add(self.batch, Relaxed), Instant::now());
            let is_wanted = |index: &usize| *index < self.end.load(Relaxed);
            if !is_wanted(&start) {
                break;
            }
            let call = |index: usize| {
                world.next_serial = first_serial + index as u64 * SERIALS_EACH;
                Ok(packer.pack(&call_frozen(&mut world, &function, inputs.get(index))?)?)
            };
            let results: Result<_> = (start..start + self.batch).take_while(is_wanted).map(call).collect();
            if results.is_err() {
                self.end.fetch_min(start, Relaxed);
            }
            if reports.send(Report { start, worker, written: written.take(), results, time: began.elapsed() }).is_err()
            {
                break;
            }
        }
        packer.finish().0
    }
}

fn unpack_luggage(luggage: &Value) -> Option<(Closure, List)> {
    let pair = luggage.view::<List>()?;
    Some((pair.get(0)?.cast().ok()?, pair.get(1)?.cast().ok()?))
}
