//! JSON text to values.

use std::cell::Cell;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{STACK, deeper, in_order};
use crate::budget;
use crate::error::{Result, fail};
use crate::hosts::numerals::parse_number;
use crate::hosts::text::without_byte_order_mark;
use crate::value::{List, Map, Text, Value};
use crate::world::World;

pub fn json_parse(world: &mut World, text: Text) -> Result<Value> {
    parse(world, &text, false)
}

pub fn json_parse_in_order(world: &mut World, text: Text) -> Result<Value> {
    parse(world, &text, true)
}

fn parse(world: &mut World, text: &str, keeps_order: bool) -> Result<Value> {
    world.with_room(STACK, |_| {
        let mut source = serde_json::Deserializer::from_str(without_byte_order_mark(text));
        source.disable_recursion_limit();
        let value = Reader { depth: 0, keeps_order, was_numeral: &Cell::new(false) }.deserialize(&mut source);
        value.and_then(|value| source.end().map(|()| value)).or_else(|error| fail!("cannot read the JSON: {error}"))
    })
}

/// A number that is no 64-bit integer arrives as a map of one entry, whose value is its numeral. That is the only
/// owned string that `serde_json` ever hands over, which tells such a map from any that the text holds.
#[derive(Clone, Copy)]
struct Reader<'a> {
    depth: usize,
    keeps_order: bool,
    was_numeral: &'a Cell<bool>,
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> std::result::Result<Value, D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::UNIT)
    }

    fn visit_bool<E>(self, truth: bool) -> std::result::Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, integer: i64) -> std::result::Result<Value, E> {
        Ok(integer.into())
    }

    fn visit_u64<E>(self, integer: u64) -> std::result::Result<Value, E> {
        Ok(i64::try_from(integer).map_or_else(|_| num_bigint::BigInt::from(integer).into(), Value::from))
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Value, E> {
        Ok(text.into())
    }

    fn visit_string<E: Error>(self, numeral: String) -> std::result::Result<Value, E> {
        self.was_numeral.set(true);
        let number = parse_number(&numeral).filter(|number| number.as_float().is_none_or(f64::is_finite));
        number.ok_or_else(|| E::custom("number out of range"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> std::result::Result<Value, A::Error> {
        let inner = Reader { depth: deeper(self.depth).map_err(Error::custom)?, ..self };
        let mut list = List::new();
        while let Some(element) = elements.next_element_seed(inner)? {
            budget::check().map_err(Error::custom)?;
            list.push(element);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> std::result::Result<Value, A::Error> {
        // A numeral is no level of its own, so the innermost map is judged only once it is known to be one.
        deeper(self.depth.saturating_sub(1)).map_err(Error::custom)?;
        let inner = Reader { depth: self.depth + 1, ..self };
        let (mut map, mut ordered) = (None::<Map>, IndexMap::new());
        while let Some((key, value)) = entries.next_entry_seed(inner, inner)? {
            if self.was_numeral.take() {
                return Ok(value);
            }
            budget::check().map_err(Error::custom)?;
            if self.keeps_order {
                ordered.insert(key, value);
            } else {
                map.get_or_insert_default().insert(key, value);
            }
        }
        deeper(self.depth).map_err(Error::custom)?;
        Ok(if self.keeps_order { in_order(ordered) } else { map.unwrap_or_default().into() })
    }
}
