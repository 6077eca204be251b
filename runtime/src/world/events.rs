//! The handlers that `when` has registered.

use hashbrown::HashMap;

use crate::value::{Closure, List, Value};

/// For each event, a list of closures in the order registered.
#[derive(Default)]
pub struct Handlers(HashMap<Value, List>);

impl Handlers {
    pub(crate) fn add(&mut self, event: Value, handler: Closure) {
        self.0.entry(event).or_default().push(handler.into());
    }

    pub fn of(&self, event: &Value) -> Option<&List> {
        self.0.get(event)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Value, &List)> {
        self.0.iter()
    }
}
