//! Takes, without searching, the steps that every plan needs and that can do no harm.
//!
//! The only achiever of a literal that must be achieved is in every plan, so its preconditions must be achieved too. If
//! nothing needs or brings about the opposite of any of its effects, it can move to the front once it applies.

use crate::ground::{Ground, Literal, Operator, Proposition};
use crate::lists::Lists;

/// Moves the initial state on past such steps, and gives the instance behind each.
pub fn take_forced_steps(ground: &mut Ground) -> Vec<u32> {
    if !ground.is_plain() {
        return Vec::new();
    }
    let mut holds = vec![false; ground.literal_count()];
    ground.initial_literals().for_each(|literal| holds[literal.index()] = true);
    let forced = harmless_landmarks(ground, &holds);

    let unmet = |operator: &'_ Operator| {
        Vec::from_iter(operator.precondition.iter().filter(|need| !holds[need.index()]).copied())
    };
    let needs: Vec<Vec<Literal>> = forced.iter().map(|operator| unmet(operator)).collect();
    let waiters = needs.iter().zip(0..).flat_map(|(needs, index)| needs.iter().map(move |need| (need.0, index)));
    let waiters: Lists<usize> = Lists::grouped(ground.literal_count(), waiters);
    let mut missing: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..forced.len()).filter(|&index| missing[index] == 0).collect();
    let mut steps = Vec::new();
    while let Some(index) = ready.pop() {
        steps.push(forced[index].instance);
        for &effect in &forced[index].effects {
            holds[(!effect).index()] = false;
            if std::mem::replace(&mut holds[effect.index()], true) {
                continue;
            }
            for &waiter in &waiters[effect.0] {
                missing[waiter] -= 1;
                ready.extend((missing[waiter] == 0).then_some(waiter));
            }
        }
    }
    for (index, proposition) in ground.propositions.iter_mut().enumerate() {
        if let Proposition::Stored { initially, .. } = proposition {
            *initially = holds[Literal::new(index, true).index()];
        }
    }
    steps
}

fn harmless_landmarks<'g>(ground: &'g Ground, holds: &[bool]) -> Vec<&'g Operator> {
    let mut is_opposed = vec![false; ground.literal_count()];
    let mentioned = ground.operators.iter().flat_map(|operator| operator.precondition.iter().chain(&operator.effects));
    mentioned.chain(&ground.goal).for_each(|&literal| is_opposed[(!literal).index()] = true);
    let effects = ground
        .operators
        .iter()
        .zip(0..)
        .flat_map(|(operator, id)| operator.effects.iter().map(move |effect| (effect.0, id)));
    let achievers: Lists<usize> = Lists::grouped(ground.literal_count(), effects);

    let (mut landmarks, mut is_landmark) = (Vec::new(), vec![false; ground.operators.len()]);
    let mut needed = ground.goal.to_vec();
    while let Some(literal) = needed.pop() {
        if let [only] = achievers[literal.0]
            && !holds[literal.index()]
            && !std::mem::replace(&mut is_landmark[only], true)
        {
            needed.extend_from_slice(&ground.operators[only].precondition);
            landmarks.push(&ground.operators[only]);
        }
    }
    landmarks.retain(|operator| operator.effects.iter().all(|effect| !is_opposed[effect.index()]));
    landmarks
}
