//! The host that only a session's steps call.

use super::internal::cannot_fail;
use super::{Host, Rest, host};
use crate::value::{List, MAX_LENGTH, Map, Text, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[host!(
    "$let_go" = let_go(variable, keys, update, others),
    "Has the session let go of a variable, if storing at these keys, after any update by that host, cannot fail."
)];

fn let_go(world: &mut World, variable: Text, keys: List, update: Option<Text>, Rest(others): Rest) {
    let part_at = |keys: usize, all: &List| {
        all.iter().take(keys).try_fold(world.variable(&variable)?.clone(), |whole, key| element(&whole, &key))
    };
    let is_safe = match (update, part_at(keys.len(), &keys)) {
        (Some(update), part) => part.is_some_and(|part| is_sure(&update, &part, &others)),
        (None, Some(_)) => true,
        (None, None) => part_at(keys.len() - 1, &keys).is_some_and(|whole| has_room_for_key(&whole)),
    };
    if is_safe {
        world.set_variable(&variable, Value::UNBOUND);
    }
}

fn element(whole: &Value, key: &Value) -> Option<Value> {
    match whole.view::<Map>() {
        Some(map) => map.get(key).cloned(),
        None => whole.view::<List>()?.get(usize::try_from(key.as_int()?).ok()?),
    }
}

fn has_room_for_key(whole: &Value) -> bool {
    whole.view::<Map>().is_some_and(|map| map.len() < MAX_LENGTH)
}

fn is_sure(update: &str, part: &Value, others: &[Value]) -> bool {
    let is_number = |term: &Value| term.as_int().is_some() || term.as_float().is_some();
    match update {
        "$add" if is_number(part) => others.iter().all(is_number),
        _ => cannot_fail(update, part, others),
    }
}
