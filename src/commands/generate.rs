//! `pat generate SCHEMA [OP]`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, options, record, text};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "generate",
    about: "Write a feature from a schema: a success, and a refusal for each require",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    let own = [
        Arg::new("schema").value_name("SCHEMA").required(true).help("The schema file"),
        Arg::new("operation").value_name("OP").help("The operation to write about. By default, each in turn"),
    ];
    command.args(own).args(options::limits())
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    let own = ["schema", "operation"].map(|name| (name, text(matches, name)));
    Ok(record(own.into_iter().chain(options::limit_fields(matches))))
}
