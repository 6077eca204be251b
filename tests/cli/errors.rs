use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::Stdio;

use crate::common::{Outcome, TIERS, folder_with, on_every_tier, outcome, pat};
use crate::{assert_refused, run, run_on_every_tier};

#[test]
fn a_compile_error_shows_its_line_and_runs_nothing() {
    let stderr = "\
error: undefined name `totl`
  ┌─ main.patlang:3:7
  │
3 │ print(totl)
  │       ^^^^
  │
  = did you mean `total`?
";
    let outcome = run("print(1)\nlet total = 1\nprint(totl)", &["main.patlang"]);
    assert_eq!(outcome, Outcome { stdout: String::new(), stderr: stderr.to_owned(), code: Some(2) });
}

#[test]
fn a_runtime_error_in_hot_code_shows_its_place_and_callers_on_every_tier() {
    let folder = folder_with(
        "include \"share.patlang\"
        fn ration(n) { share(n) + 1 }
        print(\"before\")
        for n in range(-20000, 1) { ration(n) }",
    );
    fs::write(folder.path().join("share.patlang"), "fn share(n) {\n  12 % n\n}").unwrap();
    let Outcome { stdout, stderr, code } = on_every_tier(folder.path(), &["main.patlang"]).unwrap();
    assert_eq!((stdout.as_str(), code), ("before\n", Some(1)));
    for phrase in
        ["division by zero", "share.patlang:2:6", "12 % n", "ration", "main.patlang:2:24", "main.patlang:4:37"]
    {
        assert!(stderr.contains(phrase), "{stderr}");
    }
}

#[test]
fn runaway_recursion_gives_a_short_message() {
    for script in ["fn f(n) { 1 + f(n + 1) }\nf(0)", "when tick { emit(\"tick\") }\nemit(\"tick\")"] {
        let Outcome { stderr, code, .. } = run_on_every_tier(script);
        assert_eq!(code, Some(1));
        assert!(stderr.contains("stack overflow") && stderr.lines().count() < 30, "{stderr}");
    }
}

#[test]
fn a_script_chooses_its_exit_code() {
    let outcome = run_on_every_tier("print(1)\ntry_call(|| { exit_with(7) })\nprint(2)");
    assert_eq!(outcome, Outcome { stdout: "1\n".to_owned(), stderr: String::new(), code: Some(7) });
}

#[test]
fn a_closed_pipe_ends_the_script_quietly() {
    let folder = folder_with("while true { try_call(|| { print(\"y\") }) }");
    for flags in TIERS {
        let mut command = pat(folder.path());
        let mut child =
            command.args(flags).arg("main.patlang").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "y");
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
    }
}

#[test]
fn closed_streams_do_not_change_the_exit_code() {
    let closed = || io::pipe().unwrap().1;
    let folder = folder_with("1 / 0");
    for (arguments, code) in [(&[][..], 0), (&["--help"], 0), (&["--stats", "main.patlang"], 1), (&["missing"], 2)] {
        assert_eq!(outcome(pat(folder.path()).args(arguments).stdout(closed()).stderr(closed())).code, Some(code));
    }
}

#[test]
fn a_forgotten_include_is_named() {
    assert_refused(run("pset_new()", &["main.patlang"]), &["add `include \"pset.patlang\"`"]);
}

#[cfg(unix)]
#[test]
fn a_child_that_a_constant_holds_ends_with_the_script() {
    let script = r#"
        let CHILD = child_start("sh", ["-c", "echo $$; exec sleep 10"])
        fn process_id() { child_read_line(CHILD)[1] }
        print(process_id())"#;
    let id: u32 = run(script, &["main.patlang"]).stdout.trim().parse().unwrap();
    assert_ne!(outcome(std::process::Command::new("sh").args(["-c", &format!("kill -0 {id}")])).code, Some(0));
}
