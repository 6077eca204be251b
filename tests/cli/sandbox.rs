//! `pat --sandbox FILE`.

use std::fs;

use crate::common::{folder_with, outcome, pat};
use crate::{assert_prints, assert_refused, run};

const SANDBOXED: [&str; 2] = ["--sandbox", "main.patlang"];

#[test]
fn a_script_keeps_its_arguments_and_the_library() {
    let script = "include \"pset.patlang\"\nprint([argv(), pset_new(), host_caps()])";
    assert_prints(run(script, &["--sandbox", "main.patlang", "a"]), "[[a], {}, [world_swap, threads]]\n");
}

#[test]
fn a_script_cannot_write_and_cannot_let_a_child_write() {
    let script = r#"print(world_run("write_file(\"made\", 1)", {allow: ["fs"]})[2]); write_file("made", 1)"#;
    let folder = folder_with(script);
    let outcome = outcome(pat(folder.path()).args(SANDBOXED));
    assert_eq!((&*outcome.stdout, outcome.code), ("false\n", Some(1)));
    assert!(outcome.stderr.contains("\"fs\"") && !folder.path().join("made").exists(), "{}", outcome.stderr);
}

#[test]
fn a_script_cannot_include_a_file() {
    let folder = folder_with("include \"beside.patlang\"");
    fs::write(folder.path().join("beside.patlang"), "print(1)").unwrap();
    assert_refused(outcome(pat(folder.path()).args(SANDBOXED)), &["beside.patlang", "\"fs\""]);
}

/// It must never seem to guard what it does not.
#[test]
fn the_flag_is_refused_without_a_script() {
    assert_refused(run("", &["--sandbox"]), &["required", "FILE"]);
    assert_refused(run("", &["--sandbox", "test", "main.patlang"]), &["required", "FILE"]);
}
