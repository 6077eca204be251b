//! Removes from a ground task what cannot happen, and what cannot help to reach the goal.

mod forced;
mod pairs;
mod relevance;

pub use forced::take_forced_steps;

use crate::ground::{Axiom, Conditional, Ground, Literal, Literals, Operator, Proposition, Test, Update};
use crate::options::{Meter, Work};
use crate::outcome::Limit;
use crate::relax::Relaxation;
use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// A smaller task with the same cheapest cost, whose plans are plans of `ground`. `None` if there are none.
pub fn simplify(ground: &Ground, meter: &mut Meter) -> Result<Option<Ground>, Limit> {
    meter.spend(300 * (ground.operators.len() + ground.axioms.len()) as Work, 0)?;
    let possible = Possible::in_task(ground);
    if !possible.all(&ground.goal) {
        return Ok(None);
    }
    let relevant = relevance::analyse(ground, &possible);
    let renaming = Renaming::new(ground, |index| relevant.proposition(index), |index| relevant.fluents[index]);
    let operators = ground.operators.iter().zip(&relevant.operators).filter(|(_, relevant)| **relevant);
    let mut smaller = renaming.apply(ground, operators.map(|(operator, _)| operator), &possible);
    drop_duplicates(&mut smaller.operators);
    Ok(Some(smaller))
}

/// Simplifies a simplified task further, at a cost that only a long search repays.
pub fn simplify_thoroughly(mut ground: Ground, meter: &mut Meter) -> Result<Option<Ground>, Limit> {
    let operators = ground.operators.len();
    if !pairs::drop_exclusive(&mut ground, meter)? {
        return Ok(None);
    }
    if ground.operators.len() < operators { simplify(&ground, meter) } else { Ok(Some(ground)) }
}

/// The task with only these operators, laid out for a [`Model`](crate::model::Model). Its fluents keep their numbers.
pub fn with_operators<'g>(ground: &'g Ground, operators: impl Iterator<Item = &'g Operator>) -> Ground {
    Renaming::new(ground, |_| true, |_| true).apply(ground, operators, &Possible(vec![true; ground.literal_count()]))
}

/// For each literal, false only if it holds in no reachable state.
struct Possible(Vec<bool>);

impl Possible {
    fn in_task(ground: &Ground) -> Self {
        let mut possible = Self(Relaxation::complete(ground).reachable(ground.initial_literals()));
        for axiom in &ground.axioms {
            if axiom.body.iter().all(|&literal| !possible.0[(!literal).index()]) {
                possible.0[(!axiom.head).index()] = false;
            }
        }
        possible
    }

    fn all(&self, literals: &[Literal]) -> bool {
        literals.iter().all(|literal| self.0[literal.index()])
    }

    fn varies(&self, literal: Literal) -> bool {
        self.all(&[literal, !literal])
    }
}

/// New numbers for the propositions and fluents that stay. Stored propositions come first.
struct Renaming {
    propositions: Vec<Option<u32>>,
    fluents: Vec<Option<u32>>,
    renamed: Ground,
}

impl Renaming {
    fn new(ground: &Ground, keep_proposition: impl Fn(usize) -> bool, keep_fluent: impl Fn(usize) -> bool) -> Self {
        let mut renamed = Ground { propositions: Vec::with_capacity(ground.propositions.len()), ..Ground::default() };
        let mut fluents = vec![None; ground.fluents.len()];
        for index in (0..fluents.len()).filter(|&index| keep_fluent(index)) {
            fluents[index] = Some(renamed.fluents.len() as u32);
            renamed.fluents.push(ground.fluents[index]);
        }
        let mut propositions = vec![None; ground.propositions.len()];
        for stored in [true, false] {
            for (index, &proposition) in ground.propositions.iter().enumerate() {
                if matches!(proposition, Proposition::Stored { .. }) == stored && keep_proposition(index) {
                    propositions[index] = Some(renamed.propositions.len() as u32);
                    renamed.propositions.push(match proposition {
                        Proposition::Test(test) => {
                            let fluent = fluents[test.fluent as usize].expect("a test keeps its fluent");
                            Proposition::Test(Test { fluent, ..test })
                        }
                        other => other,
                    });
                }
            }
        }
        Self { propositions, fluents, renamed }
    }

    fn apply<'g>(
        mut self,
        ground: &Ground,
        operators: impl Iterator<Item = &'g Operator>,
        possible: &Possible,
    ) -> Ground {
        let mut kept = Vec::with_capacity(operators.size_hint().1.unwrap_or(0));
        kept.extend(operators.map(|operator| self.operator(operator, possible)));
        self.renamed.operators = kept;
        self.renamed.axioms = (ground.axioms.iter().filter(|axiom| possible.all(&axiom.body)))
            .filter_map(|axiom| {
                Some(Axiom { head: self.literal(axiom.head)?, body: self.literals(&axiom.body), ..*axiom })
            })
            .collect();
        self.renamed.goal = self.literals(&ground.goal);
        self.renamed
    }

    fn literal(&self, literal: Literal) -> Option<Literal> {
        self.propositions[literal.proposition()].map(|index| Literal::new(index as usize, literal.is_positive()))
    }

    /// In a condition that matters and can hold, a literal that does not stay is always true.
    fn literals(&self, literals: &[Literal]) -> Literals {
        let mut renamed: Literals = literals.iter().filter_map(|&literal| self.literal(literal)).collect();
        renamed.sort_unstable();
        renamed
    }

    fn operator(&self, operator: &Operator, possible: &Possible) -> Operator {
        let conditionals = (operator.conditionals.iter().filter(|conditional| possible.all(&conditional.condition)))
            .map(|Conditional { condition, effects }| Conditional {
                condition: self.literals(condition),
                effects: self.literals(effects),
            })
            .filter(|conditional| !conditional.effects.is_empty());
        let updates = (operator.updates.iter())
            .filter_map(|update| Some(Update { fluent: self.fluents[update.fluent as usize]?, ..*update }));
        Operator {
            precondition: self.literals(&operator.precondition),
            effects: self.literals(&operator.effects),
            conditionals: conditionals.collect(),
            updates: updates.collect(),
            ..*operator
        }
    }
}

/// Of operators that do the same, keeps the first of the cheapest.
fn drop_duplicates(operators: &mut Vec<Operator>) {
    const TOO_FEW_TO_MATTER: usize = 32;
    if operators.len() <= TOO_FEW_TO_MATTER {
        return;
    }
    let mut cheapest = HashMap::with_capacity_and_hasher(operators.len(), FixedState::default());
    for (index, operator) in operators.iter().enumerate() {
        let behaviour = (&operator.precondition, &operator.effects, &operator.conditionals, &operator.updates);
        let best = cheapest.entry(behaviour).or_insert((operator.cost, index));
        *best = (operator.cost, index).min(*best);
    }
    let mut keep = vec![false; operators.len()];
    cheapest.into_values().for_each(|(_, index)| keep[index] = true);
    let mut keep = keep.into_iter();
    operators.retain(|_| keep.next() == Some(true));
}
