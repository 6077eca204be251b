//! `pat lsp`

use clap::{ArgMatches, Command};

use super::{Job, Subcommand};
use crate::arguments::flag;
use crate::failure::Failure;
use crate::lsp;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "lsp",
    about: "Serve an editor, by the Language Server Protocol",
    define,
    job: Job::Native(run),
};

fn define(command: Command) -> Command {
    command.arg(flag("stdio", "Talk over stdin and stdout. It always does, but some editors ask"))
}

fn run(_: &ArgMatches, runner: &Runner) -> Result<i32, Failure> {
    lsp::serve(runner).map_err(|error| Failure::new(format!("lost touch with the editor: {error}")))
}
