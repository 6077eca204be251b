//! A* that knows only that a state which is not a goal needs one more step.
//!
//! Its time goes on cache misses, so it expands states in batches, and fetches the memory for all their successors
//! before it looks any of them up.

use super::open::Open;
use super::store::{Arrival, NodeId, ROOT, Store, Visit, hash};
use super::{Abandoned, Search, Verdict};
use crate::model::{Model, OperatorId, Viewer};
use crate::options::{Progress, Work};
use crate::outcome::Limit;

/// A batch aims at about this many successors.
const BATCH: usize = 128;

pub struct Blind<'m> {
    model: &'m Model<'m>,
    store: Store,
    /// By estimated cost of a plan, then estimated cost to go.
    open: Open<(u64, u64), NodeId>,
    cheapest_step: u64,
    lower_bound: u64,
    abandoned: Abandoned,
    work: Work,
    batch_size: usize,
    batch: Vec<NodeId>,
    viewer: Viewer,
    operators: Vec<OperatorId>,
    /// The batch's successors: their states end to end, and their hashes and arrivals.
    states: Vec<u64>,
    arrivals: Vec<(u32, Arrival)>,
}

impl<'m> Blind<'m> {
    pub fn new(model: &'m Model, max_states: usize) -> Result<Self, Limit> {
        let mut open = Open::new();
        open.push((0, 0), ROOT);
        Ok(Self {
            model,
            store: Store::new(&model.initial_state(), max_states)?,
            open,
            cheapest_step: model.costs.iter().min().map_or(0, |&cost| cost.into()),
            lower_bound: 0,
            abandoned: Abandoned::default(),
            work: 0,
            batch_size: 1,
            batch: Vec::with_capacity(16),
            viewer: Viewer::default(),
            operators: Vec::new(),
            states: Vec::with_capacity(64),
            arrivals: Vec::with_capacity(32),
        })
    }

    #[inline(always)]
    fn step_with(&mut self, width: usize) -> Result<Option<Verdict>, Limit> {
        let Some((bound, to_go)) = self.open.pop_batch(self.batch_size, &mut self.batch) else {
            return self.abandoned.no_plan();
        };
        self.lower_bound = bound;
        if let Some(goal) = self.expand_batch(bound - to_go, width) {
            return self.abandoned.cheapest_plan(&self.store, goal);
        }
        self.batch_size = (BATCH * self.batch.len() / (self.arrivals.len() + 1)).clamp(1, BATCH);
        self.work += 50 + (self.arrivals.len() * (14 + 2 * width)) as Work;
        self.arrivals.iter().for_each(|&(hash, _)| self.store.prefetch_match(hash, width));
        for (state, &(hash, arrival)) in self.states.chunks_exact(width).zip(&self.arrivals) {
            let (node, visit) = self.store.visit(state, hash, arrival)?;
            if visit != Visit::NoCheaper {
                let to_go = if self.model.may_be_goal(state) { 0 } else { self.cheapest_step };
                self.open.push((arrival.cost + to_go, to_go), node);
                self.work += 40;
            }
        }
        Ok(None)
    }

    /// Generates the successors of the nodes that still cost `cost`, unless one of them is a goal.
    #[inline(always)]
    fn expand_batch(&mut self, cost: u64, width: usize) -> Option<NodeId> {
        let model = self.model;
        self.states.clear();
        self.arrivals.clear();
        self.batch.iter().for_each(|&node| self.store.prefetch_node(node, width));
        for &parent in &self.batch {
            let (best, state) = self.store.get(parent, width);
            if best != cost {
                continue;
            }
            let view = model.view(state, &mut self.viewer);
            if model.is_goal(view) {
                return Some(parent);
            }
            self.work += model.applicable(view, &mut self.operators);
            for &operator in &self.operators {
                let arrival = Arrival { cost: cost + u64::from(model.costs[operator as usize]), parent, operator };
                let start = self.states.len();
                self.states.extend_from_slice(state);
                let successor = &mut self.states[start..][..width];
                if model.apply(operator, view, successor).is_ok() {
                    let hash = hash(successor);
                    self.store.prefetch_slot(hash);
                    self.arrivals.push((hash, arrival));
                } else {
                    self.abandoned.note(arrival.cost);
                    self.states.truncate(start);
                }
            }
        }
        None
    }
}

impl Search for Blind<'_> {
    fn step(&mut self) -> Result<Option<Verdict>, Limit> {
        // Narrow states get their own copies of the code, with no loops over words.
        match self.model.width {
            1 => self.step_with(1),
            2 => self.step_with(2),
            3 => self.step_with(3),
            4 => self.step_with(4),
            width => self.step_with(width),
        }
    }

    fn work(&self) -> Work {
        self.work
    }

    fn progress(&self) -> Progress {
        let memory = self.store.bytes() + self.open.bytes() + 8 * self.states.capacity();
        Progress { states: self.store.len(), lower_bound: self.lower_bound, memory }
    }
}
