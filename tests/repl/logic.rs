//! Facts, rules and questions.

use crate::{folder_of, session, session_in};

const FAMILY: &str = "
    parent(tom, bob). parent(bob, ann).
    ancestor(X, Y) :- parent(X, Y).
    ancestor(X, Z) :-   % by way of a child (
        parent(X, Y),
        ancestor(Y, Z).
";

fn family(input: &str) -> crate::Outcome {
    session(format!("{FAMILY}{input}"))
}

#[test]
fn a_question_is_answered_as_a_table_or_by_yes_or_no() {
    family("?- ancestor(X, ann).\n?- ancestor(tom, ann).\n?- ancestor(ann, _)\n?- ancestor(ann, X).")
        .shows(&["X", "---", "bob", "tom", "(2 answers)", "yes", "no", "no"], &[]);
    family("?- parent(X, Y),\n  not parent(Y, _).").shows(&["X    Y", "---  ---", "bob  ann", "(1 answer)"], &[]);
}

#[test]
fn a_cell_is_shown_as_it_would_be_typed_and_columns_line_up() {
    session("p(1, a). p(\"1\", b). p(\"日本\", c). p(\"x\\ny\", d).\n?- p(A, B).").shows(
        &["A       B", "------  -", "1       a", "\"1\"     b", "\"x\\ny\"  d", "\"日本\"  c", "(4 answers)"],
        &[],
    );
}

#[test]
fn scripts_and_the_prompt_share_one_store() {
    family("rule elder(X) :-\n  ancestor(X, ann).\nfact(\"parent\", \"sue\", \"tom\")\n?- elder(sue).\nsolve(\"parent\", [\"X\", \"bob\"])")
        .shows(&["yes", r#"[["tom", "bob"]]"#], &[]);
}

#[test]
fn a_mistake_is_placed_and_changes_nothing() {
    let input = "?- ancester(X, Y).\nbad(X) :- not parent(X, _).\nparent(a, b). parent(c).\nparent(a, b.\nodd(X) :- parent(X _).\n\
        parent(a, b)\nsafe(X) :- parent(X, _), not baned(X).\n?- safe(X).\n?- parent(a, b).\n% a comment\n?- parent(X,";
    let errors = [
        "<line 7>:1:4",
        "`X`",
        "`parent` has 1 argument",
        "<line 10>",
        "<line 11>",
        "full stop",
        "`baned`",
        "<line 17>",
    ];
    family(input).shows(&["no"], &errors);
}

#[test]
fn facts_lists_the_predicates_or_one_of_them() {
    session(":facts").shows(&["there are no facts or rules"], &[]);
    let summary =
        ["predicate   facts  rules", "----------  -----  -----", "ancestor/2  0      2", "parent/2    2      0"];
    family(":facts").shows(&summary, &[]);
    family(":facts parent\n:facts parnet\n:help parent").shows(
        &["parent(tom, bob).", "parent(bob, ann).", "parent/2 is a predicate with 2 facts and 0 rules"],
        &["did you mean `parent`?"],
    );
}

#[test]
fn why_gives_the_proof_or_what_is_missing() {
    assert!(family(":why ancestor(tom, ann)").stdout.contains("parent(bob, ann)"));
    assert!(family(":why ancestor(ann, tom).").stdout.contains("parent(ann, tom)"));
    assert!(
        session("n(1). n(2). n(3). n(4). n(5). n(6). n(7).\n:why n(X)")
            .stdout
            .ends_with("(2 more answers not shown)\n")
    );
}

#[test]
fn facts_rules_and_whole_predicates_can_be_retracted() {
    family(":retract parent(_, ann).\n?- ancestor(tom, ann).").shows(&["retracted 1 fact and 0 rules", "no"], &[]);
    family(":retract ancestor(X,Z) :- parent(X,Y), ancestor(Y,Z)\n?- ancestor(tom, ann).\n?- ancestor(tom, bob).")
        .shows(&["retracted 0 facts and 1 rule", "no", "yes"], &[]);
    family(":retract ancestor\n?- ancestor(_, _).\nancestor(X) :- parent(X, _).\n?- ancestor(tom).")
        .shows(&["retracted 0 facts and 2 rules", "yes"], &["`ancestor`"]);
    family(":retract ancestor(tom, bob)\n:retract parnet")
        .shows(&[], &["nothing stored matches", "did you mean `parent`?"]);
}

#[test]
fn loading_a_program_again_replaces_what_it_said_unless_it_is_wrong() {
    let input = r#"
        p(mine). q(X) :- r(X). r(also).
        let _ = write_file("a.dl", "p(old). q(X) :- p(X). gone(X) :- p(X).")
        :load a.dl
        let _ = write_file("a.dl", "p(new). q(X) :- p(X), X != mine.")
        :load ./a.dl
        let _ = write_file("a.dl", "p(broken). q(X) :- not q(X), p(X).")
        :load a.dl
        ?- q(X).
        ?- gone(X)."#;
    session(input).shows(&["X", "----", "also", "new", "(2 answers)"], &["a.dl:1:", "`gone`"]);
}

#[test]
fn loading_a_table_again_replaces_its_rows_unless_it_is_wrong() {
    let input = r#"
        p(mine, 1).
        let _ = write_file("p.csv", "ann,3\nbo,4")
        :load p.csv
        let _ = write_file("p.csv", "ann,5")
        :load ./p.csv
        let _ = write_file("p.csv", "ann,6\nragged")
        :load p.csv
        ?- S = sum N : { p(_, N) }."#;
    let shown = [
        "added 2 facts to `p`, starting with p(ann, 3)",
        "replaced 2 facts with 1 fact in `p`, starting with p(ann, 5)",
        "S",
        "-",
        "6",
        "(1 answer)",
    ];
    session(input).shows(&shown, &["p.csv:2"]);
}

#[test]
fn a_table_is_loaded_as_the_predicate_that_it_is_named_after() {
    let files = [
        ("Edge.CSV", "\u{feff}a,\"b, c\"\r\n"),
        ("edge.facts", "x\t1\n"),
        ("bad.tsv", "a\tb\nc\n"),
        ("Données d'été.csv", "a"),
        ("2027.csv", "a"),
    ];
    let input = ":load Edge.CSV\n:load edge.facts\n:load bad.tsv\n:load Données d'été.csv\n:load 2027.csv";
    let loaded = [
        "added 1 fact to `edge`, starting with edge(a, \"b, c\")",
        "added 1 fact to `edge`, starting with edge(x, 1)",
        "added 1 fact to `donnees_d_ete`, starting with donnees_d_ete(a)",
    ];
    session_in(folder_of(&files).path(), input).shows(&loaded, &["bad.tsv:2", "cannot be called `2027`"]);
}
