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

const FETCHES: [&str; 7] = ["$index", "$member", "list_get", "map_get", "map_get_or", "get", "vec_get"];
const STORES: [&str; 3] = ["$store", "list_set", "map_put"];
/// Hosts that store into a cell which others can see, and the hosts that make it let go.
const CELLS: [(&str, &str); 2] = [("set_var", "$vacate_field"), ("vec_set", "$vacate_item")];

/// How many lines back the fetch may be.
const REACH: usize = 128;

/// `spare` is a register that nothing uses, and `constant` gives the operand for a text.
pub(super) fn insert(lines: Vec<Line>, spare: Register, mut constant: impl FnMut(&str) -> Operand) -> Vec<Line> {
    let mut done: Vec<Line> = Vec::with_capacity(lines.len());
    for line in lines {
        if let Line::Do(store) = &line
            && let Some(update) = Update::before(store, &done)
        {
            let start = done.len() - update.steps.len();
            let drafts = match CELLS.iter().find(|(name, _)| is_one_of(store, &[name])) {
                Some((_, host)) => update.vacate_cell(host, spare, &mut constant),
                None => update.vacate_container(),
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
        if !(is_one_of(store, &STORES) && whole.moves() || is_one_of(store, &CELLS.map(|cell| cell.0))) {
            return None;
        }
        let straight = |line: &'a Line| match line {
            Line::Do(draft) if !matches!(draft.action, Action::Branch { .. }) => Some(draft),
            _ => None,
        };
        let mut drafts: Vec<&Draft> = lines.iter().rev().take(REACH).map_while(straight).collect();
        drafts.reverse();
        let writer = |operand, before: usize| drafts[..before].iter().rposition(|draft| writes(draft, operand));
        let is_fetch = |draft: &Draft| is_one_of(draft, &FETCHES) && draft.operands[0].copying() == whole.copying();

        let mut consumer = drafts.len();
        let (fetch, part) = loop {
            consumer = writer(changed, consumer).filter(|_| changed.moves())?;
            let fetched = |&part: &Operand| Some((writer(part, consumer).filter(|&at| is_fetch(drafts[at]))?, part));
            match drafts[consumer].operands.iter().filter(|operand| operand.moves()).find_map(fetched) {
                Some(found) => break found,
                None => changed = *drafts[consumer].operands.first()?,
            }
        };
        let vacates_part =
            |draft: &Draft| matches!(draft.action, Action::Vacate) && draft.operands[0] == part.copying();
        let steps = drafts.split_off((fetch..consumer).find(|&at| vacates_part(drafts[at])).unwrap_or(consumer));
        let is_stable = !steps.iter().any(|step| writes(step, whole) || writes(step, key));
        is_stable.then(|| Update { whole: whole.copying(), key: key.copying(), part: part.copying(), steps })
    }

    fn vacate_container(&self) -> Option<Vec<Draft>> {
        let reads_another_key =
            |step: &Draft| is_one_of(step, &["$member"]) && self.key.is_constant() && step.operands[1] != self.key;
        let could_tell = |step: &&Draft| reads(step, self.whole) && !reads_another_key(step);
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
            let &[first, other, ..] = &step.operands[..] else { return None };
            let is_computed = self.steps[..index].iter().any(|earlier| writes(earlier, other));
            if first != changed.moving() || is_computed || index > 0 && (name != "$add" || !is_one_of(step, &[name])) {
                return None;
            }
            operands.push(other.copying());
            changed = Operand::of_register(step.result);
        }
        let vacate = Draft { result: spare, ..Draft::new(Action::Host(hosts::internal(host)), operands) };
        Some(vec![vacate, Draft::new(Action::Drop, vec![Operand::of_register(spare).moving()])])
    }
}

fn writes(draft: &Draft, operand: Operand) -> bool {
    draft.action.has_result() && operand.register() == Some(draft.result)
}

fn reads(draft: &Draft, operand: Operand) -> bool {
    draft.operands.iter().any(|read| read.copying() == operand)
}

fn is_one_of(draft: &Draft, names: &[&str]) -> bool {
    draft.action.host_name().is_some_and(|name| names.contains(&name))
}
