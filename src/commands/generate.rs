//! `pat generate SCHEMA [OP]`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, record, text};
use crate::arguments::count;
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "generate",
    about: "Write a feature from a schema: a success, and a refusal for each require",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    command.args([
        Arg::new("schema").value_name("SCHEMA").required(true).help("The schema file"),
        Arg::new("operation").value_name("OP").help("The operation to write about. By default, each in turn"),
        count("max-states", "Look for scenarios in at most this many states"),
    ])
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("schema", text(matches, "schema")),
        ("operation", text(matches, "operation")),
        ("max_states", number(matches, "max-states")),
    ]))
}
