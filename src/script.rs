//! `pat FILE [ARGS]`: reads a script, compiles it and runs it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use pat_compiler::ir::Program;
use pat_compiler::{Environment, Library, MAX_SOURCE_BYTES, STACK_SIZE, decode, nearest};

use crate::commands::COMMANDS;
use crate::failure::Failure;
use crate::runner::Runner;

pub fn run(file: OsString, arguments: impl Iterator<Item = OsString>, runner: &Runner) -> Result<i32, Failure> {
    let not_text = |word: OsString| Failure::new(format!("the argument `{}` is not valid UTF-8", word.display()));
    let arguments = arguments.map(|word| word.into_string().map_err(not_text)).collect::<Result<_, _>>()?;
    let program = Arc::new(compile(Path::new(&file), &runner.library)?);
    Ok(runner.run(arguments, |world| world.run(program)))
}

fn compile(path: &Path, library: &Library) -> Result<Program, Failure> {
    let text = decode(path, read(path).map_err(|error| unreadable(path, &error))?)?;
    Ok(with_environment(library, |environment| pat_compiler::compile(path, &text, environment))?)
}

/// Gives the compiler the hosts, the library, the disk and the stack that it needs.
pub fn with_environment<T>(library: &Library, compile: impl FnOnce(&Environment) -> T) -> T {
    let environment = Environment {
        hosts: pat_runtime::hosts::signatures(),
        library,
        read: &|path| decode(path, read(path)?).map_err(io::Error::other),
        canonicalize: &|path| fs::canonicalize(path),
    };
    pat_runtime::with_stack(STACK_SIZE, || compile(&environment))
}

/// Stops at the compiler's limit, since a device or a pipe may never end.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(io::Error::other(pat_compiler::Problem::TooLarge.to_string()));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let name = path.to_string_lossy();
    if error.kind() != ErrorKind::NotFound {
        return Failure::new(format!("cannot read `{name}`: {error}"));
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
