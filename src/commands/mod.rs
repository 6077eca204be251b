//! The subcommands. Most turn their arguments into a record for the bundled library's function `command_NAME`.

#[cfg(target_os = "linux")]
mod build;
mod check;
#[cfg(not(target_family = "wasm"))]
mod completions;
mod doc;
mod explore;
mod fmt;
mod generate;
mod induce;
mod infer;
#[cfg(not(target_family = "wasm"))]
mod lsp;
mod options;
#[cfg(not(target_family = "wasm"))]
mod plan;
mod query;
mod refine;
#[cfg(unix)]
mod searches;
#[cfg(not(target_family = "wasm"))]
mod spec;
#[cfg(not(target_family = "wasm"))]
mod test;

use std::io::{self, ErrorKind, Write};

use clap::{ArgMatches, Command};
use pat_runtime::value::Map;
use pat_runtime::{Fault, Value};

use crate::failure::{Failure, wants_colour};
use crate::monitor::Monitor;
use crate::runner::Runner;

pub static COMMANDS: &[Subcommand] = &[
    #[cfg(target_os = "linux")]
    build::COMMAND,
    check::COMMAND,
    #[cfg(not(target_family = "wasm"))]
    completions::COMMAND,
    doc::COMMAND,
    explore::COMMAND,
    fmt::COMMAND,
    generate::COMMAND,
    induce::COMMAND,
    infer::COMMAND,
    #[cfg(not(target_family = "wasm"))]
    lsp::COMMAND,
    #[cfg(not(target_family = "wasm"))]
    plan::COMMAND,
    query::COMMAND,
    refine::COMMAND,
    #[cfg(not(target_family = "wasm"))]
    spec::COMMAND,
    #[cfg(not(target_family = "wasm"))]
    test::COMMAND,
    #[cfg(unix)]
    searches::STATUS,
    #[cfg(unix)]
    searches::STOP,
];

pub struct Subcommand {
    pub name: &'static str,
    pub about: &'static str,
    /// Adds the arguments. It runs only if the command is named, so that scripts do not pay for it.
    pub define: fn(Command) -> Command,
    job: Job,
}

enum Job {
    /// Gives the record that the library function takes.
    Library(fn(&ArgMatches, &Runner) -> Result<Value, Failure>),
    /// Drives an engine with no world, and gives the exit code.
    Native(fn(&ArgMatches, &Runner) -> Result<i32, Failure>),
}

/// Runs the command called `name`. If its function gives an integer, that is the exit code.
pub fn run(name: &str, matches: &ArgMatches, runner: &Runner) -> Result<i32, Failure> {
    let command = COMMANDS.iter().find(|command| command.name == name).expect("clap accepts only these commands");
    let request = match command.job {
        Job::Library(request) => request(matches, runner)?,
        Job::Native(run) => return run(matches, runner),
    };
    Ok(runner.run(Vec::new(), |world| {
        world.observer = Some(Box::new(Monitor::default()));
        match world.call_named(&format!("command_{name}"), vec![request]) {
            Ok(result) => result.as_int().map_or(Ok(result), |code| Err(Fault::Exit(code as i32).into())),
            // A script would exit with 1, but here that would claim a finding.
            Err(error) if matches!(error.fault(), Fault::Raised(_)) => {
                Err(Fault::Exit(Failure::Drawn(world.describe_error(&error, wants_colour())).report()).into())
            }
            Err(error) => Err(error),
        }
    }))
}

/// Writes a result to stdout, and gives the exit code.
fn print(text: &str) -> Result<i32, Failure> {
    exit_code(io::stdout().write_all(text.as_bytes()), 0)
}

/// `code` if the result was written, and 1 if its reader has gone away.
pub fn exit_code(written: io::Result<()>, code: i32) -> Result<i32, Failure> {
    match written {
        Ok(()) => Ok(code),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(1),
        Err(error) => Err(Failure::new(format!("cannot write the result: {error}"))),
    }
}

fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut record = Map::new();
    for (name, value) in fields {
        record.insert(name.into(), value);
    }
    record.into()
}

/// The argument's text, or unit.
fn text(matches: &ArgMatches, name: &str) -> Value {
    matches.get_one::<String>(name).cloned().into()
}

/// A list of the argument's values.
fn texts(matches: &ArgMatches, name: &str) -> Value {
    matches.get_many::<String>(name).into_iter().flatten().cloned().collect::<Vec<_>>().into()
}

/// The option's number, or unit.
fn number(matches: &ArgMatches, name: &str) -> Value {
    matches.get_one::<i64>(name).copied().into()
}
