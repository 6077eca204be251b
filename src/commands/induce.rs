//! `pat induce DIR`

use clap::{Arg, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, record, text};
use crate::arguments::{count, flag};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "induce",
    about: "Learn the smallest rules that fit examples",
    define,
    job: Job::Library(request),
};

fn define(command: Command) -> Command {
    command.args([
        Arg::new("folder").value_name("DIR").required(true).help("A folder with bk.pl, exs.pl and perhaps bias.pl"),
        flag("json", "Print the result as JSON"),
        count("max-seconds", "Stop, with no verdict, after this many seconds"),
        count("max-candidates", "Stop, with no verdict, after testing this many candidates"),
    ])
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    Ok(record([
        ("folder", text(matches, "folder")),
        ("json", matches.get_flag("json").into()),
        ("max_seconds", number(matches, "max-seconds")),
        ("max_candidates", number(matches, "max-candidates")),
    ]))
}
