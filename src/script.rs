//! `pat FILE [ARGS]`: reads a script, compiles it and runs it.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use pat_compiler::{Environment, Library, STACK_SIZE, decode, nearest};
pub use pat_runtime::compiling::read_source as read;
use pat_runtime::compiling::{self, ReadSource, compile};
use pat_runtime::{Capability, Setup, with_stack};

use crate::commands::COMMANDS;
use crate::failure::{Failure, wants_colour, write_to_stderr};
use crate::runner::Runner;

/// In a sandbox the script has no capability, and can include only the library.
pub fn run(
    file: OsString,
    arguments: impl Iterator<Item = OsString>,
    is_sandboxed: bool,
    runner: &Runner,
) -> Result<i32, Failure> {
    let not_text = |word: OsString| Failure::new(format!("the argument `{}` is not valid UTF-8", word.display()));
    let arguments = arguments.map(|word| word.into_string().map_err(not_text)).collect::<Result<_, _>>()?;
    let path = Path::new(&file);
    let text = decode(path, read(path).map_err(|error| unreadable(path, &error))?)?;
    let (capabilities, disk): (_, Option<ReadSource>) =
        if is_sandboxed { (Vec::new(), None) } else { (Capability::ALL.to_vec(), Some(read)) };
    let program = compile(path, &text, &runner.library, disk, wants_colour()).map_err(Failure::Drawn)?;
    if runner.dumps_ir {
        write_to_stderr(&with_stack(STACK_SIZE, || program.to_string()));
    }
    Ok(runner.run_with(Setup { arguments, capabilities, ..Setup::default() }, |world| world.run(Arc::new(program))))
}

/// Gives the compiler all that it needs, the disk included.
pub fn with_environment<T>(library: &Library, work: impl FnOnce(&Environment) -> T) -> T {
    compiling::with_environment(library, Some(read), work)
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
