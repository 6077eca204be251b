//! `pat doc NAME`

use std::iter;

use clap::{Arg, ArgMatches, Command};

use super::{Job, Subcommand, print};
use crate::failure::Failure;
use crate::reference;
use crate::runner::Runner;

pub const COMMAND: Subcommand =
    Subcommand { name: "doc", about: "Describe a host or library function", define, job: Job::Native(run) };

fn define(command: Command) -> Command {
    command.arg(Arg::new("name").value_name("NAME").help("The function. Without one, all their names are listed"))
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<i32, Failure> {
    let text = match matches.get_one::<String>("name") {
        None => Vec::from_iter(reference::names(&runner.library)).join("\n"),
        Some(name) => reference::entry(&runner.library, name).ok_or_else(|| Failure::Other {
            message: format!("there is no function `{name}`"),
            hint: reference::suggestion(&runner.library, name, iter::empty())
                .or_else(|| Some("`pat doc` lists the functions".to_owned())),
        })?,
    };
    print(&(text + "\n"))
}
