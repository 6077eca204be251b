//! The FF heuristic: the length of a relaxed plan. It guides well, but it is no lower bound, and it ignores costs.

use super::queue::Queue;
use super::{FactId, Relaxation, UNREACHED, UnitId};
use crate::ground::{Ground, Literal};
use crate::model::OperatorId;
use crate::options::Work;

const NO_UNIT: UnitId = UnitId::MAX;

#[derive(Clone, Copy)]
struct Tally {
    missing: u32,
    /// One for an operator, plus the levels of the needs reached so far.
    sum: u32,
}

pub struct Ff {
    relaxation: Relaxation,
    inputs: Vec<Literal>,
    /// By unit.
    fresh_tallies: Vec<Tally>,
    tallies: Vec<Tally>,
    /// By fact: its additive cost, and the unit that gives it at that cost.
    levels: Vec<u32>,
    best: Vec<UnitId>,
    queue: Queue,
    pending: Vec<FactId>,
    /// By operator.
    in_plan: Vec<bool>,
    pub work: Work,
}

impl Ff {
    pub fn new(ground: &Ground) -> Self {
        let relaxation = Relaxation::lean(ground);
        let operators = ground.operators.len();
        let tallies: Vec<Tally> = (relaxation.need_counts.iter().zip(&relaxation.owners))
            .map(|(&missing, &owner)| Tally { missing, sum: u32::from((owner as usize) < operators) })
            .collect();
        Self {
            inputs: relaxation.inputs(),
            fresh_tallies: tallies.clone(),
            tallies,
            levels: vec![UNREACHED; relaxation.fact_count()],
            best: vec![NO_UNIT; relaxation.fact_count()],
            queue: Queue::new(),
            pending: Vec::new(),
            in_plan: vec![false; operators],
            work: 0,
            relaxation,
        }
    }

    /// `None` if there is no plan from this state.
    pub fn estimate(&mut self, view: &[u64]) -> Option<u64> {
        self.explore(view).then(|| self.extract_plan())
    }

    /// Whether the last relaxed plan uses `operator`.
    pub fn prefers(&self, operator: OperatorId) -> bool {
        self.in_plan[operator as usize]
    }

    fn explore(&mut self, view: &[u64]) -> bool {
        let Self { relaxation, queue, .. } = self;
        let (levels, best, tallies) = (&mut self.levels[..], &mut self.best[..], &mut self.tallies[..]);
        levels.fill(UNREACHED);
        tallies.copy_from_slice(&self.fresh_tallies);
        queue.clear();
        let given = self.inputs.iter().filter(|input| input.holds(view)).map(|input| input.0);
        for fact in std::iter::once(relaxation.always).chain(given) {
            (levels[fact as usize], best[fact as usize]) = (0, NO_UNIT);
            queue.push(0, fact);
        }
        self.work += (levels.len() + tallies.len()) as Work;
        while let Some((level, fact)) = queue.pop() {
            if fact == relaxation.goal {
                return true;
            }
            if levels[fact as usize] < level {
                continue;
            }
            let units = &relaxation.needed_by[fact];
            self.work += 12 + 3 * units.len() as Work;
            for &unit in units {
                let tally = &mut tallies[unit as usize];
                *tally = Tally { missing: tally.missing - 1, sum: (tally.sum + level).min(UNREACHED / 2) };
                if tally.missing > 0 {
                    continue;
                }
                for &given in &relaxation.gives[unit] {
                    if tally.sum < levels[given as usize] {
                        (levels[given as usize], best[given as usize]) = (tally.sum, unit);
                        queue.push(tally.sum, given);
                    }
                }
            }
        }
        false
    }

    fn extract_plan(&mut self) -> u64 {
        self.in_plan.fill(false);
        self.pending.push(self.relaxation.goal);
        let mut length = 0;
        while let Some(fact) = self.pending.pop() {
            let unit = std::mem::replace(&mut self.best[fact as usize], NO_UNIT);
            if unit != NO_UNIT {
                self.pending.extend_from_slice(&self.relaxation.needs[unit]);
                if let Some(used) = self.in_plan.get_mut(self.relaxation.owners[unit as usize] as usize) {
                    length += u64::from(!std::mem::replace(used, true));
                }
            }
        }
        length
    }
}
