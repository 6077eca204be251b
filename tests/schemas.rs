//! `pat check`: its reports and exit codes. The library beneath it has selftests.

mod common;

use std::fs;
use std::path::Path;

use common::{Outcome, on_every_tier};
use serde_json::{Value, json};
use tempfile::TempDir;

const COUNTER: &str = "schema Counter\nstate flag, n\ninit flag = true\ninit n = 0
operation Up()\nensure n' == n + 1\nend\n";

fn check(schema: &str, options: &[&str]) -> Outcome {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("lift.zschema"), schema).unwrap();
    on_every_tier(folder.path(), &[&["check", "lift.zschema"], options].concat()).unwrap()
}

fn project_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[track_caller]
fn assert_reports(schema: &str, options: &[&str], code: i32, fields: Value) {
    let outcome = check(schema, &[options, &["--json"]].concat());
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    for (key, expected) in fields.as_object().unwrap() {
        assert_eq!(&report[key], expected, "{key} in {report}");
    }
    assert_eq!(outcome.code, Some(code));

    let text = check(schema, options);
    let heading = text.stdout.lines().find(|line| !line.is_empty() && !line.starts_with("With --set ")).unwrap();
    assert!(heading.ends_with(report["verdict"].as_str().unwrap()), "{text:?}");
    assert_eq!((&*text.stderr, text.code), ("", Some(code)));
}

#[test]
fn the_examples_hold() {
    for (name, states, transitions) in [("library_loans", 44, 186), ("vending", 126, 388)] {
        let fields = json!({"verdict": "ok", "states": states, "transitions": transitions, "dead_operations": []});
        assert_reports(&project_file(&format!("examples/{name}.zschema")), &[], 0, fields);
    }
}

#[test]
fn a_constant_can_be_set() {
    let jugs = project_file("examples/water_jugs.zschema");
    let fields = json!({"verdict": "invariant_violated_after", "depth": 6});
    assert_reports(&jugs, &["--set", "small=3", "--set", "big = small + 2"], 1, fields);

    let misspelt = check(&jugs, &["--set", "smal=3"]);
    assert_eq!(misspelt.stderr, "error: --set: unknown constant `smal`; did you mean `small`?\n");
    assert_eq!(misspelt.code, Some(2));
}

#[test]
fn a_fault_is_placed_in_the_included_file_that_has_it() {
    let folder = TempDir::new().unwrap();
    let base = folder.path().join("base.zschema");
    fs::write(&base, "schema Base\ninclude \"base.zschema\"\nstate n\ninit n in {1, 2}\ninvariant n < 3\n").unwrap();
    let schema = format!("schema Main\ninclude {base:?}\noperation Up\nensure n' == n + 1\noutput was = n\nend\n");
    let trace = json!([{"op": "Up", "inputs": [], "outputs": {"was": 2}, "state": {"n": 3}}]);
    assert_reports(&schema, &[], 1, json!({"file": base, "line": 5, "start": {"n": 2}, "depth": 1, "trace": trace}));
}

#[test]
fn a_symmetric_set_shrinks_the_search() {
    let schema = "schema S\nconst ids = {\"a\", \"b\", \"c\"}\nsymmetric ids\nstate on\ninit on in subsets(ids)\n";
    assert_reports(schema, &[], 0, json!({"states": 4, "reduced_by": ["ids"]}));
    let ordered = format!("{schema}invariant forall x, y in on : x <= y or y <= x\n");
    assert_reports(&ordered, &[], 2, json!({"verdict": "symmetry_broken", "line": 6}));
}

#[test]
fn a_forgetful_return_is_caught_in_two_steps() {
    let example = project_file("examples/library_loans.zschema");
    let (kept, _) = example.split_once("# Delete the next line").unwrap();
    let tally = json!({"first member": 1});
    let trace = json!([
        {
            "op": "BorrowBook",
            "inputs": ["Dune", "first member"],
            "state": {"borrower": {"Dune": "first member"}, "tally": tally},
        },
        {"op": "ReturnBook", "inputs": ["Dune"], "state": {"borrower": {}, "tally": tally}},
    ]);
    let fields = json!({"verdict": "invariant_violated_after", "line": 19, "depth": 2, "trace": trace});
    assert_reports(&format!("{kept}end"), &[], 1, fields);
}

#[test]
fn a_bounded_search_names_the_variable_that_grows() {
    let fields = json!({"verdict": "ok_bounded", "states": 50, "exhaustive": false, "variable": "n", "depth": 49});
    assert_reports(COUNTER, &["--max-states", "50"], 3, fields);
}

#[test]
fn a_model_with_no_bound_stops_before_memory_runs_out() {
    let growing = "schema S\nstate flag, log\ninit flag = true\ninit log = \"\"
operation Note()\nensure log' == log + \"a long line of text to keep\"\nend";
    let fields = json!({"verdict": "ok_bounded", "bound": "memory", "variable": "log"});
    assert_reports(growing, &["--max-memory", "1"], 3, fields);
}

#[test]
fn random_walks_find_a_fault_but_never_pass() {
    let fields = json!({"verdict": "no_fault_found", "walks": 3, "steps": 60});
    assert_reports(COUNTER, &["--simulate", "3", "--depth", "20"], 3, fields);
    let fields = json!({"verdict": "invariant_violated_after", "depth": 30});
    assert_reports(&format!("{COUNTER}invariant n < 30"), &["--simulate", "1", "--seed", "7"], 1, fields);
}

#[test]
fn each_fault_has_its_fields_and_exit_code() {
    for (lines, code, fields) in [
        ("invariant n > 0", 1, json!({"verdict": "invariant_violated_init", "state": {"flag": true, "n": 0}})),
        ("invariant n", 1, json!({"verdict": "runtime_error", "depth": 0, "line": 8})),
        ("operation Op\nrequire n < 1 or n\nend", 1, json!({"verdict": "runtime_error", "op": "Op", "depth": 2})),
        ("operation Op\nensure n < 2\nend", 1, json!({"verdict": "postcondition_violated", "clause": "n < 2"})),
        ("state m", 2, json!({"verdict": "missing_init", "variable": "m"})),
        ("operation Op(x)\nend", 2, json!({"verdict": "missing_domain", "op": "Op", "variable": "x"})),
        ("operation Op\nensure n' > n\nend", 2, json!({"verdict": "not_explorable", "op": "Op", "variable": "n"})),
    ] {
        assert_reports(&format!("{COUNTER}{lines}"), &[], code, fields);
    }
}

#[test]
fn a_pass_that_may_be_empty_is_warned_of() {
    let report = "Idle: ok
No violation in any reachable state: 1 state, 0 transitions.
warning: Never is not enabled in any reachable state.
warning: the schema declares no invariant.\n";
    assert_eq!(check("schema Idle\noperation Never\nrequire false\nend", &[]).stdout, report);
}

#[test]
fn a_long_trace_shows_its_ends() {
    let report = check(&format!("{COUNTER}invariant n < 80"), &[]).stdout;
    assert!(report.contains("n = 25\n  ... 30 more steps, which --json lists ...\n  step 56: Up\n"), "{report}");
}

#[test]
fn a_load_error_shows_its_place_and_line() {
    let stderr = "lift.zschema:8: error: unknown name `falg`; did you mean `flag`?\n  8 | invariant falg\n";
    let expected = Outcome { stdout: String::new(), stderr: stderr.into(), code: Some(2) };
    assert_eq!(check(&format!("{COUNTER}invariant falg"), &["--json"]), expected);
    assert!(check("\x1b[32mschema S", &[]).stderr.ends_with("1 | <control 27>[32mschema S\n"));
}

#[test]
fn a_broken_property_is_reported_with_its_run() {
    let ring = COUNTER.replace("n + 1", "(n + 1) % 2") + "weakly fair Up\nalways eventually n == 1\n";
    assert_reports(&ring, &[], 0, json!({"verdict": "ok"}));
    assert_reports(&ring, &["--max-states", "1"], 3, json!({"verdict": "ok_bounded"}));

    let step = |n| json!({"op": "Up", "inputs": [], "state": {"flag": true, "n": n}});
    let fields = json!({"verdict": "liveness_violated", "line": 10, "trace": [step(1)], "loop": [step(0), step(1)]});
    assert_reports(&format!("{ring}n == 1 leads to n == 2"), &[], 1, fields);
}

#[test]
fn coverage_fails_a_strict_check_on_a_clause_that_never_matters() {
    let schema = COUNTER.replace("ensure", "require flag\nrequire n < 2\nensure") + "invariant n < 3";
    assert_reports(&schema, &["--coverage"], 0, json!({"verdict": "ok"}));
    let strict = check(&schema, &["--coverage", "--strict"]);
    assert!(strict.stdout.contains("in Up, `flag` never refuses a call (lift.zschema:6)"), "{strict:?}");
    assert_eq!(strict.code, Some(1));
}
