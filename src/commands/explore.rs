//! `pat explore MODEL`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, record, text};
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
        count("max-states", "Stop, with no verdict, past this many states"),
        count("workers", "Search on this many threads"),
        Arg::new("scenario").long("scenario").value_name("TEXT").help("Try only the calls that this scenario allows"),
    ]);
    command.args(graph_options())
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("model", text(matches, "model")),
        ("json", matches.get_flag("json").into()),
        ("max_states", number(matches, "max-states")),
        ("workers", number(matches, "workers")),
        ("scenario", text(matches, "scenario")),
        ("graph", graph_request(matches)),
    ]))
}

/// What can be done with the graph of any model's states, a schema's too.
pub fn graph_options() -> [Arg; 4] {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    [
        option("export", "FORMAT", "Print the graph of the states, in place of the report")
            .value_parser(["json", "dot", "mermaid", "html"])
            .conflicts_with_all(["tests", "conform", "replay"]),
        flag("tests", "Make tests that cover every transition and every refusal"),
        option("conform", "BINDING", "Run those tests on real code: an implementation's name, or a file that has one"),
        option("replay", "LOG", "Check the calls in a file of JSON lines, in place of a search")
            .conflicts_with_all(["tests", "conform"]),
    ]
}

pub fn graph_request(matches: &ArgMatches) -> Value {
    record([
        ("export", text(matches, "export")),
        ("tests", matches.get_flag("tests").into()),
        ("conform", text(matches, "conform")),
        ("replay", text(matches, "replay")),
    ])
}
