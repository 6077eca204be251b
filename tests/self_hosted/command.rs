//! `pat --self-hosted FILE` cannot be told from `pat FILE`.

use std::fs;

use crate::common::{Outcome, folder_with, outcome, pat};

/// Runs `main.patlang` both ways, among the other files.
#[track_caller]
fn run(script: &str, others: &[(&str, &[u8])]) -> Outcome {
    let folder = folder_with(script);
    fs::create_dir(folder.path().join("parts")).unwrap();
    for (name, bytes) in others {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let with = |flags: &[&str]| outcome(pat(folder.path()).args(flags).args(["./main.patlang", "--flag", "é"]));
    let self_hosted = with(&["--self-hosted"]);
    assert_eq!(self_hosted, with(&[]));
    self_hosted
}

#[test]
fn a_script_has_its_arguments_and_its_functions() {
    let outcome = run("\u{feff}fn tokenize() { argv() }\r\nprint(apply(\"tokenize\"))\rexit_with(7)", &[]);
    assert_eq!((&*outcome.stdout, outcome.code), ("[--flag, é]\n", Some(7)));
}

#[test]
fn a_runtime_error_is_placed_in_its_included_file() {
    let part = "include \"../main.patlang\"\ninclude \"pset.patlang\"\nfn f(x) { \"é\" + x[9] }";
    let outcome = run("# ü\ninclude \"parts/a.patlang\"\nprint(1)\nf([])", &[("parts/a.patlang", part.as_bytes())]);
    assert_eq!((&*outcome.stdout, outcome.code), ("1\n", Some(1)));
    assert!(outcome.stderr.contains("parts/a.patlang:3:18"), "{}", outcome.stderr);
}

#[test]
fn a_compile_error_runs_nothing() {
    let others: [(&str, &[u8]); 3] =
        [("latin", b"print(\"caf\xe9\")"), ("secret", b"private fn f() { }"), ("public", b"fn f() { }")];
    for (script, message) in [
        ("include \"latin\"", "not valid UTF-8"),
        ("include \"parts\"", "cannot read `parts`"),
        ("include \"secret\"\nf()", "is private to"),
        ("include \"public\"\nfn f() { }", "first defined here"),
    ] {
        let outcome = run(&format!("print(1)\n{script}"), &others);
        assert_eq!((&*outcome.stdout, outcome.code), ("", Some(2)));
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}

#[test]
fn a_sandbox_lets_it_include_only_the_library() {
    let folder = folder_with("include \"pset.patlang\"\ninclude \"secret\"");
    fs::write(folder.path().join("secret"), "print(1)").unwrap();
    let outcome = outcome(pat(folder.path()).args(["--sandbox", "--self-hosted", "main.patlang"]));
    assert_eq!((&*outcome.stdout, outcome.code), ("", Some(2)));
    assert!(outcome.stderr.contains("main.patlang:2:1"), "{}", outcome.stderr);
}
