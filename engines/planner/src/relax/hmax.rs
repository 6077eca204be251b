//! The h^max heuristic: a fact costs its cheapest unit, and a unit costs its operator plus its dearest need.

use super::queue::Queue;
use super::{FactId, Relaxation, UNREACHED, UnitId};
use crate::ground::{Ground, Literal};
use crate::options::Work;

pub struct HMax {
    pub(super) relaxation: Relaxation,
    /// By operator. Costs are rounded down by `shift` bits, so that no level overflows.
    pub(super) costs: Vec<u32>,
    pub(super) shift: u32,
    /// The cost of each fact.
    pub(super) levels: Vec<u32>,
    /// By unit: how many needs are not reached, and the dearest one once all are.
    missing: Vec<u32>,
    supporters: Vec<FactId>,
    inputs: Vec<Literal>,
    queue: Queue,
    pub work: Work,
}

impl HMax {
    pub fn new(ground: &Ground) -> Self {
        let relaxation = Relaxation::lean(ground);
        let dearest = ground.operators.iter().map(|operator| u64::from(operator.cost)).max().unwrap_or(0);
        let shift = (u64::BITS - (dearest * relaxation.fact_count() as u64).leading_zeros()).saturating_sub(31);
        let costs = ground.operators.iter().map(|operator| (u64::from(operator.cost) >> shift) as u32);
        Self {
            costs: costs.chain([0]).collect(),
            shift,
            levels: vec![UNREACHED; relaxation.fact_count()],
            missing: relaxation.need_counts.clone(),
            supporters: vec![0; relaxation.needs.len()],
            inputs: relaxation.inputs(),
            queue: Queue::new(),
            work: 0,
            relaxation,
        }
    }

    /// A lower bound on the cost of a plan from this state, or `None` if there is no plan.
    pub fn estimate(&mut self, view: &[u64]) -> Option<u64> {
        self.explore(view, UNREACHED);
        self.goal_level().map(|level| u64::from(level) << self.shift)
    }

    pub(super) fn goal_level(&self) -> Option<u32> {
        Some(self.levels[self.relaxation.goal as usize]).filter(|&level| level != UNREACHED)
    }

    /// The dearest need of a unit that is reached.
    #[inline(always)]
    pub(super) fn supporter(&self, unit: UnitId) -> Option<FactId> {
        (self.missing[unit as usize] == 0).then(|| self.supporters[unit as usize])
    }

    /// Finds every level, unless the goal turns out to cost at most `enough`.
    pub(super) fn explore(&mut self, view: &[u64], enough: u32) {
        let Self { relaxation, queue, .. } = self;
        let (levels, missing, supporters) = (&mut self.levels[..], &mut self.missing[..], &mut self.supporters[..]);
        levels.fill(UNREACHED);
        missing.copy_from_slice(&relaxation.need_counts);
        queue.clear();
        let given = self.inputs.iter().filter(|input| input.holds(view)).map(|input| input.0);
        for fact in std::iter::once(relaxation.always).chain(given) {
            levels[fact as usize] = 0;
            queue.push(0, fact);
        }
        let mut work = 2 * self.inputs.len();
        while let Some((level, fact)) = queue.pop() {
            if levels[fact as usize] < level {
                continue;
            }
            if fact == relaxation.goal && level <= enough {
                break;
            }
            let units = &relaxation.needed_by[fact];
            work += 12 + 2 * units.len();
            for &unit in units {
                missing[unit as usize] -= 1;
                if missing[unit as usize] == 0 {
                    supporters[unit as usize] = fact;
                    let cost = self.costs[relaxation.owners[unit as usize] as usize];
                    offer(&relaxation.gives[unit], level + cost, levels, queue);
                }
            }
        }
        self.work += work as Work;
    }

    /// Brings a full exploration up to date after the costs of `units` have fallen.
    pub(super) fn lower(&mut self, units: impl Iterator<Item = UnitId>) {
        let Self { relaxation, queue, .. } = self;
        let (levels, missing, supporters) = (&mut self.levels[..], &self.missing[..], &mut self.supporters[..]);
        queue.clear();
        let mut work = 0;
        let mut revise = |unit: UnitId, supporter: &mut FactId, levels: &mut [u32], queue: &mut Queue| {
            let mut dearest = levels[*supporter as usize];
            for &need in &relaxation.needs[unit] {
                if levels[need as usize] >= dearest {
                    (*supporter, dearest) = (need, levels[need as usize]);
                }
            }
            let cost = self.costs[relaxation.owners[unit as usize] as usize];
            offer(&relaxation.gives[unit], dearest + cost, levels, queue);
            work += 15;
        };
        for unit in units.filter(|&unit| missing[unit as usize] == 0) {
            revise(unit, &mut supporters[unit as usize], levels, queue);
        }
        while let Some((level, fact)) = queue.pop() {
            if levels[fact as usize] < level {
                continue;
            }
            let units = &relaxation.needed_by[fact];
            self.work += 10 + units.len() as Work;
            for &unit in units {
                if supporters[unit as usize] == fact && missing[unit as usize] == 0 {
                    revise(unit, &mut supporters[unit as usize], levels, queue);
                }
            }
        }
        self.work += work;
    }
}

#[inline(always)]
fn offer(facts: &[FactId], level: u32, levels: &mut [u32], queue: &mut Queue) {
    for &fact in facts {
        if level < levels[fact as usize] {
            levels[fact as usize] = level;
            queue.push(level, fact);
        }
    }
}
