//! What `x[i]`, `x.name` and `let x[i] = v` mean.

use super::{FromValue, Host, host, lists, maps, objects, values};
use crate::error::{Result, fail};
use crate::value::{List, Map, Text, Value};
use crate::world::World;

/// The members that mean `len` where no key or field has the name.
pub const LENGTH_MEMBERS: [&str; 2] = ["length", "len"];

pub const HOSTS: &[Host] = &[
    host!("$index" = index(x, key), "`x[key]`"),
    host!("$member" = member(x, name), "`x.name`"),
    host!("$length" = member(x, name), "`x.length` and `x.len`"),
    host!("$store" = store(x, key, v), "`x` after `let x[key] = v`"),
];

fn position(key: Value) -> Result<usize> {
    usize::from_value(key).or_else(|key| fail!("an index must be a number from 0 up, but got {}", key.describe()))
}

fn index(whole: Value, key: Value) -> Result<Value> {
    if let Some(map) = whole.view::<Map>() {
        maps::get(map, &key)
    } else if let Some(list) = whole.view::<List>() {
        lists::get(list, position(key)?)
    } else if let Some(text) = whole.view::<Text>() {
        let index = position(key)?;
        let Some(character) = text.char_at(index) else {
            fail!("index {index} is out of range for a string of length {}", text.len());
        };
        Ok(Text::from(character).into())
    } else {
        fail!("only a list, string or map can be indexed, but got {}", whole.describe())
    }
}

fn member(world: &mut World, whole: Value, name: Text) -> Result<Value> {
    let is_length = LENGTH_MEMBERS.contains(&name.as_str());
    let own = match whole.view::<Map>() {
        Some(map) => map.get(name.as_ref()),
        None if !whole.is::<Text>() || is_length && !world.objects.hides_length => None,
        None => world.objects.find(&whole).and_then(|object| object.fields.get(name.as_ref())),
    };
    match own {
        Some(value) => Ok(value.clone()),
        None if is_length => values::len(whole).map(Value::from),
        None if name.as_str() == "to_s" => Ok(Text::printed(whole).into()),
        None if whole.is::<Text>() => objects::missing_field(world, &whole, &name),
        None if let Some(map) = whole.view() => maps::get(map, name.as_ref()),
        None => fail!("{} has no member `{name}`", whole.describe()),
    }
}

fn store(whole: Value, key: Value, value: Value) -> Result<Value> {
    match whole.cast::<List>().map_err(Value::cast::<Map>) {
        Ok(list) => lists::list_set(list, position(key)?, value).map(Value::from),
        Err(Ok(map)) => maps::map_put(map, key, value).map(Value::from),
        Err(Err(other)) if other.is::<Text>() && key.is::<Text>() => {
            fail!("{} is not a record; to set an object's field, leave out `let`", other.describe())
        }
        Err(Err(other)) => fail!("only a list or map can be updated, but got {}", other.describe()),
    }
}

impl Value {
    /// What [`crate::bytecode::Action::Vacate`] does.
    pub fn vacate(&mut self, key: &Value) {
        if let (Some(list), Some(index)) = (self.view_mut::<List>(), key.as_int()) {
            list.vacate(index as usize);
        } else if let Some(map) = self.view_mut::<Map>() {
            map.vacate(key);
        }
    }
}
