//! `pat induce`, and the files that it reads.

use std::fs;

use serde_json::{Value, json};

use super::{Outcome, assert_prints, assert_refused, folder_with, outcome, pat};

const FACTS: &str = "likes(ann, tea).\nlikes(bo, gin).\nlikes(cy, tea).\nhot(tea).\n";
const EXAMPLES: &str = "pos(warm(ann)).\npos(warm(cy)).\nneg(warm(bo)).\n";
const LEARNT: &str =
    "warm(A) :- likes(A, B), hot(B).\n% size 3, the smallest that fits: proves 2 of 2 positives and 0 of 1 negative\n";

/// Learns from `bk.pl`, `exs.pl` and, unless it is empty, `bias.pl`.
fn induce(facts: &str, examples: &str, bias: &str, options: &[&str]) -> Outcome {
    let folder = folder_with("");
    for (name, text) in [("bk.pl", facts), ("exs.pl", examples), ("bias.pl", bias)] {
        if !text.is_empty() {
            fs::write(folder.path().join(name), text).unwrap();
        }
    }
    outcome(pat(folder.path()).args(["induce", "."]).args(options))
}

fn report(outcome: Outcome) -> (Option<i32>, Value) {
    (outcome.code, serde_json::from_str(&outcome.stdout).unwrap())
}

#[test]
fn the_report_has_the_rules_and_their_score() {
    assert_prints(induce(FACTS, EXAMPLES, "", &[]), LEARNT);
    let (code, mut report) = report(induce(FACTS, EXAMPLES, "", &["--json"]));
    report.as_object_mut().unwrap().remove("tested").unwrap();
    let rules = ["warm(A) :- likes(A, B), hot(B)."];
    let expected = json!({"verdict": "ok", "size": 3, "tp": 2, "fn": 0, "fp": 0, "tn": 1, "rules": rules});
    assert_eq!((code, report), (Some(0), expected));
}

#[test]
fn no_program_is_a_finding_and_a_limit_is_no_verdict() {
    let (code, narrow) = report(induce(FACTS, EXAMPLES, "max_body(1).", &["--json"]));
    assert_eq!((code, &narrow["verdict"]), (Some(1), &json!("no_program")));
    let (code, stopped) = report(induce(FACTS, EXAMPLES, "", &["--json", "--max-candidates", "1"]));
    assert_eq!((code, &stopped["verdict"]), (Some(3), &json!("limit_reached")));
}

#[test]
fn layout_quotes_and_compound_constants_do_not_matter() {
    let facts = "\u{feff}:- discontiguous likes/2.\r\n/* likes(bo, tea). */ likes('ann', cup([1.50, 'a'])).\r\n\
        likes(bo,\t'cup([1.5,a])'). % hot(gin).\r likes('Cy. 100%', -1). hot(cup( [1.5,a] )). hot(- 1).";
    assert_prints(induce(facts, &EXAMPLES.replace("cy", "'Cy. 100%'"), "", &[]), LEARNT);
}

#[test]
fn the_background_may_have_rules() {
    let facts = "likes(ann, tea). likes(bo, gin). likes(cy, tea). degrees(tea, 80). degrees(gin, -7). cold(ice).
        hot(D) :- degrees(D, N), M is N mod 100 - 2 * (5 - 1), M =< 72, \\+ cold(D).";
    assert_prints(induce(facts, EXAMPLES, "body_pred(likes, 2). body_pred(hot, 1).", &[]), LEARNT);
}

#[test]
fn the_bias_may_derive_its_settings() {
    let bias = "head_pred(warm, 1). body_pred(likes, 2). type(warm, (person,)). type(likes, (person, drink)).
        constant(hot, drink). body_pred(P, 1) :- constant(P, _). type(P, (T,)) :- constant(P, T).
        direction(likes, (in, out)). :- clause(C), #count{V : var_type(C, V, person)} != 1.";
    assert_prints(induce(FACTS, EXAMPLES, bias, &[]), LEARNT);
    assert_eq!(induce(FACTS, EXAMPLES, &bias.replace("hot, drink", "hot, person"), &[]).code, Some(1));
}

#[test]
fn a_setting_with_no_effect_gets_a_warning() {
    let bias = "body_pred(likes, 2).\nbody_pred(hot, 1).\nbody_pred(hot, 2).\nenable_recursoin.";
    let Outcome { stdout, stderr, .. } = induce(FACTS, EXAMPLES, bias, &[]);
    assert_eq!(stdout, LEARNT);
    let phrases = ["bias.pl:3: warning", "`hot/2`", "bias.pl:4: warning", "did you mean `enable_recursion`?"];
    assert!(phrases.iter().all(|phrase| stderr.contains(phrase)), "{stderr}");
}

#[test]
fn a_file_that_is_not_loaded_gets_a_warning() {
    let Outcome { stdout, stderr, .. } = induce(&format!("{FACTS}:- consult(more)."), EXAMPLES, "", &[]);
    assert!(stdout == LEARNT && stderr.contains("bk.pl:5: warning: no other file is read"), "{stdout}{stderr}");
}

#[test]
fn a_predicate_that_is_too_wide_to_use_is_named() {
    let facts = format!("{FACTS}row(a, b, c, d, e, f, g).");
    assert_refused(induce(&facts, EXAMPLES, "body_pred(row, 7).", &[]), &["`row` has 7 arguments", "max_vars"]);
}

#[test]
fn mistakes_are_located() {
    for (line, phrase) in [
        ("hot(gin)", "full stop"),
        ("hot(gin) hot(rum).", "full stop"),
        ("hot(Gin).", "variable"),
        ("hot(pink gin).", "unexpected `gin`"),
        ("head([H|_], H).", "compound"),
        ("hot(D) :- member(D, [gin]).", "`member/2`"),
        ("hot(D) :- likes(_, E).", "`D`"),
        ("cost(gin, 1.5). hot(D) :- cost(D, C), C > 9.", "cannot be ranked as a number"),
    ] {
        assert_refused(induce(&format!("{FACTS}{line}"), EXAMPLES, "", &[]), &["bk.pl:5: error", phrase]);
    }
    let rules = "hot(D) :- likes(_, D).\ndear(D) :- likes(_, D), D + 1 > 2.";
    assert_refused(induce(&format!("{FACTS}{rules}"), EXAMPLES, "", &[]), &["bk.pl:6: error", "needs integers"]);
    for (line, phrase) in [("warm(di).", "pos(example)"), ("neg(cold(di)).", "`cold/1`")] {
        assert_refused(induce(FACTS, &format!("{EXAMPLES}{line}"), "", &[]), &["exs.pl:4: error", phrase]);
    }
    for (line, phrase) in [("max_vars(4).", "disagrees"), ("body_pred(hot).", "NUMBER"), (":- a(B).", "constraint")] {
        assert_refused(induce(FACTS, EXAMPLES, &format!("max_vars(3).\n{line}"), &[]), &["bias.pl:2: error", phrase]);
    }
    assert_refused(induce(FACTS, "neg(warm(bo)).", "", &[]), &["exs.pl", "no positive"]);
    assert_refused(induce("", EXAMPLES, "", &[]), &["bk.pl"]);
}
