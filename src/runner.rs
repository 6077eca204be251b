//! Gives a script or a command its world, and ends the run.

use std::sync::Arc;

use clap::{Arg, ArgMatches};
use pat_compiler::Library;
use pat_runtime::{Error, JitFactory, Setup, Value, World};

use crate::arguments::flag;
use crate::bundled;
use crate::failure::{Failure, wants_colour, write_to_stderr};
use crate::tier::Tier;

/// What the options before the script or command ask for.
pub struct Runner {
    pub library: Arc<Library>,
    pub tier: Tier,
    pub dumps_ir: bool,
    jit: Option<JitFactory>,
    shows_statistics: bool,
    shows_profile: bool,
}

impl Runner {
    pub fn options() -> impl Iterator<Item = Arg> {
        let dump = Arg::new("dump").long("dump").value_name("WHAT").value_parser(["ir", "jit"]);
        Tier::options().into_iter().chain([
            flag("stats", "At the end, print to stderr what each tier did"),
            flag("profile", "At the end, print to stderr the time by function, and why hot code left the JIT"),
            dump.help("Print to stderr a script's IR, or the bytecode, SSA and machine code of all that is compiled"),
            flag("perf-map", "Name the JIT's code for Linux's perf, in /tmp/perf-PID.map"),
        ])
    }

    pub fn from_matches(matches: &ArgMatches) -> Result<Runner, Failure> {
        let tier = Tier::from_matches(matches)?;
        let dumps = |what: &str| matches.get_one::<String>("dump").is_some_and(|wanted| wanted == what);
        Ok(Runner {
            library: bundled::library(),
            tier,
            dumps_ir: dumps("ir"),
            jit: tier.jit(dumps("jit"), matches.get_flag("perf-map")),
            shows_statistics: matches.get_flag("stats"),
            shows_profile: matches.get_flag("profile"),
        })
    }

    /// For a run whose every argument is the script's.
    pub fn without_options() -> Result<Runner, Failure> {
        let (library, tier) = (bundled::library(), Tier::of_mode(None)?);
        let jit = tier.jit(false, false);
        Ok(Runner { library, tier, dumps_ir: false, jit, shows_statistics: false, shows_profile: false })
    }

    /// A world that is set up like this but for its library and tier.
    pub fn world(&self, setup: Setup) -> Box<World> {
        let world = World::new(Setup { library: self.library.clone(), jit: self.jit.clone(), ..setup });
        #[cfg(not(target_family = "wasm"))]
        crate::allocator::start_work();
        world
    }

    /// Does `job` in a fresh world, reports any error, and gives the exit code.
    pub fn run(&self, arguments: Vec<String>, job: impl FnOnce(&mut World) -> Result<Value, Error>) -> i32 {
        self.run_with(Setup { arguments, ..Setup::default() }, job)
    }

    /// The same, in a [`Runner::world`].
    pub fn run_with(&self, setup: Setup, job: impl FnOnce(&mut World) -> Result<Value, Error>) -> i32 {
        // It is dropped and not left to the exit, because that ends the child processes that it still holds.
        let mut world = self.world(setup);
        let (result, profile) = match self.shows_profile {
            #[cfg(not(target_family = "wasm"))]
            true => world.profiled(job),
            _ => (job(&mut world), String::new()),
        };
        let colour = result.is_err() && wants_colour();
        let code = world.conclude(result, colour);
        world.leak_code();
        write_to_stderr(&profile);
        if self.shows_statistics {
            write_to_stderr(&format!("{}\n", world.statistics().trim_end()));
        }
        code
    }
}
