//! Hosts for maps, and so for records.

use super::lists::check_length;
use super::{Host, Rest, host};
use crate::error::{Error, Result, fail, suggestion};
use crate::value::{List, Map, Set, Value};

pub const HOSTS: &[Host] = &[
    host!(map_of(entries), "The map of its arguments, which are keys and values in turn."),
    host!(empty_map(), "The map with no keys."),
    host!(map_size(m), "How many keys it has."),
    host!(map_has(m, k), "Whether `k` is a key."),
    host!(map_get(m, k), "`m[k]`. A missing key is an error."),
    host!(map_get_or(m, k, default), "`m[k]`, or `default` for a missing key."),
    host!(map_put(m, k, v), "The map with `v` at `k`."),
    host!(map_remove(m, k), "The map without the key `k`."),
    host!(map_count_val(m, v), "How many keys hold `v`."),
    host!(map_keys(m), "The keys, as an ascending list."),
    host!(map_values(m), "The values, as a list in the order of their keys."),
    host!(dom(m), "The set of the keys."),
    host!(ran(m), "The set of the values."),
    host!(image(m, keys), "The set of the values at a set of keys. Absent keys add nothing."),
];

#[inline]
pub(super) fn get(map: &Map, key: &Value) -> Result<Value> {
    map.get(key).cloned().ok_or_else(|| missing_key(map, key))
}

#[cold]
fn missing_key(map: &Map, key: &Value) -> Error {
    /// Programs catch this error in loops, so a large map is not searched for a near miss.
    const MAX_SEARCHED: usize = 64;
    let names = map.keys().members().iter().filter_map(Value::as_str);
    let hint =
        key.as_str().filter(|_| map.len() <= MAX_SEARCHED).map_or_else(String::new, |key| suggestion(key, names));
    Error::raised(format!("the map has no key {}{hint}", key.excerpt()))
}

fn map_of(Rest(entries): Rest) -> Result<Map> {
    let (pairs, []) = entries.as_chunks::<2>() else {
        fail!("map_of needs a value for each key, but got {} arguments", entries.len());
    };
    Ok(pairs.iter().map(|[key, value]| (key.clone(), value.clone())).collect())
}

fn empty_map() -> Map {
    Map::new()
}

fn map_size(map: Map) -> usize {
    map.len()
}

fn map_has(map: Map, key: Value) -> bool {
    map.keys().contains(&key)
}

fn map_get(map: Map, key: Value) -> Result<Value> {
    get(&map, &key)
}

fn map_get_or(map: Map, key: Value, default: Value) -> Value {
    map.get(&key).cloned().unwrap_or(default)
}

pub(super) fn map_put(mut map: Map, key: Value, value: Value) -> Result<Map> {
    check_length(map.len() + 1)?;
    map.insert(key, value);
    Ok(map)
}

fn map_remove(mut map: Map, key: Value) -> Map {
    map.remove(&key);
    map
}

fn map_count_val(map: Map, value: Value) -> usize {
    map.values().iter().filter(|held| held.equals(&value)).count()
}

fn map_keys(map: Map) -> List {
    map.keys().iter().cloned().collect()
}

fn map_values(map: Map) -> List {
    map.iter().map(|(_, value)| value.clone()).collect()
}

fn dom(map: Map) -> Set {
    map.keys().clone()
}

fn ran(map: Map) -> Set {
    map.values().iter().cloned().collect()
}

fn image(map: Map, keys: Set) -> Set {
    keys.members().iter().filter_map(|key| map.get(key)).cloned().collect()
}
