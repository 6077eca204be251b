//! Hosts for JSON. `serde_json` does the syntax, straight from and to values.

mod read;
mod write;

use super::{Host, host};
use read::json_parse;
use write::json_text;

pub const HOSTS: &[Host] = &[
    host!(json_parse(text), "The value that JSON text spells: objects are maps, `null` is unit, integers are exact."),
    host!(json_text(x, indent), "`x` as JSON: on one line, or indented by that many spaces a level."),
];

pub(super) const MAX_NESTING: usize = 1000;

/// Both directions recurse, and this is enough for the deepest value.
const STACK: usize = 8 << 20;

/// The depth inside a collection that stands at `depth`.
fn deeper(depth: usize) -> Result<usize, String> {
    if depth < MAX_NESTING { Ok(depth + 1) } else { Err(format!("values nest more than {MAX_NESTING} deep")) }
}
