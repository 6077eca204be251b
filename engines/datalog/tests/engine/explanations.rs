//! `why` and `why_not`. The property tests check that proofs are valid.

use pat_datalog::*;

use crate::notation::{Notation, database, ground, variable};

#[test]
fn a_very_deep_proof_is_built_and_dropped() {
    let mut counter = database("n(0). n(Y) :- n(X), X < 30000, Y = X + 1.");
    let goal = counter.atom("n(30000)");
    let proof = counter.why(goal.predicate, &ground(&goal).unwrap(), Budget::default()).unwrap().unwrap();
    assert_eq!(proof.steps.len(), 30001);
    assert!(matches!(proof.steps[30000].reason, Reason::Stored));
}

#[test]
fn why_not_gives_the_first_literal_that_fails_in_each_rule() {
    let mut club = database(
        "member(ann, gym). open(pool). banned(ann).
         enters(boss) :- open(_).
         enters(P) :- member(P, R), open(R), banned(P).
         enters(P) :- R != pool, not banned(P), member(P, R).
         enters(P) :- banned(P).",
    );
    let [ann, gym] = ["ann", "gym"].map(|text| club.intern(Constant::Text(text)));
    let enters = club.predicate("enters");
    let attempts = club.why_not(enters, &[Some(ann)], Budget::default()).unwrap();
    let (person, room) = ((variable("P"), ann), (variable("R"), gym));
    assert_eq!(
        attempts.into_iter().map(|attempt| attempt.outcome).collect::<Vec<_>>(),
        [
            Outcome::HeadDiffers,
            Outcome::Fails { literal: 1, bindings: vec![person, room] },
            Outcome::Fails { literal: 1, bindings: vec![person] },
            Outcome::Holds
        ]
    );
}
