//! A full disk, too little memory and a signal: `pat` says what happened, never passes, and damages no file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::common::{Outcome, folder_with, outcome, pat};
use crate::{assert_prints, assert_refused};

const VENDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/vending.zschema");
const TURNSTILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/models/turnstile.patlang");

/// Runs `pat` under a limit, given as the shell's `ulimit` takes it.
fn under(limit: &str, folder: &Path, arguments: &[&str]) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit} && exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_pat")]);
    outcome(shell.args(arguments).current_dir(folder).stdin(Stdio::null()))
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.display().to_string(), fs::read(path).unwrap())).collect()
}

#[test]
fn a_write_that_fails_leaves_the_folder_as_it_was() {
    let folder = folder_with("write_file( \"kept\", \"new\")");
    fs::write(folder.path().join("kept"), "old").unwrap();
    fs::write(folder.path().join("a.zschema"), "schema A\nstate x\ninit x=0\ninvariant x>0\n").unwrap();
    let before = contents(folder.path());
    for (arguments, code) in [
        (&["main.patlang"][..], 1),
        (&["fmt", "main.patlang"], 2),
        (&["fmt", "a.zschema"], 2),
        (&["build", "main.patlang", "-o", "kept"], 2),
        (&["check", VENDING, "--junit", "kept"], 2),
        (&["check", VENDING, "--report", "fresh"], 2),
        (&["check", "a.zschema", "--itf", "kept"], 2),
        (&["explore", TURNSTILE, "--report", "kept"], 2),
    ] {
        let outcome = under("-f 0", folder.path(), arguments);
        assert!(outcome.code == Some(code) && outcome.stderr.contains("cannot write"), "{arguments:?}: {outcome:#?}");
        assert_eq!(contents(folder.path()), before, "{arguments:?}");
    }
}

#[test]
fn output_that_cannot_be_written_is_neither_a_pass_nor_a_finding() {
    let folder = folder_with("for i in range(1, 100000) do try_call(|| { print(i) }) end");
    for arguments in [&["main.patlang"][..], &["check", VENDING], &["check", VENDING, "--export", "dot"], &["doc"]] {
        let outcome = outcome(pat(folder.path()).args(arguments).stdout(File::create("/dev/full").unwrap()));
        assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
        assert_refused(outcome, &["cannot write", "No space left"]);
    }
}

#[test]
fn a_process_that_is_killed_as_it_writes_leaves_the_folder_as_it_was() {
    let folder = folder_with("copy_file(\"/dev/stdin\", \"kept\")");
    fs::write(folder.path().join("kept"), "old").unwrap();
    let before = contents(folder.path());
    let mut child = pat(folder.path()).arg("main.patlang").stdin(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the copy is under way once it is sent.
    child.stdin.as_ref().unwrap().write_all(&vec![b'x'; 4 << 20]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(contents(folder.path()), before);
}

#[test]
fn a_file_that_root_rewrites_keeps_its_owners() {
    let folder = folder_with("print( 1 )\n");
    let path = folder.path().join("main.patlang");
    // Only root may do this. For anyone else the owners are their own, and must stay so.
    let _ = chown(&path, Some(1234), Some(5678));
    let owners = || fs::metadata(&path).map(|file| (file.uid(), file.gid())).unwrap();
    let before = owners();
    assert_prints(outcome(pat(folder.path()).arg("fmt")), "main.patlang\n");
    assert_eq!(owners(), before);
}

#[test]
fn running_out_of_memory_gives_no_verdict() {
    for script in ["list_repeat(0, 1000000000)", "let s = \"ab\"\nwhile true do let s = s + s end"] {
        let Outcome { stderr, code, .. } = under("-v 500000", folder_with(script).path(), &["main.patlang"]);
        assert!(code == Some(3) && stderr.starts_with("error: out of memory"), "{code:?}: {stderr}");
    }
}

#[test]
fn a_plan_keeps_within_the_address_space() {
    let (folder, variables) = (folder_with(""), "?a ?b ?c ?d ?e ?f");
    let domain = format!(
        "(define (domain d) (:predicates (p {variables}) (done))
           (:action make :parameters ({variables}) :effect (p {variables}))
           (:action use :parameters ({variables}) :precondition (p {variables}) :effect (done)))"
    );
    let objects = String::from_iter((0..100).map(|number| format!(" o{number}")));
    let problem = format!("(define (problem p) (:domain d) (:objects{objects}) (:init) (:goal (done)))");
    fs::write(folder.path().join("domain"), domain).unwrap();
    fs::write(folder.path().join("problem"), problem).unwrap();
    let outcome = under("-v 500000", folder.path(), &["plan", "domain", "problem", "--json"]);
    assert!(outcome.code == Some(3) && outcome.stdout.contains("limit_reached"), "{outcome:#?}");
}
