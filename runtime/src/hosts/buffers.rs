//! Hosts for the two buffers that programs share and change: vecs and string builders.

use super::handles::{HandleTo, State};
use super::lists::check_length;
use super::text::Buffer;
use super::{Host, host};
use crate::error::{Result, fail};
use crate::value::{Handle, List, Text, Value, Vector};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(vec_new(capacity), "An empty vec: a growable array that is shared, not copied. `capacity` is only a hint."),
    host!(vec_push(v, x), "Adds `x` at the end."),
    host!(vec_pop(v), "Removes the last item, and gives it."),
    host!(vec_get(v, i), "The item at `i`."),
    host!(vec_set(v, i, x), "Replaces the item at `i`."),
    host!(vec_len(v), "How many items it has."),
    host!(vec_to_list(v), "Its items as they are now."),
    host!(sb_new(), "An empty string builder."),
    host!(sb_push(b, x), "Appends the printed form of `x`."),
    host!(sb_str(b), "Its text so far."),
];

/// A list's form depends on its first element, so there is nothing to reserve yet.
fn vec_new(world: &mut World, _capacity: Option<usize>) -> Vector {
    world.new_vector(List::new())
}

#[inline]
fn change<T>(world: &World, vector: &Vector, action: impl FnOnce(&mut List) -> Result<T>) -> Result<T> {
    world.check_own(vector.serial())?;
    vector.with_items(action)
}

#[inline]
fn check_index(items: &List, index: usize) -> Result<()> {
    if index >= items.len() {
        fail!("index {index} is out of range for a vec of length {}", items.len());
    }
    Ok(())
}

fn vec_push(world: &mut World, vector: Vector, item: Value) -> Result<()> {
    change(world, &vector, |items| check_length(items.len() + 1).map(|()| items.push(item)))
}

fn vec_pop(world: &mut World, vector: Vector) -> Result<Value> {
    change(world, &vector, |items| items.pop().map_or_else(|| fail!("vec_pop needs a vec that is not empty"), Ok))
}

fn vec_get(vector: Vector, index: usize) -> Result<Option<Value>> {
    vector.with_items(|items| check_index(items, index).map(|()| items.get(index)))
}

fn vec_set(world: &mut World, vector: Vector, index: usize, item: Value) -> Result<()> {
    change(world, &vector, |items| check_index(items, index).map(|()| items.set(index, item)))
}

fn vec_len(vector: Vector) -> usize {
    vector.with_items(|items| items.len())
}

fn vec_to_list(vector: Vector) -> List {
    vector.with_items(|items| items.clone())
}

impl State for Buffer {
    const KIND: &'static str = "string_builder";
    const DESCRIPTION: &'static str = "a string builder";
}

fn sb_new(world: &mut World) -> Handle {
    Buffer::default().into_handle(world)
}

fn sb_push(world: &mut World, builder: HandleTo<Buffer>, value: Value) -> Result<()> {
    builder.change(world)?.push_printed(&value)
}

fn sb_str(builder: HandleTo<Buffer>) -> Text {
    builder.read().0.as_str().into()
}
