//! The searches. Each runs a little at a time, so that several can take turns.

mod astar;
mod blind;
mod greedy;
mod open;
mod race;
mod store;
mod stubborn;

use crate::ground::Ground;
use crate::model::{Model, OperatorId};
use crate::options::{Meter, Progress, Strategy, Work};
use crate::outcome::Limit;
use crate::relax::{HMax, LmCut};
use crate::simplify::{simplify, simplify_thoroughly, take_forced_steps};
use astar::AStar;
use blind::Blind;
use greedy::Greedy;
use store::{NodeId, Store};

/// The operators of a plan, or `None` if there is no plan.
type Verdict = Option<Vec<OperatorId>>;

/// The work that a search does between looks at the limits.
const TURN: Work = 200_000;

const SET_UP_PER_OPERATOR: Work = 2000;

/// Gives the instance behind each step of a plan, or `None` if there is no plan.
pub fn search(ground: &Ground, strategy: Strategy, meter: &mut Meter) -> Result<Option<Vec<u32>>, Limit> {
    let Some(mut ground) = simplify(ground, meter)? else { return Ok(None) };
    let max_states = meter.max_states;
    if strategy == Strategy::Optimal {
        // A short blind search settles a task with few states sooner than anything else could be set up.
        let work = TURN + SET_UP_PER_OPERATOR * ground.operators.len() as Work;
        match run_for(work, &mut Blind::new(&Model::new(&ground), max_states)?, meter) {
            Ok(Some(verdict)) => return Ok(instances(&ground, verdict)),
            Err(Limit::Interrupted) => return Err(Limit::Interrupted),
            Ok(None) | Err(_) => {}
        }
    }
    let forced = take_forced_steps(&mut ground);
    let Some(ground) = (if forced.is_empty() { Some(ground) } else { simplify(&ground, meter)? }) else {
        return Ok(None);
    };
    let Some(ground) = &simplify_thoroughly(ground, meter)? else { return Ok(None) };
    let model = &Model::new(ground);
    let verdict = match strategy {
        Strategy::Optimal => race::run(model, meter),
        Strategy::Blind => finish(&mut Blind::new(model, max_states)?, meter),
        Strategy::HMax => finish(&mut AStar::new(model, HMax::new(ground), max_states)?, meter),
        Strategy::LmCut => finish(&mut AStar::new(model, LmCut::new(ground), max_states)?, meter),
        Strategy::Fast => finish(&mut Greedy::new(model, max_states)?, meter),
    };
    Ok(instances(ground, verdict?).map(|rest| [forced, rest].concat()))
}

fn instances(ground: &Ground, verdict: Verdict) -> Option<Vec<u32>> {
    Some(verdict?.into_iter().map(|operator| ground.operators[operator as usize].instance).collect())
}

trait Search {
    /// Does a small piece of the search, and gives the verdict if that settles it.
    fn step(&mut self) -> Result<Option<Verdict>, Limit>;

    /// All the work done so far.
    fn work(&self) -> Work;

    fn progress(&self) -> Progress;

    /// Gives up some speed to free memory. False if it cannot.
    fn shrink(&mut self) -> bool {
        false
    }

    /// Goes on until its work reaches `until`. Reports its progress together with that of a `rival`.
    fn advance(&mut self, until: Work, rival: Progress, meter: &mut Meter) -> Result<Option<Verdict>, Limit> {
        let start = self.work();
        while self.work() < until {
            if let Some(verdict) = self.step()? {
                return Ok(Some(verdict));
            }
        }
        let own = self.progress();
        let progress = Progress {
            states: own.states + rival.states,
            lower_bound: own.lower_bound.max(rival.lower_bound),
            memory: own.memory + rival.memory,
        };
        meter.report(self.work() - start, progress)?;
        if meter.has_room_for(own.memory) || self.shrink() { Ok(None) } else { Err(Limit::Memory) }
    }
}

/// `None` if `work` is not enough.
fn run_for(work: Work, search: &mut dyn Search, meter: &mut Meter) -> Result<Option<Verdict>, Limit> {
    let mut verdict = None;
    while verdict.is_none() && search.work() < work {
        verdict = search.advance(work.min(search.work() + TURN), Progress::default(), meter)?;
    }
    Ok(verdict)
}

fn finish(search: &mut dyn Search, meter: &mut Meter) -> Result<Verdict, Limit> {
    run_for(Work::MAX, search, meter)?.ok_or(Limit::States)
}

/// The cost of the cheapest path that was abandoned because a fluent overflowed. No verdict holds beyond it.
#[derive(Clone, Copy, Default)]
struct Abandoned(Option<u64>);

impl Abandoned {
    fn note(&mut self, cost: u64) {
        self.0 = Some(self.0.map_or(cost, |known| known.min(cost)));
    }

    fn cheapest_plan(self, store: &Store, goal: NodeId) -> Result<Option<Verdict>, Limit> {
        match self.0 {
            Some(cost) if cost < store.arrival(goal).cost => Err(Limit::Overflow),
            _ => Ok(Some(Some(store.path_to(goal)))),
        }
    }

    fn no_plan(self) -> Result<Option<Verdict>, Limit> {
        if self.0.is_some() { Err(Limit::Overflow) } else { Ok(Some(None)) }
    }
}
