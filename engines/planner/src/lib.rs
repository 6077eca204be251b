//! Finds a cheapest plan for a [`Task`], or proves that there is none.
//!
//! ```
//! use pat_planner::*;
//!
//! let (at, road) = (Predicate(0), Predicate(1));
//! let (home, bridge, market) = (Object(0), Object(1), Object(2));
//! let (from, to) = (Term::Variable(Variable(0)), Term::Variable(Variable(1)));
//! let atom = |predicate, arguments: &[Term]| Atom { predicate, arguments: arguments.to_vec() };
//! let fact = |predicate, arguments: &[Object]| Fact { predicate, arguments: arguments.to_vec() };
//! let walk = Action {
//!     parameters: 2,
//!     precondition: Condition::And([atom(at, &[from]), atom(road, &[from, to])].map(Condition::Atom).into()),
//!     effects: vec![Effect { add: vec![atom(at, &[to])], delete: vec![atom(at, &[from])], ..Effect::default() }],
//!     cost: vec![Amount::Integer(2)],
//!     ..Action::default()
//! };
//! let task = Task {
//!     actions: vec![walk],
//!     facts: vec![fact(at, &[home]), fact(road, &[home, bridge]), fact(road, &[bridge, market])],
//!     goal: Condition::Atom(atom(at, &[Term::Object(market)])),
//!     ..Task::default()
//! };
//!
//! let Ok(Outcome::Plan(found)) = plan(&task, Options::default()) else { panic!("there is a plan") };
//! assert_eq!(found.cost, 4);
//! assert_eq!(found.steps[1].arguments, [bridge, market]);
//! assert!(found.final_state(&task).facts.contains(&fact(at, &[market])));
//! ```
//!
//! | Stage | Module |
//! |---|---|
//! | Check the variables | `scope` |
//! | Instantiate what is reachable | `ground` |
//! | Drop what cannot happen or cannot help | `simplify` |
//! | Pack states and index operators | `model` |
//! | Search, guided by the delete relaxation | `search`, `relax` |
//! | Work out each step's whole effect, or why there is no plan | `replay`, `explain`, `wording` |

mod explain;
mod ground;
mod lists;
mod model;
mod options;
mod outcome;
mod relax;
mod replay;
mod scope;
mod search;
mod simplify;
mod task;
mod wording;

pub use explain::{Blocker, Obstacle, explain};
pub use options::{Options, Poll, Progress, Strategy};
pub use outcome::{Fault, Limit, Outcome, Place, Plan, State, Step, TaskError};
pub use scope::MAX_VARIABLES;
pub use task::{
    Action, Amount, Atom, Comparison, Condition, Effect, Fact, Fluent, MAX_COST, Object, Operation, Predicate, Rule,
    Task, Term, Update, Variable,
};
pub use wording::{Notation, word_obstacles};

use ground::Grounder;
use options::Meter;
use outcome::Halt;

/// Plans for `task`. The same task and options always give the same plan, unless memory runs short.
pub fn plan(task: &Task, options: Options) -> Result<Outcome, TaskError> {
    match solve(task, options) {
        Ok(outcome) => Ok(outcome),
        Err(Halt::Limit(limit)) => Ok(Outcome::Stopped(limit)),
        Err(Halt::Error(error)) => Err(error),
    }
}

/// Finds the faults that show without grounding: all but those that depend on the values of variables.
pub fn check(task: &Task) -> Result<(), TaskError> {
    scope::check(task)?;
    ground::Roles::of(task).map(drop)
}

fn solve(task: &Task, options: Options) -> Result<Outcome, Halt> {
    let strategy = options.strategy;
    let mut grounder = Grounder::new(task, Meter::new(options))?;
    if !grounder.aim_at(&task.goal.conjuncts(), &mut vec![None; grounder.variables])? {
        return Ok(Outcome::NoPlan);
    }
    let Some(instances) = search::search(&grounder.ground, strategy, &mut grounder.meter)? else {
        return Ok(Outcome::NoPlan);
    };
    if instances.is_empty() {
        return Ok(Outcome::GoalAlreadyHolds);
    }
    Ok(Outcome::Plan(replay::replay(&grounder, &instances)?))
}
