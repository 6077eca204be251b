//! A* that puts off computing its heuristic.
//!
//! A new state enters the open list with a bound inherited from its parent, and is evaluated only if it comes to the
//! front. The heuristic need not be consistent: a state that is reached more cheaply is opened again.

use super::open::Open;
use super::store::{Arrival, NodeId, ROOT, Store, Visit, hash};
use super::stubborn::Stubborn;
use super::{Abandoned, Search, Verdict};
use crate::model::{Model, OperatorId, Viewer};
use crate::options::{Progress, Work};
use crate::outcome::Limit;
use crate::relax::{HMax, LmCut, Record};

/// Never overestimates the cost of reaching the goal.
pub trait Heuristic {
    /// What it remembers of a state, to help with the state's successors.
    type Memo: Copy + Default;

    /// `None` for a dead end. `origin` is a predecessor's memo and the operator that leads from there.
    fn estimate(&mut self, view: &[u64], origin: (Self::Memo, OperatorId)) -> Option<(u64, Self::Memo)>;

    /// Replaces `bounds` with a quick estimate for the successor by each operator.
    fn bound_successors(&mut self, memo: Self::Memo, operators: &[OperatorId], bounds: &mut Vec<u64>);

    fn work(&self) -> Work;

    fn bytes(&self) -> usize {
        0
    }

    /// As [`Search::shrink`].
    fn shrink(&mut self) -> bool {
        false
    }
}

impl Heuristic for HMax {
    type Memo = ();

    fn estimate(&mut self, view: &[u64], _: ((), OperatorId)) -> Option<(u64, ())> {
        self.estimate(view).map(|estimate| (estimate, ()))
    }

    fn bound_successors(&mut self, (): (), operators: &[OperatorId], bounds: &mut Vec<u64>) {
        bounds.resize(operators.len(), 0);
    }

    fn work(&self) -> Work {
        self.work
    }
}

impl Heuristic for LmCut {
    type Memo = Record;

    fn estimate(&mut self, view: &[u64], origin: (Record, OperatorId)) -> Option<(u64, Record)> {
        self.estimate(view, origin)
    }

    fn bound_successors(&mut self, record: Record, operators: &[OperatorId], bounds: &mut Vec<u64>) {
        self.bound_successors(record, operators, bounds);
    }

    fn work(&self) -> Work {
        self.hmax.work
    }

    fn bytes(&self) -> usize {
        // Growing a list holds two copies of it for a moment.
        2 * self.cache.bytes()
    }

    fn shrink(&mut self) -> bool {
        self.cache.shrink()
    }
}

const DEAD_END: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct Knowledge<Memo> {
    /// The best lower bound on the cost from here to the goal.
    to_go: u64,
    /// Set once the state is evaluated.
    memo: Option<Memo>,
}

pub struct AStar<'m, H: Heuristic> {
    model: &'m Model<'m>,
    heuristic: H,
    stubborn: Option<Stubborn<'m>>,
    store: Store,
    /// By node.
    known: Vec<Knowledge<H::Memo>>,
    /// By estimated cost of a plan, then estimated cost to go. An entry is stale once its node is reached more cheaply.
    open: Open<(u64, u64), NodeId>,
    lower_bound: u64,
    abandoned: Abandoned,
    work: Work,
    viewer: Viewer,
    state: Vec<u64>,
    successor: Vec<u64>,
    operators: Vec<OperatorId>,
    bounds: Vec<u64>,
}

impl<'m, H: Heuristic> AStar<'m, H> {
    pub fn new(model: &'m Model, heuristic: H, max_states: usize) -> Result<Self, Limit> {
        let state = model.initial_state();
        let mut open = Open::new();
        open.push((0, 0), ROOT);
        Ok(Self {
            model,
            heuristic,
            stubborn: Stubborn::new(model.ground),
            store: Store::new(&state, max_states)?,
            known: vec![Knowledge { to_go: 0, memo: None }],
            open,
            lower_bound: 0,
            abandoned: Abandoned::default(),
            work: 0,
            viewer: Viewer::default(),
            successor: state.clone(),
            state,
            operators: Vec::new(),
            bounds: Vec::new(),
        })
    }
}

impl<H: Heuristic> Search for AStar<'_, H> {
    fn step(&mut self) -> Result<Option<Verdict>, Limit> {
        let model = self.model;
        let Some(((bound, queued_to_go), node)) = self.open.pop_newest() else { return self.abandoned.no_plan() };
        self.work += 60;
        let Arrival { cost, parent, operator } = self.store.arrival(node);
        if cost + queued_to_go != bound {
            return Ok(None);
        }
        self.lower_bound = self.lower_bound.max(bound);
        self.state.copy_from_slice(self.store.get(node, model.width).1);
        let view = model.view(&self.state, &mut self.viewer);
        if model.is_goal(view) {
            return self.abandoned.cheapest_plan(&self.store, node);
        }

        let origin = (self.known[parent as usize].memo.unwrap_or_default(), operator);
        let known = &mut self.known[node as usize];
        if known.memo.is_none() && known.to_go == queued_to_go {
            let (estimate, memo) = self.heuristic.estimate(view, origin).unwrap_or((DEAD_END, H::Memo::default()));
            *known = Knowledge { to_go: known.to_go.max(estimate), memo: Some(memo) };
        }
        let Knowledge { to_go, memo } = *known;
        if to_go > queued_to_go {
            if to_go != DEAD_END {
                self.open.push((cost + to_go, to_go), node);
            }
            return Ok(None);
        }

        self.work += model.applicable(view, &mut self.operators);
        if let Some(stubborn) = &mut self.stubborn {
            self.work += stubborn.prune(view, &mut self.operators);
        }
        self.heuristic.bound_successors(memo.unwrap_or_default(), &self.operators, &mut self.bounds);
        self.known.try_reserve(self.operators.len()).map_err(|_| Limit::Memory)?;
        for (&operator, &inherited) in self.operators.iter().zip(&self.bounds) {
            self.work += 60 + 2 * model.width as Work;
            let step = u64::from(model.costs[operator as usize]);
            let arrival = Arrival { cost: cost + step, parent: node, operator };
            self.successor.copy_from_slice(&self.state);
            if model.apply(operator, view, &mut self.successor).is_err() {
                self.abandoned.note(arrival.cost);
                continue;
            }
            let (child, visit) = self.store.visit(&self.successor, hash(&self.successor), arrival)?;
            if visit == Visit::First {
                self.known.push(Knowledge { to_go: 0, memo: None });
            }
            let known = &mut self.known[child as usize];
            known.to_go = known.to_go.max(inherited).max(to_go.saturating_sub(step));
            if visit != Visit::NoCheaper && known.to_go != DEAD_END {
                self.open.push((arrival.cost + known.to_go, known.to_go), child);
            }
        }
        Ok(None)
    }

    fn work(&self) -> Work {
        self.work + self.heuristic.work()
    }

    fn shrink(&mut self) -> bool {
        self.heuristic.shrink()
    }

    fn progress(&self) -> Progress {
        let memory = self.store.bytes() + self.open.bytes() + 2 * size_of_val(&self.known[..]) + self.heuristic.bytes();
        Progress { states: self.store.len(), lower_bound: self.lower_bound, memory }
    }
}
