//! The front end in `stdlib/compiler/` gives the same IR and the same errors as the one in `compiler/`.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod front_ends;
#[path = "../differential/generate.rs"]
mod generate;
#[path = "../differential/grammar.rs"]
mod grammar;
mod limits;
mod meaning;
#[allow(dead_code, reason = "nothing is shrunk here")]
#[path = "../differential/tree.rs"]
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

use front_ends::{SelfHosted, assert_agree, assert_agree_on_texts, in_rust};
use pat_compiler::self_hosted::Verdict;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_compiler_is_its_own_fixpoint() {
    let path = Path::new(ROOT).join("stdlib/compiler/compiler.patlang");
    let text = fs::read_to_string(&path).unwrap();
    let compile_itself = |mut front_end: SelfHosted| match front_end.compile(&path, &text) {
        Verdict::Ok(program) => program,
        Verdict::Error(refusal) => panic!("{}", refusal.render(false)),
    };
    let first = compile_itself(SelfHosted::bundled());
    // Were any of its files taken from the library, the second round would run that and not the first's output.
    assert_eq!(first.files.len(), common::project_files("stdlib/compiler", 1, "patlang").len());
    let second = compile_itself(SelfHosted::running(first.clone()));
    assert!(second == first, "the second round differs from the first");
    assert!(first == in_rust(&path, &text).unwrap(), "the Rust front end differs");
}

/// Each is compiled away from its neighbours. Its includes then reach the bundled library, and no line is read twice.
#[test]
fn the_front_ends_agree_on_every_file_of_the_library() {
    let paths = common::project_files("stdlib", usize::MAX, "patlang");
    let moved = |path: &PathBuf| (PathBuf::from(path.file_name().unwrap()), fs::read_to_string(path).unwrap());
    assert_eq!(assert_agree(paths.iter().map(moved)), (paths.len(), 0));
}

#[test]
fn the_front_ends_agree_on_every_other_file_of_the_project() {
    let (compiled, refused) = assert_agree(common::scripts_outside(&["stdlib"]));
    assert!(compiled > 100 && refused > 0, "{compiled} compiled and {refused} were refused");
}

#[test]
fn the_front_ends_agree_on_generated_programs() {
    assert_eq!(assert_agree_on_texts((0..20).map(|seed| generate::program(seed).to_string())), (20, 0));
}

#[test]
fn laying_out_keeps_the_meaning_of_the_project_s_scripts_and_of_generated_ones() {
    let generated = (0..10).map(|seed| ("main.patlang".into(), generate::program(seed).to_string()));
    let scripts = common::scripts_outside(&["stdlib"]).into_iter().chain(generated);
    assert!(scripts.filter(|(path, text)| meaning::assert_layout_is_safe(path, text)).count() > 100);
}

#[test]
fn the_front_ends_agree_on_each_kind_of_mistake() {
    let mistakes = Vec::from_iter(include_str!("mistakes.txt").lines().map(|line| line.replace('¶', "\n")));
    let count = mistakes.len();
    assert_eq!(assert_agree_on_texts(mistakes), (0, count));
}
