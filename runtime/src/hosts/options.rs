//! The options that hosts take: a record, or a list of `[name, value]` pairs.

use super::FromValue;
use crate::error::{Result, fail};
use crate::value::{List, Map, Text, Value};

/// Each option's name and value. Unit stands for no options.
pub fn named(what: &str, given: &Value) -> Result<Vec<(Text, Value)>> {
    let given = if given.is_unit() { Vec::new() } else { pairs(what, given)? };
    for (index, (name, _)) in given.iter().enumerate() {
        if given[..index].iter().any(|(earlier, _)| earlier == name) {
            fail!("the option `{name}` is given twice");
        }
    }
    Ok(given)
}

/// Not by truthiness, which would take `"false"` for true.
pub fn read_bool(option: &str, value: &Value) -> Result<bool> {
    match [false, true].into_iter().find(|&truth| *value == truth.into()) {
        Some(truth) => Ok(truth),
        None => fail!("the option `{option}` needs true or false, but got {}", value.describe()),
    }
}

pub fn read<T: FromValue>(option: &str, value: Value) -> Result<T> {
    T::from_value(value)
        .or_else(|got| fail!("the option `{option}` needs {}, but got {}", T::DESCRIPTION, got.describe()))
}

pub fn pairs(what: &str, value: &Value) -> Result<Vec<(Text, Value)>> {
    let entries: Vec<Value> = match (value.view::<List>(), value.view::<Map>()) {
        (Some(list), _) => list.iter().collect(),
        (_, Some(map)) => map.iter().map(|(name, value)| [name.clone(), value.clone()].into()).collect(),
        _ => fail!("{what} must be a list of pairs or a record, but got {}", value.describe()),
    };
    let pair = |entry: &Value| {
        let parts = entry.view::<List>().filter(|parts| parts.len() == 2)?;
        Some((parts.get(0)?.cast().ok()?, parts.get(1)?))
    };
    let checked = |entry| match pair(entry) {
        Some(pair) => Ok(pair),
        None => fail!("{what} must be `[name, value]` pairs, but one is {}", entry.describe()),
    };
    entries.iter().map(checked).collect()
}
