//! Runs a plan in the whole task, to learn what each step does to the parts that the search ignored.

use crate::ground::{Grounder, Literal, Proposition};
use crate::model::{Model, Viewer, for_each_bit};
use crate::outcome::{Limit, Plan, Step};
use crate::simplify::with_operators;

/// `instances` names the operator of each step.
pub fn replay(grounder: &Grounder, instances: &[u32]) -> Result<Plan, Limit> {
    let mut used = instances.to_vec();
    used.sort_unstable();
    used.dedup();
    let operators = &grounder.ground.operators;
    let find = |&instance: &u32| &operators[operators.partition_point(|operator| operator.instance < instance)];
    let ground = with_operators(&grounder.ground, used.iter().map(find));
    let model = Model::new(&ground);

    let mut plan = Plan { steps: Vec::with_capacity(instances.len()), cost: 0 };
    let (mut before, mut viewer) = (model.initial_state(), Viewer::default());
    let mut after = before.clone();
    for instance in instances {
        let id = used.partition_point(|other| other < instance);
        model.apply(id as u32, model.view(&before, &mut viewer), &mut after).map_err(|_| Limit::Overflow)?;

        let operator = &ground.operators[id];
        let (action, arguments) = grounder.call(operator);
        let (added, deleted, fluents) = Default::default();
        let mut step = Step { action, arguments, cost: operator.cost.into(), added, deleted, fluents };
        for_each_bit(before.iter().zip(&after).take(model.bit_words).map(|(old, new)| old ^ new), |changed| {
            if let Proposition::Stored { atom, .. } = ground.propositions[changed] {
                let facts = if Literal::new(changed, true).holds(&after) { &mut step.added } else { &mut step.deleted };
                facts.push(grounder.fact(atom));
            }
        });
        let values = before.iter().zip(&after).skip(model.bit_words).zip(&grounder.fluents);
        step.fluents
            .extend(values.filter(|((old, new), _)| old != new).map(|((_, new), &name)| (name, new.cast_signed())));
        plan.cost += step.cost;
        plan.steps.push(step);
        before.copy_from_slice(&after);
    }
    Ok(plan)
}
