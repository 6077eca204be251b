//! Why a goal does not hold: the condition that fails, and how far each rule for it gets.

use std::fmt::{self, Display, Formatter};

use pat_compiler::rules::{Clause, Literal};
use pat_datalog as engine;

use super::ask::{Form, Goal};
use super::error::Outcome;
use super::translate::value_of;
use crate::value::{List, Map, Value};
use crate::world::World;

pub struct Obstacle {
    /// The first of the goal's conditions that no match gets past, with the values of one that gets as far.
    pub condition: Literal,
    /// If it is an atom, one for each rule of its predicate.
    pub attempts: Vec<Attempt>,
}

pub struct Attempt {
    pub rule: Clause,
    /// The rule's own first condition that fails. `None` if the rule gives no fact of the form wanted.
    pub fails: Option<Literal>,
}

impl World {
    /// `None` if the goal holds.
    pub fn why_not(&mut self, goal: &Goal) -> Outcome<Option<Obstacle>> {
        self.inquire(goal, Form::Rule, |inquiry| {
            let anything = vec![None; inquiry.goal.terms.len()];
            let whole = inquiry.run(|database, goal, budget| database.why_not(goal.predicate, &anything, budget))?;
            let engine::Outcome::Fails { literal, bindings } = &whole[0].outcome else { return Ok(None) };
            let condition = &whole[0].rule.body[*literal];
            let mut attempts = Vec::new();
            if let engine::Literal::Positive(atom) = condition {
                let values = Vec::from_iter(atom.terms.iter().map(|&term| value_of(term, bindings)));
                attempts = inquiry.run(|database, _, budget| database.why_not(atom.predicate, &values, budget))?;
            }
            let logic = &inquiry.logic;
            let written = |engine::Attempt { rule, outcome }| Attempt {
                rule: logic.written_rule(&rule),
                fails: match outcome {
                    engine::Outcome::Fails { literal, bindings } => {
                        Some(logic.written_literal(&rule.body[literal], &bindings))
                    }
                    engine::Outcome::HeadDiffers | engine::Outcome::Holds => None,
                },
            };
            let attempts = attempts.into_iter().map(written).collect();
            Ok(Some(Obstacle { condition: logic.written_literal(condition, bindings), attempts }))
        })
    }
}

impl Obstacle {
    /// `{fails, rules: [{rule, fails}, ...]}`, with each condition and rule as text.
    pub fn to_value(&self) -> Value {
        let attempt = |Attempt { rule, fails }: &Attempt| {
            Map::from_iter([("rule", Some(rule.to_string())), ("fails", fails.as_ref().map(Literal::to_string))])
        };
        let rules = Value::from(List::from_iter(self.attempts.iter().map(attempt)));
        Map::from_iter([("fails", self.condition.to_string().into()), ("rules", rules)]).into()
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match (&self.condition, self.attempts.is_empty()) {
            (Literal::Positive(atom), true) => writeln!(f, "{atom} matches no fact, and has no rule")?,
            (Literal::Positive(atom), false) => writeln!(f, "{atom} matches no fact, and no rule gives it:")?,
            (check, _) => writeln!(f, "{check} does not hold")?,
        }
        self.attempts.iter().try_for_each(|Attempt { rule, fails }| match fails {
            Some(condition) => writeln!(f, "  {rule}\n    fails at {condition}"),
            None => writeln!(f, "  {rule}\n    gives no fact of that form"),
        })
    }
}
