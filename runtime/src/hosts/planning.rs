//! Hosts for actions, goals and plans.

use super::{Host, host};
use crate::error::Result;
use crate::value::{List, Text, Value};
use crate::world::World;
use crate::world::planning::{Definition, Request};

pub const HOSTS: &[Host] = &[
    host!(action_add(name, pre, add, delete, cost), "Adds an action. Its deletes apply before its adds."),
    host!(
        action_add_numeric(name, pre, conditions, add, delete, effects, cost),
        "The same, with conditions on fluents and effects on them."
    ),
    host!(action_clear(), "Removes every action. Fluents, goals and bindings stay."),
    host!(fluent_set(name, n), "Gives a fluent its value."),
    host!(fluent_get(name), "A fluent's value, or unit."),
    host!(plan(goal), "The steps of a cheapest plan; `[]` if none is needed, or there is none."),
    host!(plan_numeric(goal, conditions), "The same, with conditions on fluents."),
    host!(plan_with_state(goal, options), "`[steps, facts, fluents, status, cost]`."),
    host!(plan_why_not(goal, options), "Lines that say why there is no plan; `[]` if there is one."),
    host!(action_base_name(step), "The name of a step's action."),
    host!(action_label_args(step), "The values of a step's variables."),
    host!(action_label_bindings(step), "The same, as `[variable, value]` pairs."),
    host!(action_bind(name, f), "Has `activate` call `f(values)` for each step of that action."),
    host!("$goal" = goal(name, atoms), "Names a goal."),
    host!("$pursue" = pursue(name), "The steps of a cheapest plan for a named goal."),
    host!("$activate" = activate(steps), "Carries out steps."),
];

fn action_add(world: &mut World, name: Text, precondition: List, add: List, delete: List, cost: Value) -> Result<()> {
    action_add_numeric(world, name, precondition, List::new(), add, delete, List::new(), cost)
}

#[expect(clippy::too_many_arguments, reason = "the language gives it seven")]
fn action_add_numeric(
    world: &mut World,
    name: Text,
    precondition: List,
    tests: List,
    add: List,
    delete: List,
    updates: List,
    cost: Value,
) -> Result<()> {
    world.add_action(&Definition { name, precondition, tests, add, delete, updates, cost })
}

fn action_clear(world: &mut World) -> Result<()> {
    world.clear_actions()
}

fn fluent_set(world: &mut World, name: Text, value: Value) -> Result<()> {
    world.set_fluent(&name, &value)
}

fn fluent_get(world: &mut World, name: Text) -> Option<i64> {
    world.fluent(&name)
}

fn plan(world: &mut World, goal: List) -> Result<List> {
    world.plan(&Request::new(&goal)?)
}

fn plan_numeric(world: &mut World, goal: List, tests: List) -> Result<List> {
    world.plan(&Request::new(&goal)?.with_tests(&tests)?)
}

fn plan_with_state(world: &mut World, goal: List, options: Option<Value>) -> Result<Vec<Value>> {
    world.plan_with_state(&Request::new(&goal)?.with_options(options)?)
}

fn plan_why_not(world: &mut World, goal: List, options: Option<Value>) -> Result<Vec<String>> {
    world.why_no_plan(&Request::new(&goal)?.with_options(options)?)
}

fn action_base_name(world: &mut World, step: Text) -> String {
    world.read_step(&step).name
}

fn action_label_args(world: &mut World, step: Text) -> List {
    world.read_step(&step).values()
}

fn action_label_bindings(world: &mut World, step: Text) -> List {
    world.read_step(&step).bindings()
}

fn action_bind(world: &mut World, name: Text, function: Value) -> Result<()> {
    world.bind_action(name, &function)
}

fn goal(world: &mut World, name: Text, atoms: List) -> Result<()> {
    world.name_goal(&name, &atoms)
}

fn pursue(world: &mut World, name: Text) -> Result<List> {
    world.pursue(&name)
}

fn activate(world: &mut World, steps: Value) -> Result<bool> {
    world.activate(&steps)
}
