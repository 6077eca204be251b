//! Gives a function's IR as a value, in the form that `load` reads, but with no index into its program left in it.
//!
//! | In the IR | As given |
//! |---|---|
//! | A global, or a callee other than a host | `["known", value]`, or `"unknown"` if it has no value yet |
//! | A closure | `["closure", {parameters, body}, variables]` |

use serde_json::Value as Json;

use crate::code::{FunctionId, Target};
use crate::error::Result;
use crate::value::{Closure, List, Map, Value};
use crate::world::{COMPILER_STACK, World};

/// The variants whose one field is a list, which JSON does not tell from several fields.
const LISTS: [&str; 2] = ["list", "record"];

pub fn code_of(world: &mut World, function: Closure) -> Result<Value> {
    let Target::Function(id) = function.target() else { return Ok(Value::UNIT) };
    world.with_room(COMPILER_STACK, |world| {
        let mut code = describe(world, id);
        let captures = function.captures().iter().map(known).collect::<List>();
        let file = world.function(id).unit().and_then(|unit| unit.program.files.first()).map(|file| &*file.name);
        code.insert("captures".into(), captures.into());
        code.insert("file".into(), file.into());
        Ok(code.into())
    })
}

fn describe(world: &mut World, id: FunctionId) -> Map {
    let function = world.function(id);
    let (first_function, first_global) =
        function.unit().map_or((0, 0), |unit| (unit.first_function, unit.first_global));
    let body = serde_json::to_value(&function.ir().body).expect("IR has no map in it");
    let body = Reflector { world, first_function, first_global }.value(&body);
    Map::from_iter([("parameters", function.parameters.into()), ("body", body)])
}

fn known(value: &Value) -> Value {
    if value.is_identical(&Value::UNBOUND) { "unknown".into() } else { ["known".into(), value.clone()].into() }
}

struct Reflector<'w> {
    world: &'w mut World,
    first_function: u32,
    first_global: u32,
}

impl Reflector<'_> {
    fn value(&mut self, json: &Json) -> Value {
        match json {
            Json::Null => Value::UNIT,
            Json::Bool(truth) => (*truth).into(),
            Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::from),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(|item| self.value(item)).collect::<List>().into(),
            Json::Object(variant) => variant.iter().next().map(|(name, fields)| self.variant(name, fields)).into(),
        }
    }

    fn variant(&mut self, name: &str, fields: &Json) -> Value {
        let index = |json: &Json| json.as_u64().expect("an index is a number") as u32;
        let function = |id| known(Closure::of(Target::Function(FunctionId(id))).as_ref());
        match (name, fields) {
            ("own", _) => function(self.first_function + index(fields)),
            ("library", Json::String(name)) => self.world.code.library.function_named(name).map(function).into(),
            ("global", _) => known(&self.world.code.globals()[(self.first_global + index(&fields[0])) as usize]),
            ("closure", _) => {
                let code = describe(self.world, FunctionId(self.first_function + index(&fields[0])));
                [name.into(), code.into(), self.value(&fields[1])].into()
            }
            (_, Json::Array(fields)) if !LISTS.contains(&name) => {
                [name.into()].into_iter().chain(fields.iter().map(|field| self.value(field))).collect::<List>().into()
            }
            _ => [name.into(), self.value(fields)].into(),
        }
    }
}
