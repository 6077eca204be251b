//! `pat build FILE -o EXE`

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use pat_runtime::Capability;
use pat_runtime::hosts::replace_file;

use super::{Job, Subcommand};
use crate::failure::Failure;
use crate::runner::Runner;
use crate::{script, standalone};

pub const COMMAND: Subcommand =
    Subcommand { name: "build", about: "Make a script into an executable of its own", define, job: Job::Native(run) };

fn define(command: Command) -> Command {
    let path = |name, shown| Arg::new(name).value_name(shown).value_parser(value_parser!(PathBuf)).required(true);
    command.args([
        path("file", "FILE").help("The script"),
        path("output", "EXE").short('o').long("output").help("The executable to write"),
    ])
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<i32, Failure> {
    let [file, output] = ["file", "output"].map(|name| matches.get_one::<PathBuf>(name).expect("it is required"));
    let program = script::compile(file, &script::text(file)?, &Capability::ALL, runner)?;
    let is_output = |source| fs::canonicalize(output).is_ok_and(|real| fs::canonicalize(source).ok() == Some(real));
    if let Some(source) = program.files.iter().find(|source| is_output(&source.name)) {
        return Err(Failure::new(format!("the executable would replace the source file `{}`", source.name)));
    }
    let executable = standalone::executable(program)?;
    write_executable(output, &executable).map_err(|error| Failure::io("write", output, &error))?;
    Ok(0)
}

/// Whoever may read the file may run it.
fn write_executable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_file(path, bytes, None)?;
    let written = fs::metadata(path)?;
    let mode = written.permissions().mode();
    if written.is_file() {
        fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
    } else {
        Ok(())
    }
}
