//! Stubborn sets: where the order of steps does not matter, only one order is tried.
//!
//! The set starts with the achievers of one unmet goal, so every plan uses a member. For a member that does not apply,
//! it takes in the achievers of one unmet precondition, so the first member in any plan applies now. For a member that
//! applies, it takes in every operator that the member would disable or contradict, so that first member can be moved
//! to the front of its plan. Hence some cheapest plan starts with a member.

use crate::ground::{Ground, Literal, Literals};
use crate::lists::Lists;
use crate::model::OperatorId;
use crate::options::Work;

/// After this many states, pruning goes on only while it removes a fifth of the successors.
const TRIAL: u64 = 200;

pub struct Stubborn<'g> {
    ground: &'g Ground,
    /// For each literal, the operators that achieve it. Then, for each literal, those that need it.
    groups: Lists<OperatorId>,
    included: Vec<bool>,
    pending: Vec<u32>,
    members: Vec<bool>,
    states: u64,
    offered: u64,
    kept: u64,
}

impl<'g> Stubborn<'g> {
    /// `None` unless the task is plain.
    pub fn new(ground: &'g Ground) -> Option<Self> {
        if !ground.is_plain() {
            return None;
        }
        let literals = ground.literal_count();
        let roles = ground.operators.iter().zip(0..).flat_map(|(operator, id)| {
            let listed = move |list: &'g Literals, offset| list.iter().map(move |literal| (literal.0 + offset, id));
            listed(&operator.effects, 0).chain(listed(&operator.precondition, literals as u32))
        });
        Some(Self {
            ground,
            groups: Lists::grouped(2 * literals, roles),
            included: vec![false; 2 * literals],
            pending: Vec::new(),
            members: vec![false; ground.operators.len()],
            states: 0,
            offered: 0,
            kept: 0,
        })
    }

    /// Keeps those of the applicable `operators` that are in a stubborn set for `state`. Returns the work done.
    pub fn prune(&mut self, state: &[u64], operators: &mut Vec<OperatorId>) -> Work {
        if self.states >= TRIAL && 5 * self.kept > 4 * self.offered {
            return 0;
        }
        let ground = self.ground;
        self.included.fill(false);
        self.members.fill(false);
        self.pending.clear();
        self.enable(&ground.goal, state);
        let (mut work, mut outside) = (0, operators.len());
        while let Some(group) = self.pending.pop().filter(|_| outside > 0) {
            for index in 0..self.groups[group].len() {
                let id = self.groups[group][index] as usize;
                work += 8;
                let operator = &ground.operators[id];
                if !std::mem::replace(&mut self.members[id], true) && !self.enable(&operator.precondition, state) {
                    outside -= 1;
                    for &effect in &operator.effects {
                        self.include((!effect).0);
                        self.include((!effect).0 + ground.literal_count() as u32);
                    }
                }
            }
        }
        self.states += 1;
        self.offered += operators.len() as u64;
        operators.retain(|&operator| self.members[operator as usize]);
        self.kept += operators.len() as u64;
        work
    }

    /// Sees that the achievers of some unmet literal are included. False if all are met.
    fn enable(&mut self, literals: &[Literal], state: &[u64]) -> bool {
        let mut unmet = literals.iter().filter(|literal| !literal.holds(state));
        let Some(first) = unmet.next() else { return false };
        if !unmet.any(|literal| self.included[literal.index()]) {
            self.include(first.0);
        }
        true
    }

    fn include(&mut self, group: u32) {
        if !std::mem::replace(&mut self.included[group as usize], true) {
            self.pending.push(group);
        }
    }
}
