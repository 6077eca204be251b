//! The part that each predicate plays in a task.

use crate::outcome::{Fault, Place, TaskError};
use crate::task::{Condition, Predicate, Rule, Task};
use petgraph::graph::{DiGraph, NodeIndex};

#[derive(Clone, Copy, Default)]
pub struct Role {
    /// Some action adds or deletes it.
    pub changed: bool,
    /// Some rule has it for a head.
    pub derived: bool,
    /// An action or the goal depends on it.
    pub read: bool,
    /// Joins alone do not settle which of its atoms are true.
    pub varies: bool,
    /// No lower than that of any predicate it depends on, and higher than any that it negates.
    pub stratum: u32,
}

impl Role {
    /// Whether the initial facts are the whole truth about it.
    pub fn is_given(self) -> bool {
        !self.changed && !self.derived
    }
}

pub struct Roles(Vec<Role>);

impl Roles {
    pub fn of(task: &Task) -> Result<Self, TaskError> {
        let mut roles = Self(Vec::with_capacity(32));
        roles.read(&task.goal);
        for action in &task.actions {
            roles.read(&action.precondition);
            for effect in &action.effects {
                roles.read(&effect.condition);
                for atom in effect.add.iter().chain(&effect.delete) {
                    let role = roles.entry(atom.predicate);
                    (role.changed, role.varies) = (true, true);
                }
            }
        }
        if !task.rules.is_empty() {
            roles.follow_rules(&task.rules)?;
        }
        Ok(roles)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, predicate: Predicate) -> Role {
        self.0.get(predicate.0 as usize).copied().unwrap_or_default()
    }

    fn entry(&mut self, predicate: Predicate) -> &mut Role {
        let index = predicate.0 as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, Role::default());
        }
        &mut self.0[index]
    }

    fn read(&mut self, condition: &Condition) {
        condition.visit_atoms(true, &mut |atom, _| self.entry(atom.predicate).read = true);
    }

    fn follow_rules(&mut self, rules: &[Rule]) -> Result<(), TaskError> {
        let mut uses = DiGraph::<(), ()>::new();
        for rule in rules {
            self.entry(rule.head.predicate).derived = true;
            rule.body.visit_atoms(true, &mut |atom, _| {
                self.entry(atom.predicate);
                uses.extend_with_edges([(rule.head.predicate.0, atom.predicate.0)]);
            });
        }
        for rule in rules {
            self.entry(rule.head.predicate).varies |= !self.is_a_plain_join(&rule.body);
        }
        // A component comes after those that it uses.
        let components = petgraph::algo::kosaraju_scc(&uses);
        let used_by = |component: &[NodeIndex]| -> Vec<usize> {
            component.iter().flat_map(|&member| uses.neighbors(member)).map(NodeIndex::index).collect()
        };
        for (component, stratum) in components.iter().zip(1..) {
            let varies = used_by(component).into_iter().any(|used| self.0[used].varies);
            for member in component {
                self.0[member.index()].varies |= varies;
                self.0[member.index()].stratum = stratum;
            }
        }
        for component in components.iter().rev() {
            if component.iter().any(|member| self.0[member.index()].read) {
                used_by(component).into_iter().for_each(|used| self.0[used].read = true);
            }
        }
        match rules.iter().position(|rule| self.negates_its_own_stratum(rule)) {
            Some(index) => Err(TaskError { place: Place::Rule(index), fault: Fault::NegationInCycle }),
            None => Ok(()),
        }
    }

    fn negates_its_own_stratum(&self, rule: &Rule) -> bool {
        let stratum = self.get(rule.head.predicate).stratum;
        let mut found = false;
        rule.body.visit_atoms(true, &mut |atom, positive| {
            found |= !positive && self.get(atom.predicate).stratum == stratum;
        });
        found
    }

    /// Whether a join tests the whole of `body`.
    fn is_a_plain_join(&self, body: &Condition) -> bool {
        body.conjuncts().iter().all(|(condition, positive)| match condition {
            Condition::Atom(atom) => *positive || self.get(atom.predicate).is_given(),
            other => matches!(other, Condition::Compare(..)),
        })
    }
}
