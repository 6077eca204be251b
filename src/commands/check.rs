//! `pat check SCHEMA [FEATURE...]`

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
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
        Arg::new("features").value_name("FEATURE").action(ArgAction::Append).help("Gherkin files, or folders of them"),
        Arg::new("tags")
            .long("tags")
            .value_name("EXPRESSION")
            .action(ArgAction::Append)
            .requires("features")
            .help("Check only the scenarios whose tags fit, as in '@quick and not @draft'"),
        flag("strict", "Fail if there is a warning"),
        flag("json", "Print the result as JSON"),
        Arg::new("junit").long("junit").value_name("FILE").help("Also write the result to this file, as JUnit XML"),
        count("max-states", "Stop, with no verdict, past this many states"),
        count("max-memory", "Stop, with no verdict, when the states fill this many MiB"),
        count("workers", "Search on this many threads [default: one for each core]"),
        count("simulate", "Take this many random walks, which can find a fault but give no other verdict")
            .conflicts_with_all(["features", "max-states", "max-memory"]),
        count("depth", "End each walk after this many steps [default: 100]").requires("simulate"),
        Arg::new("seed")
            .long("seed")
            .value_name("S")
            .value_parser(value_parser!(i64))
            .requires("simulate")
            .help("Choose other walks [default: 1]"),
    ])
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("schema", text(matches, "schema")),
        ("features", texts(matches, "features")),
        ("tags", texts(matches, "tags")),
        ("strict", matches.get_flag("strict").into()),
        ("junit", text(matches, "junit")),
        ("json", matches.get_flag("json").into()),
        ("max_states", number(matches, "max-states")),
        ("max_memory", number(matches, "max-memory")),
        ("workers", number(matches, "workers")),
        ("simulate", number(matches, "simulate")),
        ("depth", number(matches, "depth")),
        ("seed", number(matches, "seed")),
    ]))
}
