//! `pat query`, and the logic that a script sees only through files and stderr.

use std::fs;

use serde_json::{Value, json};

use super::{Outcome, assert_prints, assert_refused, folder_with, outcome, pat, run_on_every_tier};

const PATHS: &str = "path(X, Y) :- edge(X, Y).\npath(X, Z) :- path(X, Y), edge(Y, Z).\n";

/// Runs `pat` beside these files.
fn run_with(files: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    let folder = folder_with("");
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    outcome(pat(folder.path()).args(arguments))
}

/// Asks about the program, with `table` as the file `edge.csv`.
fn query(program: &str, table: &str, arguments: &[&str]) -> Outcome {
    run_with(&[("main.dl", program), ("edge.csv", table)], &[&["query", "main.dl", "--facts", "."], arguments].concat())
}

fn json_of(outcome: Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap()
}

#[test]
fn answers_are_distinct_and_sorted_with_integers_first() {
    let table = "a,10\na,9\n9,B\n10,B\n";
    assert_prints(query(PATHS, table, &["path(a, Y)"]), "9\n10\nB\n");
    assert_prints(query(PATHS, table, &["path(_, Y), not edge(Y, _)"]), "B\n");
    assert_prints(query(PATHS, table, &["path(X, Y)", "--count"]), "5\n");
    assert_prints(query(PATHS, table, &["path(a, 9)"]), "\n");
    assert_prints(query(PATHS, table, &["path(9, a)"]), "");
}

#[test]
fn a_field_cannot_break_its_row() {
    let table = "1,2\n\"a\tb\",\"c\nd\"\"\"\n";
    assert_prints(query("", table, &["edge(X, Y), X != 1"]), "a\\tb\tc\\nd\"\n");
    let expected = json!({"columns": ["X", "Y"], "count": 2, "rows": [[1, 2], ["a\tb", "c\nd\""]]});
    assert_eq!(json_of(query("", table, &["edge(X, Y)", "--json"])), expected);
}

#[test]
fn why_gives_a_proof_or_what_fails() {
    let proof = "path(1, 2)  % by path(X, Y) :- edge(X, Y).\n  edge(1, 2)  % a fact\n2 > 1\n";
    assert_prints(query(PATHS, "1,2", &["path(1, Y), Y > 1", "--why"]), proof);
    let proof = &json_of(query(PATHS, "1,2", &["path(1, Y), Y > 1", "--why", "--json"]))["proofs"][0];
    assert_eq!([&proof["premises"], &proof["steps"][0]["premises"]], [&json!([0, "2 > 1"]), &json!([1])]);
    assert_eq!(proof["steps"][1], json!({"fact": ["edge", [1, 2]], "rule": null, "premises": []}));
    let failure = json_of(query(PATHS, "1,2", &["path(1, 3)", "--why", "--json"]));
    assert_eq!(failure["why_not"]["rules"][1]["fails"], "edge(2, 3)");
}

#[test]
fn a_long_proof_is_not_indented_without_end() {
    let chain = String::from_iter((0..300).map(|node| format!("{node},{}\n", node + 1)));
    let proof = query(PATHS, &chain, &["path(0, 300)", "--why"]).stdout;
    assert_eq!(proof.lines().count(), 600);
    assert!(proof.lines().all(|line| line.len() < 130) && proof.contains("[300] edge(0, 1)"), "{proof}");
}

#[test]
fn a_mistake_is_placed_and_nothing_is_answered() {
    for (program, table, phrases) in [
        ("p(X, Y) :- edge(X, _).", "1,2", &["main.dl:1:1", "`Y`"][..]),
        ("p(X) :- edge(X, Y), not q(Y).\nq(X) :- p(X).", "1,2", &["main.dl:1:25", "q -> p -> q"]),
        ("p(1).\nq(X) :- p(X, 2).", "1,2", &["main.dl:2:9", "`p` has 2 arguments"]),
        ("p(X) :- edge(X, _).", "1,2\n\n3\n", &["edge.csv:3", "1 field,"]),
        ("p(1).\nunused(X) :- p(X), not egde(X, _).", "1,2", &["main.dl:2:24", "`egde`", "did you mean `edge`?"]),
        ("p(X) :- edge(Y, _), X = 1 / Y.", "0,1", &["main.dl:1:21", "division by zero"]),
        ("p(X).", "", &["main.dl:1:1", "`X`"]),
        ("q(1).", "", &["goal:1:1", "`p`"]),
    ] {
        assert_refused(query(program, table, &["p(X)"]), phrases);
    }
}

#[test]
fn a_spent_budget_is_no_verdict() {
    let outcome = query("n(0).\nn(Y) :- n(X), Y = X + 1.", "", &["n(X)", "--max-computed", "50"]);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(3), ""));
    assert!(outcome.stderr.contains("main.dl:2:1") && outcome.stderr.contains("budget of 50"), "{}", outcome.stderr);
}

#[test]
fn only_tables_that_are_named_are_read_in_any_letter_case() {
    let files = [("main.dl", PATHS), ("Edge.TSV", "1\t2\n"), ("notes.csv", "ragged\n1,2,3\n")];
    assert_prints(run_with(&files, &["query", "main.dl", "path(X, Y)", "--facts", "."]), "1\t2\n");
}

#[test]
fn a_copy_of_a_table_is_not_passed_over_in_silence() {
    let arguments = ["query", "main.dl", "edge(X, Y)", "--facts", "."];
    let files = [("main.dl", "edge(a, b)."), ("edge (1).csv", "c,d"), ("edge.csv", "e,f")];
    assert_refused(run_with(&files[..2], &arguments), &["`edge (1)` is for `edge`"]);
    assert_prints(run_with(&files, &arguments), "a\tb\ne\tf\n");
}

#[test]
fn dates_are_ranked_only_in_the_calendars_order() {
    let early = ["edge(X, D), D < \"2025-01-01\""];
    assert_prints(query("", "a,2020-01-31\nb,2030-12-01", &early), "a\t2020-01-31\n");
    assert_refused(query("", "a,31/01/2020\nb,01/12/2030", &early), &["\"31/01/2020\"", "\"2027-01-31\""]);
    assert_refused(query("", "a,2020-01-31\nb,", &early), &["`X != \"\"`"]);
}

#[test]
fn a_script_loads_a_table_without_its_header() {
    let script = r#"print([load_facts("age", "ages.csv"), solve("age", ["bo", "N"])[0][1] + 1])"#;
    let outcome = run_with(&[("main.patlang", script), ("ages.csv", "name;age\r\nbo;7\r\n")], &["main.patlang"]);
    assert_prints(outcome, "[1, 8]\n");
}

#[test]
fn a_cell_that_is_no_integer_never_passes_for_one() {
    assert_refused(query("", "a,1\nb,(3)", &["edge(X, Y)"]), &["edge.csv:2", "\"(3)\"", "plain numbers"]);
    assert_refused(query("", "a,1\nb,\nc,20", &["edge(X, Y), Y > 9"]), &["goal:1:13", "`X != \"\"`"]);
    assert_refused(query("", "a,2.5", &["edge(X, Y), Y > 9"]), &["\"2.5\" is text"]);
    assert_prints(query("", "a,1\nb,\nc,20", &["edge(X, Y), Y > 9, Y != \"\""]), "c\t20\n");
}

#[test]
fn options_settle_a_doubtful_header() {
    let count =
        |options: &[&str]| query("", "Von,Nach\na,b\nb,c\nc,d", &[&["edge(X, Y)", "--count"], options].concat());
    assert_refused(count(&[]), &["edge.csv:1", "--header"]);
    assert_prints(count(&["--header"]), "3\n");
    assert_prints(count(&["--header", "--no-header=edge"]), "4\n");
    assert_refused(count(&["--header", "--no-header"]), &["both"]);
    assert_refused(count(&["--header=egde"]), &["`egde`"]);
    assert_prints(query("p(Von) :- edge(Von, Nach).", "Von,Nach\na,b\nb,c\nc,d", &["p(X)"]), "a\nb\nc\n");
    let script = r#"print(load_facts("p", "p.csv", {header: true}))"#;
    assert_prints(run_with(&[("main.patlang", script), ("p.csv", "Wer\nAnn\n")], &["main.patlang"]), "1\n");
}

#[test]
fn a_total_row_is_refused() {
    assert_refused(query("", "a,1\nb,2\nTotal,3", &["edge(X, Y)"]), &["edge.csv:3", "is a total or a fact"]);
}

#[test]
fn the_hint_comes_once_and_only_for_a_constant_in_no_fact() {
    let script = r#"fact("book", "Dune"); for name in ["Dune", "lower", "Who", "What"] do solve("film", [name]) end"#;
    let hint = "hint: \"Who\" is a constant that is in no fact; for a variable, write logic_var(\"Who\")\n";
    assert_eq!(run_on_every_tier(script).stderr, hint);
}
