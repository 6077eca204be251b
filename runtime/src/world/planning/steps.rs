//! A step is text, such as `build(X=house,Y=2)`, yet whoever carries it out must get the values as they were bound.
//!
//! Most steps read back exactly. The rest, where a string spells an integer or holds `,Y=`, are remembered.

use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use pat_compiler::rules::Term;

use crate::value::{List, Value};
use crate::world::World;
use crate::world::logic::values;

/// An action's name, and each of its variables with its value.
#[derive(Clone, PartialEq)]
pub struct Call {
    pub name: String,
    pub(super) arguments: Vec<(String, Term)>,
}

/// The steps that do not read back. Threads share it, since a plan made on one may be carried out on another.
#[derive(Clone, Default)]
pub(super) struct Readings(Arc<Mutex<HashMap<String, Call>>>);

impl Call {
    pub fn values(&self) -> List {
        self.arguments.iter().map(|(_, value)| values::from_term(value)).collect()
    }

    /// `[variable, value]` pairs.
    pub fn bindings(&self) -> List {
        self.arguments.iter().map(|(name, value)| [Value::from(name.as_str()), values::from_term(value)]).collect()
    }

    fn label(&self) -> String {
        let mut label = self.name.clone();
        for (index, (variable, value)) in self.arguments.iter().enumerate() {
            let separator = if index == 0 { '(' } else { ',' };
            let _ = match value {
                Term::Text(text) => write!(label, "{separator}{variable}={text}"),
                integer => write!(label, "{separator}{variable}={integer}"),
            };
        }
        label.extend((!self.arguments.is_empty()).then_some(')'));
        label
    }

    fn parse(label: &str) -> Call {
        let Some((name, inside)) = label.strip_suffix(')').and_then(|label| label.split_once('(')) else {
            return Call { name: label.to_owned(), arguments: Vec::new() };
        };
        // A step written by hand may leave out the variables.
        let is_named = binding(inside).is_some();
        let commas = inside.match_indices(',').map(|(at, _)| at);
        let ends = commas.filter(|at| !is_named || binding(&inside[at + 1..]).is_some());
        let (mut arguments, mut start) = (Vec::new(), 0);
        for end in ends.chain((!inside.is_empty()).then_some(inside.len())) {
            let (variable, text) = binding(&inside[start..end]).unwrap_or(("", &inside[start..end]));
            arguments.push((variable.to_owned(), constant(text)));
            start = end + 1;
        }
        Call { name: name.to_owned(), arguments }
    }
}

/// The two sides, if the text starts with `NAME=`.
fn binding(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_')?);
    rest.strip_prefix('=').filter(|_| !name.is_empty()).map(|value| (name, value))
}

fn constant(text: &str) -> Term {
    let integer = text.parse::<i64>().ok().filter(|&integer| itoa::Buffer::new().format(integer) == text);
    integer.map_or_else(|| Term::Text(text.to_owned()), Term::Integer)
}

impl Readings {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Call>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The text of a step, which from now on reads back as this call.
    pub fn label(&self, call: Call) -> String {
        let label = call.label();
        if Call::parse(&label) == call {
            self.lock().remove(&label);
        } else {
            self.lock().insert(label.clone(), call);
        }
        label
    }
}

impl World {
    pub fn read_step(&self, label: &str) -> Call {
        let known = self.planning.domain.as_ref().and_then(|domain| domain.readings.lock().get(label).cloned());
        known.unwrap_or_else(|| Call::parse(label))
    }
}
