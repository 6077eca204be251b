//! `pat status [PID]` and `pat stop [PID]`

use std::io;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::{Job, Subcommand, print};
use crate::failure::Failure;
use crate::monitor::socket::{self, Request};
use crate::runner::Runner;

pub const STATUS: Subcommand =
    Subcommand { name: "status", about: "Show how your running searches are going", define, job: Job::Native(status) };

pub const STOP: Subcommand = Subcommand {
    name: "stop",
    about: "Have a running search report what it has so far",
    define,
    job: Job::Native(stop),
};

fn define(command: Command) -> Command {
    command.arg(Arg::new("process").value_name("PID").value_parser(value_parser!(u32)).help("The search's process"))
}

/// The answers of the process that is named, or else of all. There is at least one.
fn ask(process: Option<u32>, request: Request) -> Result<Vec<(u32, String)>, Failure> {
    let unreachable = |error: io::Error| Failure::new(format!("cannot reach a search: {error}"));
    let mut answers = Vec::new();
    for process in process.map_or_else(socket::processes, |process| Ok(vec![process])).map_err(unreachable)? {
        answers.extend(socket::ask(process, request).map_err(unreachable)?.map(|line| (process, line)));
    }
    let place = process.map_or_else(String::new, |process| format!(" in process {process}"));
    if answers.is_empty() { Err(Failure::new(format!("no search of yours is running{place}"))) } else { Ok(answers) }
}

fn listed(answers: &[(u32, String)]) -> String {
    Vec::from_iter(answers.iter().map(|(process, line)| format!("{process}  {line}"))).join("\n")
}

fn status(matches: &ArgMatches, _: &Runner) -> Result<i32, Failure> {
    print(&format!("{}\n", listed(&ask(matches.get_one("process").copied(), Request::Status)?)))
}

fn stop(matches: &ArgMatches, _: &Runner) -> Result<i32, Failure> {
    match &ask(matches.get_one("process").copied(), Request::Status)?[..] {
        [(process, _)] => print(&format!("stopping {}\n", listed(&ask(Some(*process), Request::Stop)?))),
        several => Err(Failure::Other {
            message: "several searches are running; name one, as in `pat stop PID`".to_owned(),
            hint: Some(listed(several)),
        }),
    }
}
