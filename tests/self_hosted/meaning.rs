//! `pat fmt` keeps a script's IR and comments, and has nothing to do the second time.

use std::path::Path;

use pat_compiler::{Problem, STACK_SIZE, format};
use pat_runtime::with_stack;
use serde_json::Value;

use crate::front_ends::in_rust;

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

/// Gives whether the text parses.
pub fn assert_layout_is_safe(path: &Path, text: &str) -> bool {
    let visible = |text: &str| String::from_iter(text.trim_start_matches('\u{feff}').split_whitespace());
    with_stack(STACK_SIZE, || match format(path, text) {
        Ok(laid_out) => {
            assert!(meaning(path, text) == meaning(path, &laid_out), "the meaning changes:\n{text}\nto\n{laid_out}");
            assert_eq!(visible(text), visible(&laid_out), "some text is lost");
            assert_eq!(format(path, &laid_out), Ok(laid_out), "a second layout differs");
            true
        }
        Err(error) => {
            assert_eq!(in_rust(path, text).err(), Some(error), "the compiler does not refuse it so:\n{text}");
            false
        }
    })
}
