//! Greedy best-first search with the FF heuristic, for any plan at all.
//!
//! A successor is queued under its parent's estimate, and built only when it is taken. Those that the relaxed plan
//! prefers also enter a second queue, which gets half the turns, and a long run of them after each improvement.
//! In both, the successors of a novel state go first: one with a true proposition that no earlier state with the same
//! estimate had. That leads the search off plateaus.

use super::open::Open;
use super::store::{Arrival, NodeId, ROOT, Store, Visit, hash};
use super::{Abandoned, Search, Verdict};
use crate::model::{Model, OperatorId, Viewer};
use crate::options::{Progress, Work};
use crate::outcome::Limit;
use crate::relax::Ff;
use std::collections::BTreeMap;

const TURNS_PER_IMPROVEMENT: i64 = 1000;

/// Successors not yet built, by whether their parent lacks novelty, then by its estimate.
type Queue = Open<(bool, u64), (NodeId, OperatorId)>;

pub struct Greedy<'m> {
    model: &'m Model<'m>,
    ff: Ff,
    store: Store,
    all: Queue,
    preferred: Queue,
    /// The turns that `preferred` is owed.
    credit: i64,
    best_estimate: u64,
    /// For each estimate, the union of the bits of the states that had it.
    seen: BTreeMap<u64, Vec<u64>>,
    /// A new node, whose state is `state`, that is still to be expanded.
    fresh: Option<NodeId>,
    abandoned: Abandoned,
    work: Work,
    viewer: Viewer,
    state: Vec<u64>,
    operators: Vec<OperatorId>,
}

impl<'m> Greedy<'m> {
    pub fn new(model: &'m Model, max_states: usize) -> Result<Self, Limit> {
        let state = model.initial_state();
        Ok(Self {
            model,
            ff: Ff::new(model.ground),
            store: Store::new(&state, max_states)?,
            all: Open::new(),
            preferred: Open::new(),
            credit: 0,
            best_estimate: u64::MAX,
            seen: BTreeMap::new(),
            fresh: Some(ROOT),
            abandoned: Abandoned::default(),
            work: 0,
            viewer: Viewer::default(),
            state,
            operators: Vec::new(),
        })
    }

    /// Queues the successors of a new node, unless it is a goal.
    fn expand(&mut self, node: NodeId) -> Option<Verdict> {
        let view = self.model.view(&self.state, &mut self.viewer);
        if self.model.is_goal(view) {
            return Some(Some(self.store.path_to(node)));
        }
        let estimate = self.ff.estimate(view)?;
        if estimate < self.best_estimate {
            self.best_estimate = estimate;
            self.credit += TURNS_PER_IMPROVEMENT;
        }
        let mut familiar = true;
        let seen = self.seen.entry(estimate).or_insert_with(|| vec![0; self.model.bit_words]);
        for (seen, word) in seen.iter_mut().zip(&self.state) {
            familiar &= word & !*seen == 0;
            *seen |= word;
        }
        self.work += self.model.applicable(view, &mut self.operators);
        for &operator in &self.operators {
            self.all.push((familiar, estimate), (node, operator));
            if self.ff.prefers(operator) {
                self.preferred.push((familiar, estimate), (node, operator));
            }
        }
        None
    }
}

impl Search for Greedy<'_> {
    fn step(&mut self) -> Result<Option<Verdict>, Limit> {
        self.work += 100 + self.model.view_work + 2 * self.model.width as Work;
        if let Some(node) = self.fresh.take() {
            return Ok(self.expand(node));
        }
        let prefer = self.credit >= 0 && !self.preferred.is_empty();
        self.credit += if prefer { -1 } else { 1 };
        let queue = if prefer { &mut self.preferred } else { &mut self.all };
        let Some((_, (parent, operator))) = queue.pop_oldest() else { return self.abandoned.no_plan() };

        let (cost, state) = self.store.get(parent, self.model.width);
        let arrival = Arrival { cost: cost + u64::from(self.model.costs[operator as usize]), parent, operator };
        self.state.copy_from_slice(state);
        if self.model.apply(operator, self.model.view(state, &mut self.viewer), &mut self.state).is_err() {
            self.abandoned.note(arrival.cost);
        } else if let (node, Visit::First) = self.store.visit(&self.state, hash(&self.state), arrival)? {
            self.fresh = Some(node);
        }
        Ok(None)
    }

    fn work(&self) -> Work {
        self.work + self.ff.work
    }

    fn progress(&self) -> Progress {
        let memory = self.store.bytes() + self.all.bytes() + self.preferred.bytes();
        Progress { states: self.store.len(), lower_bound: 0, memory }
    }
}
