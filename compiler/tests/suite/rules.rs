//! The rule grammar, as Datalog text and as a script's `rule`.

use pat_compiler::rules::{MAX_DEPTH, Source};

fn reprint(text: &str) -> String {
    match Source::new("rules", text).clauses() {
        Ok(clauses) => Vec::from_iter(clauses.iter().map(ToString::to_string)).join("\n"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_printed_clause_reads_back_as_itself() {
    for clause in [
        r#"p(a, "A", "two words", "\"\\\t", "", "not", -9223372036854775808, _, _x, X)."#,
        "p(X) :- q(X), not r(X, _), X != a, 1 <= X.",
        "p(Y) :- Y = (X + 1) * -2 - (3 - X) mod 4 / (5 * X).",
        "p(N, T) :- N = count : { q(_), not r(a) }, T = sum V * 2 : { q(V), V > 0 }, 1 = min V : { q(V) }.",
    ] {
        assert_eq!(reprint(clause), clause);
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (other, usual) in [
        ("\u{feff}p('a'). % note\r\n# note".replace('\'', "\""), "p(a)."),
        (r"p :- \+ q, !r, not(s(X)), X \= 1, X =< 2, X == -Y.".into(), {
            "p() :- not q(), not r(), not s(X), X != 1, X <= 2, X = 0 - Y."
        }),
        ("class(if, true) :- goal(rule), X = sum, Y = count.".into(), {
            r#"class(if, true) :- goal(rule), X = "sum", Y = "count"."#
        }),
    ] {
        assert_eq!(reprint(&other), usual);
    }
}

#[test]
fn a_mistake_is_placed_and_named() {
    for (text, message) in [
        ("p(a)\nq(b).", "rules:2:1: expected `.` or `:-`, found `q`"),
        ("p(X) :- .", "rules:1:9: expected a condition, found `.`"),
        ("p(1.5).", "rules:1:3: a constant is a string or a 64-bit integer, and 1.5 is neither"),
        ("p :- X.", "rules:1:6: the variable `X` cannot stand alone"),
        ("p(\"a).", "rules:1:3: this string has no closing quote"),
        ("p(é).", "rules:1:3: unexpected character `é` (U+00E9)"),
    ] {
        assert_eq!(reprint(text), message);
    }
}

#[test]
fn arithmetic_has_a_depth_limit() {
    let chain = |length| reprint(&format!("p(X) :- X = 1{}.", " + 1".repeat(length)));
    assert!(chain(MAX_DEPTH).starts_with("p(X)"));
    assert!(chain(MAX_DEPTH + 1).contains("operators deep"));
}

#[test]
fn a_goal_may_be_dressed_as_at_a_prompt() {
    let goal = |text| Source::new("goal", text).goal().map(|body| body.len()).ok();
    assert_eq!([goal("p(X), X > 1"), goal(" ?- p(X), X > 1."), goal("p(X). q(X).")], [Some(2), Some(2), None]);
}
