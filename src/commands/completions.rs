//! `pat completions SHELL`

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{Job, Subcommand, print};
use crate::arguments;
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "completions",
    about: "Print a script that lets a shell complete pat's commands and options",
    define,
    job: Job::Native(run),
};

fn define(command: Command) -> Command {
    command.arg(Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)))
}

fn run(matches: &ArgMatches, _: &Runner) -> Result<i32, Failure> {
    let shell = *matches.get_one::<Shell>("shell").expect("it is required");
    // The generator panics if it cannot write, so it is not given stdout.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut arguments::definition(), "pat", &mut script);
    print(&String::from_utf8_lossy(&script))
}
