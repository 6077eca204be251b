//! Lets a list or record be rebuilt from its own parts without copying them.
//!
//! In `{xs: list_push(state.xs, x), n: state.n + 1}` the state still holds `xs` during the push, only because `n` is
//! yet to be read. If nothing but other keys is read before the state dies, it may let go of each part once fetched.

use super::vacate::{REACH, is_one_of, reads, reads_another_key, straight};
use super::{Action, Draft, Line, Operand};
use crate::value::Value;

/// The hosts that reuse their first operand if it is unique.
const UPDATES: [&str; 11] = [
    "$add",
    "$store",
    "list_concat",
    "list_pop",
    "list_push",
    "list_set",
    "map_put",
    "map_remove",
    "set_add",
    "set_remove",
    "set_union",
];

pub(super) fn insert(lines: Vec<Line>, constants: &[Value]) -> Vec<Line> {
    let vacate = |at: usize| vacate_after(straight(&lines[at])?, &lines[at + 1..], constants);
    let vacates = Vec::from_iter((0..lines.len()).map(vacate));
    lines.into_iter().zip(vacates).flat_map(|(line, vacate)| [line].into_iter().chain(vacate.map(Line::Do))).collect()
}

fn vacate_after(fetch: &Draft, ahead: &[Line], constants: &[Value]) -> Option<Draft> {
    let &[whole, key] = &fetch.operands[..] else { return None };
    if !is_one_of(fetch, &["$index", "$member"]) || whole.is_constant() || whole.moves() || !key.is_constant() {
        return None;
    }
    let part = Operand::of_register(fetch.result);
    let mut is_updated = false;
    for step in ahead.iter().take(REACH).map_while(straight) {
        if reads(step, whole) {
            if !reads_another_key(step, key, constants) {
                return None;
            } else if step.operands[0].moves() {
                return is_updated.then(|| Draft::new(Action::Vacate, vec![whole, key, part]));
            }
        } else if !is_updated && step.operands.contains(&part.moving()) {
            if !is_one_of(step, &UPDATES) || step.operands[0] != part.moving() {
                return None;
            }
            is_updated = true;
        }
    }
    None
}
