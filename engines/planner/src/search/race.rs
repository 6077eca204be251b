//! Chooses among the optimal searches by letting them take turns.
//!
//! Neither blind nor informed search is better everywhere: a heuristic costs some tens of times as much for each state,
//! and may spare nearly every state or nearly none. So both run until one finishes, but the one that is falling behind
//! gets less. Turns are measured in counted work, so the same search wins on every run.

use super::astar::AStar;
use super::blind::Blind;
use super::{Search, TURN, Verdict, finish};
use crate::model::{Model, Viewer};
use crate::options::{Meter, Work};
use crate::outcome::Limit;
use crate::relax::{HMax, LmCut};

/// Blind search is a contender while it could draw level within this many doublings of its work.
const CLOSE: f64 = 3.0;

/// The memory that it may take while it is not.
const OUTSIDER_MEMORY: usize = 1 << 30;

pub fn run(model: &Model, meter: &mut Meter) -> Result<Verdict, Limit> {
    let mut informed = informed_search(model, meter.max_states)?;
    match take_turns(Blind::new(model, meter.max_states)?, &mut *informed, meter)? {
        Some(verdict) => Ok(verdict),
        None => finish(&mut *informed, meter),
    }
}

/// LM-cut charges an operator once for all its conditional effects, which can leave it no better than h^max.
fn informed_search<'m>(model: &'m Model, max_states: usize) -> Result<Box<dyn Search + 'm>, Limit> {
    let mut lmcut = LmCut::new(model.ground);
    if model.ground.operators.iter().any(|operator| !operator.conditionals.is_empty()) {
        let (state, mut viewer, mut hmax) = (model.initial_state(), Viewer::default(), HMax::new(model.ground));
        let view = model.view(&state, &mut viewer);
        if hmax.estimate(view) >= lmcut.estimate(view, Default::default()).map(|(estimate, _)| estimate) {
            return Ok(Box::new(AStar::new(model, hmax, max_states)?));
        }
    }
    Ok(Box::new(AStar::new(model, lmcut, max_states)?))
}

/// `None` if blind search runs out of room first.
fn take_turns(mut blind: Blind, informed: &mut dyn Search, meter: &mut Meter) -> Result<Option<Verdict>, Limit> {
    let mut history = History::default();
    // The work up to which each search may go on. A step can overshoot it.
    let (mut blind_allowance, mut informed_allowance) = (0, 0);
    loop {
        history.note(blind.work(), blind.progress().lower_bound);
        let doublings = history.doublings_to(informed.progress().lower_bound);
        if doublings >= CLOSE && blind.progress().memory > OUTSIDER_MEMORY {
            return Ok(None);
        }
        let (blind_turn, informed_turn) = turns(doublings);
        blind_allowance += blind_turn;
        informed_allowance += informed_turn;
        if let Some(verdict) = informed.advance(informed_allowance, blind.progress(), meter)? {
            return Ok(Some(verdict));
        }
        match blind.advance(blind_allowance, informed.progress(), meter) {
            Ok(None) if meter.has_room_for(blind.progress().memory + informed.progress().memory) => {}
            Ok(None) | Err(Limit::States | Limit::Memory) => return Ok(None),
            settled => return settled,
        }
    }
}

/// The turns of blind and informed search, given how often the first must double its work to draw level.
fn turns(doublings: f64) -> (Work, Work) {
    match doublings {
        ..-1.5 => (TURN, TURN / 4),
        ..CLOSE => (TURN, TURN),
        ..12.0 => (TURN / 2, TURN),
        _ => (TURN / 8, TURN),
    }
}

/// The work at which blind search reached each of its lower bounds.
#[derive(Default)]
struct History(Vec<(Work, u64)>);

impl History {
    fn note(&mut self, work: Work, bound: u64) {
        if bound > self.0.last().map_or(0, |last| last.1) {
            self.0.push((work, bound));
        }
    }

    /// Supposes that each doubling of the work goes on raising the bound as much as the last two did.
    fn doublings_to(&self, target: u64) -> f64 {
        let Some(&(work, bound)) = self.0.last() else { return 0.0 };
        let Some(&(earlier_work, earlier_bound)) = self.0[..self.0.partition_point(|entry| entry.0 <= work / 4)].last()
        else {
            return 0.0;
        };
        let doublings = (work / earlier_work).ilog2();
        f64::from(doublings) * (target as f64 - bound as f64) / (bound - earlier_bound) as f64
    }
}
