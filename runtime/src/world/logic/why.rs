//! Why a goal holds: a proof of each answer.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use hashbrown::HashMap;
use pat_compiler::rules::{Atom, Literal};
use pat_datalog::{self as engine, ProofStep, Reason};

use super::Logic;
use super::ask::{Form, Goal};
use super::error::Outcome;
use crate::value::{List, Map, Value};
use crate::world::World;

/// Deeper lines give their depth as a number, so that the text grows no faster than the proof.
const MAX_INDENT: usize = 32;

/// A proof of one answer. It is flat, so that no depth overflows the stack, and holds each step once.
pub struct Proof {
    /// The first is the goal: its fact holds the answer, and its premises are the goal's conditions.
    pub steps: Vec<Step>,
}

pub struct Step {
    pub fact: Atom,
    /// `None` for a stored fact.
    pub rule: Option<Rc<str>>,
    /// One for each condition of the rule.
    pub premises: Vec<Premise>,
}

pub enum Premise {
    /// A position in [`Proof::steps`].
    Step(usize),
    /// A negation, comparison or aggregate that holds, with its values filled in.
    Check(Literal),
}

impl World {
    /// A proof of each of the goal's first `most` answers, in sorted order.
    pub fn why(&mut self, goal: &Goal, most: usize) -> Outcome<Vec<Proof>> {
        self.inquire(goal, Form::Rule, |inquiry| {
            let answers = inquiry.sorted_answers()?;
            let prove = |values: Vec<_>| {
                let proof = inquiry.run(|database, goal, budget| database.why(goal.predicate, &values, budget))?;
                Ok(inquiry.logic.written_proof(&proof.expect("an answer has a proof").steps))
            };
            answers.rows().take(most).map(Vec::from_iter).map(prove).collect()
        })
    }

    /// Proofs of the goal's first `most` answers with blank lines between or, if it has none, why not.
    pub fn explain(&mut self, goal: &Goal, most: usize) -> Outcome<String> {
        let proofs = self.why(goal, most)?;
        if proofs.is_empty() {
            return Ok(self.why_not(goal)?.map(|obstacle| obstacle.to_string()).unwrap_or_default());
        }
        Ok(Vec::from_iter(proofs.iter().map(Proof::to_string)).join("\n"))
    }
}

impl Logic {
    fn written_proof(&self, steps: &[ProofStep]) -> Proof {
        let mut texts = HashMap::<*const engine::Rule, Rc<str>>::new();
        let step = |ProofStep { predicate, values, reason }: &ProofStep| {
            let fact = self.written_fact(*predicate, values.iter().copied());
            let Reason::Derived { rule, bindings, premises } = reason else {
                return Step { fact, rule: None, premises: Vec::new() };
            };
            let mut proved = premises.iter();
            let premise = |literal| match literal {
                &engine::Literal::Positive(_) if let Some(&step) = proved.next() => Premise::Step(step),
                check => Premise::Check(self.written_literal(check, bindings)),
            };
            let text = texts.entry(&**rule).or_insert_with(|| self.written_rule(rule).to_string().into());
            Step { fact, rule: Some(text.clone()), premises: rule.body.iter().map(premise).collect() }
        };
        Proof { steps: steps.iter().map(step).collect() }
    }
}

impl Proof {
    /// The goal's conditions as a list. A step is `{fact, rule, premises}`, and a check is `{check}`.
    pub fn to_value(&self) -> List {
        let mut made: Vec<Option<Value>> = vec![None; self.steps.len()];
        let premises = |step: &Step, made: &[Option<Value>]| {
            List::from_iter(step.premises.iter().map(|premise| match premise {
                Premise::Step(index) => Value::from(made[*index].clone()),
                Premise::Check(check) => Map::from_iter([("check", check.to_string())]).into(),
            }))
        };
        let mut waiting = vec![0];
        while let Some(&index) = waiting.last() {
            let (step, before) = (&self.steps[index], waiting.len());
            waiting.extend(step.proved_premises().filter(|&premise| made[premise].is_none()));
            if waiting.len() == before {
                let fields = [
                    ("fact", super::values::from_atom(&step.fact)),
                    ("rule", step.rule.as_deref().into()),
                    ("premises", premises(step, &made).into()),
                ];
                made[index].get_or_insert_with(|| Map::from_iter(fields).into());
                waiting.pop();
            }
        }
        premises(&self.steps[0], &made)
    }
}

impl Step {
    fn proved_premises(&self) -> impl Iterator<Item = usize> {
        self.premises.iter().filter_map(|premise| if let Premise::Step(index) = premise { Some(*index) } else { None })
    }
}

/// A line for each premise, indented under what it supports.
impl Display for Proof {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut shown = vec![false; self.steps.len()];
        let mut waiting = Vec::from_iter(self.steps[0].premises.iter().rev().map(|premise| (premise, 0)));
        while let Some((premise, depth)) = waiting.pop() {
            write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
            if depth > MAX_INDENT {
                write!(f, "[{depth}] ")?;
            }
            let index = match premise {
                Premise::Step(index) => *index,
                Premise::Check(check) => {
                    writeln!(f, "{check}")?;
                    continue;
                }
            };
            let Step { fact, rule, premises } = &self.steps[index];
            match rule {
                None => writeln!(f, "{fact}  % a fact")?,
                Some(_) if std::mem::replace(&mut shown[index], true) => writeln!(f, "{fact}  % proved above")?,
                Some(rule) => {
                    writeln!(f, "{fact}  % by {rule}")?;
                    waiting.extend(premises.iter().rev().map(|premise| (premise, depth + 1)));
                }
            }
        }
        Ok(())
    }
}
