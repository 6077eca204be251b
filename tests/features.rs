//! `pat check` with features: its files, options, reports and exit codes. The analysis has selftests.

mod common;

use std::fs;
use std::path::Path;

use common::{Outcome, outcome, pat, project_files};
use serde_json::{Value, json};
use tempfile::TempDir;

const LAMP: &str = "schema Lamp\nstate lit\ninit lit = false\ninvariant lit or not lit
operation Light()\nrequire not lit\nensure lit' == true\nend
fact it is dark => not lit\ndo it is lit => Light()\nthen it shines => lit'\nthen it stays dark => not lit'\n";

const MIXED: &str = "@lamp\nFeature: Lamp\nBackground:\nGiven it is dark
@good\nScenario: Good\nWhen it is lit\nThen it shines
@vague\nScenario: Vague\nWhen it is lit\nThen it hums
@bad\nScenario: Bad <&>\nWhen it is lit\nThen it stays dark\n";

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in [("lamp.zschema", LAMP), ("mixed.feature", MIXED)].iter().chain(files) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn check(folder: &TempDir, arguments: &[&str]) -> Outcome {
    outcome(pat(folder.path()).args(["check", "lamp.zschema"]).args(arguments))
}

fn features(outcome: &Outcome) -> Value {
    serde_json::from_str::<Value>(&outcome.stdout).unwrap()["features"].take()
}

/// An example's opening comments are the commands that check it, and its `.out` file has all that they print.
#[test]
fn the_examples_print_what_is_pinned() {
    let examples = project_files("examples/features", 1, "feature");
    assert!(!examples.is_empty());
    for example in examples {
        let text = fs::read_to_string(&example).unwrap();
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let run = |command: &str| outcome(pat(project).args(command.split(' '))).stdout;
        let printed = Vec::from_iter(text.lines().map_while(|line| line.strip_prefix("# pat ")).map(run));
        assert_eq!(printed.join("\n"), fs::read_to_string(example.with_extension("out")).unwrap());
    }
}

#[test]
fn tags_select_and_strictness_fails_on_warnings() {
    let folder = folder_of(&[]);
    for (options, scenarios, code) in [
        (&[][..], 3, 1),
        (&["--tags", "@lamp and not @bad"], 2, 0),
        (&["--tags", "not @bad", "--strict"], 2, 1),
        (&["--tags", "not @bad", "--tags", "not @vague", "--strict"], 1, 0),
        (&["--tags", "@good", "--strict", "--max-states", "1"], 1, 3),
        (&["--tags", "@god"], 0, 1),
    ] {
        let outcome = check(&folder, &[&["mixed.feature", "--json"], options].concat());
        assert_eq!((&features(&outcome)[0]["scenarios"], outcome.code), (&json!(scenarios), Some(code)), "{options:?}");
    }
    let exported = check(&folder, &["mixed.feature", "--tags", "@vague", "--strict", "--export", "dot"]);
    assert!(exported.code == Some(1) && exported.stderr.contains("it hums"), "{exported:?}");
    let misspelt = check(&folder, &["mixed.feature", "--tags", "not @bda"]);
    assert_eq!(misspelt.stderr, "warning: no scenario has the tag @bda; did you mean @bad?\n");
}

#[test]
fn every_report_names_the_options_that_narrowed_it() {
    let folder = folder_of(&[("lamp.zschema", &format!("{LAMP}const watts = 40"))]);
    let options = ["mixed.feature", "--set", "watts=60", "--tags", "@good", "--junit", "out.xml"];
    assert!(check(&folder, &options).stdout.starts_with("With --set watts=60 --tags @good\n"));
    let xml = fs::read_to_string(folder.path().join("out.xml")).unwrap();
    assert!(xml.contains(r#"<testsuites name="pat check --set watts=60 --tags @good""#), "{xml}");
    let report: Value = serde_json::from_str(&check(&folder, &[&options[..], &["--json"]].concat()).stdout).unwrap();
    assert_eq!((&report["settings"], &report["tags"]), (&json!(["watts=60"]), &json!(["@good"])));
    for command in [&["generate", "lamp.zschema"][..], &["infer", "mixed.feature", "--schema", "lamp.zschema"]] {
        let printed = outcome(pat(folder.path()).args(command).args(["--set", "watts=60"])).stdout;
        assert!(printed.lines().next().unwrap().ends_with("With --set watts=60"), "{printed}");
    }
}

#[test]
fn a_folder_is_searched_in_order() {
    let files = [("all/z.feature", MIXED), ("all/a/b.feature", MIXED), ("all/.old.feature", "x"), ("all/notes", "x")];
    let found = features(&check(&folder_of(&files), &["all", "all/z.feature", "--json"]));
    let names = Vec::from_iter(found.as_array().unwrap().iter().map(|feature| feature["file"].as_str().unwrap()));
    assert_eq!(names, ["all/a/b.feature", "all/z.feature"]);
}

#[cfg(unix)]
#[test]
fn a_link_back_to_a_folder_is_not_followed() {
    let folder = folder_of(&[("les modèles/a.feature", MIXED)]);
    for name in ["here", "again"] {
        std::os::unix::fs::symlink(".", folder.path().join("les modèles").join(name)).unwrap();
    }
    assert_eq!(features(&check(&folder, &["les modèles", "--json"])).as_array().unwrap().len(), 1);
}

#[test]
fn what_cannot_be_read_stops_the_check_and_replaces_an_old_junit_file() {
    let folder = folder_of(&[("none/notes", ""), ("bad.feature", "Feature: F\nScenario: S\nGiven a\nWhn b")]);
    for (arguments, message) in [
        (&["none"][..], "there are no .feature files in none"),
        (&["absent.feature"], "absent.feature"),
        (&["bad.feature"], "bad.feature:4: error:"),
        (&["--tags", "@a or"], "expected a tag at the end"),
    ] {
        fs::write(folder.path().join("out.xml"), "old").unwrap();
        let outcome = check(&folder, &[&["mixed.feature", "--junit", "out.xml"], arguments].concat());
        assert!(outcome.stderr.contains(message), "{outcome:?}");
        assert_eq!((&*outcome.stdout, outcome.code), ("", Some(2)));
        assert!(fs::read_to_string(folder.path().join("out.xml")).unwrap().contains("errors=\"1\""));
    }
}

#[test]
fn junit_has_a_test_for_the_schema_and_each_scenario() {
    let unsound = format!("{LAMP}invariant not lit");
    for (files, options, counts) in [
        (&[][..], &[][..], r#"tests="4" failures="1" errors="0" skipped="0""#),
        (&[], &["--strict"], r#"tests="5" failures="2" errors="0" skipped="0""#),
        (&[], &["--max-states", "1"], r#"tests="5" failures="1" errors="4" skipped="0""#),
        (&[("lamp.zschema", &*unsound)], &[], r#"tests="4" failures="1" errors="0" skipped="3""#),
    ] {
        let folder = folder_of(files);
        assert_eq!(check(&folder, &[&["mixed.feature", "--junit", "out.xml"], options].concat()).code, Some(1));
        let xml = fs::read_to_string(folder.path().join("out.xml")).unwrap();
        assert!(xml.contains(&format!("<testsuites name=\"pat check\" {counts}>")), "{xml}");
        assert!(xml.contains(r#"name="Bad &lt;&amp;&gt;" file="mixed.feature" line="14""#), "{xml}");
    }
}

#[test]
fn junit_never_replaces_a_feature() {
    let folder = folder_of(&[]);
    assert_eq!(check(&folder, &["--junit", "mixed.feature"]).code, Some(2));
    assert_eq!(fs::read_to_string(folder.path().join("mixed.feature")).unwrap(), MIXED);
}

#[test]
fn a_step_that_matches_nothing_gets_a_line_that_can_be_pasted() {
    let feature =
        ("new.feature", "Feature: F\nScenario: \x1b[2J\nGiven it is drak for 2 \"long\" hours\nWhen it is lit");
    let report = check(&folder_of(&[feature]), &["new.feature"]).stdout;
    assert!(report.contains("lamp.zschema:9 | fact it is dark\n") && !report.contains('\x1b'), "{report}");
    let line = report.lines().find(|line| line.ends_with("=> true")).unwrap();
    let mended = folder_of(&[feature, ("lamp.zschema", &format!("{LAMP}{line}"))]);
    assert_eq!(check(&mended, &["new.feature"]).code, Some(0));
}
