//! Gives a script or a command its world, and ends the run.

use std::sync::Arc;

use clap::{Arg, ArgMatches};
use pat_compiler::Library;
use pat_runtime::{Error, Setup, Value, World};

use crate::arguments::flag;
use crate::bundled;
use crate::failure::{Failure, wants_colour, write_to_stderr};
use crate::tier::Tier;

/// What the options before the script or command ask for.
pub struct Runner {
    pub library: Arc<Library>,
    pub tier: Tier,
    shows_statistics: bool,
}

impl Runner {
    pub fn options() -> impl Iterator<Item = Arg> {
        Tier::options().into_iter().chain([flag("stats", "At the end, print to stderr what each tier did")])
    }

    pub fn from_matches(matches: &ArgMatches) -> Result<Runner, Failure> {
        let tier = Tier::from_matches(matches)?;
        Ok(Runner { library: bundled::library(), tier, shows_statistics: matches.get_flag("stats") })
    }

    /// Does `job` in a fresh world, reports any error, and gives the exit code.
    pub fn run(&self, arguments: Vec<String>, job: impl FnOnce(&mut World) -> Result<Value, Error>) -> i32 {
        self.run_with(Setup { arguments, ..Setup::default() }, job)
    }

    /// The same, in a world that is set up like this but for its library and tier.
    pub fn run_with(&self, setup: Setup, job: impl FnOnce(&mut World) -> Result<Value, Error>) -> i32 {
        let setup = Setup { library: self.library.clone(), jit: self.tier.jit(), ..setup };
        // It is dropped and not left to the exit, because that ends the child processes that it still holds.
        let mut world = World::new(setup);
        let result = job(&mut world);
        let colour = result.is_err() && wants_colour();
        let code = world.conclude(result, colour);
        if self.shows_statistics {
            write_to_stderr(&format!("{}\n", world.statistics().trim_end()));
        }
        code
    }
}
