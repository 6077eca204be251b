//! What the compiler needs from a running program: the hosts, the library, a deep stack and perhaps the disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use pat_compiler::ir::Program;
use pat_compiler::{Environment, Library, MAX_SOURCE_BYTES, Problem, decode, render_error};

/// How to read a file that a program includes.
pub type ReadSource = fn(&Path) -> io::Result<Vec<u8>>;

/// Stops at the compiler's limit, since a device or a pipe may never end.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(io::Error::other(Problem::TooLarge.to_string()));
    }
    Ok(bytes)
}

/// With no `read`, the disk is not touched at all, and `include` finds only the library.
pub fn with_environment<T>(library: &Library, read: Option<ReadSource>, work: impl FnOnce(&Environment) -> T) -> T {
    let disk = || read.ok_or(io::ErrorKind::NotFound);
    let environment = Environment {
        hosts: crate::hosts::signatures(),
        library,
        read: &|path| decode(path, disk()?(path)?).map_err(io::Error::other),
        canonicalize: &|path| disk().map_err(io::Error::from).and_then(|_| fs::canonicalize(path)),
    };
    on_deep_stack(|| work(&environment))
}

/// Compiles a program, or gives the report of its first mistake.
pub fn compile(
    path: &Path,
    text: &str,
    library: &Library,
    read: Option<ReadSource>,
    colour: bool,
) -> Result<Program, String> {
    with_environment(library, read, |environment| pat_compiler::compile(path, text, environment)).map_err(|error| {
        if read.is_some() || !matches!(error.problem(), Problem::MissingInclude { .. }) {
            return error.render(colour);
        }
        let note = "without the \"fs\" capability, only the bundled library can be included".to_owned();
        render_error(&error.problem().to_string(), Some(error.location()), &[note], colour)
    })
}

/// Runs `work` with [`pat_compiler::STACK_SIZE`] bytes of stack, which each thread maps only once.
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(feature = "native")]
    {
        use corosensei::stack::DefaultStack;
        thread_local!(static SPARE: std::cell::Cell<Option<DefaultStack>> = const { std::cell::Cell::new(None) });
        if let Some(mut stack) = SPARE.take().or_else(|| DefaultStack::new(pat_compiler::STACK_SIZE).ok()) {
            let result = corosensei::on_stack(&mut stack, work);
            SPARE.set(Some(stack));
            return result;
        }
    }
    work()
}
