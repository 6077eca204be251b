//! Hosts for lists. Each gives a new list, which is the old one changed in place if nothing else holds that.

use super::values::len;
use super::{Host, host};
use crate::budget;
use crate::error::{Result, fail};
use crate::value::{List, MAX_LENGTH, Value, cautious_order};

pub const HOSTS: &[Host] = &[
    host!("list_len" = len(xs), "The same as `len`."),
    host!(list_get(xs, i), "`xs[i]`."),
    host!(list_set(xs, i, v), "The list with `v` at index `i`."),
    host!(list_push(xs, v), "The list with `v` added at the end."),
    host!(list_pop(xs), "The list without its last element."),
    host!(list_concat(xs, ys), "The elements of `xs`, then those of `ys`."),
    host!(list_slice(xs, start, count), "`count` elements from `start`, or all that are left."),
    host!(list_repeat(v, count), "A list of `count` copies of `v`."),
    host!(list_sort(xs), "The elements in ascending total order. Equal ones keep their order."),
    host!(list_order(xs), "The positions of the elements, in the order that `list_sort` puts those."),
];

/// Refuses a collection that would be too long.
#[inline]
pub(super) fn check_length(length: usize) -> Result<()> {
    if length > MAX_LENGTH {
        fail!("a collection cannot have more than {MAX_LENGTH} elements");
    }
    Ok(())
}

/// The same, for elements that are yet to be stored, and must fit the world's memory too. Each takes a word or more.
pub(super) fn make_room(length: usize) -> Result<()> {
    budget::ask(length.saturating_mul(size_of::<u64>())).and_then(|()| check_length(length))
}

/// Collects elements that may take much more memory or time than their source did.
pub(super) fn gather<T: Into<Value>>(elements: impl Iterator<Item = T>) -> Result<List> {
    if !budget::applies() {
        return Ok(elements.collect());
    }
    elements.map(|element| budget::check().map(|()| element)).collect()
}

#[inline]
pub(super) fn check_index(list: &List, index: usize) -> Result<()> {
    if index >= list.len() {
        fail!("index {index} is out of range for a list of length {}", list.len());
    }
    Ok(())
}

pub(super) fn get(list: &List, index: usize) -> Result<Value> {
    check_index(list, index).map(|()| list.get(index).into())
}

fn list_get(list: List, index: usize) -> Result<Value> {
    get(&list, index)
}

pub(super) fn list_set(mut list: List, index: usize, element: Value) -> Result<List> {
    check_index(&list, index)?;
    list.set(index, element);
    Ok(list)
}

fn list_push(mut list: List, element: Value) -> Result<List> {
    check_length(list.len() + 1)?;
    list.push(element);
    Ok(list)
}

fn list_pop(mut list: List) -> Result<List> {
    if list.pop().is_none() {
        fail!("list_pop needs a list that is not empty");
    }
    Ok(list)
}

fn list_concat(mut first: List, second: List) -> Result<List> {
    check_length(first.len() + second.len())?;
    if first.is_empty() {
        return Ok(second);
    }
    make_room(second.len())?;
    first.append(&second);
    Ok(first)
}

fn list_slice(list: List, start: usize, count: Option<usize>) -> List {
    let end = count.map_or(list.len(), |count| start.saturating_add(count).min(list.len()));
    list.slice(start..end)
}

fn list_repeat(element: Value, count: usize) -> Result<List> {
    make_room(count)?;
    Ok(List::repeating(element, count))
}

fn list_sort(list: List) -> List {
    if let Some(mut integers) = list.iter().map(|element| element.as_int()).collect::<Option<Vec<i64>>>() {
        integers.sort_unstable();
        return List::from_iter(integers);
    }
    let mut elements = Vec::from_iter(list.iter());
    if let Some(order) = cautious_order(&elements) {
        return order.map(|position| elements[position].clone()).collect();
    }
    elements.sort();
    List::from_iter(elements)
}

fn list_order(list: List) -> List {
    fn positions<K: Ord>(keys: Vec<K>) -> List {
        let mut keyed = Vec::from_iter(keys.into_iter().zip(0_i64..));
        keyed.sort_by(|(left, _), (right, _)| left.cmp(right));
        keyed.into_iter().map(|(_, position)| position).collect()
    }
    if let Some(integers) = list.iter().map(|element| element.as_int()).collect() {
        return positions::<i64>(integers);
    }
    let elements = Vec::from_iter(list.iter());
    if let Some(texts) = elements.iter().map(Value::as_str).collect() {
        return positions::<&str>(texts);
    }
    if let Some(order) = cautious_order(&elements) {
        return order.collect();
    }
    positions(elements)
}
