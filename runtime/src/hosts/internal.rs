//! The small steps that statements are made of.

use super::{FromValue, Host, Rest, host};
use crate::error::{Result, fail};
use crate::value::{Closure, List, MAX_LENGTH, Map, Set, Tag, Text, Value, Vector};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!("$capture" = capture(closure, index), "One of the values that a closure copied."),
    host!("$global" = global(slot), "A top-level constant."),
    host!("$optional_global" = optional_global(slot), "The same, or unit if it is not bound yet."),
    host!("$set_global" = set_global(slot, v), "Binds a top-level constant."),
    host!("$unbound" = unbound(name), "Fails for a variable that is read too early."),
    #[cfg(not(feature = "native"))]
    host!("$absent" = absent(arguments), "Stands in for a host that this platform lacks."),
    host!("$mismatch" = mismatch(x, pattern), "Fails for a value that fits no pattern."),
    host!("$walk" = walk(x), "What `for` counts through."),
    host!("$element" = element(walked, index), "The next thing that `for` meets."),
    host!("$range_bound" = range_bound(n), "One end of the range that `for` counts through."),
    host!("$contract_held" = contract_held(function, clause), "Records a success. Gives a Bool once it has."),
    host!("$vacate_field" = vacate_field(o, field, part, update, others), "Has an object let go of a field."),
    host!("$vacate_item" = vacate_item(v, index, part, update, others), "Has a vec let go of an item."),
];

fn capture(closure: Closure, index: usize) -> Value {
    closure.captures()[index].clone()
}

fn global(world: &mut World, slot: usize) -> Result<Value> {
    if world.code.globals()[slot].tag() == Tag::Unbound {
        let (name, initializer) = world.code.describe_global(slot as u32);
        if initializer.is_none() && world.variable(&name).is_some() {
            fail!(
                "a function cannot read `{name}` while the block that calls it changes `{name}`; pass it as an argument"
            );
        }
        let Some(initializer) = initializer else { return unbound(name.as_str().into()) };
        let value = world.call_function(initializer, &mut [])?;
        if world.code.globals()[slot].tag() == Tag::Unbound {
            world.code.globals_mut()[slot] = value;
        }
    }
    Ok(world.code.globals()[slot].clone())
}

fn optional_global(world: &mut World, slot: usize) -> Result<Value> {
    let is_missing =
        world.code.globals()[slot].tag() == Tag::Unbound && world.code.describe_global(slot as u32).1.is_none();
    if is_missing { Ok(Value::UNIT) } else { global(world, slot) }
}

/// Machine code takes a bound global for a constant, so it is never bound again.
fn set_global(world: &mut World, slot: usize, value: Value) -> Result<()> {
    if world.code.globals()[slot].tag() != Tag::Unbound {
        fail!("the constant `{}` is bound already", world.code.describe_global(slot as u32).0);
    }
    world.code.globals_mut()[slot] = value;
    Ok(())
}

fn unbound(name: Text) -> Result<Value> {
    fail!("`{name}` is read before any `let` of it has run")
}

#[cfg(not(feature = "native"))]
fn absent(_: Rest) -> Result<Value> {
    fail!("this needs processes, sockets or fibers, and WebAssembly has none")
}

fn mismatch(subject: Value, pattern: Option<Text>) -> Result<()> {
    match pattern {
        Some(pattern) => fail!("{} does not fit the pattern `{pattern}`", subject.describe()),
        None => fail!("no `case` fits {}", subject.describe()),
    }
}

fn walk(source: Value) -> Result<Value> {
    match source.view::<Map>() {
        Some(map) => Ok(map.keys().clone().into()),
        None if source.length().is_some() => Ok(source),
        None => fail!("`for` needs a list, string, set or map, but got {}", source.describe()),
    }
}

fn element(walked: Value, index: usize) -> Option<Value> {
    (walked.view::<List>().and_then(|list| list.get(index)))
        .or_else(|| walked.view::<Set>().map(|set| set.of_rank(index).clone()))
        .or_else(|| walked.view::<Text>()?.char_at(index).map(|character| Text::from(character).into()))
}

fn range_bound(bound: Value) -> Result<i64> {
    i64::from_value(bound).or_else(|bound| fail!("range needs 64-bit integers, but got {}", bound.describe()))
}

fn contract_held(world: &mut World, function: Text, clause: Text) -> Option<bool> {
    world.record_contract(&function, &clause)
}

/// Whether the host called `update` is sure to succeed on the part, with each of the others in turn as its second
/// argument.
pub(super) fn cannot_fail(update: &str, part: &Value, others: &[Value]) -> bool {
    /// A number prints as no more than this many bytes.
    const SCALAR_BYTES: usize = 400;
    let bytes = |value: &Value| value.as_str().map(str::len).or((!value.tag().is_heap()).then_some(SCALAR_BYTES));
    let joined = || others.iter().chain([part]).map(bytes).sum::<Option<usize>>();
    part.length().is_some_and(|length| length < MAX_LENGTH)
        && match update {
            "$add" => part.is::<Text>() && joined().is_some_and(|bytes| bytes <= MAX_LENGTH),
            "list_push" => part.is::<List>(),
            "list_pop" => part.is::<List>() && part.is_truthy(),
            "list_set" => part.view::<List>().zip(others[0].as_int()).is_some_and(|(xs, i)| (i as usize) < xs.len()),
            "list_concat" => part
                .view::<List>()
                .zip(others[0].view::<List>())
                .is_some_and(|(xs, ys)| xs.len() + ys.len() <= MAX_LENGTH),
            "set_add" | "set_remove" => part.is::<Set>(),
            "set_union" => part
                .view::<Set>()
                .zip(others[0].view::<Set>())
                .is_some_and(|(first, second)| first.len() + second.len() <= MAX_LENGTH),
            "map_put" | "map_remove" => part.is::<Map>(),
            _ => false,
        }
}

fn vacate_field(world: &mut World, name: Value, field: Value, part: Value, update: Text, others: Rest) {
    if part.tag().is_heap()
        && !world.is_frozen()
        && cannot_fail(&update, &part, &others.0)
        && let Some(object) = world.objects.find_mut(&name)
        && object.fields.get(&field).is_some()
    {
        object.fields.set(&field, Value::UNIT);
    }
}

fn vacate_item(world: &mut World, vector: Value, index: Value, part: Value, update: Text, others: Rest) {
    if part.tag().is_heap()
        && cannot_fail(&update, &part, &others.0)
        && let (Some(vector), Some(index)) = (vector.view::<Vector>(), index.as_int())
        && world.check_own(vector.serial()).is_ok()
    {
        vector.with_items(|items| items.vacate(index as usize));
    }
}
