//! `pat plan`, and how a script's search ends the program.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Outcome, assert_prints, assert_refused, outcome, pat};

const DOORS: &str = "\
(define (domain doors)
  (:predicates (in ?room) (door ?from ?to) (lit ?room))
  (:action walk :parameters (?from ?to)
    :precondition (and (in ?from) (door ?from ?to))
    :effect (and (not (in ?from)) (in ?to))))";

fn house(goal: &str) -> String {
    format!(
        "(define (problem house) (:domain doors) (:objects porch hall attic cellar)
           (:init (in porch) (door porch hall) (door hall attic))
           (:goal {goal}))"
    )
}

fn plan(domain: &str, problem: &str, options: &[&str]) -> Outcome {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("domain.pddl"), domain).unwrap();
    fs::write(folder.path().join("problem.pddl"), problem).unwrap();
    outcome(pat(folder.path()).args(["plan", "domain.pddl", "problem.pddl"]).args(options))
}

fn plan_as_json(domain: &str, problem: &str, options: &[&str]) -> (Value, Option<i32>) {
    let outcome = plan(domain, problem, &[options, &["--json"]].concat());
    (serde_json::from_str(&outcome.stdout).unwrap(), outcome.code)
}

#[test]
fn a_plan_is_in_the_competition_format() {
    let steps = "(walk porch hall)\n(walk hall attic)\n";
    assert_prints(plan(DOORS, &house("(in attic)"), &[]), &format!("{steps}; cost = 2 (unit cost)\n"));
    assert_prints(plan(DOORS, &house("(in porch)"), &[]), "; the goal already holds\n; cost = 0 (unit cost)\n");
    let caveat = "; found with --fast, so it may not be the cheapest\n";
    assert_prints(plan(DOORS, &house("(in attic)"), &["--fast"]), &format!("{steps}{caveat}; cost = 2 (unit cost)\n"));
}

#[test]
fn json_says_whether_the_plan_is_the_cheapest() {
    for (options, optimal) in [(&[][..], true), (&["--fast"], false)] {
        let fields = json!({"verdict": "plan", "cost": 1, "steps": ["(walk porch hall)"], "optimal": optimal});
        assert_eq!(plan_as_json(DOORS, &house("(in hall)"), options), (fields, Some(0)));
    }
}

#[test]
fn with_no_plan_it_says_why() {
    let outcome = plan(DOORS, &house("(and (in cellar) (lit hall))"), &[]);
    let report = "\
; no plan exists
; (in cellar) cannot be reached
;   walk needs (door ?from cellar), which never holds
; (lit hall) cannot be reached: no action adds it
";
    assert_eq!((outcome.stdout.as_str(), outcome.code), (report, Some(1)));
    assert!(plan(DOORS, &house("(and (in hall) (in attic))"), &[]).stdout.contains("the whole goal never holds"));
}

#[test]
fn running_short_is_no_verdict() {
    // Each move flips two lamps, so an odd number is never lit, which only a search of every state would show.
    let domain = "(define (domain lamps) (:predicates (lit ?lamp))
        (:action light :parameters (?a ?b) :precondition (and (not (= ?a ?b)) (not (lit ?a)) (not (lit ?b)))
          :effect (and (lit ?a) (lit ?b))))";
    let each = |form: fn(usize) -> String| (0..41).map(form).collect::<String>();
    let (objects, goal) = (each(|n| format!(" l{n}")), each(|n| format!(" (lit l{n})")));
    let problem = format!("(define (problem odd) (:domain lamps) (:objects{objects}) (:init) (:goal (and{goal})))");
    for (option, limit) in [("--max-states", "states"), ("--max-memory", "memory"), ("--max-seconds", "time")] {
        let (fields, code) = plan_as_json(domain, &problem, &[option, "1"]);
        assert_eq!((&fields["verdict"], &fields["limit"], code), (&json!("limit_reached"), &json!(limit), Some(3)));
    }
}

#[test]
fn a_mistake_is_drawn_at_its_place_however_the_file_was_saved() {
    let problem = house("(in garden)");
    let clean = plan(DOORS, &problem, &[]);
    for saved in [format!("\u{feff}{}", problem.replace('\n', "\r\n")), problem.replace('\n', "\r")] {
        assert_eq!(plan(DOORS, &saved, &[]), clean);
    }
    assert_refused(clean, &["the object `garden` is not declared", "problem.pddl:3:23", "^^^^^^"]);
    assert_refused(plan(&problem, DOORS, &[]), &["the domain must come first", "domain.pddl:1"]);
    assert_refused(super::run("", &["plan", "absent.pddl", "main.patlang"]), &["cannot read `absent.pddl`"]);
}

#[test]
fn a_script_whose_search_has_no_verdict_exits_3() {
    let script = r#"
        action_add_numeric("double", [], [], [], [], [["n", "*=", 2]], 1)
        fluent_set("n", 1)
        print(try_call(|| { plan_numeric([], [["n", "==", 3]]) }))"#;
    let outcome = super::run_on_every_tier(script);
    assert_eq!((outcome.stdout.as_str(), outcome.code), ("", Some(3)));
    let phrases = ["the search for n == 3 stopped, with no verdict", "main.patlang:4"];
    assert!(phrases.iter().all(|phrase| outcome.stderr.contains(phrase)), "{}", outcome.stderr);
}

#[test]
fn a_constant_that_may_be_meant_as_a_variable_gets_one_hint() {
    let outcome = super::run(r#"for _ in [1, 2] do plan([["at", ["Where"]]]) end"#, &["main.patlang"]);
    assert_eq!(outcome.stderr.matches("logic_var(\"Where\")").count(), 1, "{}", outcome.stderr);
}
