//! PatLang's front end: source text to IR.
//!
//! `syntax` parses a file, `includes` gathers a program's files, `resolve` works out what each name means, and
//! `lower` writes the [`ir`]. The bundled [`Library`] goes through the same passes when `pat` is built. [`verify`]
//! checks IR that came from anywhere else.

pub mod ir;
pub mod rules;
pub mod self_hosted;
pub mod session;

mod error;
mod includes;
mod library;
mod lower;
mod report;
mod resolve;
mod sources;
mod suggest;
mod syntax;
mod verify;
mod wording;

use std::io;
use std::path::{Path, PathBuf};

pub use error::{CompileError, Habit, Problem};
pub use library::{Description, Library, comment_above};
pub use report::render_error;
pub use sources::{Location, decode, normalise};
pub use suggest::nearest;
pub use syntax::{format, outline};
pub use verify::{Flaw, Malformed, verify};

/// Enough machine stack for any pass to recurse [`ir::MAX_NESTING`] levels, even in a debug build.
pub const STACK_SIZE: usize = 64 << 20;

/// How much text a program and the files that it includes may hold in all. It keeps offsets within 32 bits.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// The most that [`mistakes`] gives.
const MAX_MISTAKES: usize = 100;

/// The name of a host function, and how many arguments it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub name: &'static str,
    pub min: usize,
    /// `None` if there is no limit.
    pub max: Option<usize>,
}

/// Everything outside a program's text that compiling it depends on. This crate touches no file but through it.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub hosts: &'a [Signature],
    pub library: &'a Library,
    /// Reads an included file. [`io::ErrorKind::NotFound`] sends the search on to the library.
    pub read: &'a dyn Fn(&Path) -> io::Result<String>,
    /// Gives every path to one file the same spelling, so that it is included once. On failure the path is kept.
    pub canonicalize: &'a dyn Fn(&Path) -> io::Result<PathBuf>,
}

impl Environment<'_> {
    /// The one spelling of a file's path.
    fn identity(&self, path: &Path) -> PathBuf {
        (self.canonicalize)(path).unwrap_or_else(|_| path.to_owned())
    }
}

/// Compiles the program whose first file is at `path` and holds `text`.
pub fn compile(path: &Path, text: &str, environment: &Environment) -> Result<ir::Program, CompileError> {
    compile_including(path, text, None, environment)
}

/// The same, as if the program also included this file of the library.
pub fn compile_including(
    path: &Path,
    text: &str,
    bundled: Option<&str>,
    environment: &Environment,
) -> Result<ir::Program, CompileError> {
    let mut sources = sources::Sources::default();
    let program = includes::gather(path, text, environment, &mut sources)
        .and_then(|gathered| gathered.including(bundled, environment.library))
        .and_then(|gathered| lower::program(&gathered, &sources, environment));
    match program {
        Ok(program) => Ok(ir::Program { files: sources.files, ..program }),
        Err(fault) => Err(fault.locate(&sources)),
    }
}

/// What is wrong with a program, for an editor.
pub struct Mistakes {
    /// The first is the one that compiling gives.
    pub found: Vec<CompileError>,
    /// False if a file does not parse or cannot be read, or if there are too many, so that some code was not checked.
    pub is_complete: bool,
}

/// Checks a program as [`compile_including`] does, but goes on past a mistake where it can.
pub fn mistakes(path: &Path, text: &str, bundled: Option<&str>, environment: &Environment) -> Mistakes {
    let mut sources = sources::Sources::default();
    let gathered = includes::gather(path, text, environment, &mut sources)
        .and_then(|gathered| gathered.including(bundled, environment.library));
    let (faults, is_complete) = match gathered {
        Ok(gathered) => lower::faults(&gathered, &sources, environment),
        Err(first) => {
            let later = syntax::faults(&sources.files[0].text).skip(1);
            ([first].into_iter().chain(later).take(MAX_MISTAKES).collect(), false)
        }
    };
    Mistakes { found: faults.into_iter().map(|fault| fault.locate(&sources)).collect(), is_complete }
}
