//! Lets a nested update happen in place.
//!
//! `let g[i][j] = v`, `list_set(g, i, list_set(g[i], j, v))` and `o.xs = list_push(o.xs, v)` all take one shape:
//!
//! ```text
//! part    = fetch(whole, key)
//! changed = update(move part, ...)        the whole still holds the part, so this would copy it
//! changed = update(move changed, ...)     any number of times
//! whole   = store(move whole, key, move changed)
//! ```
//!
//! The old part is about to be replaced, so the whole may as well let go of it before the update. Nobody can tell if
//! the whole is unique, since a failed update ends the call that holds it. A field or a vec's item outlives the call,
//! so it is let go only for updates that cannot fail.

use super::{Action, Draft, Line, Operand, Register};
use crate::hosts;
use crate::value::Value;

const FETCHES: [&str; 7] = ["$index", "$member", "list_get", "map_get", "map_get_or", "get", "vec_get"];
const STORES: [&str; 3] = ["$store", "list_set", "map_put"];
/// Hosts that store into a cell which others can see, and the hosts that make it let go.
const CELLS: [(&str, &str); 2] = [("set_var", "$vacate_field"), ("vec_set", "$vacate_item")];

/// How many lines back the fetch may be.
pub(super) const REACH: usize = 128;

/// `spare` is a register that nothing uses, and `constant` gives the operand for a text.
pub(super) fn insert(
    lines: Vec<Line>,
    spare: Register,
    constants: &[Value],
    mut constant: impl FnMut(&str) -> Operand,
) -> Vec<Line> {
    let mut done: Vec<Line> = Vec::with_capacity(lines.len());
    for line in lines {
        if let Line::Do(store) = &line
            && let Some(update) = Update::before(store, &done)
        {
            let start = done.len() - update.steps.len();
            let drafts = match CELLS.iter().find(|(name, _)| is_one_of(store, &[name])) {
                Some((_, host)) => update.vacate_cell(host, spare, &mut constant),
                None => update.vacate_container(constants),
            };
            done.splice(start..start, drafts.into_iter().flatten().map(Line::Do));
        }
        done.push(line);
    }
    done
}

struct Update<'a> {
    whole: Operand,
    key: Operand,
    part: Operand,
    /// From the first that needs the part to be unique, up to the store.
    steps: Vec<&'a Draft>,
}

impl<'a> Update<'a> {
    /// The update that this store ends, if it is a store and does end one.
    fn before(store: &Draft, lines: &'a [Line]) -> Option<Update<'a>> {
        let &[whole, key, mut changed] = &store.operands[..] else { return None };
        let is_cell = is_one_of(store, &CELLS.map(|cell| cell.0));
        if !(is_cell || is_one_of(store, &STORES) && whole.moves()) {
            return None;
        }
        let mut drafts: Vec<&Draft> = lines.iter().rev().take(REACH).map_while(straight).collect();
        drafts.reverse();
        let writer = |operand, before: usize| drafts[..before].iter().rposition(|draft| writes(draft, operand));
        let may_be_key = |other: Operand| other == key || !other.is_constant() || !key.is_constant();
        // A cell's owner may be named twice, as a constant or by a path, and so be in two registers.
        let is_fetch = |draft: &Draft| {
            is_one_of(draft, &FETCHES)
                && (is_cell || draft.operands[0].copying() == whole.copying())
                && may_be_key(draft.operands[1])
        };
        // Only the steps need be straight. The fetch merely shows that vacating pays, so any way here may have made it.
        let earlier = &lines[..lines.len() - drafts.len()];
        let is_fetched = |part: Operand, before: usize| match writer(part, before) {
            Some(at) => is_fetch(drafts[at]),
            None => earlier
                .iter()
                .rev()
                .take(REACH)
                .filter_map(straight)
                .any(|draft| writes(draft, part) && is_fetch(draft)),
        };

        let mut consumer = drafts.len();
        let part = loop {
            consumer = writer(changed, consumer).filter(|_| changed.moves())?;
            match drafts[consumer].operands.iter().find(|&&operand| operand.moves() && is_fetched(operand, consumer)) {
                Some(&part) => break part,
                None => changed = *drafts[consumer].operands.first()?,
            }
        };
        let fetch = writer(part, consumer).unwrap_or(0);
        let vacates_part =
            |draft: &Draft| matches!(draft.action, Action::Vacate) && draft.operands[0] == part.copying();
        let steps = drafts.split_off((fetch..consumer).find(|&at| vacates_part(drafts[at])).unwrap_or(consumer));
        let is_stable = !steps.iter().any(|step| writes(step, whole) || writes(step, key));
        is_stable.then(|| Update { whole: whole.copying(), key: key.copying(), part: part.copying(), steps })
    }

    fn vacate_container(&self, constants: &[Value]) -> Option<Vec<Draft>> {
        let could_tell = |step: &&Draft| reads(step, self.whole) && !reads_another_key(step, self.key, constants);
        let operands = vec![self.whole, self.key, self.part];
        (!self.steps.iter().any(could_tell)).then(|| vec![Draft::new(Action::Vacate, operands)])
    }

    /// For one host, or a run of `+` with nothing between. The host that vacates is told its name and other operands.
    fn vacate_cell(
        &self,
        host: &str,
        spare: Register,
        constant: &mut impl FnMut(&str) -> Operand,
    ) -> Option<Vec<Draft>> {
        let name = self.steps[0].action.host_name()?;
        let mut operands = vec![self.whole, self.key, self.part, constant(name)];
        let mut changed = self.part;
        for (index, step) in self.steps.iter().enumerate() {
            let (first, other) = (*step.operands.first()?, step.operands.get(1).copied());
            let is_computed = other.is_some_and(|other| self.steps[..index].iter().any(|step| writes(step, other)));
            if first != changed.moving() || is_computed || index > 0 && (name != "$add" || !is_one_of(step, &[name])) {
                return None;
            }
            operands.extend(other.map(Operand::copying));
            changed = Operand::of_register(step.result);
        }
        let vacate = Draft { result: spare, ..Draft::new(Action::Host(hosts::internal(host)), operands) };
        Some(vec![vacate, Draft::new(Action::Drop, vec![Operand::of_register(spare).moving()])])
    }
}

/// The line's instruction, unless control may join or fork there.
pub(super) fn straight(line: &Line) -> Option<&Draft> {
    match line {
        Line::Do(draft) if !matches!(draft.action, Action::Branch { .. }) => Some(draft),
        _ => None,
    }
}

/// Whether the step is a fetch that cannot see what is at this key. `.to_s` sees every key.
pub(super) fn reads_another_key(step: &Draft, key: Operand, constants: &[Value]) -> bool {
    let constant = |operand: Operand| operand.is_constant().then(|| &constants[operand.index()]);
    let differ = |(key, other): (&Value, &Value)| match (key.as_str(), other.as_str()) {
        (Some(key), Some(other)) => key != other && other != "to_s",
        _ => key.as_int().zip(other.as_int()).is_some_and(|(key, other)| key != other),
    };
    is_one_of(step, &["$index", "$member"]) && constant(key).zip(constant(step.operands[1])).is_some_and(differ)
}

fn writes(draft: &Draft, operand: Operand) -> bool {
    draft.action.has_result() && operand.register() == Some(draft.result)
}

pub(super) fn reads(draft: &Draft, operand: Operand) -> bool {
    draft.operands.iter().any(|read| read.copying() == operand)
}

pub(super) fn is_one_of(draft: &Draft, names: &[&str]) -> bool {
    draft.action.host_name().is_some_and(|name| names.contains(&name))
}
