//! The shape of the command line.

use std::ffi::{OsStr, OsString};

use clap::{Arg, ArgAction, Command, value_parser};

use crate::commands::COMMANDS;
use crate::runner::Runner;

/// The script's path, and then its own arguments.
pub const SCRIPT: &str = "script";

pub const SANDBOX: &str = "sandbox";
pub const SELF_HOSTED: &str = "self-hosted";

const USAGE: &str = "\
pat [OPTIONS] FILE [ARGS]...
       pat [OPTIONS] COMMAND ...
       pat [OPTIONS]                (opens the REPL)";

const EXIT_CODES: &str = "\
Exit codes:
  0  success
  1  a finding, or a script's runtime error
  2  could not run
  3  stopped at a bound, with no verdict";

pub fn definition() -> Command {
    let script = Arg::new(SCRIPT)
        .value_names(["FILE", "ARGS"])
        .num_args(1..)
        .trailing_var_arg(true)
        .value_parser(value_parser!(OsString))
        .help("A script to run. All that follows it, flags too, is the script's argv()");
    let ir_run = flag("ir-run", "Run FILE, just as `pat FILE` does").requires(SCRIPT);
    Command::new("pat")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .override_usage(USAGE)
        .after_help(EXIT_CODES)
        .arg(script)
        .args(Runner::options())
        .arg(ir_run)
        .arg(flag(SANDBOX, "Run FILE with no files, processes, network or environment").requires(SCRIPT))
        .arg(flag(SELF_HOSTED, "Compile FILE with the front end that is written in PatLang").requires(SCRIPT))
        .subcommands(
            COMMANDS.iter().map(|command| Command::new(command.name).about(command.about).defer(command.define)),
        )
}

/// Options start with a dash, and no command has a dot in its name.
pub fn can_only_be_a_file(word: &OsStr) -> bool {
    let bytes = word.as_encoded_bytes();
    !bytes.starts_with(b"-") && bytes.contains(&b'.')
}

pub fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// An option whose value is a whole number from 1.
pub fn count(name: &'static str, help: &'static str) -> Arg {
    let parse = |text: &str| text.parse::<i64>().ok().filter(|&n| n >= 1).ok_or("expected a whole number from 1");
    Arg::new(name).long(name).value_name("N").allow_negative_numbers(true).value_parser(parse).help(help)
}
