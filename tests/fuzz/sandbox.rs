//! Child worlds with no capabilities, in which an input's files are virtual.

use std::fs;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use pat_compiler::ir::SourceFile;
use pat_compiler::{Library, STACK_SIZE};
use pat_runtime::world::Grant;
use pat_runtime::{JitFactory, Setup, World, with_stack};
use regex::Regex;

use crate::common::project_files;
use crate::corpus::text;
use crate::fuzzer::Input;

/// What `stand_ins.patlang` puts before the message of an error that the library did not raise on purpose.
const ACCIDENT: &str = "[accident] ";

/// The library, with calls to some hosts turned into calls to those of `stand_ins.patlang`.
static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
    let stand_ins = text("tests/fuzz/stand_ins.patlang");
    let names = Regex::new(r"fn stand_in_(\w+)").unwrap();
    let names = Vec::from_iter(names.captures_iter(&stand_ins).map(|found| found[1].to_owned()));
    let call = Regex::new(&format!(r"([^.\w])({})\(", names.join("|"))).unwrap();
    let mut files = vec![SourceFile { name: "prelude/stand_ins.patlang".into(), text: stand_ins }];
    for path in project_files("stdlib", usize::MAX, "patlang") {
        let name = path.to_str().unwrap().rsplit_once("/stdlib/").unwrap().1.to_owned();
        let text = call.replace_all(&fs::read_to_string(path).unwrap(), "${1}stand_in_$2(").into_owned();
        files.push(SourceFile { name, text });
    }
    let built = with_stack(STACK_SIZE, || Library::build(files, pat_runtime::hosts::signatures()));
    Arc::new(Library::open(built.unwrap_or_else(|error| panic!("{}", error.render(false))).leak()))
});

#[derive(Debug, PartialEq)]
pub struct Ending {
    pub errors: String,
    pub output: String,
    pub succeeded: bool,
}

#[cfg(target_arch = "x86_64")]
pub fn jit(is_eager: bool) -> Option<JitFactory> {
    Some(pat_x64::factory(if is_eager { pat_x64::Mode::Eager } else { pat_x64::Mode::Adaptive }))
}

#[cfg(not(target_arch = "x86_64"))]
pub fn jit(_: bool) -> Option<JitFactory> {
    None
}

fn run(source: &str, jit: Option<JitFactory>, grant: Grant) -> Ending {
    let mut world = World::new(Setup { library: LIBRARY.clone(), jit, capabilities: Vec::new(), ..Setup::default() });
    let remains = world.run_isolated(source, grant).unwrap();
    let text = |bytes| String::from_utf8(bytes).expect("programs write UTF-8");
    Ending { errors: text(remains.errors), output: text(remains.output), succeeded: remains.succeeded }
}

/// Runs a mutated program, which may end as it likes.
pub fn run_program(source: &str, jit: Option<JitFactory>) -> Ending {
    let (max_steps, max_memory, timeout) = (Some(20_000), Some(20 << 20), Some(Duration::from_secs(1)));
    run(source, jit, Grant { max_steps, max_memory, timeout, ..Grant::default() })
}

/// Runs a script that reads the input. It must get to its end within budgets that no sound input comes near.
pub fn run_reader(script: &str, input: &Input) -> String {
    let virtual_files =
        input.iter().map(|(name, bytes)| (name.clone(), String::from_utf8_lossy(bytes).into())).collect();
    let grant = Grant { max_steps: Some(100_000_000), max_memory: Some(1 << 30), virtual_files, ..Grant::default() };
    let Ending { errors, output, succeeded } = run(script, jit(false), grant);
    assert!(succeeded, "{}", &errors[errors.rfind("error: ").unwrap_or(0)..]);
    let said = errors + &output;
    // A clause of the user's may fail in any way. The message then quotes it, or the verdict says so.
    let mut accidents = said.split(ACCIDENT).skip(1).filter_map(|rest| rest.lines().next());
    if let Some(accident) = accidents.find(|line| !line.contains("(in `") && !said.contains("runtime_error")) {
        panic!("{accident}\n{said}");
    }
    said
}
