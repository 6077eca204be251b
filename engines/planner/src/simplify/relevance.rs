//! Works back from the goal to the literals worth achieving, and the operators that achieve them.
//!
//! Dropping the other operators from a plan leaves every such literal at least as true at every step, so what remains
//! is a plan too, and no dearer.

use super::Possible;
use crate::ground::{Ground, Literal, Proposition};
use crate::lists::Lists;

pub struct Relevant {
    literals: Vec<bool>,
    pub fluents: Vec<bool>,
    pub operators: Vec<bool>,
}

impl Relevant {
    pub fn proposition(&self, index: usize) -> bool {
        self.literals[2 * index] || self.literals[2 * index + 1]
    }
}

/// What follows once a literal or a fluent is relevant.
#[derive(Clone, Copy, Default)]
struct Support<'g> {
    operator: Option<u32>,
    /// These become relevant too, or their negations do.
    literals: &'g [Literal],
    negated: bool,
}

/// The supports of each literal, followed by those of each fluent.
fn supports<'g>(ground: &'g Ground, possible: &Possible) -> Lists<Support<'g>> {
    let mut pairs = Vec::with_capacity(3 * ground.operators.len());
    let prevent = |literals| Support { operator: None, literals, negated: true };
    for (operator, index) in ground.operators.iter().zip(0..) {
        if !possible.all(&operator.precondition) {
            continue;
        }
        let apply = |literals| Support { operator: Some(index), literals, negated: false };
        pairs.extend(operator.effects.iter().map(|effect| (effect.0, apply(&[]))));
        pairs.extend(operator.updates.iter().map(|update| (ground.literal_count() as u32 + update.fluent, apply(&[]))));
        for conditional in operator.conditionals.iter().filter(|conditional| possible.all(&conditional.condition)) {
            for &effect in &conditional.effects {
                pairs.push((effect.0, apply(&conditional.condition)));
                pairs.push(((!effect).0, prevent(&conditional.condition)));
            }
        }
    }
    for axiom in ground.axioms.iter().filter(|axiom| possible.all(&axiom.body)) {
        pairs.push((axiom.head.0, Support { operator: None, literals: &axiom.body, negated: false }));
        pairs.push(((!axiom.head).0, prevent(&axiom.body)));
    }
    Lists::grouped(ground.literal_count() + ground.fluents.len(), pairs.iter().copied())
}

pub fn analyse(ground: &Ground, possible: &Possible) -> Relevant {
    let supports = supports(ground, possible);
    let mut relevant = Relevant {
        literals: vec![false; ground.literal_count()],
        fluents: vec![false; ground.fluents.len()],
        operators: vec![false; ground.operators.len()],
    };
    let mut pending = Vec::with_capacity(ground.literal_count());
    pending.extend_from_slice(&ground.goal);
    let first_time = |seen: &mut bool| !std::mem::replace(seen, true);
    while let Some(literal) = pending.pop() {
        if !possible.varies(literal) || !first_time(&mut relevant.literals[literal.index()]) {
            continue;
        }
        let key = match ground.propositions[literal.proposition()] {
            Proposition::Test(test) if first_time(&mut relevant.fluents[test.fluent as usize]) => {
                ground.literal_count() as u32 + test.fluent
            }
            _ => literal.0,
        };
        for support in &supports[key] {
            pending.extend(support.literals.iter().map(|&literal| if support.negated { !literal } else { literal }));
            if let Some(operator) = support.operator
                && first_time(&mut relevant.operators[operator as usize])
            {
                pending.extend_from_slice(&ground.operators[operator as usize].precondition);
            }
        }
    }
    relevant
}
