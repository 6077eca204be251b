//! The delete relaxation, in which a literal that has been true stays true, and the heuristics built on it.
//!
//! Its facts are the task's literals, negative ones included, and two more: one that always holds, and one for the
//! goal. Each operator, conditional effect and axiom is a unit, which gives some facts once it has others. The
//! negation of a derived proposition is taken for granted.

mod ff;
mod hmax;
mod landmarks;
mod lmcut;
mod queue;

pub use ff::Ff;
pub use hmax::HMax;
pub use landmarks::Record;
pub use lmcut::LmCut;

use crate::ground::{Ground, Literal, Test, UNSET, Update};
use crate::lists::Lists;
use crate::task::{Comparison, Operation};

type FactId = u32;
type UnitId = u32;

/// The cost of a fact that cannot be reached.
const UNREACHED: u32 = u32::MAX;

pub struct Relaxation {
    /// By unit. Every unit needs at least one fact.
    needs: Lists<FactId>,
    gives: Lists<FactId>,
    need_counts: Vec<u32>,
    /// The operator that pays for each unit. Axioms belong to one more, which is free.
    owners: Vec<u32>,
    /// By fact.
    needed_by: Lists<UnitId>,
    always: FactId,
    goal: FactId,
}

impl Relaxation {
    /// Tracks every literal.
    pub fn complete(ground: &Ground) -> Self {
        Self::new(ground, |_| true)
    }

    /// Tracks only the literals that something needs.
    fn lean(ground: &Ground) -> Self {
        let complete = Self::complete(ground);
        Self::new(ground, |literal| !complete.needed_by[literal.0].is_empty())
    }

    fn new(ground: &Ground, tracked: impl Fn(Literal) -> bool) -> Self {
        let (always, goal) = (ground.literal_count() as FactId, ground.literal_count() as FactId + 1);
        let units = ground.operators.len() + ground.axioms.len() + 1;
        let (mut needs, mut gives) = (Lists::with_capacity(units), Lists::with_capacity(units));
        let mut owners = Vec::with_capacity(units);
        let mut add_unit = |owner: u32, conditions: [&[Literal]; 2], given: &[FactId]| {
            let needed = conditions.into_iter().flatten();
            let mut needed = needed.filter(|&&literal| literal.is_positive() || !ground.is_derived(literal));
            let first = needed.next().map_or(always, |literal| literal.0);
            needs.push(std::iter::once(first).chain(needed.map(|literal| literal.0)));
            gives.push(given.iter().copied().filter(|&fact| fact == goal || tracked(Literal(fact))));
            owners.push(owner);
        };

        let tests = Lists::grouped(
            ground.fluents.len(),
            ground.tests().map(|(index, test)| (test.fluent, Some((index, test)))),
        );
        let mut given = Vec::new();
        for (operator, owner) in ground.operators.iter().zip(0..) {
            given.clear();
            given.extend(operator.effects.iter().map(|effect| effect.0));
            for &update in &operator.updates {
                let may_be_unset = ground.fluents[update.fluent as usize] == UNSET;
                for &(proposition, test) in tests[update.fluent].iter().flatten() {
                    let outcomes = [true, false].into_iter().filter(|&to| may_turn(update, test, to, may_be_unset));
                    given.extend(outcomes.map(|to| Literal::new(proposition, to).0));
                }
            }
            add_unit(owner, [&operator.precondition, &[]], &given);
            for conditional in &operator.conditionals {
                given.clear();
                given.extend(conditional.effects.iter().map(|effect| effect.0));
                add_unit(owner, [&operator.precondition, &conditional.condition], &given);
            }
        }
        let free = ground.operators.len() as u32;
        for axiom in &ground.axioms {
            add_unit(free, [&axiom.body, &[]], &[axiom.head.0]);
        }
        add_unit(free, [&ground.goal, &[]], &[goal]);

        let need_counts = needs.iter().map(|facts| facts.len() as u32).collect();
        Self { needed_by: needs.inverted(goal as usize + 1), needs, gives, need_counts, owners, always, goal }
    }

    fn fact_count(&self) -> usize {
        self.needed_by.len()
    }

    #[inline(always)]
    fn needs_any(&self, unit: UnitId, facts: &[bool]) -> bool {
        self.needs[unit].iter().any(|&need| facts[need as usize])
    }

    /// The literals whose truth in a state matters.
    fn inputs(&self) -> Vec<Literal> {
        (0..self.always).filter(|&fact| !self.needed_by[fact].is_empty()).map(Literal).collect()
    }

    /// For each literal, whether it can be reached from `start`.
    pub fn reachable(&self, start: impl Iterator<Item = Literal>) -> Vec<bool> {
        let mut reached = vec![false; self.fact_count()];
        let mut missing = self.need_counts.clone();
        let mut pending = Vec::with_capacity(self.fact_count());
        pending.extend(start.map(|literal| literal.0).chain([self.always]));
        while let Some(fact) = pending.pop() {
            if std::mem::replace(&mut reached[fact as usize], true) {
                continue;
            }
            for &unit in &self.needed_by[fact] {
                missing[unit as usize] -= 1;
                if missing[unit as usize] == 0 {
                    pending.extend_from_slice(&self.gives[unit]);
                }
            }
        }
        reached
    }
}

/// Whether `update` can change the result of `test` to `outcome`.
fn may_turn(update: Update, test: Test, outcome: bool, may_be_unset: bool) -> bool {
    let direction = match update.operation {
        Operation::Assign => return update.amount == UNSET || test.holds(update.amount) == outcome,
        Operation::Multiply | Operation::Divide => return true,
        _ if may_be_unset && update.apply(UNSET).is_none_or(|first| test.holds(first) == outcome) => return true,
        Operation::Add => update.amount.signum(),
        Operation::Subtract => -update.amount.signum(),
    };
    match test.comparison {
        Comparison::Equal | Comparison::Unequal => direction != 0,
        Comparison::AtLeast | Comparison::Greater => direction == if outcome { 1 } else { -1 },
        Comparison::AtMost | Comparison::Less => direction == if outcome { -1 } else { 1 },
    }
}
