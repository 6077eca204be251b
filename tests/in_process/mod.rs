//! Runs programs in this process on each tier, and watches the memory they use.

pub mod allocator;

use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use pat_compiler::ir::Program;
use pat_compiler::{CompileError, Environment, Library, STACK_SIZE};
use pat_runtime::world::Capture;
use pat_runtime::{JitFactory, Setup, Streams, World};

static LIBRARY: LazyLock<Arc<Library>> =
    LazyLock::new(|| Arc::new(Library::open(include_bytes!(concat!(env!("OUT_DIR"), "/library.bin")))));

pub struct Tier {
    pub name: &'static str,
    jit: Option<JitFactory>,
}

/// The interpreter comes first.
pub fn tiers() -> Vec<Tier> {
    let tiers = [Tier { name: "interpreter", jit: None }].into_iter();
    #[cfg(all(target_arch = "x86_64", unix))]
    let tiers = tiers.chain(
        [
            ("eager", pat_x64::Mode::Eager),
            ("force-exits", pat_x64::Mode::ForceExits),
            ("adaptive", pat_x64::Mode::Adaptive),
        ]
        .map(|(name, mode)| Tier { name, jit: Some(pat_x64::factory(mode)) }),
    );
    tiers.collect()
}

/// All that a user can see of a run.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub output: String,
    pub errors: String,
    pub exit_code: i32,
}

pub struct Run {
    pub outcome: Outcome,
    /// The bytes still held once the world was dropped.
    pub leaked: isize,
    /// How many blocks of 100 kB or more were allocated or grown.
    #[allow(dead_code, reason = "only the memory tests read it")]
    pub large_allocations: usize,
}

pub fn compile(source: &str) -> Result<Arc<Program>, CompileError> {
    in_environment(|environment| pat_compiler::compile(Path::new("program.patlang"), source, environment)).map(Arc::new)
}

pub fn in_environment<T>(compile: impl FnOnce(&Environment) -> T) -> T {
    let environment = Environment {
        hosts: pat_runtime::hosts::signatures(),
        library: &LIBRARY,
        read: &|_| Err(io::ErrorKind::NotFound.into()),
        canonicalize: &|path| Ok(path.to_owned()),
    };
    pat_runtime::with_stack(STACK_SIZE, || compile(&environment))
}

impl Tier {
    pub fn run(&self, program: &Arc<Program>) -> Run {
        let first = self.measure(program);
        // A table that the process builds on first use is no leak, and a second run does not build it.
        if first.leaked == 0 { first } else { self.measure(program) }
    }

    pub fn world(&self, streams: Streams) -> Box<World> {
        let (library, jit) = (LIBRARY.clone(), self.jit.clone());
        World::new(Setup { library, jit, streams, capabilities: Vec::new(), ..Setup::default() })
    }

    fn measure(&self, program: &Arc<Program>) -> Run {
        let before = allocator::usage();
        let outcome = self.outcome(program);
        let after = allocator::usage();
        let kept = (outcome.output.capacity() + outcome.errors.capacity()) as isize;
        Run {
            outcome,
            leaked: after.live_bytes - before.live_bytes - kept,
            large_allocations: after.large_allocations - before.large_allocations,
        }
    }

    fn outcome(&self, program: &Arc<Program>) -> Outcome {
        let (output, errors) = (Capture::default(), Capture::default());
        let streams = Streams {
            input: Box::new(io::empty()),
            output: Box::new(output.clone()),
            errors: Box::new(errors.clone()),
        };
        let mut world = self.world(streams);
        let result = world.run(program.clone());
        let exit_code = world.conclude(result, false);
        drop(world);
        let text = |stream: Capture| String::from_utf8(stream.take()).expect("programs write UTF-8");
        Outcome { output: text(output), errors: text(errors), exit_code }
    }
}
