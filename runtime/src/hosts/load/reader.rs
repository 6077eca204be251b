//! Reads a value as IR, in the form that [`pat_compiler::ir`] describes.

use std::cell::Cell;
use std::fmt;

use pat_compiler::Flaw;
use pat_compiler::ir::MAX_NESTING;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer, Unexpected,
    VariantAccess, Visitor,
};

use crate::value::{List, Map, Value};

/// Only variants recurse. A literal and a path step each add a level that is not counted as nesting.
const MAX_VARIANT_DEPTH: usize = MAX_NESTING + 2;

/// A value may share its parts, and so stand for a tree far larger than itself.
const MAX_BYTES: usize = 256 << 20;

pub fn read<T: DeserializeOwned>(value: Value) -> Result<T> {
    T::deserialize(Reader { value, depth: 0, bytes_left: &Cell::new(MAX_BYTES) })
}

type Result<T> = std::result::Result<T, Unreadable>;

#[derive(Debug)]
pub struct Unreadable {
    message: String,
    /// An excerpt of the innermost variant around the fault.
    within: Option<String>,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)?;
        self.within.iter().try_for_each(|excerpt| write!(out, ", in {excerpt}"))
    }
}

impl std::error::Error for Unreadable {}

impl de::Error for Unreadable {
    fn custom<T: fmt::Display>(message: T) -> Unreadable {
        Unreadable { message: message.to_string(), within: None }
    }
}

struct Reader<'a> {
    value: Value,
    /// How many variants enclose the value.
    depth: usize,
    bytes_left: &'a Cell<usize>,
}

impl<'a> Reader<'a> {
    fn part(&self, value: Value) -> Reader<'a> {
        Reader { value, ..*self }
    }

    fn pay(&self) -> Result<()> {
        let cost = size_of::<Value>() + self.value.as_str().map_or(0, str::len);
        let left = self.bytes_left.get().checked_sub(cost);
        let left = left.ok_or_else(|| Unreadable::custom(format!("the code is over {} MiB", MAX_BYTES >> 20)))?;
        self.bytes_left.set(left);
        Ok(())
    }

    /// What follows a variant's name.
    fn fields(&self) -> impl Iterator<Item = Reader<'a>> {
        self.value.view().into_iter().flat_map(List::iter).skip(1).map(|field| self.part(field))
    }

    fn expect_fields(&self, expected: usize) -> Result<()> {
        match self.value.view::<List>().map_or(0, |list| list.len() - 1) {
            given if given == expected => Ok(()),
            given => Err(Unreadable::custom(format!("expected {expected} after the name, but found {given}"))),
        }
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Unreadable;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.pay()?;
        let value = &self.value;
        if let Some(list) = value.view::<List>() {
            SeqDeserializer::new(list.iter().map(|element| self.part(element))).deserialize_any(visitor)
        } else if let Some(map) = value.view::<Map>() {
            let entries = map.iter().map(|(key, value)| (self.part(key.clone()), self.part(value.clone())));
            MapDeserializer::new(entries).deserialize_any(visitor)
        } else {
            visit_scalar(value, visitor)
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_unit() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        if self.depth == MAX_VARIANT_DEPTH {
            return Err(Unreadable::custom(Flaw::TooDeep));
        }
        visitor.visit_enum(Reader { depth: self.depth + 1, ..self.part(self.value.clone()) }).map_err(|mut fault| {
            fault.within.get_or_insert_with(|| self.value.excerpt());
            fault
        })
    }

    /// Only a record's unknown key leads here.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Unreadable::custom(format!("a record has an unknown key, which holds {}", self.value.describe())))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier
    }
}

fn visit_scalar<'de, V: Visitor<'de>>(value: &Value, visitor: V) -> Result<V::Value> {
    if let Some(text) = value.as_str() {
        visitor.visit_str(text)
    } else if let Some(integer) = value.as_int() {
        visitor.visit_i64(integer)
    } else if let Some(truth) = value.as_bool() {
        visitor.visit_bool(truth)
    } else if let Some(float) = value.as_float() {
        visitor.visit_f64(float)
    } else {
        Err(Unreadable::invalid_type(Unexpected::Other(&value.describe()), &visitor))
    }
}

impl IntoDeserializer<'_, Unreadable> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> EnumAccess<'de> for Reader<'_> {
    type Error = Unreadable;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let name = self.value.view::<List>().and_then(|list| list.get(0)).unwrap_or_else(|| self.value.clone());
        Ok((seed.deserialize(self.part(name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Reader<'_> {
    type Error = Unreadable;

    fn unit_variant(self) -> Result<()> {
        self.expect_fields(0)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.expect_fields(1)?;
        seed.deserialize(self.fields().next().expect("there is one field"))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.expect_fields(length)?;
        visitor.visit_seq(SeqDeserializer::new(self.fields()))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value> {
        self.tuple_variant(fields.len(), visitor)
    }
}
