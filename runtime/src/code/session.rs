//! Runs a program that arrives an entry at a time.
//!
//! A top-level statement changes the session's variables only when it has run to its end. One that fails leaves them
//! as they were before it.

use std::sync::Arc;

use pat_compiler::session::{Definitions, Entry, Step};

use super::{FunctionId, Target};
use crate::error::Result;
use crate::value::{Closure, List, Value};
use crate::world::World;

impl World {
    /// Runs an entry that was compiled against `definitions`, adds to them, and gives its value. No host calls
    /// this, so nothing else is running.
    pub fn run_entry(&mut self, entry: Entry, definitions: &mut Definitions) -> Result<Value> {
        definitions.accept(&entry);
        let Entry { program, steps, files, .. } = entry;
        let (program, first_global) = (Arc::new(program), self.code.globals.len());
        let first = self.code.load(program.clone(), true);
        self.code.is_stale |= program.functions.iter().any(|function| function.public);
        for (global, slot) in program.globals.iter().zip(first_global..) {
            self.add_reader(&global.name, slot);
        }

        let mut value = Value::UNIT;
        for step in &steps {
            let ends_entry;
            (value, ends_entry) = self.run_step(FunctionId(first.0 + step.function), step)?;
            definitions.bind(step);
            if ends_entry {
                return Ok(value);
            }
        }
        definitions.finish(files);
        Ok(value)
    }

    fn run_step(&mut self, function: FunctionId, step: &Step) -> Result<(Value, bool)> {
        let outputs = || step.outputs.iter().map(|(name, _)| name);
        // A function would otherwise go on seeing the old value after the step has bound a new one.
        let hidden = || outputs().filter(|_| step.has_blocks);
        hidden().for_each(|name| self.show_readers(name, &Value::UNBOUND));
        self.relink_if_stale();

        let captures = step.inputs.iter().map(|name| self.variable(name).cloned().unwrap_or(Value::UNBOUND));
        let closure = (!step.inputs.is_empty()).then(|| Closure::new(Target::Function(function), captures).into());
        let outcome = self.call_function(function, Option::as_mut_slice(&mut { closure }));
        let outcome = outcome.inspect_err(|_| {
            hidden().for_each(|name| self.set_variable(name, self.variable(name).cloned().unwrap_or(Value::UNBOUND)));
        })?;

        let part = |index| outcome.view::<List>().and_then(|parts| parts.get(index)).expect("a step gives three parts");
        let carrier: Closure = part(2).cast().expect("the third is a closure");
        outputs().zip(carrier.captures()).for_each(|(name, value)| self.set_variable(name, value.clone()));
        self.relink_if_stale();
        Ok((part(0), part(1).is_truthy()))
    }
}
