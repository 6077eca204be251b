//! Why a fact holds.
//!
//! The goal is solved again in a view of its own that remembers the first derivation of each fact, so ordinary
//! evaluation pays nothing. A first derivation uses only earlier facts, which makes the proof well founded.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::budget::Meter;
use crate::query::ViewKey;
use crate::rewrite::Role;
use crate::{Budget, Database, Error, Literal, Predicate, Rule, Term, Value, Variable};

/// A proof tree, flat so that no depth can overflow the stack. The first step is the goal.
///
/// Premises that are the same step are shared, so a tree too large to print is still small.
#[derive(Clone, Debug)]
pub struct Proof {
    pub steps: Vec<ProofStep>,
}

#[derive(Clone, Debug)]
pub struct ProofStep {
    pub predicate: Predicate,
    pub values: Vec<Value>,
    pub reason: Reason,
}

#[derive(Clone, Debug)]
pub enum Reason {
    Stored,
    /// Under `bindings` the rule's negations, comparisons and aggregates hold.
    /// `premises` has a position in [`Proof::steps`] for each positive atom, in the order of the body.
    Derived {
        rule: Arc<Rule>,
        bindings: Vec<(Variable, Value)>,
        premises: Vec<usize>,
    },
}

impl Database {
    /// A proof of the fact, if it holds.
    pub fn why(&mut self, predicate: Predicate, values: &[Value], budget: Budget) -> Result<Option<Proof>, Error> {
        self.check_arity(predicate, values.len(), None)?;
        let stored = |predicate, values| ProofStep { predicate, values, reason: Reason::Stored };
        let mut steps = vec![stored(predicate, values.to_vec())];
        if self.stored[predicate.index()].contains(values, &mut self.buffers.selection) {
            return Ok(Some(Proof { steps }));
        }
        if self.program.definitions(predicate).is_empty() {
            return Ok(None);
        }
        let key = ViewKey { predicate, pattern: values.iter().map(|_| true).collect(), witnessed: true };
        let meter = Meter::new(budget);
        self.derive(&key, values, &meter)?;
        let Some(view) = self.views.get_mut(&key) else { return Ok(None) };

        // A fact has a row in each version that derived it. Mixing their derivations could make a circle.
        let mut numbers = HashMap::new();
        let mut unproved = vec![(0, view.answers())];
        while let Some((step, relation)) = unproved.pop() {
            meter.step(1)?;
            let ProofStep { predicate, values, .. } = &steps[step];
            if self.stored[predicate.index()].contains(values, &mut self.buffers.selection) {
                continue;
            }
            let Some(row) = view.relations[relation].position(values) else { return Ok(None) };
            let (task, start) = view.witnesses[relation].rows[row as usize];
            let task = &view.tasks[task];
            let Role::Rule(number) = task.rule.role else { continue };
            let definition = &self.program.definitions(*predicate)[number];
            let witness = view.witnesses[relation].values[start..].iter().copied();
            let witness: Vec<_> = task.witnessed.iter().copied().zip(witness).collect();
            let value_of = |term: &Term| {
                term.constant()
                    .or_else(|| Some(witness.iter().find(|(variable, _)| term.variable() == Some(*variable))?.1))
            };

            let written = definition.rule.body.iter().filter_map(|literal| match literal {
                Literal::Positive(atom) => Some(atom.predicate),
                _ => None,
            });
            let premise = |(predicate, atom): (Predicate, &crate::Atom)| {
                let values: Vec<_> = atom.terms.iter().filter_map(value_of).collect();
                *numbers.entry((atom.predicate, values)).or_insert_with_key(|(_, values)| {
                    unproved.extend(atom.predicate.derived().map(|relation| (steps.len(), relation)));
                    steps.push(stored(predicate, values.clone()));
                    steps.len() - 1
                })
            };
            let premises = written.zip(task.rule.clause.positive_atoms()).map(premise).collect();
            let named = |&(variable, value): &(Variable, Value)| Some((definition.names[variable.0 as usize]?, value));
            let bindings = witness.iter().filter_map(named).collect();
            steps[step].reason = Reason::Derived { rule: definition.rule.clone(), bindings, premises };
        }
        Ok(Some(Proof { steps }))
    }
}
