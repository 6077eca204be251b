//! `pat check SCHEMA [FEATURE...]`

use clap::{Arg, ArgAction, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, record, text, texts};
use crate::arguments::{count, flag};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "check",
    about: "Explore a schema's states, and check features against it",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    command.args([
        Arg::new("schema").value_name("SCHEMA").required(true).help("The schema file"),
        Arg::new("features").value_name("FEATURE").action(ArgAction::Append).help("Gherkin files to check against it"),
        flag("json", "Print the result as JSON"),
        count("max-states", "Stop, with no verdict, past this many states"),
        count("workers", "Search on this many threads"),
    ])
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("schema", text(matches, "schema")),
        ("features", texts(matches, "features")),
        ("json", matches.get_flag("json").into()),
        ("max_states", number(matches, "max-states")),
        ("workers", number(matches, "workers")),
    ]))
}
