//! A world's actions, fluents and goals, and their way to the planner.
//!
//! Actions are kept in the terms of the Datalog store, and each call makes a fresh task of them and of the facts that
//! they can touch. So nothing goes stale when facts or rules change, and a plan does not depend on earlier calls.
//!
//! | Module | Job |
//! |---|---|
//! | `read` | from PatLang values to actions and requests |
//! | `scope`, `translate`, `gather` | from those, and the store, to a task |
//! | `answer` | searches, and gives the results as values |
//! | `steps` | a step's text, and the way back from it |
//! | `notation` | the planner's conditions and errors in words |

mod answer;
mod gather;
mod notation;
mod read;
mod scope;
mod steps;
mod translate;

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use pat_compiler::rules;
use pat_datalog as datalog;
use pat_planner::{Comparison, Operation};

pub use read::{Definition, Request};

use super::World;
use crate::error::{Result, fail, suggestion};
use crate::value::{List, Map, Text, Value};
use scope::Scope;
use steps::Readings;

#[derive(Default)]
pub(super) struct Planning {
    /// Made when it is first used. Other threads share it.
    pub domain: Option<Arc<Domain>>,
    /// A map from an action's name to the function that carries it out, once there is one.
    pub bindings: Value,
}

#[derive(Clone, Default)]
pub(super) struct Domain {
    actions: Vec<Action>,
    fluents: BTreeMap<Box<str>, i64>,
    goals: HashMap<String, Request>,
    readings: Readings,
}

#[derive(Clone)]
struct Action {
    name: Box<str>,
    scope: Scope,
    precondition: Vec<datalog::Literal>,
    tests: Vec<Numeric<Comparison>>,
    add: Vec<datalog::Atom>,
    delete: Vec<datalog::Atom>,
    updates: Vec<Numeric<Operation>>,
    cost: Amount,
    /// The atoms with a variable written `"X"`, which a later fact can make ambiguous.
    quoted: Vec<rules::Atom>,
}

/// A test of a fluent, or a change to one.
#[derive(Clone)]
struct Numeric<Operator> {
    fluent: Box<str>,
    operator: Operator,
    amount: Amount,
}

#[derive(Clone, Copy)]
enum Amount {
    Integer(i64),
    Variable(datalog::Variable),
}

impl World {
    fn domain(&mut self) -> Arc<Domain> {
        self.planning.domain.get_or_insert_default().clone()
    }

    fn domain_mut(&mut self) -> Result<&mut Domain> {
        self.check_writable("change actions, fluents or goals")?;
        Ok(Arc::make_mut(self.planning.domain.get_or_insert_default()))
    }

    pub fn add_action(&mut self, definition: &Definition) -> Result<()> {
        let action = definition.read(self)?;
        self.domain_mut()?.actions.push(action);
        Ok(())
    }

    pub fn clear_actions(&mut self) -> Result<()> {
        self.domain_mut()?.actions.clear();
        Ok(())
    }

    pub fn fluent(&self, name: &str) -> Option<i64> {
        self.planning.domain.as_ref()?.fluents.get(name).copied()
    }

    pub fn set_fluent(&mut self, name: &str, value: &Value) -> Result<()> {
        let Some(integer) = read::integer(value).filter(|&integer| integer != i64::MIN) else {
            fail!("a fluent is an integer from -{0} to {0}, not {1}", i64::MAX, value.describe());
        };
        self.domain_mut()?.fluents.insert(name.into(), integer);
        Ok(())
    }

    pub fn name_goal(&mut self, name: &str, atoms: &List) -> Result<()> {
        let request = Request::new(atoms)?;
        self.domain_mut()?.goals.insert(name.to_owned(), request);
        Ok(())
    }

    pub fn bind_action(&mut self, name: Text, function: &Value) -> Result<()> {
        self.check_writable("bind an action")?;
        let function = self.closure(function)?;
        let mut bindings = self.planning.bindings.take().cast::<Map>().unwrap_or_default();
        bindings.insert(name.into(), function.into());
        self.planning.bindings = bindings.into();
        Ok(())
    }

    /// Carries out the steps in turn, and says whether none of them gave `false`.
    pub fn activate(&mut self, steps: &Value) -> Result<bool> {
        let Some(steps) = steps.view::<List>() else {
            fail!("`activate` needs a list of steps, but got {}", steps.describe());
        };
        for step in steps.iter() {
            let Some(label) = step.as_str() else { fail!("a step is a string, not {}", step.describe()) };
            let (call, bindings) = (self.read_step(label), self.planning.bindings.view::<Map>());
            let Some(function) = bindings.and_then(|bindings| bindings.get(&call.name.as_str().into())).cloned() else {
                let bound = bindings.into_iter().flat_map(Map::iter).filter_map(|(name, _)| name.as_str());
                let (name, near) = (&call.name, suggestion(&call.name, bound));
                fail!("the action `{name}` has no binding, so call action_bind for it first{near}");
            };
            if self.call(&function, [call.values().into()])? == false.into() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
