//! Searches for a plan, and gives the result in each of the forms that a script can ask for.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use pat_compiler::rules::Literal;
use pat_planner::{Limit, Notation, Options, Outcome, Place, Plan, Step, Task, TaskError};

use super::gather::{Poll, Problem};
use super::notation::Names;
use super::{Domain, Request};
use crate::budget;
use crate::error::{Fault, Result, fail, suggestion};
use crate::value::{List, Set, Value};
use crate::world::World;
use crate::world::logic::{CONTRACT_HOLDS, values};

/// Enough for a join over the most variables that an action can have.
const PLANNER_STACK: usize = 4 << 20;
/// What the work between two of an engine's polls counts as against a step budget.
const STEPS_PER_POLL: u64 = 30_000;

impl World {
    /// The steps of a cheapest plan; none if there is no plan.
    pub fn plan(&mut self, request: &Request) -> Result<List> {
        self.search(request, |world, problem, outcome| {
            Ok(world.steps_or_stop(problem, request, outcome)?.unwrap_or_default())
        })
    }

    /// The same for a named goal, but having no plan is an error that says why.
    pub fn pursue(&mut self, name: &str) -> Result<List> {
        let domain = self.domain();
        let Some(request) = domain.goals.get(name) else {
            fail!("there is no goal `{name}`{}", suggestion(name, domain.goals.keys().map(String::as_str)));
        };
        self.search(request, |world, problem, outcome| match world.steps_or_stop(problem, request, outcome)? {
            Some(steps) => Ok(steps),
            None => fail!("no plan reaches the goal `{name}`:\n  {}", world.reasons(problem, request)?.join("\n  ")),
        })
    }

    /// Lines that say why there is no plan; none if there is one.
    pub fn why_no_plan(&mut self, request: &Request) -> Result<Vec<String>> {
        self.search(request, |world, problem, outcome| match world.steps_or_stop(problem, request, outcome)? {
            Some(_) => Ok(Vec::new()),
            None => world.reasons(problem, request),
        })
    }

    /// `[steps, facts, fluents, status, cost]`, and then, if they are wanted, `[facts, fluents]` after each step.
    pub fn plan_with_state(&mut self, request: &Request) -> Result<Vec<Value>> {
        self.search(request, |world, problem, outcome| {
            let names = world.names(problem);
            let (status, mut state, plan) = match outcome {
                Outcome::Plan(plan) => ("plan", State::stored(&names), plan),
                Outcome::GoalAlreadyHolds => ("goal_already_holds", State::stored(&names), Plan::default()),
                Outcome::NoPlan => ("no_plan_found", State::default(), Plan::default()),
                Outcome::Stopped(_) => ("limit_reached", State::default(), Plan::default()),
            };
            let mut states = List::new();
            for step in &plan.steps {
                state.apply(step, &names);
                states.extend(request.lists_states.then(|| state.to_values()));
                world.poll()?;
            }
            let steps = List::from_iter(plan.steps.iter().map(|step| names.step(step)));
            let [facts, fluents] = state.to_values();
            let mut result = vec![steps.into(), facts, fluents, status.into(), (plan.cost as i64).into()];
            result.extend(request.lists_states.then(|| states.into()));
            Ok(result)
        })
    }

    fn search<T>(
        &mut self,
        request: &Request,
        answer: impl FnOnce(&mut World, &Problem, Outcome) -> Result<T>,
    ) -> Result<T> {
        self.with_room(PLANNER_STACK, |world| {
            let domain = world.domain();
            let problem = world.pose_problem(&domain, request)?;
            let outcome = world.run_planner(&problem, request, pat_planner::plan)?;
            if outcome == Outcome::Stopped(Limit::Memory) && budget::room().is_some() {
                budget::overdraw();
                world.poll()?;
            }
            if outcome == Outcome::NoPlan {
                world.hint_at_variables(request.goal.iter().flat_map(Literal::atoms));
            }
            answer(world, &problem, outcome)
        })
    }

    fn pose_problem<'d>(&mut self, domain: &'d Domain, request: &'d Request) -> Result<Problem<'d>> {
        self.check_quoted_variables(domain.actions.iter().flat_map(|action| &action.quoted))?;
        let mut logic = self.take_logic();
        let problem = self.polled(|poll| Problem::new(&mut logic, domain, request, poll));
        self.logic = Some(logic);
        problem?
    }

    fn run_planner<T>(
        &mut self,
        problem: &Problem,
        request: &Request,
        job: fn(&Task, Options) -> std::result::Result<T, TaskError>,
    ) -> Result<T> {
        let (max_states, max_memory) = (Some(request.max_states), budget::room());
        let free_memory = Some(crate::hosts::free_memory as fn() -> usize);
        let result = self.polled(|poll| {
            job(
                &problem.task,
                Options { max_states, max_memory, free_memory, poll: Some(&mut |_| poll()), ..Options::default() },
            )
        })?;
        result.map_err(|error| self.names(problem).error(error))
    }

    /// Lends an engine the world's poll. If that stops the engine, the reason takes the place of its result.
    fn polled<T>(&mut self, work: impl FnOnce(Poll) -> T) -> Result<T> {
        let mut verdict = Ok(());
        let result = work(&mut || {
            verdict = self.spend(STEPS_PER_POLL);
            if verdict.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        verdict.map(|()| result)
    }

    fn names<'a>(&'a self, problem: &'a Problem) -> Names<'a> {
        Names { problem, logic: self.logic.as_ref().expect("posing a problem makes the store") }
    }

    /// `None` if there is no plan. With no verdict the program ends, lest it take that for having no plan.
    fn steps_or_stop(&self, problem: &Problem, request: &Request, outcome: Outcome) -> Result<Option<List>> {
        let limit = match outcome {
            Outcome::Plan(plan) => {
                return Ok(Some(plan.steps.iter().map(|step| self.names(problem).step(step)).collect()));
            }
            Outcome::GoalAlreadyHolds => return Ok(Some(List::new())),
            Outcome::NoPlan => return Ok(None),
            Outcome::Stopped(Limit::States) => format!("its limit of {} states", request.max_states),
            Outcome::Stopped(Limit::Memory) => "its limit on memory".to_owned(),
            Outcome::Stopped(Limit::Overflow) => "a step that takes a fluent beyond 64 bits".to_owned(),
            Outcome::Stopped(Limit::Interrupted) => unreachable!("`polled` gives the world's own reason"),
        };
        let names = self.names(problem);
        let pat_planner::Condition::And(parts) = &problem.task.goal else { unreachable!("a goal is a conjunction") };
        let goal = Vec::from_iter(parts.iter().map(|part| names.describe(part, Place::Goal))).join(", ");
        let hint = "plan_with_state takes a `max_states`, and gives \"limit_reached\" instead";
        Err(Fault::NoVerdict(format!("the search for {goal} stopped, with no verdict, at {limit}; {hint}")).into())
    }

    fn reasons(&mut self, problem: &Problem, request: &Request) -> Result<Vec<String>> {
        let obstacles = self.run_planner(problem, request, pat_planner::explain)?;
        Ok(pat_planner::word_obstacles(&obstacles, &self.names(problem)))
    }
}

/// All the stored facts and fluents, of which a task has only those that matter to it.
#[derive(Default)]
struct State<'a> {
    facts: Set,
    fluents: BTreeMap<&'a str, i64>,
}

impl<'a> State<'a> {
    fn stored(Names { problem, logic }: &Names<'a>) -> Self {
        let predicates = logic.predicates().filter(|predicate| predicate.name != CONTRACT_HOLDS);
        State {
            facts: predicates
                .flat_map(|predicate| logic.facts(predicate.name))
                .map(|fact| values::from_atom(&fact))
                .collect(),
            fluents: problem.domain.fluents.iter().map(|(name, &value)| (&**name, value)).collect(),
        }
    }

    fn apply(&mut self, step: &Step, names: &Names<'a>) {
        step.deleted.iter().for_each(|fact| self.facts.remove(&names.fact(fact)));
        self.facts.extend(step.added.iter().map(|fact| names.fact(fact)));
        let fluents = &names.problem.symbols.fluents;
        self.fluents.extend(step.fluents.iter().map(|&(fluent, value)| (fluents[fluent.0 as usize], value)));
    }

    /// The sorted atoms, and the sorted `[name, value]` pairs.
    fn to_values(&self) -> [Value; 2] {
        let fluents = self.fluents.iter().map(|(&name, &value)| [Value::from(name), value.into()]);
        [List::from_iter(self.facts.iter().cloned()).into(), List::from_iter(fluents).into()]
    }
}
