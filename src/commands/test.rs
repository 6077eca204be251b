//! `pat test [PATH...]`

use std::env;

use clap::{Arg, ArgAction, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, record, texts};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand =
    Subcommand { name: "test", about: "Run tests written in PatLang", define, job: Job::Library(request) };

fn define(command: Command) -> Command {
    command.arg(Arg::new("paths").value_name("PATH").action(ArgAction::Append).help("Test files, or folders of them"))
}

fn request(matches: &ArgMatches, runner: &Runner) -> Result<Value, Failure> {
    let pat = env::current_exe().map_err(|error| Failure::new(format!("cannot find pat's own executable: {error}")))?;
    Ok(record([
        ("paths", texts(matches, "paths")),
        ("pat", pat.display().to_string().into()),
        ("flags", runner.tier.flags().into()),
    ]))
}
