//! `pat refine CONCRETE ABSTRACT [FEATURE...]`

use clap::{Arg, ArgAction, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, record, text, texts};
use crate::arguments::{count, flag};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "refine",
    about: "Check that one schema refines another, and that features still hold",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    command.args([
        Arg::new("concrete").value_name("CONCRETE").required(true).help("The schema with the `refines` line"),
        Arg::new("abstract").value_name("ABSTRACT").required(true).help("The schema that it names"),
        Arg::new("features").value_name("FEATURE").action(ArgAction::Append).help("Gherkin files, in ABSTRACT's words"),
        flag("json", "Print the result as JSON"),
        count("max-states", "Stop, with no verdict, past this many states"),
    ])
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("concrete", text(matches, "concrete")),
        ("abstract", text(matches, "abstract")),
        ("features", texts(matches, "features")),
        ("json", matches.get_flag("json").into()),
        ("max_states", number(matches, "max-states")),
    ]))
}
