//! `pat generate`, `pat refine` and `pat infer`: their reports and exit codes. The library has selftests.

mod common;

use std::fs;
use std::path::Path;

use common::{Outcome, outcome, pat};
use serde_json::{Value, json};
use tempfile::TempDir;

const ABSTRACT: &str = "schema Count\nstate n\ninit n = 0\ndomain x = set_of(1, 2)\ninvariant n < 4
operation Add(x)\nrequire n + x < 3\nensure n' == n + x\nend\n";
const CONCRETE: &str = "schema Tens\nrefines Count\nstate t\ninit t = 0\nretrieve n = div(t, 10)
domain x = set_of(1, 2)\noperation Add(x)\nrequire t + 10 * x < 30\nensure t' == t + 10 * x\nend\n";

/// Runs a command, given as its words, in a folder with these files.
fn run(files: &[(&str, &str)], command: &str) -> Outcome {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    outcome(pat(folder.path()).args(command.split(' ')))
}

#[test]
fn each_refinement_fault_has_its_fields_and_a_report() {
    let extra = "end\noperation Clear\nensure t' == 0\nend";
    for (old, new, code, fields) in [
        ("", "", 0, json!({"verdict": "ok", "states": 3, "weakened": {}})),
        ("< 30", "< 40", 0, json!({"verdict": "ok", "weakened": {"Add": 2}})),
        (
            "refines Count\nstate t\ninit t = 0\nretrieve n = div(t, 10)",
            "state t",
            2,
            json!({"verdict": "not_a_refinement"}),
        ),
        ("refines Count", "refines Cont", 2, json!({"verdict": "unknown_abstract", "abstract": "Cont"})),
        ("retrieve n", "# n", 2, json!({"verdict": "retrieve_incomplete", "variable": "n"})),
        ("init t", "# t", 2, json!({"verdict": "missing_init", "variable": "t"})),
        ("Add(", "Ad(", 1, json!({"verdict": "operation_missing", "op": "Add"})),
        ("operation Add(x)", "domain y = set_of(1)\noperation Add(x, y)", 1, json!({"verdict": "input_mismatch"})),
        ("set_of(1, 2)", "set_of(1)", 1, json!({"verdict": "domain_narrowed", "variable": "x"})),
        ("end", "end\ninvariant t < 20", 1, json!({"verdict": "concrete_unsound", "clause": "t < 20"})),
        ("t = 0", "t = 10", 1, json!({"verdict": "init_not_refined", "expected": 0, "found": 1})),
        ("t + 10 * x < 30", "t < 30", 1, json!({"verdict": "retrieve_breaks_invariant", "retrieved": {"n": 4}})),
        ("< 30", "< 20", 1, json!({"verdict": "not_applicable", "inputs": [2], "side": "concrete", "line": 8})),
        ("== t + 10 * x", "== t + 10", 1, json!({"verdict": "outcome_differs", "expected": 2, "found": 1})),
        ("end", extra, 1, json!({"verdict": "extra_operation_changes_abstract_state", "op": "Clear", "depth": 1})),
        ("div(t, 10)", "map_get(map_of(0, 0), t)", 1, json!({"verdict": "runtime_error", "line": 5})),
    ] {
        let concrete = CONCRETE.replacen(old, new, 1);
        let files = [("c.zschema", &*concrete), ("a.zschema", ABSTRACT)];
        let as_json = run(&files, "refine c.zschema a.zschema --json");
        let report: Value = serde_json::from_str(&as_json.stdout).unwrap_or_else(|_| panic!("{as_json:?}"));
        for (key, expected) in fields.as_object().unwrap() {
            assert_eq!(&report[key], expected, "{key} in {report}");
        }
        let text = run(&files, "refine c.zschema a.zschema");
        assert!(text.stdout.lines().next().unwrap().ends_with(report["verdict"].as_str().unwrap()), "{text:?}");
        assert_eq!((as_json.code, text.code, &*text.stderr), (Some(code), Some(code), ""));
    }
}

#[test]
fn a_refinement_may_keep_a_feature_or_lose_it() {
    for (name, code) in [("audited", 0), ("trusting", 1)] {
        let arguments = ["refine", &format!("vending_{name}.zschema"), "../vending.zschema", "purchase.feature"];
        let checked =
            common::on_every_tier(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/refine"), &arguments).unwrap();
        assert_eq!(checked.code, Some(code), "{checked:?}");
    }
}

#[test]
fn a_search_that_did_not_finish_exits_3() {
    let feature = "Feature: F\nScenario: s\nWhen Add is invoked with x = 1";
    let files = [("c.zschema", CONCRETE), ("a.zschema", ABSTRACT), ("f.feature", feature)];
    for command in ["refine c.zschema a.zschema", "generate a.zschema", "infer f.feature --schema a.zschema"] {
        assert_eq!(run(&files, command).code, Some(0), "{command}");
        assert_eq!(run(&files, &format!("{command} --max-states 2")).code, Some(3), "{command}");
    }
}

#[test]
fn a_missing_scenario_is_named_with_its_line() {
    let schema = ABSTRACT.replace("ensure", "require x > 0\nensure");
    let generated = run(&[("a.zschema", &schema)], "generate a.zschema Add");
    assert!(generated.stderr.starts_with("a.zschema:8: note: no scenario in which Add is rejected for `x > 0`"));
    assert_eq!((generated.stdout.matches("Scenario:").count(), generated.code), (2, Some(0)));
}

#[test]
fn nothing_is_printed_from_input_that_cannot_be_used() {
    let broken = ABSTRACT.replace("n < 4", "n < 1");
    let files = [("a.zschema", ABSTRACT), ("broken.zschema", &broken), ("bad.feature", "Given x")];
    for (command, code, cause) in [
        ("generate a.zschema Sub", 2, "no operation `Sub`"),
        ("generate broken.zschema", 1, "invariant_violated_after"),
        ("generate absent.zschema", 2, "absent.zschema"),
        ("infer bad.feature", 2, "bad.feature:1:"),
        ("refine a.zschema bad.feature", 2, "bad.feature:1:"),
    ] {
        let refused = run(&files, command);
        assert!(refused.stderr.contains(cause), "{refused:?}");
        assert_eq!((&*refused.stdout, refused.code), ("", Some(code)), "{command}");
    }
}
