//! Lets a nested update happen in place.
//!
//! `let g[i][j] = v`, `list_set(g, i, list_set(g[i], j, v))` and `o.xs = list_push(o.xs, v)` all take one shape:
//!
//! ```text
//! part    = fetch(whole, key)
//! changed = update(move part, ...)        the whole still holds the part, so this would copy it
//! whole   = store(move whole, key, move changed)
//! ```
//!
//! The old part is about to be replaced, so the whole may as well let go of it before the update. Nobody can tell if
//! the whole is unique, since a failed update ends the call that holds it. An object's field outlives the call, so it
//! is let go only for an update that cannot fail.

use super::{Action, Draft, Line, Operand, Register};
use crate::hosts;

const FETCHES: [&str; 7] = ["$index", "$member", "list_get", "map_get", "map_get_or", "get", "vec_get"];
const STORES: [&str; 3] = ["$store", "list_set", "map_put"];
/// Hosts that store into a cell which others can see, and the hosts that make it let go.
const CELLS: [(&str, &str); 2] = [("set_var", "$vacate_field"), ("vec_set", "$vacate_item")];

/// How many lines back the fetch may be.
const REACH: usize = 64;

/// `spare` is a register that nothing uses, and `constant` gives the operand for a text.
pub(super) fn insert(lines: Vec<Line>, spare: Register, mut constant: impl FnMut(&str) -> Operand) -> Vec<Line> {
    let mut done: Vec<Line> = Vec::with_capacity(lines.len());
    // How many lines the latest store's own update spans, itself included, if it was nested too.
    let mut nested = 1;
    for line in lines {
        let start = done.len().saturating_sub(nested);
        nested = 1;
        if let Line::Do(store) = &line
            && let Some(vacate) = plan(&done, start, store, spare, &mut constant)
        {
            done.insert(start, Line::Do(vacate));
            nested = if is_one_of(store, &STORES) { done.len() - start + 1 } else { 1 };
        }
        done.push(line);
    }
    done
}

/// What to insert at `start`, where the update for this store begins.
fn plan(
    lines: &[Line],
    start: usize,
    store: &Draft,
    spare: Register,
    constant: &mut impl FnMut(&str) -> Operand,
) -> Option<Draft> {
    let cell = CELLS.iter().find(|(name, _)| store.action.host_name() == Some(name));
    let &[whole, key, changed] = &store.operands[..] else { return None };
    if cell.is_none() && !(is_one_of(store, &STORES) && whole.moves()) {
        return None;
    }
    let steps: Vec<&Draft> = lines[start..].iter().map(as_draft).collect::<Option<_>>()?;
    let update = *steps.last().filter(|update| changed.register().is_some_and(|register| update.writes(register)))?;
    if is_written(&steps, whole) || is_written(&steps, key) {
        return None;
    }
    let is_part = |&&part: &&Operand| {
        part.moves() && !is_written(&steps[..steps.len() - 1], part) && is_fetched(&lines[..start], part, whole)
    };
    let (whole, key) = (whole.copying(), key.copying());
    if let Some((_, vacate)) = cell {
        let (part, other) = (update.operands.first().filter(is_part)?, update.operands.get(1)?);
        let name = constant(update.action.host_name().filter(|_| steps.len() == 1)?);
        let operands = vec![whole, key, part.copying(), name, other.copying()];
        return Some(Draft { result: spare, ..Draft::new(Action::Host(hosts::internal(vacate)), operands) });
    }
    let part = update.operands.iter().find(is_part)?.copying();
    let undisturbed = steps.iter().all(|step| whole.register().is_some_and(|register| !step.reads(register)));
    undisturbed.then(|| Draft::new(Action::Vacate, vec![whole, key, part]))
}

/// Whether the part was last written, in the same stretch of straight code, by a fetch from the whole.
fn is_fetched(lines: &[Line], part: Operand, whole: Operand) -> bool {
    let mut earlier = lines.iter().rev().take(REACH).map_while(as_draft);
    let writer = earlier.find(|draft| part.register().is_some_and(|register| draft.writes(register)));
    writer.is_some_and(|fetch| is_one_of(fetch, &FETCHES) && fetch.operands[0].copying() == whole.copying())
}

fn is_written(steps: &[&Draft], operand: Operand) -> bool {
    operand.register().is_some_and(|register| steps.iter().any(|step| step.writes(register)))
}

fn is_one_of(draft: &Draft, names: &[&str]) -> bool {
    draft.action.host_name().is_some_and(|name| names.contains(&name))
}

fn as_draft(line: &Line) -> Option<&Draft> {
    if let Line::Do(draft) = line { Some(draft) } else { None }
}
