//! `pat refine CONCRETE ABSTRACT [FEATURE...]`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, options, record, text};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "refine",
    about: "Check that one schema refines another, and that features still hold",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    let schemas = [
        Arg::new("concrete").value_name("CONCRETE").required(true).help("The schema with the `refines` line"),
        Arg::new("abstract").value_name("ABSTRACT").required(true).help("The schema that it names"),
    ];
    command.args(schemas).args(options::verdicts()).args(options::limits())
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    let own = ["concrete", "abstract"].map(|name| (name, text(matches, name)));
    Ok(record(own.into_iter().chain(options::verdict_fields(matches)).chain(options::limit_fields(matches))))
}
