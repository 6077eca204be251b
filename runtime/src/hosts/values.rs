//! Hosts for values of any kind.

use super::text::printed;
use super::{Host, host};
use crate::error::{Result, fail};
use crate::number::Number;
use crate::value::Value;
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(print(x), "Writes the printed form of `x`, and ends the line."),
    host!(type_of(x), "The name of its kind, such as `\"int\"` or `\"list\"`."),
    host!(numeric_kind(x), "The same for a number, and `\"other\"` for anything else."),
    host!(len(x), "How many elements, characters, members or keys it has."),
    host!(compare(a, b), "-1, 0 or 1, by the total order that sets, maps and sorting use."),
];

fn print(world: &mut World, value: Option<Value>) -> Result<()> {
    world.streams.write(&printed(value.unwrap_or_default())?)?;
    world.streams.write("\n")
}

fn type_of(value: Value) -> &'static str {
    value.type_name()
}

fn numeric_kind(value: Value) -> &'static str {
    if Number::of(&value).is_some() { value.type_name() } else { "other" }
}

pub(super) fn len(value: Value) -> Result<usize> {
    value.length().map_or_else(|| fail!("{} has no length", value.describe()), Ok)
}

fn compare(left: Value, right: Value) -> i64 {
    left.cmp(&right) as i64
}
