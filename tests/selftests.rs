//! The selftests on each tier, and what they cannot test from inside: how failures show, and `pat test` itself.

mod common;

use std::fs;
use std::path::Path;

use common::{Outcome, TIERS, folder_with, outcome, pat};
use tempfile::TempDir;

fn run_selftests(flags: &[&str]) {
    let Outcome { stdout, stderr, code } = outcome(pat(Path::new(env!("CARGO_MANIFEST_DIR"))).args(flags).arg("test"));
    assert_eq!(code, Some(0), "{stdout}{stderr}");
}

#[test]
fn selftests_pass_on_the_interpreter() {
    run_selftests(TIERS[0]);
}

#[test]
fn selftests_pass_by_default() {
    run_selftests(TIERS[1]);
}

#[test]
fn selftests_pass_when_compiled_eagerly() {
    run_selftests(TIERS[2]);
}

#[test]
fn selftests_pass_with_exits_forced() {
    run_selftests(TIERS[3]);
}

#[track_caller]
fn assert_fails(script: &str, printed: &str) {
    let outcome = outcome(pat(folder_with(script).path()).arg("main.patlang"));
    assert_eq!((&*outcome.stdout, outcome.code), (printed, Some(1)), "{}", outcome.stderr);
}

#[test]
fn a_failed_check_sets_the_exit_code_for_good() {
    assert_fails("check(\"sum\", [1], [2])", "  FAIL: sum (got [1], want [2])\n");
    assert_fails(
        "t_fail(\"early\"); t_init(); t_pass(\"late\"); t_report(); exit_with(0)",
        "  FAIL: early\n  ok: late\ntests: 1 passed, 0 failed\nALL TESTS PASSED\n",
    );
}

#[test]
fn values_that_print_alike_are_told_apart() {
    let outcome = outcome(pat(folder_with("check(\"age\", [\"7\"], [7])").path()).arg("main.patlang"));
    assert_eq!(outcome.stderr, "    they print alike: got [\"7\"], want [7]\n");
}

#[test]
fn check_fails_needs_the_right_error() {
    assert_fails("check_fails(\"a\", || { 1 }, \"\")", "  FAIL: a (got 1, want an error)\n");
    assert_fails("check_fails(\"a\", || { fail(\"x\") }, \"y\")", "  FAIL: a (got the error x, want y)\n");
}

#[test]
fn testing_nothing_is_a_failure() {
    assert_fails("print(t_report())", "tests: 0 passed, 0 failed\nTESTS FAILED\nfalse\n");
    assert_fails("run_feature(\"\")", "  FAIL: the feature has no scenarios\n");
    assert_fails("run_feature(\"Scenario: S\n given x\")", "Scenario: S\n  FAIL: the scenario has no steps\n");
    assert_fails("run_feature(\"Example: S\n* x\nExamples:\n|a|\")", "Example: S\n  FAIL: the examples have no rows\n");
}

#[test]
fn unbound_steps_and_broken_contracts_fail() {
    let script = "set_var(\"cups\", 10)
        run_feature(\"Scenario: S
          Given require cups < 9
          And require cups != many
          And require unset != 0
          But ensure the lid is on\")";
    let printed = "Scenario: S
  FAIL: require violated: cups < 9
  FAIL: require violated: cups != many
  FAIL: require violated: unset != 0
  FAIL: undefined step: ensure the lid is on\n";
    assert_fails(script, printed);
}

#[test]
fn a_fault_in_a_feature_file_is_located() {
    let folder = folder_with("run_feature_file(\"tea.feature\")");
    fs::write(folder.path().join("tea.feature"), "Feature: Tea\nScenario: S\nGiven x\nThne y\n").unwrap();
    let outcome = outcome(pat(folder.path()).arg("main.patlang"));
    assert!(outcome.stderr.contains("tea.feature:4: expected a step"), "{outcome:?}");
    assert_eq!((&*outcome.stdout, outcome.code), ("", Some(1)));
}

fn pat_test(files: &[(&str, &str)], paths: &[&str]) -> Outcome {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    outcome(pat(folder.path()).args(["test", "--"]).args(paths))
}

#[test]
fn pat_test_shows_the_output_of_failures_only() {
    let files = [
        ("selftests/a.patlang", "check(\"quiet\", 1, 1)"),
        ("selftests/deep/b.patlang", "check(\"loud\", 1, 2); eprint(\"why\")"),
        ("selftests/.hidden/c.patlang", "fail(\"never run\")"),
        ("selftests/notes.txt", "not a test"),
    ];
    let printed = "ok    selftests/a.patlang (1 check)
FAIL  selftests/deep/b.patlang
        FAIL: loud (got 1, want 2)
      why
files: 1 passed, 1 failed\n";
    let outcome = pat_test(&files, &[]);
    assert_eq!((&*outcome.stdout, outcome.code), (printed, Some(1)));
}

#[test]
fn pat_test_runs_files_named_like_commands_or_options() {
    let outcome = pat_test(&[("test", "exit_with(3)"), ("--help", "exit_with(3)")], &["test", "--help"]);
    assert!(outcome.stdout.ends_with("files: 0 passed, 2 failed\n"), "{outcome:?}");
}

#[test]
fn pat_test_fails_without_tests() {
    assert_eq!(pat_test(&[("selftests/notes.txt", "")], &[]).code, Some(1));
    let uncalled = ("a.patlang", "fn test_sum() { check(\"sum\", 1, 2) }");
    let outcome = pat_test(&[uncalled], &["a.patlang"]);
    let printed = "-     a.patlang (no checks)\nfiles: 0 passed, 0 failed, 1 with no checks\n";
    assert_eq!((&*outcome.stdout, outcome.code), (printed, Some(1)));
    assert_eq!(pat_test(&[uncalled, ("b.patlang", "t_pass(1)")], &["."]).code, Some(0));
    let missing = pat_test(&[("a.patlang", "")], &["a.patlang", "b.patlang"]);
    assert_eq!((&*missing.stderr, missing.code), ("error: there is no file or folder `b.patlang`\n", Some(2)));
}
