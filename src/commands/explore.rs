//! `pat explore MODEL`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, options, record, text};
use crate::arguments::{count, flag};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "explore",
    about: "Explore a model program's states, and test real code against it",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    let command = command.args([
        Arg::new("model").value_name("MODEL").required(true).help("The model program"),
        flag("json", "Print the result as JSON"),
        options::report(),
        count("max-states", "Stop, with no verdict, past this many states"),
        count("max-memory", "Stop, with no verdict, when the states fill this many MiB"),
        count("workers", "Search on this many threads"),
        Arg::new("scenario").long("scenario").value_name("TEXT").help("Try only the calls that this scenario allows"),
    ]);
    command.args(options::graph())
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("model", text(matches, "model")),
        ("json", matches.get_flag("json").into()),
        ("report", text(matches, "report")),
        ("max_states", number(matches, "max-states")),
        ("max_memory", number(matches, "max-memory")),
        ("workers", number(matches, "workers")),
        ("scenario", text(matches, "scenario")),
        options::graph_field(matches),
    ]))
}
