//! Runs both front ends in this process, and says how their results differ.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use pat_compiler::ir::Program;
use pat_compiler::self_hosted::Verdict;
use pat_compiler::{CompileError, Library, STACK_SIZE};
use pat_runtime::compiling::{read_source, with_environment};
use pat_runtime::hosts::front_end;
use pat_runtime::{Setup, World, with_stack};

pub static LIBRARY: LazyLock<Arc<Library>> =
    LazyLock::new(|| Arc::new(Library::open(include_bytes!(concat!(env!("OUT_DIR"), "/library.bin")))));

pub fn in_rust(path: &Path, text: &str) -> Result<Program, CompileError> {
    with_environment(&LIBRARY, Some(read_source), |environment| pat_compiler::compile(path, text, environment))
}

/// A world that has a `compile_program`.
pub struct SelfHosted(Box<World>);

impl SelfHosted {
    /// The one in the bundled library, which the Rust front end compiled.
    pub fn bundled() -> SelfHosted {
        let setup = Setup { library: LIBRARY.clone(), ..Setup::default() };
        #[cfg(all(target_arch = "x86_64", unix))]
        let setup = Setup { jit: Some(pat_x64::factory(pat_x64::Mode::Adaptive)), ..setup };
        SelfHosted(World::new(setup))
    }

    /// The one in `compiler`, whose functions hide the bundled ones.
    pub fn running(compiler: Program) -> SelfHosted {
        let mut front_end = SelfHosted::bundled();
        front_end.0.run(Arc::new(compiler)).unwrap();
        front_end
    }

    pub fn compile(&mut self, path: &Path, text: &str) -> Verdict {
        front_end::compile(&mut self.0, path.to_str().unwrap(), text)
            .unwrap_or_else(|error| panic!("{}\nin {}:\n{text}", self.0.describe_error(&error, false), path.display()))
    }

    /// Whether the text compiles, if both front ends give the same IR or draw the same error.
    pub fn compare(&mut self, path: &Path, text: &str) -> Result<bool, String> {
        let (expected, actual) = (in_rust(path, text), self.compile(path, text));
        with_stack(STACK_SIZE, || match (expected, actual) {
            (Ok(expected), Verdict::Ok(actual)) if expected == actual => Ok(true),
            (Ok(expected), Verdict::Ok(actual)) => {
                let first = expected.functions.iter().zip(&actual.functions).find(|(left, right)| left != right);
                Err(format!("the IR of {} differs: {first:?}", path.display()))
            }
            (Ok(_), Verdict::Error(refusal)) => Err(format!("only PatLang refuses:\n{}", refusal.render(false))),
            (Err(error), Verdict::Ok(_)) => Err(format!("only Rust refuses:\n{}", error.render(false))),
            (Err(error), Verdict::Error(refusal)) => {
                let place = format!("{}:{}:{}", refusal.at.file, refusal.at.line, refusal.at.column);
                let (expected, actual) = (error.render(false), refusal.render(false));
                match place == error.location().to_string() && expected == actual {
                    true => Ok(false),
                    false => Err(format!("Rust says\n{expected}and PatLang says, of {place},\n{actual}")),
                }
            }
        })
    }
}

/// Compares the front ends on each path and text, and counts those that compile and those that do not.
#[track_caller]
pub fn assert_agree(sources: impl IntoIterator<Item = (impl AsRef<Path>, String)>) -> (usize, usize) {
    let (mut front_end, mut differences) = (SelfHosted::bundled(), Vec::new());
    let (mut compiled, mut refused) = (0, 0);
    for (path, text) in sources {
        match front_end.compare(path.as_ref(), &text) {
            Ok(true) => compiled += 1,
            Ok(false) => refused += 1,
            Err(difference) => differences.push(difference),
        }
    }
    assert!(differences.is_empty(), "{}\n{} differ", differences.join("\n"), differences.len());
    (compiled, refused)
}

/// The same for texts that are in no file.
#[track_caller]
pub fn assert_agree_on_texts(texts: impl IntoIterator<Item = String>) -> (usize, usize) {
    assert_agree(texts.into_iter().map(|text| ("main.patlang", text)))
}
