//! Small programs with known answers.

use pat_datalog::*;

use crate::notation::{Notation, database};

#[test]
fn aggregates_range_over_distinct_matches() {
    let mut shops = database(
        "shop(east). shop(north). shop(west). sale(east, s1, 30). sale(east, s2, 30). sale(east, s3, 5). sale(north, s4, -7).
         totals(S, N, T) :- N = count : { sale(S, _, _) }, T = sum V : { sale(S, _, V) }, shop(S).
         spread(S, L, H) :- shop(S), L = min V : { sale(S, _, V) }, H = max V : { sale(S, _, V) }.
         rank(I, N) :- sale(_, I, V), N = count : { sale(_, _, W), W > V }.",
    );
    assert_eq!(shops.ask("totals(S, N, T)"), "east 3 65; north 1 -7; west 0 0");
    assert_eq!(shops.ask("spread(S, L, H)"), "east 5 30; north -7 -7");
    assert_eq!(shops.ask("rank(I, N)"), "s1 0; s2 0; s3 2; s4 3");
}

#[test]
fn a_bound_goal_with_arithmetic_ends() {
    let mut numbers = database(
        "fib(0, 0). fib(1, 1). fib(N, F) :- fib(I, A), J = I + 1, fib(J, B), N = J + 1, N <= 90, F = A + B.
         down(9). down(X) :- Y = X + 1, down(Y), digit(X). digit(X) :- fib(X, _), X < 9.",
    );
    assert_eq!(numbers.ask("fib(90, F)"), "2880067194370816120");
    assert_eq!(numbers.ask("fib(N, 55)"), "10");
    let goal = numbers.atom("down(20)");
    assert_eq!(numbers.count(&goal, Budget::default()), Ok(0));
}

#[test]
fn integers_sort_before_text_and_keep_their_kind() {
    let mut mixed = database("v(b). v(10). v(-5000000000). v(9). v(a). v(-1). v(1073741824). v(1073741823).");
    let (predicate, text) = (mixed.predicate("v"), mixed.intern(Constant::Text("10")));
    assert_eq!(mixed.insert(predicate, &[text]), Ok(true));
    assert_eq!(mixed.ask("v(X)"), "-5000000000; -1; 9; 10; 1073741823; 1073741824; 10; a; b");
}

#[test]
fn a_predicate_that_nothing_uses_can_change_its_arity() {
    let mut changing = database("p(1). q(X) :- p(X).");
    assert_eq!(changing.ask("q(1)"), "");
    let q = changing.predicate("q");
    changing.replace_rules(&[q], []).unwrap();
    assert!(changing.unstate("p(1)"));
    changing.state("q(X, Y) :- p(Y, X).").unwrap();
    assert_eq!(changing.ask("q(X, Y)"), "");
    changing.state("p(1, 2).").unwrap();
    assert_eq!(changing.ask("q(X, Y)"), "2 1");
}

#[test]
fn thousands_of_strata_do_not_overflow_the_stack() {
    let rules: String = (0..3000).map(|n| format!("p{}(X) :- v(X), not p{n}(X).", n + 1)).collect();
    assert_eq!(database(&format!("v(a). v(b). p0(a). {rules}")).ask("p3000(X)"), "a");
}
