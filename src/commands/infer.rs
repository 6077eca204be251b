//! `pat infer FEATURE [--schema SCHEMA]`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, options, record, text};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "infer",
    about: "Write the skeleton of a schema from a feature, or suggest requires for a schema",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    let own = [
        Arg::new("feature").value_name("FEATURE").required(true).help("The Gherkin file"),
        Arg::new("schema").long("schema").value_name("SCHEMA").help("Suggest requires from this schema's facts"),
    ];
    command.args(own).args(options::limits().map(|limit| limit.requires("schema")))
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    let own = ["feature", "schema"].map(|name| (name, text(matches, name)));
    Ok(record(own.into_iter().chain(options::limit_fields(matches))))
}
