//! Hosts for seeded random numbers. They are for tests and simulations, never for secrets.

use fastrand::Rng;

use super::handles::{HandleTo, State};
use super::{Host, host};
use crate::error::{Result, fail};
use crate::value::{Handle, List, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(random_new(seed), "A generator, which gives the same numbers for the same seed. It is not for secrets."),
    host!(random_int(r, lo, hi), "An integer from `lo` to `hi` inclusive."),
    host!(random_float(r), "A float from 0 up to, but not including, 1."),
    host!(random_choice(r, xs), "One element of a list."),
    host!(random_shuffle(r, xs), "The elements of a list in a random order."),
];

impl State for Rng {
    const KIND: &'static str = "random";
    const DESCRIPTION: &'static str = "a random generator";
}

fn random_new(world: &mut World, seed: i64) -> Handle {
    Rng::with_seed(seed as u64).into_handle(world)
}

fn random_int(world: &mut World, generator: HandleTo<Rng>, low: i64, high: i64) -> Result<i64> {
    if low > high {
        fail!("random_int has no integer to give from {low} to {high}");
    }
    Ok(generator.change(world)?.i64(low..=high))
}

fn random_float(world: &mut World, generator: HandleTo<Rng>) -> Result<f64> {
    Ok(generator.change(world)?.f64())
}

/// The generator's own indices, and so its shuffles, depend on the width of an address.
fn index_below(generator: &mut Rng, count: usize) -> usize {
    generator.u64(..count as u64) as usize
}

fn random_choice(world: &mut World, generator: HandleTo<Rng>, list: List) -> Result<Option<Value>> {
    if list.is_empty() {
        fail!("random_choice needs a list that is not empty");
    }
    Ok(list.get(index_below(&mut *generator.change(world)?, list.len())))
}

fn random_shuffle(world: &mut World, generator: HandleTo<Rng>, list: List) -> Result<Vec<Value>> {
    let (mut elements, mut generator) = (Vec::from_iter(list.iter()), generator.change(world)?);
    for last in 1..elements.len() {
        elements.swap(last, index_below(&mut generator, last + 1));
    }
    Ok(elements)
}
