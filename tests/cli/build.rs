//! `pat build`

use std::fs::{self, File};
use std::process::Command;

use crate::common::{folder_with, outcome, pat};
use crate::{assert_prints, assert_refused, run};

#[test]
fn the_executable_stands_alone() {
    let script =
        "include \"part.patlang\"\ninclude \"pset.patlang\"\nprint(sort(argv()))\nprint(total(5000))\nhalf(argv())";
    let folder = folder_with(script);
    let part = "fn total(n) { sum(range(1, n)) }\nfn half(x) { x / 2 }";
    fs::write(folder.path().join("part.patlang"), part).unwrap();
    let arguments = ["check", "--help", "--", "é"];
    let expected = outcome(pat(folder.path()).arg("main.patlang").args(arguments));
    assert!(expected.stdout.ends_with("12502500\n") && expected.stderr.contains("part.patlang:2:16"), "{expected:?}");

    assert_prints(outcome(pat(folder.path()).args(["build", "main.patlang", "-o", "bin/tool"])), "");
    for source in ["main.patlang", "part.patlang"] {
        fs::remove_file(folder.path().join(source)).unwrap();
    }
    let tool = folder.path().join("bin/tool");
    assert_eq!(outcome(Command::new(&tool).env_clear().args(arguments)), expected);
    assert_eq!(outcome(Command::new(&tool).env("PAT_JIT_MODE", "eager").args(arguments)), expected);

    // Another process cuts it short, since a file that a sibling test's child had inherited open could not be run.
    let length = File::open(&tool).unwrap().metadata().unwrap().len();
    assert_prints(outcome(Command::new("truncate").arg(format!("--size={}", length - 1)).arg(&tool)), "");
    assert_refused(outcome(&mut Command::new(&tool)), &["damaged"]);
}

#[test]
fn a_refusal_writes_nothing() {
    let folder = folder_with("include \"part.patlang\"");
    let build = |output| outcome(pat(folder.path()).args(["build", "main.patlang", "-o", output]));
    assert_refused(build("tool"), &["main.patlang:1:1"]);
    assert!(!folder.path().join("tool").exists());

    fs::write(folder.path().join("part.patlang"), "print(1)").unwrap();
    assert_refused(build("./main.patlang"), &["would replace the source file `main.patlang`"]);
    assert_refused(build("part.patlang"), &["would replace the source file `part.patlang`"]);
    assert_eq!(fs::read_to_string(folder.path().join("part.patlang")).unwrap(), "print(1)");
    assert_refused(build("."), &["cannot write `.`"]);
    assert_refused(run("", &["build", "nowhere.patlang", "-o", "tool"]), &["cannot read `nowhere.patlang`"]);
}
