//! Values to JSON text.

use std::io;

use serde::ser::{Error, Serialize, Serializer};
use serde_json::ser::PrettyFormatter;

use super::{STACK, deeper};
use crate::budget;
use crate::error::{Result, fail};
use crate::hosts::text::check_size;
use crate::number::Number;
use crate::value::{List, Map, Set, Text, Value};
use crate::world::World;

const SPACES: &[u8] = &[b' '; 16];

pub fn json_text(world: &mut World, value: Value, indent: Option<usize>) -> Result<Text> {
    let (json, mut output) = (Json { value, depth: 0 }, Output(Vec::new()));
    world.with_room(STACK, |_| {
        let written = match indent.map(|width| SPACES.get(..width)) {
            None | Some(Some([])) => serde_json::to_writer(&mut output, &json),
            Some(Some(spaces)) => {
                let formatter = PrettyFormatter::with_indent(spaces);
                json.serialize(&mut serde_json::Serializer::with_formatter(&mut output, formatter))
            }
            Some(None) => fail!("json_text cannot indent by more than {} spaces", SPACES.len()),
        };
        written.or_else(|error| fail!("cannot write JSON: {error}"))
    })?;
    Ok(str::from_utf8(&output.0).expect("JSON is UTF-8").into())
}

/// Fails rather than grow too long for a string.
struct Output(Vec<u8>);

impl io::Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = budget::ask(bytes.len()).and_then(|()| check_size(self.0.len() + bytes.len()));
        room.map_err(|error| io::Error::other(error.to_string()))?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Json {
    value: Value,
    depth: usize,
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let value = &self.value;
        match Number::of(value) {
            Some(Number::Int(integer)) => out.serialize_i64(integer),
            Some(big @ Number::Big(_)) => {
                big.to_string().parse::<serde_json::Number>().map_err(Error::custom)?.serialize(out)
            }
            Some(real) if let Some(float) = real.to_float().filter(|float| float.is_finite()) => {
                out.serialize_f64(float)
            }
            _ if let Some(text) = value.as_str() => out.serialize_str(text),
            _ if let Some(truth) = value.as_bool() => out.serialize_bool(truth),
            _ if value.is_unit() => out.serialize_unit(),
            _ => self.serialize_collection(out),
        }
    }
}

impl Json {
    fn serialize_collection<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let depth = deeper(self.depth).map_err(Error::custom)?;
        let inner = |value: Value| Json { value, depth };
        if let Some(list) = self.value.view::<List>() {
            out.collect_seq(list.iter().map(inner))
        } else if let Some(set) = self.value.view::<Set>() {
            out.collect_seq(set.iter().cloned().map(inner))
        } else if let Some(map) = self.value.view::<Map>() {
            let entries = map.iter().map(|(key, value)| (inner(key.clone()), inner(value.clone())));
            let is_record = map.keys().members().iter().all(Value::is::<Text>);
            if is_record { out.collect_map(entries) } else { out.collect_seq(entries) }
        } else {
            Err(Error::custom(format!("it has no form for {}", self.value.describe())))
        }
    }
}
