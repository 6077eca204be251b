//! `pat FILE [ARGS]`: reads a script, compiles it and runs it.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use pat_compiler::ir::Program;
use pat_compiler::{Environment, Library, STACK_SIZE, decode, nearest};
pub use pat_runtime::compiling::read_source as read;
use pat_runtime::compiling::{self, ReadSource};
use pat_runtime::{Capability, Setup, with_stack};

use crate::commands::COMMANDS;
use crate::failure::{Failure, wants_colour, write_to_stderr};
use crate::runner::Runner;

/// Compiles the file at a path, which holds the text. Without `fs`, it can include only the library.
type FrontEnd = fn(&Path, &str, &[Capability], &Runner) -> Result<Program, Failure>;

/// In a sandbox the script has no capability.
pub fn run(
    file: OsString,
    words: impl Iterator<Item = OsString>,
    is_sandboxed: bool,
    front_end: FrontEnd,
    runner: &Runner,
) -> Result<i32, Failure> {
    let (path, arguments) = (Path::new(&file), arguments(words)?);
    let text = decode(path, read(path).map_err(|error| unreadable(path, &error))?)?;
    let capabilities = if is_sandboxed { Vec::new() } else { Capability::ALL.to_vec() };
    let program = front_end(path, &text, &capabilities, runner).map_err(|error| not_a_script(path).unwrap_or(error))?;
    if runner.dumps_ir {
        write_to_stderr(&with_stack(STACK_SIZE, || program.to_string()));
    }
    Ok(runner.run_with(Setup { arguments, capabilities, ..Setup::default() }, |world| world.run(Arc::new(program))))
}

/// The script's `argv()`.
pub fn arguments(words: impl Iterator<Item = OsString>) -> Result<Vec<String>, Failure> {
    let not_text = |word: OsString| Failure::new(format!("the argument `{}` is not valid UTF-8", word.display()));
    words.map(|word| word.into_string().map_err(not_text)).collect()
}

/// The text of a file that is named after a command.
pub fn text(path: &Path) -> Result<String, Failure> {
    Ok(decode(path, read(path).map_err(|error| Failure::io("read", path, &error))?)?)
}

pub fn compile(path: &Path, text: &str, capabilities: &[Capability], runner: &Runner) -> Result<Program, Failure> {
    let disk = capabilities.contains(&Capability::Files).then_some(read as ReadSource);
    compiling::compile(path, text, &runner.library, disk, wants_colour()).map_err(Failure::Drawn)
}

/// Gives the compiler all that it needs, the disk included.
pub fn with_environment<T>(library: &Library, work: impl FnOnce(&Environment) -> T) -> T {
    compiling::with_environment(library, Some(read), work)
}

/// The extensions of the files that a command reads, each with that command.
const COMMAND_FILES: [(&str, &str); 5] = [
    ("zschema", "check SCHEMA"),
    ("feature", "check SCHEMA FEATURE"),
    ("dl", "query PROGRAM GOAL"),
    ("pddl", "plan DOMAIN PROBLEM"),
    ("zsdl", "spec verify SPEC"),
];

fn not_a_script(path: &Path) -> Option<Failure> {
    let extension = path.extension()?;
    let (_, usage) = COMMAND_FILES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known))?;
    let hint = Some(format!("such a file is read by `pat {usage}`"));
    Some(Failure::Other { message: format!("`{}` is not a script", path.display()), hint })
}

fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let name = path.to_string_lossy();
    if error.kind() != ErrorKind::NotFound {
        return Failure::io("read", path, error);
    }
    let could_be_command = !name.contains(['.', '/', '\\']);
    let what = if could_be_command { "command or file" } else { "file" };
    let with_extension = format!("{name}.patlang");
    let meant = match Path::new(&with_extension).exists() {
        true => Some(with_extension.as_str()),
        false => nearest(&name, COMMANDS.iter().map(|command| command.name)),
    };
    let hint = meant.map(|meant| format!("did you mean `{meant}`?"));
    let hint = hint.or_else(|| could_be_command.then(|| "`pat --help` lists the commands".to_owned()));
    Failure::Other { message: format!("there is no {what} `{name}`"), hint }
}
