//! A small set of hosts, a small library, and files held in memory.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;

use pat_compiler::ir::{Program, SourceFile};
use pat_compiler::{CompileError, Environment, Library, STACK_SIZE, Signature, verify};

const fn host(name: &'static str, min: usize, max: Option<usize>) -> Signature {
    Signature { name, min, max }
}

/// The hosts of logic and planning come last.
pub const HOSTS: &[Signature] = &[
    host("print", 0, Some(1)),
    host("len", 1, Some(1)),
    host("emit", 1, Some(2)),
    host("apply", 1, None),
    host("send", 2, None),
    host("set_var", 2, Some(3)),
    host("$when", 2, Some(2)),
    host("$class", 5, Some(5)),
    host("$budgeted", 3, Some(3)),
    host("$pause_point", 0, Some(0)),
    host("rule_add", 3, Some(3)),
    host("solve", 2, Some(2)),
    host("logic_var", 1, Some(1)),
    host("$quoted_var", 1, Some(1)),
    host("$goal", 2, Some(2)),
    host("$pursue", 1, Some(1)),
    host("$activate", 1, Some(1)),
];

pub const HOSTS_WITHOUT_LOGIC: &[Signature] = HOSTS.split_at(10).0;

pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let bytes = build_library(&[
        ("prelude/twice.patlang", "let FACTOR = 2\nfn twice(x) { scale(x) }\nprivate fn scale(x) { x * FACTOR }"),
        ("shapes/area.patlang", "include \"sides.patlang\"\nfn area(x) { side(x) * twice(x) }"),
        ("shapes/sides.patlang", "fn side(x) { x[0] }"),
    ]);
    Library::open(bytes.unwrap().leak())
});

pub type Files<'a> = &'a [(&'a str, &'a str)];

pub fn build_library(files: Files) -> Result<Vec<u8>, CompileError> {
    Library::build(
        files.iter().map(|&(name, text)| SourceFile { name: name.into(), text: text.into() }).collect(),
        HOSTS,
    )
}

pub fn compile(text: &str) -> Result<Program, CompileError> {
    compile_files(&[("main.patlang", text)], HOSTS)
}

/// Compiles the first of `files`, and checks that whatever compiles also verifies.
pub fn compile_files(files: Files, hosts: &[Signature]) -> Result<Program, CompileError> {
    let read = |path: &Path| match files.iter().find(|(name, _)| Path::new(name) == path) {
        Some((_, text)) => Ok(text.to_string()),
        None if path.ends_with("locked.patlang") => Err(io::Error::from(ErrorKind::PermissionDenied)),
        None => Err(ErrorKind::NotFound.into()),
    };
    let environment =
        Environment { hosts, library: &LIBRARY, read: &read, canonicalize: &|path| Ok(PathBuf::from(path)) };
    let (name, text) = files[0];
    let program = pat_compiler::compile(Path::new(name), text, &environment)?;
    assert_eq!(verify(&program, hosts, &LIBRARY), Ok(()), "in:\n{text}");
    Ok(program)
}

/// Runs `test` on just as much stack as the compiler asks for.
pub fn on_compiler_stack(test: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(STACK_SIZE).spawn(test).unwrap().join().unwrap();
}
