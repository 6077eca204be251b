//! `pat check SCHEMA [FEATURE...]`

use clap::{Arg, ArgMatches, Command, value_parser};
use pat_runtime::Value;

use super::{Job, Subcommand, number, options, record, text};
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
    let schema = Arg::new("schema").value_name("SCHEMA").required(true).help("The schema file");
    let command = command.arg(schema).args(options::verdicts()).args(options::limits()).args(options::graph());
    let command = command.mut_arg("replay", |replay| {
        replay.conflicts_with_all(["features", "coverage", "mutate", "suggest", "scenario", "itf"])
    });
    command.args([
        flag("coverage", "Count what each operation and require did, and name the clauses that never matter"),
        flag("mutate", "Drop or weaken each require and ensure in turn, and report the changes that go unnoticed"),
        flag("suggest", "After a violation, propose the requires that would cure it"),
        Arg::new("scenario").long("scenario").value_name("FILE").help("Write the counterexample here, as Gherkin"),
        Arg::new("itf").long("itf").value_name("FILE").help("Write the counterexample here, as ITF JSON"),
        count("simulate", "Take this many random walks, which can find a fault but give no other verdict")
            .conflicts_with_all(["features", "coverage", "mutate", "suggest", "max-states", "max-memory"])
            .conflicts_with_all(["export", "tests", "conform", "replay"]),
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
    let own = [
        ("schema", text(matches, "schema")),
        ("coverage", matches.get_flag("coverage").into()),
        ("mutate", matches.get_flag("mutate").into()),
        ("suggest", matches.get_flag("suggest").into()),
        ("scenario", text(matches, "scenario")),
        ("itf", text(matches, "itf")),
        ("simulate", number(matches, "simulate")),
        ("depth", number(matches, "depth")),
        ("seed", number(matches, "seed")),
        options::graph_field(matches),
    ];
    Ok(record(own.into_iter().chain(options::verdict_fields(matches)).chain(options::limit_fields(matches))))
}
