//! Hosts for JSON. `serde_json` does the syntax, straight from and to values.

mod read;
mod write;

use indexmap::IndexMap;

use super::{Host, host};
use crate::value::{List, Map, Value};
use read::{json_parse, json_parse_in_order};
use write::json_text;

pub const HOSTS: &[Host] = &[
    host!(json_parse(text), "The value that JSON text spells: objects are maps, `null` is unit, integers are exact."),
    host!(json_parse_in_order(text), "The same, but an object is `{dict: [[key, value], ...]}`, in the order written."),
    host!(json_text(x, indent), "`x` as JSON: on one line, or indented by that many spaces a level."),
];

pub(super) const MAX_NESTING: usize = 1000;

/// Both directions recurse, and this is enough for the deepest value.
const STACK: usize = 8 << 20;

/// The depth inside a collection that stands at `depth`.
fn deeper(depth: usize) -> Result<usize, String> {
    if depth < MAX_NESTING { Ok(depth + 1) } else { Err(format!("values nest more than {MAX_NESTING} deep")) }
}

/// A mapping that keeps its order, which a map does not.
pub(super) fn in_order(entries: IndexMap<Value, Value>) -> Value {
    Map::from_iter([("dict", List::from_iter(entries.into_iter().map(<[Value; 2]>::from)))]).into()
}
