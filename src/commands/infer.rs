//! `pat infer FEATURE`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, record, text};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "infer",
    about: "Write the skeleton of a schema from a feature",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    command.arg(Arg::new("feature").value_name("FEATURE").required(true).help("The Gherkin file"))
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([("feature", text(matches, "feature"))]))
}
