//! Turns reachable instances of actions and rules into operators and axioms.

use super::atoms::AtomId;
use super::join::{Binding, arguments};
use super::reach::{Reached, reach};
use super::roles::Roles;
use super::{Axiom, Conditional, Ground, Literal, Literals, Operator, Proposition, Test, UNSET, Update};
use crate::options::Meter;
use crate::outcome::{Fault, Halt, Limit, Place, TaskError};
use crate::scope;
use crate::task::{Action, Amount, Atom, Conjunct, Effect, Fact, Fluent, Object, Operation, Rule, Task};
use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// The stratum of the axioms made for actions and goals, on which no rule depends.
const LAST_STRATUM: u32 = u32::MAX;

/// A generous guess at what an operator, effect or axiom takes up in all the tables made from it.
const BYTES_PER_PART: usize = 500;

#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// The proposition that effects change.
    pub stored: Option<Literal>,
    /// The proposition that conditions read. Without one, the atom is always true.
    pub truth: Option<Literal>,
}

pub struct Grounder<'t, 'p> {
    pub ground: Ground,
    pub meter: Meter<'p>,
    /// The task's name for each ground fluent.
    pub fluents: Vec<Fluent>,
    /// The length of a binding.
    pub variables: usize,
    pub(super) roles: Roles,
    pub(super) reached: Reached,
    /// By atom.
    pub(super) meanings: Vec<Meaning>,
    pub(super) task: &'t Task,
    fluent_numbers: HashMap<Fluent, u32, FixedState>,
    tests: HashMap<Test, Literal, FixedState>,
    /// What is being grounded.
    pub(super) place: Place,
}

impl<'t, 'p> Grounder<'t, 'p> {
    /// Grounds everything but the goal.
    pub fn new(task: &'t Task, mut meter: Meter<'p>) -> Result<Self, Halt> {
        let variables = scope::check(task)?;
        let roles = Roles::of(task)?;
        if task.fluents.values().any(|&value| value == UNSET) {
            return Err(Limit::Overflow.into());
        }
        let reached = reach(task, &roles, variables, &mut meter)?;
        let mut grounder = Self {
            ground: Ground::default(),
            meter,
            fluents: Vec::new(),
            variables,
            roles,
            reached,
            meanings: Vec::new(),
            task,
            fluent_numbers: HashMap::default(),
            tests: HashMap::default(),
            place: Place::Goal,
        };
        grounder.make_propositions();
        grounder.instantiate()?;
        Ok(grounder)
    }

    /// Makes it the goal that `conjuncts` hold under some extension of `binding`. False if they plainly never do.
    pub fn aim_at(&mut self, conjuncts: &[Conjunct], binding: &mut Binding) -> Result<bool, Halt> {
        self.place = Place::Goal;
        let mut goal = Literals::new();
        let possible = self.exists(conjuncts, binding, &mut goal)?;
        self.ground.goal = goal;
        Ok(possible && super::formula::normalise(&mut self.ground.goal))
    }

    /// The action and arguments that an operator stands for.
    pub fn call(&self, operator: &Operator) -> (usize, Vec<Object>) {
        let Place::Action(action) = self.reached.instances[operator.instance as usize] else {
            unreachable!("operators come from actions")
        };
        (action, self.reached.values[operator.instance].to_vec())
    }

    pub fn fact(&self, atom: AtomId) -> Fact {
        self.reached.atoms.fact(atom)
    }

    fn make_propositions(&mut self) {
        let (atoms, initial) = (self.reached.atoms.len(), self.reached.initial);
        // How many atoms of each predicate are true at the start, and how many there are.
        let mut census = vec![(0.5, 0.5); self.roles.len()];
        for atom in 0..atoms {
            let (true_ones, all) = &mut census[self.reached.atoms.predicate(atom).0 as usize];
            *true_ones += f32::from(atom < initial);
            *all += 1.0;
        }
        self.meanings.reserve(atoms as usize);
        self.ground.propositions.reserve(atoms as usize);
        for atom in 0..atoms {
            let predicate = self.reached.atoms.predicate(atom);
            let (role, initially) = (self.roles.get(predicate), atom < initial);
            let (true_ones, all) = census[predicate.0 as usize];
            let mut meaning = Meaning::default();
            if role.changed && self.reached.stored[atom as usize] {
                meaning.stored =
                    Some(self.propose(Proposition::Stored { atom, initially, frequency: true_ones / all }));
                meaning.truth = meaning.stored;
            }
            if role.derived && role.varies && (role.changed || !initially) {
                let head = self.propose(Proposition::Derived);
                let body = meaning.stored.map(|stored| Literals::from_slice(&[stored]));
                self.ground.axioms.extend(body.map(|body| Axiom { stratum: role.stratum, head, body }));
                meaning.truth = Some(head);
            }
            self.meanings.push(meaning);
        }
    }

    pub(super) fn propose(&mut self, proposition: Proposition) -> Literal {
        self.ground.propositions.push(proposition);
        Literal::new(self.ground.propositions.len() - 1, true)
    }

    fn instantiate(&mut self) -> Result<(), Halt> {
        let mut binding = vec![None; self.variables];
        self.ground.operators.reserve(self.reached.instances.len().min(1024));
        for instance in 0..self.reached.instances.len() as u32 {
            binding.fill(None);
            binding.iter_mut().zip(&self.reached.values[instance]).for_each(|(slot, &value)| *slot = Some(value));
            self.place = self.reached.instances[instance as usize];
            match self.place {
                Place::Action(index) => self.action(&self.task.actions[index], instance, &mut binding)?,
                Place::Rule(index) => self.rule(&self.task.rules[index], &mut binding)?,
                Place::Goal => unreachable!("the goal has no instances"),
            }
        }
        self.ground.axioms.sort_by_key(|axiom| axiom.stratum);
        Ok(())
    }

    fn rule(&mut self, rule: &Rule, binding: &mut Binding) -> Result<(), Halt> {
        if let Some(head) = self.meaning(&rule.head, binding).and_then(|meaning| meaning.truth)
            && let Some(body) = self.conjunction(&rule.body, binding)?
        {
            self.add_axiom(head, body)?;
        }
        Ok(())
    }

    pub(super) fn add_axiom(&mut self, head: Literal, body: Literals) -> Result<(), Limit> {
        let stratum = match self.place {
            Place::Rule(index) => self.roles.get(self.task.rules[index].head.predicate).stratum,
            _ => LAST_STRATUM,
        };
        self.ground.axioms.push(Axiom { stratum, head, body });
        self.meter.spend(50, BYTES_PER_PART)
    }

    fn action(&mut self, action: &Action, instance: u32, binding: &mut Binding) -> Result<(), Halt> {
        let Some(precondition) = self.conjunction(&action.precondition, binding)? else { return Ok(()) };
        let cost = self.cost(action, binding)?;
        let (effects, conditionals, updates) = Default::default();
        let mut operator = Operator { instance, cost, precondition, effects, conditionals, updates };
        for update in &action.updates {
            let amount = self.amount(update.amount, binding)?;
            if update.operation == Operation::Divide && amount == 0 {
                return Ok(());
            }
            operator.updates.push(Update { fluent: self.fluent(update.fluent), operation: update.operation, amount });
        }
        for effect in &action.effects {
            if effect.variables.is_empty() {
                self.effect(effect, binding, &mut operator)?;
                continue;
            }
            for inner in self.matches(&effect.condition.conjuncts(), binding)?.iter() {
                self.effect(effect, &mut inner.to_vec(), &mut operator)?;
            }
        }
        let Operator { precondition, effects, conditionals, .. } = &mut operator;
        resolve_conflicts(effects);
        // An effect that is also a precondition does nothing, unless it overrides a conditional delete.
        effects.retain(|effect| !precondition.contains(effect) || effect.is_positive() && !conditionals.is_empty());
        let bytes = BYTES_PER_PART * (1 + conditionals.len()) + 40 * (precondition.len() + effects.len());
        self.ground.operators.push(operator);
        Ok(self.meter.spend(200, bytes)?)
    }

    fn effect(&mut self, effect: &Effect, binding: &mut Binding, operator: &mut Operator) -> Result<(), Halt> {
        let Some(mut condition) = self.conjunction(&effect.condition, binding)? else { return Ok(()) };
        if condition.iter().any(|&literal| operator.precondition.contains(&!literal)) {
            return Ok(());
        }
        condition.retain(|literal| !operator.precondition.contains(literal));
        let stored = |atom| self.meaning(atom, binding)?.stored;
        let deleted = effect.delete.iter().filter_map(stored).map(|literal| !literal);
        let changes = effect.add.iter().filter_map(stored).chain(deleted);
        if condition.is_empty() {
            operator.effects.extend(changes);
        } else {
            let mut effects = changes.collect();
            resolve_conflicts(&mut effects);
            operator.conditionals.push(Conditional { condition, effects });
        }
        Ok(())
    }

    fn cost(&self, action: &Action, binding: &Binding) -> Result<u32, TaskError> {
        let amounts = action.cost.iter().map(|&amount| self.amount(amount, binding).map(i128::from));
        let sum: i128 = amounts.sum::<Result<_, _>>()?;
        u32::try_from(sum).map_err(|_| TaskError { place: self.place, fault: Fault::CostOutOfRange })
    }

    /// What an atom stands for, unless it is never true.
    pub(super) fn meaning(&self, atom: &Atom, binding: &Binding) -> Option<Meaning> {
        let arguments = arguments(atom, binding).expect("scopes are checked");
        self.reached.atoms.find(atom.predicate, &arguments).map(|id| self.meanings[id as usize])
    }

    pub(super) fn amount(&self, amount: Amount, binding: &Binding) -> Result<i64, TaskError> {
        match amount {
            Amount::Integer(integer) => Ok(integer),
            Amount::Variable(variable) => {
                let object = binding[usize::from(variable.0)].expect("scopes are checked");
                let error = TaskError { place: self.place, fault: Fault::NotAnInteger(object) };
                self.task.integers.get(&object).copied().ok_or(error)
            }
        }
    }

    pub(super) fn fluent(&mut self, fluent: Fluent) -> u32 {
        *self.fluent_numbers.entry(fluent).or_insert_with(|| {
            self.ground.fluents.push(self.task.fluents.get(&fluent).copied().unwrap_or(UNSET));
            self.fluents.push(fluent);
            self.fluents.len() as u32 - 1
        })
    }

    pub(super) fn test(&mut self, test: Test) -> Literal {
        if let Some(&known) = self.tests.get(&test) {
            return known;
        }
        let literal = self.propose(Proposition::Test(test));
        self.tests.insert(test, literal);
        literal
    }
}

/// Sorts effects, and lets an add override a delete of the same proposition.
fn resolve_conflicts(effects: &mut Literals) {
    effects.sort_unstable();
    effects.dedup_by_key(|effect| effect.proposition());
}
