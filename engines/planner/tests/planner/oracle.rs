//! The meaning of a task, spelt out by trying every object for every variable.

use pat_planner::*;
use std::collections::{BTreeMap, BTreeSet};

type Binding = BTreeMap<Variable, Object>;

pub struct Oracle<'t> {
    pub task: &'t Task,
    /// Objects are numbered below this.
    pub objects: u32,
    /// The indexes of the rules, a stratum at a time.
    pub strata: Vec<Vec<usize>>,
}

fn value(term: &Term, binding: &Binding) -> Object {
    match term {
        Term::Object(object) => *object,
        Term::Variable(variable) => binding[variable],
    }
}

fn fill(atom: &Atom, binding: &Binding) -> Fact {
    Fact { predicate: atom.predicate, arguments: atom.arguments.iter().map(|term| value(term, binding)).collect() }
}

impl Oracle<'_> {
    fn bindings(&self, variables: impl IntoIterator<Item = Variable>, outer: &Binding) -> Vec<Binding> {
        variables.into_iter().fold(vec![outer.clone()], |bindings, variable| {
            let extend = |binding: Binding| {
                (0..self.objects).map(move |id| binding.clone().into_iter().chain([(variable, Object(id))]).collect())
            };
            bindings.into_iter().flat_map(extend).collect()
        })
    }

    fn amount(&self, amount: &Amount, binding: &Binding) -> i64 {
        match amount {
            Amount::Integer(integer) => *integer,
            Amount::Variable(variable) => self.task.integers[&binding[variable]],
        }
    }

    fn holds(&self, condition: &Condition, world: &State, binding: &Binding) -> bool {
        match condition {
            Condition::Atom(atom) => world.facts.contains(&fill(atom, binding)),
            Condition::Compare(left, comparison, right) => {
                comparison.holds(value(left, binding), value(right, binding))
            }
            Condition::Fluent(fluent, comparison, amount) => {
                world.fluents.get(fluent).is_some_and(|&value| comparison.holds(value, self.amount(amount, binding)))
            }
            Condition::Not(inner) => !self.holds(inner, world, binding),
            Condition::And(parts) => parts.iter().all(|part| self.holds(part, world, binding)),
            Condition::Or(parts) => parts.iter().any(|part| self.holds(part, world, binding)),
            Condition::Exists(variables, body) => {
                self.bindings(variables.clone(), binding).iter().any(|inner| self.holds(body, world, inner))
            }
        }
    }

    /// The state, with all that the rules derive from it.
    fn world(&self, state: &State) -> State {
        let mut world = state.clone();
        for stratum in &self.strata {
            loop {
                let known = world.facts.len();
                for rule in stratum.iter().map(|&index| &self.task.rules[index]) {
                    for binding in self.bindings((0..rule.variables).map(Variable), &Binding::new()) {
                        if self.holds(&rule.body, &world, &binding) {
                            world.facts.insert(fill(&rule.head, &binding));
                        }
                    }
                }
                if world.facts.len() == known {
                    break;
                }
            }
        }
        world
    }

    fn successor(&self, action: &Action, binding: &Binding, state: &State, world: &State) -> Option<(u64, State)> {
        if !self.holds(&action.precondition, world, binding) {
            return None;
        }
        let (mut next, mut added) = (state.clone(), Vec::new());
        for effect in &action.effects {
            for inner in self.bindings(effect.variables.clone(), binding) {
                if self.holds(&effect.condition, world, &inner) {
                    next.facts.retain(|fact| effect.delete.iter().all(|atom| fill(atom, &inner) != *fact));
                    added.extend(effect.add.iter().map(|atom| fill(atom, &inner)));
                }
            }
        }
        next.facts.extend(added);
        for update in &action.updates {
            let (value, amount) =
                (next.fluents.entry(update.fluent).or_insert(0), self.amount(&update.amount, binding));
            *value = match update.operation {
                Operation::Assign => amount,
                Operation::Add => *value + amount,
                Operation::Subtract => *value - amount,
                Operation::Multiply => *value * amount,
                Operation::Divide => value.checked_div(amount)?,
            };
        }
        Some((action.cost.iter().map(|amount| self.amount(amount, binding) as u64).sum(), next))
    }

    pub fn satisfies(&self, state: &State, condition: &Condition) -> bool {
        self.holds(condition, &self.world(state), &Binding::new())
    }

    /// Every reachable state with the least cost of reaching it, by Dijkstra's algorithm. `None` if they exceed `most`.
    pub fn distances(&self, most: usize) -> Option<BTreeMap<State, u64>> {
        let mut settled = BTreeMap::new();
        let mut frontier = BTreeSet::from([(0, State::initial(self.task))]);
        let bindings = |action: &Action| self.bindings((0..action.parameters).map(Variable), &Binding::new());
        let calls: Vec<_> = self.task.actions.iter().map(|action| (action, bindings(action))).collect();
        while let Some((cost, state)) = frontier.pop_first() {
            if settled.contains_key(&state) {
                continue;
            }
            if settled.len() == most || state.fluents.values().any(|value| value.abs() > 1000) {
                return None;
            }
            let world = self.world(&state);
            for (action, bindings) in &calls {
                let successors = bindings.iter().filter_map(|binding| self.successor(action, binding, &state, &world));
                frontier.extend(successors.map(|(step, next)| (cost + step, next)));
            }
            settled.insert(state, cost);
        }
        Some(settled)
    }

    /// Checks each step, each state and the cost that a plan reports, and that it reaches the goal.
    pub fn validate(&self, plan: &Plan) {
        let mut state = State::initial(self.task);
        for step in &plan.steps {
            let binding = (0..).map(Variable).zip(step.arguments.iter().copied()).collect();
            let expected = self.successor(&self.task.actions[step.action], &binding, &state, &self.world(&state));
            state.apply(step);
            assert_eq!(expected, Some((step.cost, state.clone())));
        }
        assert!(self.satisfies(&state, &self.task.goal));
        assert_eq!(plan.final_state(self.task), state);
        assert_eq!(plan.cost, plan.steps.iter().map(|step| step.cost).sum::<u64>());
    }
}
