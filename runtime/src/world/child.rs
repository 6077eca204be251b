//! Child worlds. One runs on its caller's thread and stack, within what the caller has left, and is then dropped.

use std::io::Cursor;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pat_compiler::ir::Program;

use super::capture::Capture;
use super::{COMPILER_STACK, Capability, Setup, Streams, Watch, World};
use crate::budget;
use crate::compiling::{self, ReadSource};
use crate::error::{Fault, Result, fail};
use crate::hosts::VirtualFiles;
use crate::value::Value;

/// What a caller gives a child. It gets no capability, and no part of a budget, that the caller lacks.
#[derive(Default)]
pub struct Grant {
    pub capabilities: Vec<Capability>,
    /// Where `include` looks, given [`Capability::Files`].
    pub base_dir: PathBuf,
    pub max_steps: Option<u64>,
    /// In bytes. The global allocator must be [`Metered`](crate::Metered).
    pub max_memory: Option<usize>,
    pub max_depth: Option<usize>,
    pub timeout: Option<Duration>,
    pub input: String,
    pub virtual_files: VirtualFiles,
}

/// What a child leaves behind.
pub struct Remains {
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    pub succeeded: bool,
    pub virtual_files: VirtualFiles,
}

/// A program that is safe to run, or the report of why there is none.
pub(crate) type Prepared = std::result::Result<Program, String>;

/// How deeply worlds may nest. Each has tables as long as the library, so the limit on calls would come too late.
const MAX_NESTING: usize = 200;

/// What messages call a child's source.
const SOURCE_NAME: &str = "<world>";

impl World {
    /// Compiles and runs source text in a child world. This fails only if the caller must stop too.
    pub fn run_isolated(&mut self, source: &str, grant: Grant) -> Result<Remains> {
        let path = grant.base_dir.join(SOURCE_NAME);
        self.run_child(grant, |child| compiling::compile(&path, source, &child.code.library, child.disk(), false))
    }

    /// How this world reads source files, if it may.
    pub(crate) fn disk(&self) -> Option<ReadSource> {
        let read = if self.watch.is_child() { crate::hosts::ordinary::read_source } else { compiling::read_source };
        self.has(Capability::Files).then_some(read)
    }

    /// `prepare` is given the child, and runs on its budgets.
    pub(crate) fn run_child(&mut self, grant: Grant, prepare: impl FnOnce(&World) -> Prepared) -> Result<Remains> {
        self.with_room(COMPILER_STACK, |world| world.run_child_here(grant, prepare))
    }

    fn run_child_here(&mut self, grant: Grant, prepare: impl FnOnce(&World) -> Prepared) -> Result<Remains> {
        if self.watch.nesting == MAX_NESTING {
            fail!("worlds nest more than {MAX_NESTING} deep; is there a recursion with no end?");
        }
        if grant.max_memory.is_some() && !budget::is_metered() {
            fail!("`max_memory` needs an allocator that counts, and this program has none");
        }
        let branch = self.watch.alarm.branch();
        #[cfg(feature = "native")]
        let _timer = grant.timeout.map(|time| budget::Timer::start(&branch.alarm, time)).transpose()?;
        #[cfg(not(feature = "native"))]
        if grant.timeout.is_some() {
            fail!("`timeout_ms` needs a thread to keep time, and this platform has none; use `max_steps`");
        }
        let watch = Watch { alarm: branch.alarm.clone(), ..self.watch_for(&grant) };
        let (output, errors) = (Capture::default(), Capture::default());
        let (succeeded, virtual_files) = budget::within(&branch.alarm, grant.max_memory, || {
            let mut child = self.new_child(grant, watch, &output, &errors);
            let succeeded = self.lending_stack(&mut child, |child| child.live(prepare));
            self.code.spare_tables = Some(child.code.take_tables());
            (succeeded, mem::take(&mut child.resources.virtual_files))
        });
        self.poll()?;
        if !succeeded {
            self.allow_step()?;
        }
        Ok(Remains { output: output.take(), errors: errors.take(), succeeded, virtual_files })
    }

    fn watch_for(&self, grant: &Grant) -> Watch {
        let own = &self.watch;
        Watch {
            alarm: own.alarm.clone(),
            is_interruptible: own.is_interruptible || grant.timeout.is_some() || grant.max_memory.is_some(),
            counts_steps: own.counts_steps || grant.max_steps.is_some(),
            steps_left: own.steps_left.min(grant.max_steps.unwrap_or(u64::MAX)),
            limits_depth: own.limits_depth || grant.max_depth.is_some(),
            may_use_threads: own.may_use_threads && grant.max_steps.is_none() && grant.max_memory.is_none(),
            nesting: own.nesting + 1,
        }
    }

    fn new_child(&mut self, grant: Grant, watch: Watch, output: &Capture, errors: &Capture) -> Box<World> {
        let (output, errors) = (Box::new(output.clone()), Box::new(errors.clone()));
        let setup = Setup {
            library: self.code.library.clone(),
            jit: self.jit_factory.clone(),
            arguments: Vec::new(),
            streams: Streams { input: Box::new(Cursor::new(grant.input)), output, errors },
            capabilities: grant.capabilities.into_iter().filter(|&capability| self.has(capability)).collect(),
            interruptible: watch.is_interruptible,
            max_steps: None,
        };
        let mut child = World::with_tables(setup, self.code.spare_tables.take());
        child.watch = watch;
        // The program's top level is a call too, but not one that the user wrote.
        child.calls_left = self.calls_left.min(grant.max_depth.map_or(usize::MAX, |depth| depth.saturating_add(1)));
        child.resources.virtual_files = grant.virtual_files;
        child
    }

    /// The child goes on down this world's stack, and its steps come out of this world's.
    fn lending_stack<T>(&mut self, child: &mut World, work: impl FnOnce(&mut World) -> T) -> T {
        let steps = child.watch.steps_left;
        mem::swap(&mut self.machine_stack, &mut child.machine_stack);
        let result = work(child);
        mem::swap(&mut self.machine_stack, &mut child.machine_stack);
        self.watch.steps_left -= steps - child.watch.steps_left;
        result
    }

    /// Runs the program to its end, reports any error, and says whether all went well.
    fn live(&mut self, prepare: impl FnOnce(&World) -> Prepared) -> bool {
        let result = match prepare(self) {
            Ok(program) => self.run(Arc::new(program)),
            Err(report) => {
                self.streams.write_error(report);
                return false;
            }
        };
        // A budget can run out after the last step, or be the true cause of an error.
        let result: Result<Value> = match (self.poll(), result) {
            (Err(spent), Err(error)) if spent.fault() == error.fault() => Err(error),
            (spent, result) => spent.and(result),
        };
        let has_exited = result.as_ref().map_or_else(|error| matches!(error.fault(), Fault::Exit(_)), |_| true);
        let code = self.conclude(result, false);
        if has_exited && code != 0 {
            self.streams.write_error(format_args!("{}\n", crate::Error::from(Fault::Exit(code))));
        }
        #[cfg(feature = "native")]
        self.cancel_fibers();
        code == 0
    }
}
