//! `pat infer FEATURE [--schema SCHEMA]`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, record, text};
use crate::arguments::count;
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "infer",
    about: "Write the skeleton of a schema from a feature, or suggest requires for a schema",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    command.args([
        Arg::new("feature").value_name("FEATURE").required(true).help("The Gherkin file"),
        Arg::new("schema").long("schema").value_name("SCHEMA").help("Suggest requires from this schema's facts"),
        count("max-states", "Look for evidence in at most this many states").requires("schema"),
    ])
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("feature", text(matches, "feature")),
        ("schema", text(matches, "schema")),
        ("max_states", number(matches, "max-states")),
    ]))
}
