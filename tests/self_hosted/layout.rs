//! `pat fmt` keeps a script's IR and comments, and has nothing to do the second time.

use std::path::Path;

use fastrand::Rng;
use pat_compiler::{Problem, STACK_SIZE, format};
use pat_runtime::with_stack;
use serde_json::Value;

use crate::front_ends::in_rust;
use crate::mutants::{RULES, every_form, mutant, scaled};
use crate::{common, generate};

/// The IR without its spans and source, or the mistake without its place.
fn meaning(path: &Path, text: &str) -> Result<Value, Problem> {
    let program = in_rust(path, text).map_err(|error| error.problem().clone())?;
    let mut code = serde_json::to_value((program.globals, program.functions)).unwrap();
    drop_spans(&mut code);
    Ok(code)
}

/// A span is a pair of numbers that comes last in a node. So are a closure's two captures, which must stay.
fn drop_spans(node: &mut Value) {
    match node {
        Value::Object(fields) => {
            fields.iter_mut().filter(|(tag, _)| *tag != "closure").for_each(|(_, field)| drop_spans(field));
        }
        Value::Array(items) => {
            items.pop_if(|last| last.as_array().is_some_and(|pair| pair.len() == 2 && pair.iter().all(Value::is_u64)));
            items.iter_mut().for_each(drop_spans);
        }
        _ => {}
    }
}

/// Gives how many of the texts parse.
#[track_caller]
fn assert_safe(sources: impl IntoIterator<Item = (impl AsRef<Path>, String)>) -> usize {
    let visible = |text: &str| String::from_iter(text.trim_start_matches('\u{feff}').split_whitespace());
    let check = |path: &Path, text: &str| match format(path, text) {
        Ok(laid_out) => {
            assert!(meaning(path, text) == meaning(path, &laid_out), "{text}\nchanges meaning as\n{laid_out}");
            assert_eq!(visible(text), visible(&laid_out));
            assert_eq!(format(path, &laid_out), Ok(laid_out));
            true
        }
        Err(error) => {
            assert_eq!(in_rust(path, text).err(), Some(error), "{text}");
            false
        }
    };
    with_stack(STACK_SIZE, || sources.into_iter().filter(|(path, text)| check(path.as_ref(), text)).count())
}

/// Puts white space and comments between some of the words and marks, and takes some spaces away.
fn ruffled(text: &str, random: &mut Rng) -> String {
    let mut ruffled = String::new();
    for character in text.chars() {
        match (character, random.u8(..100)) {
            (' ', 0) => {}
            ('\n', 0..20) => ruffled += ["\n\n\n", " # note\n", "\n # note\n\t", "\r\n"][random.usize(..4)],
            (',' | '(' | '[' | '{' | '+' | '=' | '.' | '|', 0..3) => ruffled.extend([character, '\n']),
            (' ' | ',' | '(' | ')' | '[' | ']' | '{' | '}' | '-', 0..10) => ruffled.extend([' ', character, ' ']),
            _ => ruffled.push(character),
        }
    }
    ruffled
}

#[test]
fn the_project_s_scripts_keep_their_meaning() {
    assert!(assert_safe(common::scripts_outside(&["stdlib"])) > 100);
}

#[test]
fn untidy_scripts_keep_their_meaning() {
    let mut random = Rng::with_seed(1);
    let mut texts = Vec::from_iter((0..scaled(10) as u64).map(|seed| generate::program(seed).to_string()));
    for original in [&every_form(), RULES].iter().cycle().take(scaled(200)) {
        texts.extend([ruffled(original, &mut random), mutant(original, &mut random)]);
    }
    assert!(assert_safe(texts.into_iter().map(|text| ("main.patlang", text))) > scaled(100));
}
