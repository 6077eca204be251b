//! `pat explore MODEL`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, options, record, text};
use crate::arguments::flag;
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
    ]);
    let scenario =
        Arg::new("scenario").long("scenario").value_name("TEXT").help("Try only the calls that this scenario allows");
    command.args(options::bounds()).arg(scenario).args(options::graph())
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    let own = [
        ("model", text(matches, "model")),
        ("json", matches.get_flag("json").into()),
        ("report", text(matches, "report")),
        ("scenario", text(matches, "scenario")),
        options::graph_field(matches),
    ];
    Ok(record(own.into_iter().chain(options::bound_fields(matches))))
}
