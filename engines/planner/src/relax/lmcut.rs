//! The LM-cut heuristic, computed incrementally.
//!
//! A landmark is a set of operators of which every plan uses one. LM-cut finds one, counts the cost of its cheapest
//! member, takes that much off the cost of each member, and repeats until h^max says that the goal is free.
//!
//! A state's landmarks also hold for its successor, except those that contain the operator between them. So the
//! successor starts with these paid for, and usually has only one or two left to find.

use super::hmax::HMax;
use super::landmarks::{LandmarkId, Landmarks, Record};
use super::{FactId, UnitId};
use crate::ground::Ground;
use crate::lists::Lists;
use crate::model::OperatorId;
use crate::options::Work;

/// An estimate stops cutting after this much work, and adds h^max for the rest. Its successors carry on from there.
const MAX_WORK: Work = 10_000_000;

pub struct LmCut {
    /// Its costs are what the landmarks so far have left of `full_costs`.
    pub hmax: HMax,
    full_costs: Vec<u32>,
    pub cache: Landmarks,
    /// By fact, and by operator.
    given_by: Lists<UnitId>,
    units: Lists<UnitId>,
    /// The facts from which the goal is free.
    zone: Vec<FactId>,
    in_zone: Vec<bool>,
    /// The units that lead into the zone at a cost.
    border: Vec<UnitId>,
    /// A cost, then operators.
    cut: Vec<u32>,
    in_cut: Vec<bool>,
    found: Vec<LandmarkId>,
}

impl LmCut {
    pub fn new(ground: &Ground) -> Self {
        let hmax = HMax::new(ground);
        let relaxation = &hmax.relaxation;
        Self {
            full_costs: hmax.costs.clone(),
            cache: Landmarks::new(),
            given_by: relaxation.gives.inverted(relaxation.fact_count()),
            units: Lists::grouped(hmax.costs.len(), relaxation.owners.iter().copied().zip(0..)),
            zone: Vec::new(),
            in_zone: vec![false; relaxation.fact_count()],
            border: Vec::new(),
            cut: Vec::new(),
            in_cut: vec![false; hmax.costs.len()],
            found: Vec::new(),
            hmax,
        }
    }

    /// A lower bound on the cost of a plan from a state, and its landmarks; or `None` if there is no plan.
    ///
    /// `origin` is the record of a predecessor, and the operator that leads from there.
    pub fn estimate(&mut self, view: &[u64], origin: (Record, OperatorId)) -> Option<(u64, Record)> {
        self.cache.make_room();
        let mut total = self.inherit(origin);
        self.hmax.explore(view, 0);
        let deadline = self.hmax.work + MAX_WORK;
        while self.hmax.goal_level()? > 0 && self.hmax.work < deadline {
            total += u64::from(self.cut_once());
        }
        total += u64::from(self.hmax.goal_level()?);
        Some((total << self.hmax.shift, self.cache.record(&self.found)))
    }

    /// Sets each of `bounds` to the worth of the landmarks in `record` that survive the operator in the same place.
    pub fn bound_successors(&mut self, record: Record, operators: &[OperatorId], bounds: &mut Vec<u64>) {
        let total = self.inherit((record, OperatorId::MAX));
        let lost = |operator: usize| u64::from(self.full_costs[operator] - self.hmax.costs[operator]);
        bounds.clear();
        bounds.extend(operators.iter().map(|&operator| (total - lost(operator as usize)) << self.hmax.shift));
    }

    /// Pays for the landmarks that do not contain `applied`, and returns their worth.
    fn inherit(&mut self, (record, applied): (Record, OperatorId)) -> u64 {
        let costs = &mut self.hmax.costs[..];
        costs.copy_from_slice(&self.full_costs);
        self.found.clear();
        let mut total = 0;
        for (id, cost, operators) in self.cache.of(record) {
            self.hmax.work += 8 + operators.len() as Work;
            if !operators.contains(&applied) {
                operators.iter().for_each(|&operator| costs[operator as usize] -= cost);
                self.found.push(id);
                total += u64::from(cost);
            }
        }
        total
    }

    /// Finds and pays for one more landmark, and returns its cost.
    fn cut_once(&mut self) -> u32 {
        self.mark_zone();
        let hmax = &mut self.hmax;
        self.cut.clear();
        self.cut.push(u32::MAX);
        for &unit in &self.border {
            let operator = hmax.relaxation.owners[unit as usize];
            if !hmax.relaxation.needs_any(unit, &self.in_zone)
                && !std::mem::replace(&mut self.in_cut[operator as usize], true)
            {
                self.cut[0] = self.cut[0].min(hmax.costs[operator as usize]);
                self.cut.push(operator);
            }
        }
        self.zone.drain(..).for_each(|fact| self.in_zone[fact as usize] = false);
        let (cost, operators) = (self.cut[0], &self.cut[1..]);
        for &operator in operators {
            hmax.costs[operator as usize] -= cost;
            self.in_cut[operator as usize] = false;
        }
        hmax.lower(operators.iter().flat_map(|&operator| &self.units[operator]).copied());
        self.found.push(self.cache.intern(&self.cut));
        cost
    }

    /// Works back from the goal through free units and their supporters. No fact of the state is met, since the goal
    /// is not free. So a plan enters the zone by a unit that needs nothing in it, and every such unit has a cost.
    fn mark_zone(&mut self) {
        let hmax = &mut self.hmax;
        self.border.clear();
        self.zone.push(hmax.relaxation.goal);
        self.in_zone[hmax.relaxation.goal as usize] = true;
        let mut next = 0;
        while let Some(&fact) = self.zone.get(next) {
            next += 1;
            hmax.work += 10 + 5 * self.given_by[fact].len() as Work;
            for &unit in &self.given_by[fact] {
                let Some(supporter) = hmax.supporter(unit) else { continue };
                if hmax.costs[hmax.relaxation.owners[unit as usize] as usize] > 0 {
                    self.border.push(unit);
                } else if !hmax.relaxation.needs_any(unit, &self.in_zone) {
                    self.in_zone[supporter as usize] = true;
                    self.zone.push(supporter);
                }
            }
        }
    }
}
