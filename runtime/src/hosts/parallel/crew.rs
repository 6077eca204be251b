//! Crews: threads that stay, each with its own copy of the world, and share out one job after another.
//!
//! Unlike the workers of a `parallel_map`, they keep their machine code from job to job, so a job can be short.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use crate::error::{Result, fail};
use crate::hosts::handles::{HandleTo, State};
use crate::value::{Closure, Handle, List, Value};
use crate::world::{Snapshot, Streams, World};

const MAX_SIZE: usize = 1024;

pub struct Crew {
    function: Closure,
    /// One for each member but the caller. A member leaves when its sender is dropped.
    members: Vec<Sender<Arc<Job>>>,
    reports: Receiver<Report>,
}

impl State for Crew {
    const KIND: &'static str = "crew";
    const DESCRIPTION: &'static str = "a crew";
}

struct Job {
    kind: i64,
    tasks: usize,
    next: AtomicUsize,
}

/// A task, and the integers that it gave.
type Report = (usize, Result<Vec<u64>>);

impl Job {
    /// Runs tasks until none is left to claim, or the world must stop.
    fn work(&self, world: &mut World, function: &Closure, mut report: impl FnMut(Report)) {
        while let Some(task) = Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < self.tasks) {
            let result = super::call_frozen(world, function, [self.kind.into(), task.into()]);
            let must_stop = result.is_err() && world.allow_step().is_err();
            report((task, result.and_then(|result| integers(&result))));
            if must_stop {
                return;
            }
        }
    }
}

fn integers(result: &Value) -> Result<Vec<u64>> {
    let integers = result.view::<List>().and_then(|list| list.iter().map(|item| Some(item.as_int()? as u64)).collect());
    integers.map_or_else(|| fail!("a crew's task must give a list of integers, but gave {}", result.describe()), Ok)
}

/// A member that cannot be had, for want of a thread or of a way to copy the world, leaves more to the others.
pub fn crew_new(world: &mut World, size: usize, function: Value) -> Result<Handle> {
    let function = world.closure(&function)?;
    let size = if world.watch.may_use_threads { size } else { 1 };
    let snapshot = (size > 1).then(|| world.snapshot(function.as_ref()).ok()).flatten().map(|both| Arc::new(both.0));
    let (reporter, reports) = mpsc::channel();
    let start = |_| {
        let (snapshot, reporter, (sender, jobs)) = (snapshot.clone()?, reporter.clone(), mpsc::channel());
        thread::Builder::new()
            .spawn(move || snapshot.watch.govern(|| serve(&snapshot, &jobs, &reporter)))
            .ok()
            .map(|_| sender)
    };
    let members = (1..size.min(MAX_SIZE)).map_while(start).collect();
    Ok(Crew { function, members, reports }.into_handle(world))
}

fn serve(snapshot: &Snapshot, jobs: &Receiver<Arc<Job>>, reporter: &Sender<Report>) {
    let streams = Streams { input: Box::new(io::empty()), output: Box::new(io::sink()), errors: Box::new(io::sink()) };
    let (mut world, function) = snapshot.restore(streams);
    let function = function.cast().expect("the luggage is the function");
    for job in jobs {
        job.work(&mut world, &function, |report| drop(reporter.send(report)));
    }
}

pub fn crew_run(world: &mut World, crew: HandleTo<Crew>, kind: i64, tasks: usize) -> Result<List> {
    crew.check_own(world)?;
    super::super::lists::check_length(tasks)?;
    let (crew, job) = (crew.read(), Arc::new(Job { kind, tasks, next: 0.into() }));
    crew.members.iter().for_each(|member| drop(member.send(job.clone())));
    let mut reports = Vec::new();
    job.work(world, &crew.function, |report| reports.push(report));
    // Each task that was claimed is awaited, lest its report be taken for the next job's.
    let claimed = job.next.swap(tasks, Ordering::Relaxed).min(tasks);
    reports.extend(crew.reports.iter().take(claimed - reports.len()));
    reports.sort_unstable_by_key(|report| report.0);
    reports.into_iter().map(|(_, result)| result.map(|integers| List::from_int_bits(&integers))).collect()
}
