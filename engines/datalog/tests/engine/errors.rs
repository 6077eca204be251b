//! Each error says where, and leaves the database usable.

use std::ops::ControlFlow;

use pat_datalog::*;

use crate::notation::{Notation, Reader, database, variable};

#[test]
fn an_unsafe_rule_names_its_variable_and_literal() {
    for (rule, name, at) in [
        ("p(X, L) :- q(X).", Some("L"), 0),
        ("p(_) :- q(1).", None, 0),
        ("p(L) :- not q(L).", Some("L"), 7),
        ("p(X) :- q(X), X < L.", Some("L"), 11),
        ("p(X) :- X = L + 1.", Some("L"), 6),
        ("p(L, N) :- N = count : { q(L) }.", Some("L"), 8),
        ("p(N) :- N = sum L : { q(X) }.", Some("L"), 6),
    ] {
        assert_eq!(
            Database::new().state(rule),
            Err(Error::Unsafe { variable: name.map(variable), at: Label(at) }),
            "{rule}"
        );
    }
}

#[test]
fn a_cycle_through_negation_or_an_aggregate_is_refused_whole() {
    let mut game = database("n(1). a(X) :- b(X). b(X) :- n(X), not c(X).");
    let [a, b, c] = ["a", "b", "c"].map(|name| game.predicate(name));
    assert_eq!(
        game.state("c(X) :- n(X). c(X) :- a(X)."),
        Err(Error::Unstratifiable { cycle: vec![c, a, b], at: Label(28) })
    );
    let rules = Reader::new(&mut game, "b(N) :- N = count : { b(_) }.").rules();
    assert_eq!(game.replace_rules(&[b], rules), Err(Error::Unstratifiable { cycle: vec![b], at: Label(11) }));
    assert_eq!(game.ask("a(X)"), "1");
}

#[test]
fn a_second_arity_is_refused() {
    let mut facts = database("p(1).");
    let clash =
        |facts: &mut Database, name, at| Error::Arity { predicate: facts.predicate(name), expected: 1, found: 2, at };
    assert_eq!(facts.state("p(1, 2).").unwrap_err(), clash(&mut facts, "p", None));
    assert_eq!(facts.state("q(X) :- p(X, X).").unwrap_err(), clash(&mut facts, "p", Some(Label(6))));
    assert_eq!(facts.state("q(X) :- q(X, X).").unwrap_err(), clash(&mut facts, "q", Some(Label(6))));
    assert_eq!(facts.try_ask("p(X, Y)").unwrap_err(), clash(&mut facts, "p", Some(Label(0))));
}

#[test]
fn a_rule_past_the_length_limit_is_refused() {
    let rule = |literals| format!("q(1). p(X) :- {}.", "q(X), ".repeat(literals));
    assert_eq!(database(&rule(MAX_LITERALS)).ask("p(X)"), "1");
    assert_eq!(Database::new().state(&rule(MAX_LITERALS + 1)), Err(Error::RuleTooLong { at: Label(5) }));
}

#[test]
fn an_undefined_predicate_is_empty_unless_checked() {
    let mut club = database("ok(X) :- member(X), not baned(X). member(a).");
    let (goal, predicate) = (club.atom("ok(X)"), club.predicate("baned"));
    assert_eq!(club.ask("ok(X)"), "a");
    assert_eq!(club.check_defined(&goal), Err(Error::Undefined { predicate, at: Label(12) }));
    club.load(predicate, b"", Format::Facts, FirstRow::Fact).unwrap();
    assert_eq!(club.check_defined(&goal), Ok(()));
}

#[test]
fn failed_arithmetic_is_reported() {
    let mut numbers = database("n(0). big(9223372036854775807). big(1). word(a).");
    let text = Fault::NotAnInteger(numbers.intern(Constant::Text("a")));
    for (number, (body, fault)) in [
        ("Y = 1 / X, n(X)", Fault::DivisionByZero),
        ("1 % X > Y, n(X), n(Y)", Fault::DivisionByZero),
        ("Y = X + 1, big(X)", Fault::Overflow),
        ("Y = sum X : { big(X) }", Fault::Overflow),
        ("Y = X * 2, word(X)", text),
        ("Y = sum X : { word(X) }", text),
    ]
    .into_iter()
    .enumerate()
    {
        numbers.state(&format!("p{number}(Y) :- {body}.")).unwrap();
        assert_eq!(numbers.try_ask(&format!("p{number}(Y)")), Err(Error::Arithmetic { fault, at: Label(6) }), "{body}");
    }
}

#[test]
fn a_decimal_is_not_ranked_by_its_bytes() {
    let mut prices = database("n(9). word(a).");
    let (price, cheap) = (prices.predicate("price"), prices.intern(Constant::Text("3.5")));
    prices.insert(price, &[cheap]).unwrap();
    let ranking = ["price(Y), Y > 9", "price(Y), n(X), X + 1 < Y", "price(Y), Y <= Y", "Y = max X : { price(X) }"];
    for (number, body) in ranking.into_iter().enumerate() {
        prices.state(&format!("p{number}(Y) :- {body}.")).unwrap();
        let outcome = prices.try_ask(&format!("p{number}(Y)"));
        assert!(matches!(outcome, Err(Error::Arithmetic { fault: Fault::Unranked(_), .. })), "{body}");
    }
    prices.state("fine(X) :- price(Y), n(X), Y != X + 1.").unwrap();
    assert_eq!(prices.try_ask("fine(X)"), prices.try_ask("n(X)"));
}

#[test]
fn text_is_not_ranked_among_integers_unless_a_guard_leaves_it_out() {
    let mut ages = database("age(a, 30). age(b, unknown). limit(18).");
    for (number, body) in
        ["age(_, N), N >= 18", "age(_, N), limit(M), M < N", "N = max A : { age(_, A) }"].iter().enumerate()
    {
        ages.state(&format!("p{number}(N) :- {body}.")).unwrap();
        let fault = Fault::Unranked(ages.intern(Constant::Text("unknown")));
        let outcome = ages.try_ask(&format!("p{number}(N)"));
        assert!(matches!(outcome, Err(Error::Arithmetic { fault: found, .. }) if found == fault), "{body}");
    }
    ages.state("adult(P) :- age(P, N), N >= 18, N != unknown, P < b.").unwrap();
    assert_eq!(ages.ask("adult(P)"), "a");
}

#[test]
fn a_guard_protects_arithmetic_wherever_it_stands() {
    let mut numbers = database(
        "n(0). n(2). safe(2, a). safe(3, b). safe(4, c).
         p(X, Y) :- Y = 6 / X, n(X), safe(X, _).
         q(X, Y) :- n(X), Y = sum 6 / X : { n(_) }, safe(X, _).",
    );
    assert_eq!([numbers.ask("p(X, Y)"), numbers.ask("p(0, Y)"), numbers.ask("q(X, Y)")], ["2 3", "", "2 6"]);
}

#[test]
fn a_fault_in_an_earlier_goal_does_not_spoil_a_later_one() {
    let mut numbers = database("n(a, 1). n(b, 2). p(K, Y) :- n(K, X), Y = 6 / X.");
    assert_eq!(numbers.ask("p(a, Y)"), "6");
    numbers.state("n(a, 0).").unwrap();
    assert_eq!(numbers.ask("p(b, Y)"), "3");
    assert!(numbers.try_ask("p(a, Y)").is_err());
}

#[test]
fn endless_arithmetic_stops_at_the_budget() {
    let mut numbers = database("n(Y) :- n(X), Y = X + 1, not stop(Y). n(0).");
    let goal = numbers.atom("n(X)");
    let budget = Budget { max_computed: 1000, ..Budget::default() };
    assert_eq!(numbers.count(&goal, budget), Err(Error::Budget { limit: 1000, at: Label(0) }));
    numbers.state("stop(3).").unwrap();
    assert_eq!(numbers.ask("n(X)"), "0; 1; 2");
}

#[test]
fn a_poll_stops_even_a_join_that_finds_nothing() {
    for threads in [1, 2] {
        let facts: String = (0..300).map(|n| format!("n({n}).")).collect();
        let mut numbers = database(&format!("{facts} p(A) :- n(A), n(B), n(C), n(D), n(E), A + B + C + D + E < 0."));
        numbers.parallelism.threads = Some(threads);
        let goal = numbers.atom("p(X)");
        let mut poll = |progress: Progress| {
            if progress.steps > 200_000 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        assert_eq!(
            numbers.count(&goal, Budget { poll: Some(&mut poll), ..Budget::default() }),
            Err(Error::Interrupted)
        );
        let n = numbers.predicate("n");
        numbers.retract_all(n);
        numbers.state("n(-1).").unwrap();
        assert_eq!(numbers.ask("p(X)"), "-1");
    }
}
