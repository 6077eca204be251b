//! Whatever is done to a program, it compiles to IR that verifies, or it gives an error that can be drawn.

use fastrand::Rng;

use crate::support::compile;

const PROGRAM: &str = include_str!("every_form.patlang");
const STRANGERS: [&str; 10] = ["\"", "$\"", "\\", "\r", "\0", "\u{feff}", "💥", "#", ";", "\n"];

/// Words, and every other character on its own.
fn pieces(text: &str) -> Vec<&str> {
    let is_boundary = |c: char| !c.is_ascii_alphanumeric();
    let halves = text.split_inclusive(is_boundary).map(|piece| piece.split_at(piece.find(is_boundary).unwrap_or(0)));
    halves.flat_map(<[&str; 2]>::from).filter(|piece| !piece.is_empty()).collect()
}

fn mutant(original: &[&str], random: &mut Rng) -> String {
    let mut pieces = original.to_vec();
    for _ in 0..random.usize(1..=3) {
        let (at, other) = (random.usize(..pieces.len()), original[random.usize(..original.len())]);
        match random.u8(..10) {
            0 => pieces.truncate(at + 1),
            1 => pieces.insert(at, STRANGERS[random.usize(..STRANGERS.len())]),
            2..4 => pieces.insert(at, other),
            4..7 => pieces[at] = other,
            _ => pieces[at] = "",
        }
    }
    pieces.concat()
}

#[test]
fn no_mutant_panics_the_compiler() {
    assert_eq!(compile(PROGRAM).err(), None);
    let (original, mut random) = (pieces(PROGRAM), Rng::with_seed(1));
    let (mut compiled, mut refused) = (0, 0);
    for _ in 0..3000 {
        match compile(&mutant(&original, &mut random)) {
            Ok(_) => compiled += 1,
            Err(error) => {
                assert!(error.render(false).contains(&error.location().to_string()));
                refused += 1;
            }
        }
    }
    assert!(compiled > 100 && refused > 100, "{compiled} compiled and {refused} were refused");
}
