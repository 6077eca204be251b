//! What `--stats` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use pat_runtime::code::Function;

pub struct Compilation {
    pub function: Rc<Function>,
    pub is_loop: bool,
    pub inlined: Vec<Rc<Function>>,
    pub bytes: usize,
    pub time: Duration,
}

#[derive(Default)]
struct Row<'a> {
    entries: usize,
    loops: usize,
    bytes: usize,
    time: Duration,
    exits: u64,
    inlined: BTreeSet<&'a str>,
}

/// Each compilation comes with the number of exits that its code took.
pub fn report<'a>(compilations: impl Iterator<Item = (&'a Compilation, u64)>) -> String {
    let mut rows = BTreeMap::<_, Row>::new();
    for (compilation, exits) in compilations {
        let row = rows.entry((compilation.function.name(), compilation.function.id)).or_default();
        *(if compilation.is_loop { &mut row.loops } else { &mut row.entries }) += 1;
        row.bytes += compilation.bytes;
        row.time += compilation.time;
        row.exits += exits;
        row.inlined.extend(compilation.inlined.iter().map(|function| function.name()));
    }
    let total: Duration = rows.values().map(|row| row.time).sum();
    let mut lines = vec![format!("functions compiled to machine code: {}, in {total:.1?}", rows.len())];
    lines.extend((!rows.is_empty()).then(|| "  whole  loops    bytes    exits  function".to_owned()));
    for ((name, _), Row { entries, loops, bytes, exits, inlined, .. }) in rows {
        let inlined = Vec::from_iter(inlined).join(", ");
        let with = if inlined.is_empty() { inlined } else { format!(" (with {inlined})") };
        lines.push(format!("{entries:7}{loops:7}{bytes:9}{exits:9}  {name}{with}"));
    }
    lines.join("\n") + "\n"
}
