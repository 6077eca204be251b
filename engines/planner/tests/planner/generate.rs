//! Small random tasks.

use crate::build::*;
use fastrand::Rng;
use pat_planner::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    /// Many small actions without parameters, in place of a few with them. Plans are longer.
    Propositional,
    /// Propositional, with so many atoms that most actions do not interfere, which lets the search skip orderings.
    Sparse,
    /// Most sparse actions delete nothing, so some steps can be taken without a search.
    FewDeletes,
    Negation,
    Comparisons,
    Formulas,
    ConditionalEffects,
    Costs,
    HugeCosts,
    Fluents,
    Rules,
}

pub const OBJECTS: u32 = 3;

/// Predicate 0 holds of every object, and 1 is given. Actions change 2 to 5. Rules derive 5 and 6, then 7 and 8.
const ARITIES: [usize; 9] = [1, 2, 0, 1, 2, 1, 2, 1, 0];
const STRATA: [std::ops::Range<u32>; 2] = [5..7, 7..9];

pub struct Generator<'f> {
    rng: Rng,
    features: &'f [Feature],
    /// The variables in scope are numbered below this.
    variables: u16,
    /// Predicates below these may be used positively, and negatively.
    usable: [u32; 2],
}

impl<'f> Generator<'f> {
    pub fn new(seed: u64, features: &'f [Feature]) -> Self {
        Self { rng: Rng::with_seed(seed), features, variables: 0, usable: [0; 2] }
    }

    /// A task that lacks a goal, and its strata.
    pub fn task(&mut self) -> (Task, Vec<Vec<usize>>) {
        if self.has(Feature::Sparse) {
            self.usable = [5; 2];
            return (self.sparse_task(), Vec::new());
        }
        let mut task = Task::default();
        let mut strata = Vec::new();
        for heads in STRATA.into_iter().filter(|_| self.features.contains(&Feature::Rules)) {
            self.usable = [heads.end, heads.start];
            let first = task.rules.len();
            task.rules.extend((0..self.rng.usize(1..5)).map(|_| self.rule(heads.clone())));
            strata.push((first..task.rules.len()).collect());
        }
        self.usable = [if strata.is_empty() { 6 } else { 9 }; 2];
        let actions = if self.has(Feature::Propositional) { self.rng.usize(10..40) } else { self.rng.usize(3..7) };
        task.actions = (0..actions).map(|_| self.action()).collect();
        task.facts = (0..OBJECTS).map(|id| fact(0, &[id])).collect();
        for predicate in [1, 1, 1, 1, 1, 2, 3, 4, 4, 5, 6] {
            let arguments: Vec<u32> = (0..ARITIES[predicate]).map(|_| self.rng.u32(..OBJECTS)).collect();
            task.facts.push(fact(predicate as u32, &arguments));
        }
        task.integers = (0..OBJECTS).map(|id| (Object(id), id.into())).collect();
        task.fluents.insert(Fluent(0), self.rng.i64(-1..3));
        (task, strata)
    }

    /// Three little machines, each with its own atoms. Now and then an action touches another's.
    fn sparse_task(&mut self) -> Task {
        let mut task = Task { facts: (0..3).map(|machine| fact(4, &[machine, 0])).collect(), ..Task::default() };
        for _ in 0..self.rng.usize(6..16) {
            let machine = self.rng.u32(..3);
            let [from, to, other] = [12, 12, 2].map(|one_in| {
                let owner = if self.rng.u32(..one_in) == 0 { self.rng.u32(..3) } else { machine };
                atom(4, &[object(owner), object(self.rng.u32(..OBJECTS))])
            });
            let (mut needs, mut delete) = (vec![Condition::Atom(from.clone())], vec![from]);
            match self.rng.u32(..8) {
                0 => needs.push(Condition::Atom(other)),
                1 => needs.push(!Condition::Atom(other)),
                2 => delete.push(other),
                3 => delete.clear(),
                _ if self.has(Feature::FewDeletes) => delete.clear(),
                _ => {}
            }
            let cost = vec![Amount::Integer(self.rng.i64(0..4))];
            task.actions.push(Action { cost, ..action(0, &needs, &[to], &delete) });
        }
        task
    }

    pub fn goal(&mut self) -> Condition {
        self.variables = 0;
        Condition::And((0..self.rng.usize(1..6)).map(|_| self.condition(2, true)).collect())
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn sometimes(&mut self, feature: Feature, one_in: u32) -> bool {
        self.has(feature) && self.rng.u32(..one_in) == 0
    }

    fn term(&mut self) -> Term {
        if self.variables > 0 && self.rng.u32(..5) > 0 {
            Term::Variable(Variable(self.rng.u16(..self.variables)))
        } else {
            object(self.rng.u32(..OBJECTS))
        }
    }

    fn atom(&mut self, predicates: std::ops::Range<u32>) -> Atom {
        // Of two draws, the one with more atoms.
        let draws = [self.rng.u32(predicates.clone()), self.rng.u32(predicates)];
        let predicate = draws.into_iter().max_by_key(|&predicate| ARITIES[predicate as usize]).unwrap();
        atom(predicate, &(0..ARITIES[predicate as usize]).map(|_| self.term()).collect::<Vec<_>>())
    }

    fn amount(&mut self) -> Amount {
        match self.term() {
            Term::Variable(variable) if self.rng.bool() => Amount::Variable(variable),
            _ => Amount::Integer(self.rng.i64(-2..4)),
        }
    }

    fn comparison(&mut self) -> Comparison {
        use Comparison::*;
        self.rng.choice([Less, AtMost, Equal, Unequal, AtLeast, Greater]).unwrap()
    }

    fn condition(&mut self, depth: u32, positive: bool) -> Condition {
        if depth > 0 && self.sometimes(Feature::Negation, 4) {
            !self.condition(depth - 1, !positive)
        } else if depth > 0 && self.sometimes(Feature::Formulas, 3) {
            match self.rng.u32(..4) {
                0 => Condition::And(self.conditions(depth - 1, positive)),
                1 => Condition::Or(self.conditions(depth - 1, positive)),
                kind => {
                    let (outer, existential) = (self.variables, kind == 2);
                    let body = self.binding(1, depth - 1, positive == existential);
                    self.variables = outer;
                    let exists = Condition::Exists(vec![Variable(outer)], Box::new(body));
                    if existential { exists } else { !exists }
                }
            }
        } else if self.variables > 0 && self.sometimes(Feature::Comparisons, 4) {
            Condition::Compare(self.term(), self.comparison(), self.term())
        } else if self.sometimes(Feature::Fluents, 4) {
            Condition::Fluent(Fluent(self.rng.u32(..2)), self.comparison(), self.amount())
        } else {
            let first = if self.variables == 0 { 2 } else { 1 };
            Condition::Atom(self.atom(first..self.usable[usize::from(!positive)]))
        }
    }

    fn conditions(&mut self, depth: u32, positive: bool) -> Vec<Condition> {
        (0..self.rng.choice([0, 1, 1, 1, 2, 2, 2, 3]).unwrap()).map(|_| self.condition(depth, positive)).collect()
    }

    /// Brings `count` variables into scope, with a condition that binds them.
    fn binding(&mut self, count: u16, depth: u32, positive: bool) -> Condition {
        let fresh = (self.variables..self.variables + count).map(|id| Term::Variable(Variable(id)));
        self.variables += count;
        let mut parts = self.conditions(depth, positive);
        for variable in fresh {
            let bound = |part: &Condition| matches!(part, Condition::Atom(atom) if atom.arguments.contains(&variable));
            if !parts.iter().any(bound) {
                parts.push(holds(0, &[variable]));
            }
        }
        Condition::And(parts)
    }

    fn rule(&mut self, heads: std::ops::Range<u32>) -> Rule {
        self.variables = 0;
        let variables = self.rng.u16(..3);
        let body = Condition::And(vec![self.binding(variables, 1, true), self.condition(1, true)]);
        Rule { variables, head: self.atom(heads), body }
    }

    fn effect(&mut self, variables: Vec<Variable>, condition: Condition) -> Effect {
        let add = (0..self.rng.usize(1..3)).map(|_| self.atom(2..6)).collect();
        let delete = (0..self.rng.usize(..3)).map(|_| self.atom(2..6)).collect();
        Effect { variables, condition, add, delete }
    }

    fn action(&mut self) -> Action {
        self.variables = 0;
        let parameters = if self.has(Feature::Propositional) { 0 } else { self.rng.u16(..3) };
        let mut parts = vec![self.binding(parameters, 2, true)];
        let mut effects = vec![self.effect(Vec::new(), Condition::default())];
        if self.rng.u32(..5) > 0 {
            // Using something up keeps the states few, and makes the order of steps matter.
            let consumed = self.atom(2..6);
            parts.push(Condition::Atom(consumed.clone()));
            effects[0].delete.push(consumed);
        }
        while self.sometimes(Feature::ConditionalEffects, 2) {
            let quantified = self.rng.u16(..2);
            let condition = self.binding(quantified, 1, true);
            effects.push(self.effect((parameters..self.variables).map(Variable).collect(), condition));
            self.variables = parameters;
        }
        let mut updates = Vec::new();
        while self.sometimes(Feature::Fluents, 3) {
            use Operation::*;
            let (fluent, operation) =
                (Fluent(self.rng.u32(..2)), self.rng.choice([Assign, Add, Subtract, Multiply, Divide]));
            updates.push(Update { fluent, operation: operation.unwrap(), amount: self.amount() });
            parts.push(!Condition::Fluent(fluent, Comparison::Greater, Amount::Integer(2)));
            parts.push(!Condition::Fluent(fluent, Comparison::Less, Amount::Integer(-1)));
        }
        let cost = if self.sometimes(Feature::HugeCosts, 2) {
            vec![Amount::Integer(i64::from(MAX_COST) - self.rng.i64(0..3))]
        } else if self.has(Feature::Costs) {
            let by_variable = (parameters > 0 && self.rng.bool()).then_some(Amount::Variable(Variable(0)));
            by_variable.into_iter().chain(self.rng.choice([0, 0, 1, 2, 3, 5, 9]).map(Amount::Integer)).collect()
        } else {
            vec![Amount::Integer(1)]
        };
        Action { parameters, precondition: Condition::And(parts), effects, updates, cost }
    }
}
