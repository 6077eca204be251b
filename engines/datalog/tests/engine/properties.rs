//! The engine against the oracle, on random programs and random sequences of calls.

use std::collections::HashSet;

use pat_datalog::*;

use crate::naive::{self, Bindings, Model};
use crate::notation::{Notation, Reader, ground};
use crate::random::{FIRST_DEFINED, Generator, PREDICATES, stratum};

struct Trial {
    generator: Generator,
    database: Database,
    facts: Vec<(Predicate, Vec<Value>)>,
    strata: Vec<Vec<Rule>>,
    model: Option<Model>,
    /// Every call, and the answers in the order given.
    log: String,
}

impl Trial {
    fn run(seed: u64, parallelism: Parallelism) -> String {
        let (generator, strata, log) = (Generator::new(seed), vec![Vec::new(); PREDICATES], format!("seed {seed}\n"));
        let mut trial = Trial { generator, database: Database::new(), facts: Vec::new(), strata, model: None, log };
        trial.database.parallelism = parallelism;
        (FIRST_DEFINED..PREDICATES).for_each(|predicate| trial.define(predicate));
        (0..20).for_each(|_| trial.insert());
        // Few predicates are asked, so that their views live through many changes.
        let asked = [0; 3].map(|_| trial.generator.rng.usize(2..PREDICATES));
        for _ in 0..80 {
            match trial.generator.rng.usize(..50) {
                0 => trial.define(asked[0].max(FIRST_DEFINED)),
                1..11 => trial.retract(),
                11..25 => trial.insert(),
                other @ 25..30 => trial.explain(asked[other % 3]),
                other => trial.ask(asked[other % 3]),
            }
        }
        trial.log
    }

    fn define(&mut self, number: usize) {
        let text = self.generator.rules(number);
        self.log += &text;
        let mut rules = Reader::new(&mut self.database, &text).rules();
        let predicate = rules[0].head.predicate;
        self.strata[stratum(number)].retain(|rule| rule.head.predicate != predicate);
        for (label, rule) in (0..).zip(&mut rules) {
            rule.head.label = Label(label);
            self.strata[stratum(number)].push(rule.clone());
            self.generator.rng.shuffle(&mut rule.body);
        }
        assert_eq!(self.database.replace_rules(&[predicate], rules), Ok(()), "{}", self.log);
        self.model = None;
    }

    fn fact(&mut self, predicate: usize, verb: &str) -> (Predicate, Vec<Value>) {
        let text = self.generator.fact(predicate);
        self.log += &format!("{verb} {text}\n");
        let atom = self.database.atom(&text);
        (atom.predicate, ground(&atom).unwrap())
    }

    fn insert(&mut self) {
        let limit = if self.generator.rng.bool() { PREDICATES } else { FIRST_DEFINED };
        let predicate = self.generator.rng.usize(..limit);
        let fact = self.fact(predicate, "insert");
        let is_new = !self.facts.contains(&fact);
        assert_eq!(self.database.insert(fact.0, &fact.1), Ok(is_new), "{}", self.log);
        self.facts.extend(is_new.then_some(fact));
        self.model = None;
    }

    fn retract(&mut self) {
        let Some(position) = self.generator.rng.choice(0..self.facts.len()) else { return };
        let (predicate, values) = self.facts.remove(position);
        self.log += &format!("retract {} {}\n", self.database.name(predicate), self.database.show(values.clone()));
        assert_eq!(self.database.retract(predicate, &values), Ok(true), "{}", self.log);
        assert_eq!(self.database.retract(predicate, &values), Ok(false), "{}", self.log);
        self.model = None;
    }

    fn model(&mut self) -> Model {
        self.model.get_or_insert_with(|| naive::model(&mut self.database, &self.facts, &self.strata)).clone()
    }

    fn ask(&mut self, predicate: usize) {
        let text = self.generator.goal(predicate);
        let goal = self.database.atom(&text);
        let answers = self.database.solve(&goal, Budget::default()).unwrap();
        self.log += &format!("{text}? {}\n", self.database.show_all(&answers));
        let answer = |row: &Vec<Value>| -> Option<Vec<Value>> {
            let bindings = naive::unify(&goal.terms, row, &Bindings::new())?;
            Some(answers.variables().iter().map(|variable| bindings[variable]).collect())
        };
        let found: Vec<Vec<Value>> = answers.rows().map(Iterator::collect).collect();
        let expected: HashSet<_> = self.model().get(&goal.predicate).into_iter().flatten().filter_map(answer).collect();
        assert_eq!(found.iter().cloned().collect::<HashSet<_>>(), expected, "{}", self.log);
        assert_eq!(found.len(), expected.len(), "{}", self.log);
        assert_eq!(self.database.count(&goal, Budget::default()), Ok(expected.len()), "{}", self.log);

        let mut seen = HashSet::new();
        let stored = self.facts.iter().filter(|fact| fact.0 == goal.predicate).filter_map(|fact| answer(&fact.1));
        let stored: Vec<_> = stored.filter(|row| seen.insert(row.clone())).collect();
        assert!(found.starts_with(&stored), "{}", self.log);
    }

    fn explain(&mut self, predicate: usize) {
        let (predicate, values) = self.fact(predicate, "why");
        let model = self.model();
        let proof = self.database.why(predicate, &values, Budget::default()).unwrap();
        assert_eq!(proof.is_some(), model.get(&predicate).is_some_and(|rows| rows.contains(&values)), "{}", self.log);
        if let Some(proof) = proof {
            assert_eq!((proof.steps[0].predicate, &proof.steps[0].values), (predicate, &values));
            self.check_step(&proof, 0, 0, &model);
        }
        let given: Vec<_> = values.iter().copied().map(Some).collect();
        for Attempt { rule, outcome } in self.database.why_not(predicate, &given, Budget::default()).unwrap() {
            let Rule { head, body } = self.as_generated(&rule);
            let matches = naive::matches(&mut self.database, &model, &body, Bindings::new());
            let holds = matches.iter().any(|bindings| naive::unify(&head.terms, &values, bindings).is_some());
            assert_eq!(outcome == Outcome::Holds, holds, "{}", self.log);
        }
    }

    fn as_generated(&self, rule: &Rule) -> Rule {
        self.strata.iter().flatten().find(|generated| generated.head == rule.head).unwrap().clone()
    }

    fn check_step(&mut self, proof: &Proof, step: usize, depth: usize, model: &Model) {
        assert!(depth < proof.steps.len(), "a circular proof\n{}", self.log);
        let ProofStep { predicate, values, reason } = &proof.steps[step];
        let Reason::Derived { rule, bindings, premises } = reason else {
            return assert!(self.facts.contains(&(*predicate, values.clone())), "{}", self.log);
        };
        let bindings: Bindings = bindings.iter().copied().collect();
        let atoms = rule
            .body
            .iter()
            .filter_map(|literal| if let Literal::Positive(atom) = literal { Some(atom) } else { None });
        assert_eq!(atoms.clone().count(), premises.len());
        for (atom, &fact) in atoms.zip(premises).chain([(&rule.head, &step)]) {
            assert_eq!(atom.predicate, proof.steps[fact].predicate);
            assert_eq!(naive::unify(&atom.terms, &proof.steps[fact].values, &bindings).as_ref(), Some(&bindings));
        }
        let body = self.as_generated(rule).body;
        assert!(!naive::matches(&mut self.database, model, &body, bindings).is_empty(), "{}", self.log);
        premises.iter().for_each(|&premise| self.check_step(proof, premise, depth + 1, model));
    }
}

/// Set `PAT_TRIALS` for a longer search.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PAT_TRIALS").map_or(usual, |trials| trials.parse().unwrap())
}

#[test]
fn answers_and_explanations_agree_with_the_oracle() {
    for seed in seeds(200) {
        Trial::run(seed, Parallelism::default());
    }
}

#[test]
fn threads_change_neither_answers_nor_their_order() {
    for seed in seeds(40) {
        let [alone, shared] = [1, 3].map(|threads| Trial::run(seed, Parallelism { threads: Some(threads), share: 1 }));
        assert_eq!(alone, shared);
    }
}

#[test]
fn stored_facts_are_an_ordered_set_in_every_layout() {
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut database, arity) = (Database::new(), 1 + seed as usize % 4);
        let predicate = database.predicate("p");
        let mut expected: Vec<Vec<Value>> = Vec::new();
        for step in 0..1500 {
            // The values spread as time goes on.
            let limit = 2 << (step * (seed / 4 * 7 + 4) / 1500);
            let fresh = (0..arity).map(|_| database.intern(Constant::Integer(rng.i64(0..limit)))).collect();
            let row =
                if expected.is_empty() || rng.bool() { fresh } else { expected[rng.usize(..expected.len())].clone() };
            let position = expected.iter().position(|other| *other == row);
            if rng.u8(..3) == 0 {
                assert_eq!(database.retract(predicate, &row), Ok(position.is_some()));
                position.map(|position| expected.remove(position));
            } else {
                assert_eq!(database.insert(predicate, &row), Ok(position.is_none()));
                expected.extend(position.is_none().then_some(row));
            }
        }
        assert_eq!(database.facts(predicate).map(Iterator::collect).collect::<Vec<Vec<_>>>(), expected);
    }
}

#[test]
fn closures_of_many_batches_agree_with_a_search() {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges: Vec<_> = (0..200).map(|_| [0; 2].map(|_| rng.i64(0..110) * 1009)).collect();
    let mut paths: Vec<_> = edges.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    let (mut known, mut next): (HashSet<_>, _) = (paths.iter().copied().collect(), 0);
    while let Some(&[from, via]) = paths.get(next) {
        paths.extend(
            edges.iter().filter(|edge| edge[0] == via).map(|edge| [from, edge[1]]).filter(|&path| known.insert(path)),
        );
        next += 1;
    }
    paths.sort();
    let expected = paths.iter().map(|[from, to]| format!("{from} {to}")).collect::<Vec<_>>().join("; ");
    let facts: String = edges.iter().map(|[from, to]| format!("e({from}, {to}).")).collect();
    for body in ["p(X, Y), e(Y, Z)", "e(X, Y), p(Y, Z)", "p(X, Y), p(Y, Z)"] {
        let mut database = crate::notation::database(&format!("{facts} p(X, Y) :- e(X, Y). p(X, Z) :- {body}."));
        database.parallelism = Parallelism { threads: Some(2), share: 3000 };
        assert_eq!(database.ask("p(X, Y)"), expected);
    }
}

#[test]
fn joins_that_repeat_themselves_agree_with_the_oracle_as_facts_come_and_go() {
    let rules = [
        "p(X, Z) :- p(X, Y), p(Y, Z).",
        "p(X, W) :- e(X, Y), p(Y, Z), e(Z, W), X < W.",
        "p(Y, W) :- f(X, Z), p(X, Y), p(Z, W), not f(Y, W).",
        "p(X, N) :- e(X, Y), e(Y, Z), N = count : { f(Z, _) }.",
    ];
    for seed in seeds(4) {
        let (mut rng, mut database) = (fastrand::Rng::with_seed(seed), Database::new());
        // So small a share has every rule judged at once.
        database.parallelism = Parallelism { threads: Some(1), share: 1 };
        let text = format!("p(X, Y) :- e(X, Y). {}", rules[seed as usize % rules.len()]);
        let strata = [Reader::new(&mut database, &text).rules()];
        database.add_rules(strata[0].clone()).unwrap();
        let mut facts = Vec::new();
        for round in 0..4 {
            for _ in 0..70 {
                // A few hubs, with many values each.
                let ends = [rng.i64(0..4), rng.i64(0..40)].map(|end| database.intern(Constant::Integer(end)));
                let fact = (database.predicate(if rng.u8(..20) == 0 { "f" } else { "e" }), ends.to_vec());
                facts.extend(database.insert(fact.0, &fact.1).unwrap().then_some(fact));
            }
            if round == 2 {
                let (predicate, values) = facts.swap_remove(rng.usize(..facts.len()));
                database.retract(predicate, &values).unwrap();
            }
            let goal = database.atom("p(X, Y)");
            let found = database.solve(&goal, Budget::default()).unwrap();
            let found: HashSet<Vec<Value>> = found.rows().map(Iterator::collect).collect();
            let model = naive::model(&mut database, &facts, &strata);
            assert_eq!(found, model[&goal.predicate].iter().cloned().collect(), "seed {seed}");
        }
    }
}
