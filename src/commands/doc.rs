//! `pat doc NAME`

use clap::{Arg, ArgMatches, Command};
use pat_compiler::nearest;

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
    let names = || reference::names(&runner.library);
    let text = match matches.get_one::<String>("name") {
        None => Vec::from_iter(names()).join("\n"),
        Some(name) => reference::entry(&runner.library, name).ok_or_else(|| Failure::Other {
            message: format!("there is no function `{name}`"),
            hint: Some(nearest(name, names()).map_or_else(
                || "`pat doc` lists the functions".to_owned(),
                |meant| format!("did you mean `{meant}`?"),
            )),
        })?,
    };
    print(&(text + "\n"))
}
