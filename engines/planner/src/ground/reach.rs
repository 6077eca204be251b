//! Finds every atom, and every instance of an action or rule, that could matter if nothing were ever deleted.
//!
//! Each new atom is tried in each place where a condition could use it, and joined only with the atoms before it. So
//! each instance is found once, when the last of its atoms turns up.

use super::atoms::{AtomId, Atoms};
use super::join::{Binding, Join, Matches, Pattern, arguments, patterns, unify};
use super::roles::Roles;
use crate::lists::Lists;
use crate::options::Meter;
use crate::outcome::{Limit, Place};
use crate::task::{Atom, Conjuncts, Object, Predicate, Task, Term, binder};

pub struct Reached {
    pub atoms: Atoms,
    /// The atoms numbered below this are the initial facts.
    pub initial: AtomId,
    /// For each atom, whether a state can store it, as opposed to deriving it.
    pub stored: Vec<bool>,
    /// The action or rule of each instance, and the values of its variables.
    pub instances: Vec<Place>,
    pub values: Lists<Object>,
}

/// A conjunction, and what follows from each of its matches.
struct Clause<'t> {
    conjuncts: Conjuncts<'t>,
    consequence: Consequence<'t>,
}

enum Consequence<'t> {
    Action(usize),
    Rule(usize),
    Effect(&'t [Atom]),
}

/// What an atom must have to wake a pattern: its predicate, and the place and value of its first constant.
type Key = (Predicate, Option<(usize, Object)>);

fn key(pattern: &Atom) -> Key {
    let constant = pattern.arguments.iter().enumerate().find_map(|(position, term)| match term {
        Term::Object(object) => Some((position, *object)),
        Term::Variable(_) => None,
    });
    (pattern.predicate, constant)
}

fn clauses<'t>(task: &'t Task, roles: &Roles) -> Vec<Clause<'t>> {
    let mut clauses = Vec::with_capacity(task.actions.len());
    for (index, action) in task.actions.iter().enumerate() {
        clauses.push(Clause { conjuncts: action.precondition.conjuncts(), consequence: Consequence::Action(index) });
        for effect in action.effects.iter().filter(|effect| !effect.is_unconditional() && !effect.add.is_empty()) {
            let mut conjuncts = action.precondition.conjuncts();
            conjuncts.extend(effect.condition.conjuncts());
            clauses.push(Clause { conjuncts, consequence: Consequence::Effect(&effect.add) });
        }
    }
    for (index, rule) in task.rules.iter().enumerate().filter(|(_, rule)| roles.get(rule.head.predicate).read) {
        clauses.push(Clause { conjuncts: rule.body.conjuncts(), consequence: Consequence::Rule(index) });
    }
    clauses
}

pub fn reach(task: &Task, roles: &Roles, variables: usize, meter: &mut Meter) -> Result<Reached, Limit> {
    let reached = Reached {
        atoms: Atoms::new(roles.len()),
        initial: 0,
        stored: Vec::with_capacity(64),
        instances: Vec::with_capacity(task.actions.len()),
        values: Lists::with_capacity(task.actions.len()),
    };
    let mut explorer = Explorer { task, roles, meter, reached };
    for fact in &task.facts {
        let role = roles.get(fact.predicate);
        if role.read || role.changed {
            explorer.insert(fact.predicate, &fact.arguments, true)?;
        }
    }
    explorer.reached.initial = explorer.reached.atoms.len();
    explorer.saturate(&clauses(task, roles), &mut vec![None; variables])?;
    Ok(explorer.reached)
}

struct Explorer<'a, 'p> {
    task: &'a Task,
    roles: &'a Roles,
    meter: &'a mut Meter<'p>,
    reached: Reached,
}

impl Explorer<'_, '_> {
    fn saturate(&mut self, clauses: &[Clause], binding: &mut Binding) -> Result<(), Limit> {
        let mut matches = Matches::default();
        let mut triggers: Vec<(Key, usize, usize)> = Vec::with_capacity(2 * clauses.len());
        for (index, clause) in clauses.iter().enumerate() {
            self.fire(clause, &mut patterns(&clause.conjuncts, self.reached.initial), binding, &mut matches)?;
            let atoms = clause.conjuncts.iter().filter_map(binder).enumerate();
            let growing = atoms.filter(|(_, atom)| !self.roles.get(atom.predicate).is_given());
            triggers.extend(growing.map(|(position, atom)| (key(atom), index, position)));
        }
        triggers.sort_unstable();

        let mut id = self.reached.initial;
        while id < self.reached.atoms.len() {
            let arity = self.reached.atoms.arguments(id).len();
            for position in 0..=arity {
                let constant = self.reached.atoms.arguments(id).get(position).map(|&object| (position, object));
                let key = (self.reached.atoms.predicate(id), constant);
                let woken = &triggers[triggers.partition_point(|trigger| trigger.0 < key)..];
                for &(_, index, position) in woken.iter().take_while(|trigger| trigger.0 == key) {
                    let mut others = patterns(&clauses[index].conjuncts, id + 1);
                    others[..position].iter_mut().for_each(|earlier| earlier.before = id);
                    if unify(others.swap_remove(position).atom, self.reached.atoms.arguments(id), binding) {
                        self.fire(&clauses[index], &mut others, binding, &mut matches)?;
                    }
                    binding.fill(None);
                }
            }
            id += 1;
        }
        Ok(())
    }

    fn fire(
        &mut self,
        clause: &Clause,
        patterns: &mut [Pattern],
        binding: &mut Binding,
        matches: &mut Matches,
    ) -> Result<(), Limit> {
        let (task, roles) = (self.task, self.roles);
        Join { task, atoms: &self.reached.atoms, roles, conjuncts: &clause.conjuncts, meter: self.meter, matches }
            .run(patterns, binding)?;
        for binding in matches.iter() {
            match clause.consequence {
                Consequence::Action(index) => {
                    let action = &task.actions[index];
                    self.record(Place::Action(index), &binding[..action.parameters.into()])?;
                    for effect in action.effects.iter().filter(|effect| effect.is_unconditional()) {
                        self.conclude(&effect.add, binding, true)?;
                    }
                }
                Consequence::Rule(index) => {
                    let rule = &task.rules[index];
                    if roles.get(rule.head.predicate).varies {
                        self.record(Place::Rule(index), &binding[..rule.variables.into()])?;
                    }
                    self.conclude(std::slice::from_ref(&rule.head), binding, false)?;
                }
                Consequence::Effect(added) => self.conclude(added, binding, true)?,
            }
        }
        Ok(())
    }

    fn record(&mut self, place: Place, binding: &Binding) -> Result<(), Limit> {
        self.reached.instances.push(place);
        self.reached.values.push(binding.iter().flatten().copied());
        self.meter.spend(10, 40 + size_of_val(binding))
    }

    fn conclude(&mut self, atoms: &[Atom], binding: &Binding, stored: bool) -> Result<(), Limit> {
        atoms.iter().try_for_each(|atom| {
            self.insert(atom.predicate, &arguments(atom, binding).expect("scopes are checked"), stored)
        })
    }

    fn insert(&mut self, predicate: Predicate, arguments: &[Object], stored: bool) -> Result<(), Limit> {
        let id = self.reached.atoms.insert(predicate, arguments);
        if let Some(known) = self.reached.stored.get_mut(id as usize) {
            *known |= stored;
            return self.meter.spend(20, 0);
        }
        self.reached.stored.push(stored);
        self.meter.spend(100, 100 + 40 * arguments.len())
    }
}
