//! Reads a PDDL domain and problem into a task for [`pat_planner`].
//!
//! It takes typing, equality, negative preconditions, ADL, derived predicates and whole-number action costs. Any other
//! feature is an error that names it.
//!
//! ```
//! use pat_planner::{Options, Outcome, plan};
//!
//! let domain = "(define (domain doors) (:predicates (shut ?door))
//!                 (:action push :parameters (?door) :precondition (shut ?door) :effect (not (shut ?door))))";
//! let problem = "(define (problem home) (:domain doors) (:objects front)
//!                  (:init (shut front)) (:goal (not (shut front))))";
//! let problem = pat_pddl::read(domain, problem)?;
//! let Ok(Outcome::Plan(found)) = plan(&problem.task, Options::default()) else { panic!("there is a plan") };
//! assert_eq!(problem.describe_step(&found.steps[0]), "(push front)");
//! # Ok::<(), pat_pddl::Error>(())
//! ```

mod definition;
mod describe;
mod error;
mod formula;
mod problem;
mod schema;
mod symbols;
mod syntax;

pub use error::{Error, File, Kind, Location, Mistake};
pub use syntax::MAX_DEPTH;

use definition::Definition;
use pat_planner::Task;
use schema::{Label, Metric};
use symbols::Symbols;

/// A task, and the names that its ids stand for.
#[derive(Debug)]
pub struct Problem {
    pub task: Task,
    /// Whether the problem minimises `total-cost`. If not, every step costs 1.
    pub has_metric: bool,
    symbols: Symbols,
    actions: Vec<Label>,
    rules: Vec<Label>,
    goal: Label,
}

/// Reads the texts of the two files.
pub fn read(domain: &str, problem: &str) -> Result<Problem, Error> {
    let domain = syntax::parse(domain, File::Domain)?;
    let domain = Definition::new(&domain)?;
    let problem = syntax::parse(problem, File::Problem)?;
    let problem = Definition::new(&problem)?;
    problem::check_domain(&problem, &domain)?;

    let mut symbols = Symbols::declared_in(&domain, &problem)?;
    let mut metric = problem::metric(&problem)?;
    let actions = domain.all(":action").map(|form| schema::action(form, &mut symbols, &mut metric));
    let (actions, action_labels) = actions.collect::<Result<_, _>>()?;
    let rules = domain.all(":derived").map(|form| schema::derived(form, &mut symbols));
    let (rules, rule_labels) = rules.collect::<Result<_, _>>()?;
    let mut facts = problem::initial_facts(&problem, &mut symbols, &metric)?;
    let (goal, goal_label) = problem::goal(&problem, &mut symbols)?;
    facts.extend(symbols.membership_facts());

    let problem = Problem {
        task: Task { actions, rules, facts, goal, integers: symbols.numbers().collect(), ..Task::default() },
        has_metric: matches!(metric, Metric::TotalCost(_)),
        symbols,
        actions: action_labels,
        rules: rule_labels,
        goal: goal_label,
    };
    pat_planner::check(&problem.task).map_err(|error| problem.locate(error))?;
    Ok(problem)
}
