//! Work, counted in steps, grows no faster than the job.

use std::ops::ControlFlow;

use pat_datalog::*;

use crate::notation::{Notation, database};

const LEFT: &str = "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z).";
const RIGHT: &str = "p(X, Y) :- e(X, Y). p(X, Z) :- e(X, Y), p(Y, Z).";

const DOUBLE: &str = "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), p(Y, Z).";

/// Counts the answers, unless that takes more than a quarter of a million steps.
fn count_cheaply(database: &mut Database, goal: &str) -> Result<usize, Error> {
    let mut poll =
        |progress: Progress| if progress.steps > 250_000 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let goal = database.atom(goal);
    database.count(&goal, Budget { poll: Some(&mut poll), ..Budget::default() })
}

fn chain(rules: &str, length: usize) -> Database {
    database(&(0..length).map(|n| format!("e({n}, {}).", n + 1)).chain([rules.into()]).collect::<String>())
}

#[test]
fn a_bound_goal_does_not_derive_the_closure() {
    for rules in [LEFT, RIGHT] {
        let mut chain = chain(&format!("{rules} far(Y) :- e(Y, _), not p(5, 2000). start(0)."), 3000);
        assert_eq!(count_cheaply(&mut chain, "p(0, Y)"), Ok(3000));
        assert_eq!(count_cheaply(&mut chain, "p(X, 3000)"), Ok(3000));
        assert_eq!(count_cheaply(&mut chain, "p(1, 2999)"), Ok(1));
        assert_eq!(count_cheaply(&mut chain, "far(Y)"), Ok(0));
        assert_eq!(count_cheaply(&mut chain, "p(X, Y)"), Err(Error::Interrupted));
    }
}

#[test]
fn a_new_fact_extends_what_is_known() {
    let mut chain = chain(LEFT, 800);
    let goal = chain.atom("p(X, Y)");
    assert_eq!(chain.count(&goal, Budget::default()), Ok(800 * 801 / 2));
    // The first few may scan what is known, until an index has proved its worth.
    for n in 800..820 {
        chain.state(&format!("e({n}, {}).", n + 1)).unwrap();
        assert_eq!(chain.count(&goal, Budget::default()), Ok((n + 1) * (n + 2) / 2));
    }
    chain.state("e(820, 821).").unwrap();
    assert_eq!(count_cheaply(&mut chain, "p(X, Y)"), Ok(821 * 822 / 2));
    chain.forget_derived();
    assert_eq!(count_cheaply(&mut chain, "p(X, Y)"), Err(Error::Interrupted));
}

#[test]
fn transitivity_is_not_derived_for_a_goal_with_one_end_bound() {
    let mut chain = chain(DOUBLE, 3000);
    assert_eq!(count_cheaply(&mut chain, "p(1000, Y)"), Ok(2000));
    assert_eq!(count_cheaply(&mut chain, "p(X, 1000)"), Ok(1000));
}

#[test]
fn a_run_of_goals_with_one_end_in_common_shares_its_work() {
    for (rules, edge, goal) in
        [(RIGHT, "e(M, N).", "p(0, N)"), (DOUBLE, "e(M, N).", "p(0, N)"), (LEFT, "e(N, M).", "p(N, 0)")]
    {
        let mut chain = database(rules);
        for n in 0..1000 {
            let fill = |text: &str| text.replace('M', &n.to_string()).replace('N', &(n + 1).to_string());
            chain.state(&fill(edge)).unwrap();
            assert_eq!(count_cheaply(&mut chain, &fill(goal)), Ok(1));
        }
        assert_eq!(count_cheaply(&mut chain, &goal.replace('N', "1001")), Ok(0));
        assert!(chain.bytes() < 500_000, "{}", chain.bytes());
    }
}

#[test]
fn old_goals_are_not_kept_up_for_ever() {
    let mut chain = database(LEFT);
    for n in 0..2000 {
        chain.state(&format!("e({n}, {}).", n + 1)).unwrap();
        assert_eq!(count_cheaply(&mut chain, &format!("p({n}, Y)")), Ok(1));
    }
    assert!(chain.bytes() < 500_000, "{}", chain.bytes());
}

#[test]
fn ways_to_the_same_match_are_not_multiplied() {
    let edges = String::from_iter(
        (0..100).flat_map(|from| (0..30).map(move |n| format!("e({from}, {}).", (from * 7 + n) % 100))),
    );
    let mut graph = database(&format!("{edges} far(A) :- e(A, B), e(B, C), e(C, D), e(D, _). {DOUBLE}"));
    graph.parallelism.share = 1 << 12;
    assert_eq!(count_cheaply(&mut graph, "far(A)"), Ok(100));
    assert_eq!(count_cheaply(&mut graph, "p(X, Y)"), Ok(100 * 100));
}

#[test]
fn a_change_that_takes_facts_away_costs_only_what_it_touches() {
    let rules = "open(X, Y) :- p(X, Y), not shut(Y).";
    let mut chain = chain(&format!("{LEFT} {rules}"), 800);
    let goal = chain.atom("open(X, Y)");
    // The first changes build the indexes that the rest use.
    for round in 0..40 {
        let expect = |chain: &mut Database, open| match round {
            ..39 => assert_eq!(chain.count(&goal, Budget::default()), Ok(open)),
            _ => assert_eq!(count_cheaply(chain, "open(X, Y)"), Ok(open)),
        };
        chain.state("shut(800).").unwrap();
        expect(&mut chain, 800 * 799 / 2);
        assert!(chain.unstate("shut(800)") && chain.unstate("e(0, 1)"));
        expect(&mut chain, 800 * 799 / 2);
        chain.state("e(0, 1).").unwrap();
        expect(&mut chain, 800 * 801 / 2);
    }
}
