//! Programs that are a few slips away from sound ones. `PAT_EFFORT=50` tries fifty times as many.

use std::{env, fs};

use fastrand::Rng;

use crate::common::project_files;
use crate::front_ends::assert_agree_on_texts;

/// The compiler's own tests give this script a small library, for which two functions stand in.
pub fn every_form() -> String {
    let script = include_str!("../../compiler/tests/suite/every_form.patlang");
    script.replace("area.patlang", "pset.patlang") + "fn area(x) { x }\nfn twice(x) { x }\n"
}

pub const RULES: &str = "\
rule far(X, \"a b\", -1) :- edge(X, _), not near(X), not (shut), X + 2 * (Y - -3) mod 4 >= -Z, Y != b.
rule total(N, M) :- N = count : { item(I), I < 3 }, M = sum P * 2 : { price(_, P) }, open.
goal home { at(me, 1), lit(true) }
print(solve(\"far\", [\"X\", [\"Y2\", \"Yes\"]]))
";

const STRANGERS: [&str; 24] = [
    "\"",
    "$\"",
    "\\",
    "\r",
    "\0",
    "\u{feff}",
    "💥",
    "#",
    ";",
    "\n",
    "1.5",
    "1e",
    "99999999999999999999",
    " end ",
    " mut ",
    " case ",
    " make ",
    " a ",
    " not ",
    " do ",
    " else ",
    " goal ",
    " rule ",
    " private ",
];

pub fn scaled(count: usize) -> usize {
    count * env::var("PAT_EFFORT").map_or(1, |effort| effort.parse().expect("PAT_EFFORT is a whole number"))
}

/// Drops, replaces or puts something before a few words or marks.
pub fn mutant(original: &str, random: &mut Rng) -> String {
    let characters = Vec::from_iter(original.chars());
    let words = characters.chunk_by(|left, right| left.is_alphanumeric() && right.is_alphanumeric());
    let mut pieces = Vec::from_iter(words.map(String::from_iter));
    for _ in 0..random.usize(1..=2) {
        let (at, other) = (random.usize(..pieces.len()), pieces[random.usize(..pieces.len())].clone());
        match random.u8(..12) {
            0 => pieces.truncate(at + 1),
            1..4 => pieces.insert(at, STRANGERS[random.usize(..STRANGERS.len())].to_owned()),
            4..6 => pieces.insert(at, other),
            6..9 => pieces[at] = other,
            _ => pieces[at].clear(),
        }
    }
    pieces.concat()
}

#[track_caller]
fn assert_agree_on_mutants(originals: &[String], count: usize) {
    let mut random = Rng::with_seed(1);
    let mutants = originals.iter().cycle().take(scaled(count)).map(|original| mutant(original, &mut random));
    let (compiled, refused) = assert_agree_on_texts(mutants);
    assert!(compiled > count / 20 && refused > count / 20, "{compiled} compiled and {refused} were refused");
}

#[test]
fn the_front_ends_agree_on_mutants_of_every_form() {
    assert_agree_on_mutants(&[every_form()], 400);
}

#[test]
fn the_front_ends_agree_on_mutants_of_rules() {
    assert_agree_on_mutants(&[RULES.to_owned()], 600);
}

#[test]
fn the_front_ends_agree_on_mutants_of_the_language_tests() {
    let texts = project_files("tests/language", 2, "patlang").into_iter().flat_map(fs::read_to_string);
    assert_agree_on_mutants(&Vec::from_iter(texts.filter(|text| !text.is_empty())), 400);
}
