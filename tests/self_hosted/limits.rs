//! Both front ends refuse deep programs at the same place.

use std::fs;
use std::path::Path;

use pat_compiler::MAX_SOURCE_BYTES;
use pat_compiler::ir::MAX_NESTING;
use pat_runtime::world::MAX_DEPTH;
use tempfile::TempDir;

use crate::front_ends::{assert_agree, assert_agree_on_texts, in_rust};

/// A start, a part that opens a level, the innermost part and a part that closes a level, with `~` between them.
const SHAPES: [&str; 14] = [
    "~(~1~)",
    "~{a: [~1~]}",
    "~- ~len~",
    "~not ~1~",
    "~~1~ + 1",
    "~~len~.a()",
    "~$\"{~1~}\"",
    "~|| {~1~}",
    "~budgeted(1) { while 1 {~~} }",
    "~if 1 then\n~~end\n",
    "~match 1 do case _ then\n~~end\n",
    "for ~[~x~]",
    "~if 1 {~rule p(X) :- X = sum 1 + 2 : { q }.~}",
    "rule p :- 0 < ~~1~ + 1",
];

fn nest(shape: &str, depth: usize) -> String {
    let [start, opener, middle, closer] = Vec::from_iter(shape.split('~'))[..] else { panic!("{shape} is no shape") };
    let end = match start {
        "" => "",
        "for " => " in [] {}",
        _ => ".",
    };
    [start, &opener.repeat(depth), middle, &closer.repeat(depth), end].concat()
}

#[test]
fn nesting_has_the_same_limit() {
    let around_the_limit = |shape| {
        let compiles = |&depth: &usize| in_rust(Path::new("main.patlang"), &nest(shape, depth)).is_ok();
        let deepest = Vec::from_iter(1..=MAX_NESTING).partition_point(compiles);
        [deepest, deepest + 1, 2 * MAX_NESTING].map(|depth| nest(shape, depth))
    };
    assert_eq!(assert_agree_on_texts(SHAPES.into_iter().flat_map(around_the_limit)), (SHAPES.len(), 2 * SHAPES.len()));
}

/// No bracket or block limits these, so a pass that recursed on them would run out of calls.
#[test]
fn long_chains_use_no_calls() {
    let chains = ["~!~1~", "~~len~.a", "rule p :- 0 < ~(~1~)"].map(|shape| nest(shape, MAX_DEPTH));
    assert_eq!(assert_agree_on_texts(chains), (1, 2));
}

#[test]
fn too_much_text_is_refused() {
    assert_eq!(assert_agree_on_texts([(" ".repeat(1023) + "\n").repeat(MAX_SOURCE_BYTES / 1024 + 1)]), (0, 1));
}

#[test]
fn a_chain_of_includes_has_the_same_limit() {
    let folder = TempDir::new().unwrap();
    let link = |n: usize| (folder.path().join(n.to_string()), format!("include \"{}\"", n + 1));
    for (path, text) in (0..MAX_NESTING + 2).map(link) {
        fs::write(path, text).unwrap();
    }
    assert_eq!(assert_agree([link(0)]), (0, 1));
}
