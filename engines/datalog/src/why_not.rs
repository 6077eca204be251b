//! Why a fact does not hold: how far each of its rules gets.

use std::sync::Arc;

use crate::budget::Meter;
use crate::clause::{Bound, Clause, Condition, written_order};
use crate::program::Definition;
use crate::query::ViewKey;
use crate::{Atom, Budget, Comparison, Database, Error, Predicate, Rule, Term, Value, Variable};

/// How one rule fares.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub rule: Arc<Rule>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    HeadDiffers,
    /// The position in the body of the first literal that no match gets past, and one match that gets as far as it.
    /// Literals are tried in their written order, except that each waits until it has the values that it needs.
    Fails {
        literal: usize,
        bindings: Vec<(Variable, Value)>,
    },
    /// The rule does derive the fact.
    Holds,
}

impl Database {
    /// Tries each of the predicate's rules on a fact. `None` stands for any value.
    pub fn why_not(
        &mut self,
        predicate: Predicate,
        values: &[Option<Value>],
        budget: Budget,
    ) -> Result<Vec<Attempt>, Error> {
        self.check_arity(predicate, values.len(), None)?;
        let meter = Meter::new(budget);
        let definitions = self.program.definitions(predicate).to_vec();
        let attempt = |definition: Definition| {
            Ok(Attempt { outcome: self.attempt(&definition, values, &meter)?, rule: definition.rule })
        };
        definitions.into_iter().map(attempt).collect()
    }

    fn attempt(&mut self, definition: &Definition, values: &[Option<Value>], meter: &Meter) -> Result<Outcome, Error> {
        let Clause { head, body, .. } = &definition.clause;
        let given = head.terms.iter().zip(values).filter_map(|(&term, &value)| Some((term, Term::Constant(value?))));
        let mut passed: Vec<_> =
            given.map(|(term, value)| Condition::Compare(Comparison::equal(term, value, head.label))).collect();
        let Some(mut bindings) = self.first_match(definition, &passed, meter)? else { return Ok(Outcome::HeadDiffers) };
        let order = written_order(body, &mut passed.iter().flat_map(Condition::variables).collect::<Bound>());
        let mut fault = None;
        for literal in order {
            passed.push(body[literal].clone());
            match self.first_match(definition, &passed, meter) {
                Ok(Some(further)) => (bindings, fault) = (further, None),
                Ok(None) => return Ok(Outcome::Fails { literal, bindings }),
                // A later literal may be the guard that rules this match out.
                Err(error @ Error::Arithmetic { .. }) => fault = Some(error),
                Err(error) => return Err(error),
            }
        }
        fault.map_or(Ok(Outcome::Holds), Err)
    }

    /// Solves part of a rule's body, as the one rule of a temporary predicate.
    fn first_match(
        &mut self,
        whole: &Definition,
        body: &[Condition],
        meter: &Meter,
    ) -> Result<Option<Vec<(Variable, Value)>>, Error> {
        let name = |variable: Variable| whole.names[variable.0 as usize];
        let mut named: Vec<_> = body.iter().flat_map(Condition::variables).filter(|&v| name(v).is_some()).collect();
        named.sort();
        named.dedup();
        self.with_temporary(|database, predicate| {
            let head =
                Atom { predicate, terms: named.iter().copied().map(Term::Variable).collect(), ..whole.clause.head };
            let clause = Clause { head, body: body.to_vec(), ..whole.clause };
            let key = ViewKey { predicate, pattern: named.iter().map(|_| false).collect(), witnessed: false };
            database.program.restore(Definition { clause, ..whole.clone() });
            let derived = database.derive(&key, &[], meter);
            database.program.pop(predicate);
            derived?;
            Ok(database.views.remove(&key).and_then(|mut view| {
                let matches = view.answers_mut();
                (matches.len() > 0).then(|| named.iter().filter_map(|&v| name(v)).zip(matches.row(0)).collect())
            }))
        })
    }
}
