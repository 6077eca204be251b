//! The advice options of `pat check`: their exit codes, JSON and files. The library beneath them has selftests.

mod common;

use std::fs;

use common::on_every_tier;
use serde_json::{Value, json};
use tempfile::TempDir;

const BOUNDED: &str =
    "schema Up\nstate n\ninit n = 0\nreachable n == 1\noperation Up\nrequire n < 1\nensure n' == n + 1\nend\n";
const FAULTY: &str = "schema Up\nstate n\ninit n = 0\ninvariant n < 2\noperation Up\nensure n' == n + 1\nend\n";

fn folder_of(schema: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("up.zschema"), schema).unwrap();
    folder
}

fn check(folder: &TempDir, options: &[&str]) -> (Value, Option<i32>) {
    let outcome = on_every_tier(folder.path(), &[&["check", "up.zschema", "--json"], options].concat()).unwrap();
    (serde_json::from_str(&outcome.stdout).unwrap(), outcome.code)
}

#[test]
fn only_noticed_mutants_pass() {
    for (more, verdict, code) in [("invariant n < 2\n", "ok", 0), ("", "unnoticed", 1)] {
        let (report, exit) = check(&folder_of(&format!("{BOUNDED}{more}")), &["--mutate", "--max-states", "9"]);
        assert_eq!((&report["mutation"]["verdict"], exit), (&json!(verdict), Some(code)), "{report}");
    }
}

#[test]
fn a_mutant_without_end_gives_no_verdict() {
    let folder = folder_of(&BOUNDED.replace("n < 1", "n in {0}"));
    let (report, code) = check(&folder, &["--mutate", "--max-states", "9"]);
    assert_eq!((&report["mutation"]["undecided"], code), (&json!(1), Some(3)));
}

#[test]
fn a_fault_is_advised_on_and_exported() {
    let folder = folder_of(FAULTY);
    let (report, code) = check(&folder, &["--suggest", "--scenario", "kept.feature", "--itf", "trace.json"]);
    assert_eq!((&report["suggestions"][0]["require"], code), (&json!("n + 1 < 2"), Some(1)));

    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(report["scenario"]["text"], json!(read("kept.feature")));
    let trace: Value = serde_json::from_str(&read("trace.json")).unwrap();
    assert_eq!(trace["states"][2]["n"], json!({"#bigint": "2"}));
    assert_eq!(read("up.zschema"), FAULTY);
}

#[test]
fn no_export_replaces_a_source() {
    let folder = folder_of(FAULTY);
    for option in ["--scenario", "--itf"] {
        assert_eq!(check(&folder, &[option, "up.zschema"]).1, Some(2));
        assert_eq!(fs::read_to_string(folder.path().join("up.zschema")).unwrap(), FAULTY);
    }
}
