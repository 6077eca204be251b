//! Every strategy agrees with the oracle on random tasks.

use crate::build::*;
use crate::generate::{Feature, Feature::*, Generator, OBJECTS};
use crate::oracle::Oracle;
use pat_planner::*;
use std::collections::BTreeMap;

/// Tasks for each set of features. Set `PAT_PLANNER_SEEDS` to try more.
fn seeds() -> u64 {
    std::env::var("PAT_PLANNER_SEEDS").map_or(30, |seeds| seeds.parse().unwrap())
}

/// Random goals, and goals that pick out distant states.
fn goals(generator: &mut Generator, distances: &BTreeMap<State, u64>) -> Vec<Condition> {
    let mut goals: Vec<_> = (0..3).map(|_| generator.goal()).collect();
    let (farthest, _) = distances.iter().max_by_key(|(_, cost)| **cost).unwrap();
    let (last, _) = distances.last_key_value().unwrap();
    let mixed = farthest.facts.iter().step_by(2).chain(last.facts.iter().step_by(2));
    for facts in [farthest.facts.iter().collect::<Vec<_>>(), last.facts.iter().collect(), mixed.collect()] {
        let terms = |fact: &Fact| fact.arguments.iter().copied().map(Term::Object).collect::<Vec<_>>();
        goals.push(Condition::And(facts.into_iter().map(|fact| holds(fact.predicate.0, &terms(fact))).collect()));
    }
    goals
}

/// Returns the cost of a cheapest plan.
fn check_answers(oracle: &Oracle, distances: &BTreeMap<State, u64>, context: &str) -> Option<u64> {
    let task = oracle.task;
    let reaching =
        |goal| distances.iter().filter(|(state, _)| oracle.satisfies(state, goal)).map(|(_, &cost)| cost).min();
    let cheapest = reaching(&task.goal);
    let holds_already = oracle.satisfies(&State::initial(task), &task.goal);
    for strategy in STRATEGIES {
        let outcome = plan(task, with(strategy)).unwrap();
        assert_eq!(outcome == Outcome::GoalAlreadyHolds, holds_already, "{context}, {strategy:?}");
        assert_eq!(outcome == Outcome::NoPlan, cheapest.is_none(), "{context}, {strategy:?}");
        match outcome {
            Outcome::Plan(found) => {
                oracle.validate(&found);
                assert!(strategy == Strategy::Fast || Some(found.cost) == cheapest, "{context}, {strategy:?}");
            }
            Outcome::Stopped(limit) => panic!("{context}, {strategy:?}: {limit:?}"),
            Outcome::GoalAlreadyHolds | Outcome::NoPlan => {}
        }
    }
    let obstacles = explain(task, Options::default()).unwrap();
    for obstacle in &obstacles {
        assert_eq!(reaching(&obstacle.goal), None, "{context}");
    }
    let Condition::And(parts) = &task.goal else { unreachable!() };
    for part in parts.iter().filter(|part| cheapest.is_none() && matches!(part, Condition::Atom(_))) {
        assert_eq!(obstacles.iter().any(|obstacle| obstacle.goal == *part), reaching(part).is_none(), "{context}");
    }
    cheapest
}

fn agree(features: &[Feature]) {
    let (mut plans, mut refutations) = (0, 0);
    for (half, features) in (0..).zip([features.to_vec(), [features, &[Propositional]].concat()]) {
        for seed in half * seeds()..(half + 1) * seeds() {
            let mut generator = Generator::new(seed, &features);
            let (task, strata) = generator.task();
            let oracle = Oracle { task: &task, objects: OBJECTS, strata };
            let Some(distances) = oracle.distances(150 + seeds() as usize / 10) else { continue };
            for goal in goals(&mut generator, &distances) {
                let task = &Task { goal, ..task.clone() };
                let oracle = Oracle { task, objects: OBJECTS, strata: oracle.strata.clone() };
                match check_answers(&oracle, &distances, &format!("{features:?}, seed {seed}")) {
                    Some(cost) => plans += u64::from(cost > 0),
                    None => refutations += 1,
                }
            }
        }
    }
    assert!(plans.min(refutations) >= seeds() / 2, "too few to mean much: {plans} plans, {refutations} refutations");
}

#[test]
fn strips() {
    agree(&[]);
}

#[test]
fn costs_from_zero_up() {
    agree(&[Costs]);
}

#[test]
fn independent_parts() {
    agree(&[Sparse, Negation]);
}

#[test]
fn few_deletes() {
    agree(&[Sparse, FewDeletes, Negation]);
}

#[test]
fn huge_costs() {
    agree(&[Costs, HugeCosts]);
}

#[test]
fn negation_and_comparisons() {
    agree(&[Costs, Negation, Comparisons]);
}

#[test]
fn disjunction_and_quantifiers() {
    agree(&[Costs, Negation, Formulas]);
}

#[test]
fn conditional_effects() {
    agree(&[Costs, Negation, ConditionalEffects]);
}

#[test]
fn fluents() {
    agree(&[Costs, Negation, Fluents]);
}

#[test]
fn rules() {
    agree(&[Costs, Negation, Comparisons, Rules]);
}

#[test]
fn everything_at_once() {
    agree(&[Costs, Negation, Comparisons, Formulas, ConditionalEffects, Fluents, Rules]);
}
