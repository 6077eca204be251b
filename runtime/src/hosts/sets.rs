//! Hosts for sets.

use super::lists::{check_length, gather};
use super::{Host, Rest, host};
use crate::budget;
use crate::error::{Result, fail};
use crate::value::{List, Map, Set, Text, Value};

/// The most members that `range` builds. A `for` over a range builds none.
const MAX_RANGE: i128 = 100_000_000;

pub const HOSTS: &[Host] = &[
    host!(set_of(members), "The set of its arguments."),
    host!(empty_set(), "The set with no members."),
    host!(range(lo, hi), "The set of the integers from `lo` to `hi` inclusive."),
    host!(set_from(xs), "The set of whatever `for` meets in `xs`."),
    host!(to_list(xs), "The list of whatever `for` meets in `xs`."),
    host!(size(x), "How many members a set has, or keys a map."),
    host!(set_contains(s, x), "Whether `x` is a member."),
    host!(set_add(s, x), "The set with `x`."),
    host!(set_remove(s, x), "The set without `x`."),
    host!(set_union(a, b), "The members of either."),
    host!(set_inter(a, b), "The members of both."),
    host!(set_diff(a, b), "The members of `a` that are not in `b`."),
    host!(subset(a, b), "Whether every member of `a` is in `b`."),
];

fn set_of(Rest(members): Rest) -> Set {
    members.into_iter().collect()
}

fn empty_set() -> Set {
    Set::new()
}

fn range(low: i64, high: i64) -> Result<Set> {
    if i128::from(high) - i128::from(low) >= MAX_RANGE {
        fail!("range({low}, {high}) would have more than {MAX_RANGE} members");
    }
    budget::ask((low..=high).size_hint().0 * size_of::<Value>())?;
    if budget::applies() {
        // Member by member, since indexing them all at the end could not be stopped.
        return (low..=high).map(|member| budget::check().map(|()| Value::from(member))).collect();
    }
    Ok(Set::from_ascending((low..=high).map(Value::from)))
}

fn set_from(source: Value) -> Result<Set> {
    source.cast().or_else(|other| Ok(to_list(other)?.iter().collect()))
}

fn to_list(source: Value) -> Result<List> {
    if let Some(set) = source.view::<Set>().or_else(|| source.view().map(Map::keys)) {
        Ok(set.iter().cloned().collect())
    } else if let Some(text) = source.as_str() {
        gather(text.chars().map(Text::from))
    } else {
        source.cast().or_else(|other| fail!("expected a list, string, set or map, but got {}", other.describe()))
    }
}

fn size(collection: Value) -> Result<usize> {
    let size = collection.view().map(Set::len).or_else(|| collection.view().map(Map::len));
    size.map_or_else(|| fail!("size needs a set or a map, but got {}", collection.describe()), Ok)
}

fn set_contains(set: Set, member: Value) -> bool {
    set.contains(&member)
}

fn set_add(mut set: Set, member: Value) -> Result<Set> {
    check_length(set.len() + 1)?;
    set.insert(member);
    Ok(set)
}

fn set_remove(mut set: Set, member: Value) -> Set {
    set.remove(&member);
    set
}

fn set_union(mut first: Set, second: Set) -> Result<Set> {
    check_length(first.len() + second.len())?;
    if first.is_empty() {
        return Ok(second);
    }
    first.extend(second.members().iter().cloned());
    Ok(first)
}

/// The members that pass, at no cost in sorting.
fn keep(set: &Set, passes: impl Fn(&Value) -> bool) -> Set {
    let kept = set.members().iter().filter(|member| passes(member)).cloned();
    if set.is_in_order() { Set::from_ascending(kept) } else { kept.collect() }
}

/// Where `1` meets `1.0`, the member kept is the first set's.
fn set_inter(first: Set, second: Set) -> Set {
    if first.len() <= second.len() {
        return keep(&first, |member| second.contains(member));
    }
    second.members().iter().filter_map(|member| Some(first.members()[first.position(member)?].clone())).collect()
}

fn set_diff(mut first: Set, second: Set) -> Set {
    if second.len() >= first.len() {
        return keep(&first, |member| !second.contains(member));
    }
    second.members().iter().for_each(|member| first.remove(member));
    first
}

fn subset(inner: Set, outer: Set) -> bool {
    inner.len() <= outer.len() && inner.members().iter().all(|member| outer.contains(member))
}
