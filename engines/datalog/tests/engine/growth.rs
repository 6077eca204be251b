//! Work, counted in steps, grows no faster than the job.

use std::ops::ControlFlow;

use pat_datalog::*;

use crate::notation::{Notation, database};

const LEFT: &str = "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z).";
const RIGHT: &str = "p(X, Y) :- e(X, Y). p(X, Z) :- e(X, Y), p(Y, Z).";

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
    chain.state("e(800, 801).").unwrap();
    assert_eq!(count_cheaply(&mut chain, "p(X, Y)"), Ok(801 * 802 / 2));
    chain.forget_derived();
    assert_eq!(count_cheaply(&mut chain, "p(X, Y)"), Err(Error::Interrupted));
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
