//! Writes `docs/hosts.md` from the hosts' declarations, and tests that it is current.

use std::fmt::Write;

use super::GROUPS;
use super::json::MAX_NESTING;
use super::numerals::MAX_PLACES;
use crate::number::MAX_BITS;
use crate::value::MAX_LENGTH;
use crate::world::{MAX_DEPTH, MAX_FIBERS, MAX_NESTED_FIBERS};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/hosts.md");

/// What stands above this line is written by hand.
const MARK: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test -p pat-runtime --features native manual -->\n";

fn generate(page: &mut String) -> std::fmt::Result {
    let limits = [
        ("Elements of a collection or vec; bytes of a string, of a file read or of a child's output", MAX_LENGTH),
        ("Bits of an exact number", MAX_BITS as usize),
        ("Places in `to_fixed`", MAX_PLACES),
        ("Levels of nesting in JSON", MAX_NESTING),
        ("Nested calls, in the program or in one fiber", MAX_DEPTH),
        ("Fibers and paused blocks under way at once", MAX_FIBERS),
        ("Fibers waiting for one another", MAX_NESTED_FIBERS),
    ];
    writeln!(page, "\n## Limits\n\nGoing past one is a runtime error.\n\n| What | At most |\n|---|---|")?;
    limits.iter().try_for_each(|(what, most)| writeln!(page, "| {what} | {most} |"))?;
    for group in GROUPS {
        let mut hosts = group.hosts.iter().filter(|host| !host.name.starts_with('$')).peekable();
        if hosts.peek().is_some() {
            writeln!(page, "\n## {}\n\n| Call | Result |\n|---|---|", group.title)?;
        }
        for host in hosts {
            let needs = host.capability.map_or_else(String::new, |needed| format!(" Needs `{}`.", needed.name()));
            writeln!(page, "| `{}` | {}{needs} |", host.usage(), host.summary.replace('|', "\\|"))?;
        }
    }
    Ok(())
}

#[test]
fn the_page_is_current() {
    let saved = std::fs::read_to_string(PATH).unwrap();
    let mut page = saved.split_once(MARK).expect("the page has its mark").0.to_owned() + MARK;
    generate(&mut page).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PATH, page).unwrap();
    } else {
        assert!(saved == page, "docs/hosts.md is out of date. {MARK}");
    }
}
