//! A session's top-level variables. Functions read each through globals, which both tiers take for constants.

use std::mem;

use hashbrown::HashMap;

use crate::value::{Tag, Value};
use crate::world::World;

pub(super) type Variables = HashMap<String, Variable>;

pub(super) struct Variable {
    value: Value,
    /// The slots of the globals that stand for it, one for each entry whose functions read it.
    readers: Vec<usize>,
}

impl World {
    /// A session's variable, if it is bound.
    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.code.variables.get(name).map(|variable| &variable.value).filter(|value| value.tag() != Tag::Unbound)
    }

    /// No function may be called after this until the world has been relinked.
    pub(crate) fn set_variable(&mut self, name: &str, value: Value) {
        self.show_readers(name, &value);
        self.variable_mut(name).value = value;
    }

    pub(super) fn add_reader(&mut self, name: &str, slot: usize) {
        let variable = self.variable_mut(name);
        variable.readers.push(slot);
        self.code.globals[slot] = variable.value.clone();
    }

    pub(super) fn show_readers(&mut self, name: &str, value: &Value) {
        let has_suspended_calls = self.has_suspended_calls();
        let code = &mut self.code;
        for &slot in code.variables.get(name).into_iter().flat_map(|variable| &variable.readers) {
            let old = mem::replace(&mut code.globals[slot], value.clone());
            code.is_stale |= old.tag() != Tag::Unbound;
            if has_suspended_calls {
                code.retired.push(Box::new(old));
            }
        }
    }

    fn variable_mut(&mut self, name: &str) -> &mut Variable {
        self.code.variables.entry_ref(name).or_insert_with(|| Variable { value: Value::UNBOUND, readers: Vec::new() })
    }
}
