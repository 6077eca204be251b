//! Hosts for a store of states: the visited set and queue of a breadth-first search. `pat_states` explains its rounds.
//!
//! To a program, states are lists of integers, laid end to end. A store is the one handle that threads share.

use std::sync::{Arc, RwLock, RwLockReadGuard, RwLockWriteGuard};

use hashbrown::HashSet;
use pat_states::{MAX_STATES, SHARDS, StateId, Store};

use super::handles::{HandleTo, State};
use super::{FromValue, Host, host};
use crate::error::{Result, fail};
use crate::value::{Handle, List, Map, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(
        store_new(starts, max_states, width),
        "A store whose first states are `starts`, of `width` words each. With no width, they are one state."
    ),
    host!(store_open(store, most, batch_size), "Begins a round of at most `most` states. Gives its number of batches."),
    host!(store_batch(store, batch), "The states of a batch."),
    host!(
        store_offer(store, batch, successors, ends),
        "Hands in a batch's successors. `ends` has their end for each state."
    ),
    host!(
        store_sift(store, shard),
        "Finds which of a shard's successors are new. A round of one batch has no need of it."
    ),
    host!(store_fresh(store, batch), "A batch's new successors, in order."),
    host!(store_close(store), "Ends the round, and keeps the new states that there is room for."),
    host!(store_states(store, id, count), "`count` states from this id on, or as many as there are."),
    host!(
        store_ids(store, states, stride),
        "The id of the state that starts at every `stride` words of `states`, or -1 for one that is not kept."
    ),
    host!(store_path(store, id), "The ids from a start to this state, by the way that each was first reached."),
    host!(store_distinct(store, masks), "How many values the masked bits take, in an even sample of a million states."),
    host!(
        store_summary(store),
        "`{kept, depth, round, overflowed, bytes, shards}`. `round` has the first id of the latest, and its end."
    ),
];

const MAX_SAMPLE: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct SharedStore(Arc<RwLock<Store>>);

impl State for SharedStore {
    const KIND: &'static str = "state_store";
    const DESCRIPTION: &'static str = "a store of states";
}

impl SharedStore {
    fn read(&self) -> RwLockReadGuard<'_, Store> {
        self.0.read().expect("no task has panicked")
    }

    fn write(&self) -> RwLockWriteGuard<'_, Store> {
        self.0.write().expect("no task has panicked")
    }
}

type Shared = HandleTo<SharedStore>;

/// A list that holds nothing but integers.
struct Words(List);

impl Words {
    fn get(&self) -> &[u64] {
        self.0.int_bits().unwrap_or_default()
    }
}

impl FromValue for Words {
    const DESCRIPTION: &'static str = "a list of 64-bit integers";

    fn from_value(value: Value) -> std::result::Result<Words, Value> {
        let list: List = value.cast()?;
        if list.int_bits().is_some() {
            return Ok(Words(list));
        }
        let integers: Option<List> = list.iter().map(|element| element.as_int()).collect();
        integers.map(Words).ok_or(list.into())
    }
}

fn store_new(world: &mut World, starts: Words, max_states: Value, width: Option<usize>) -> Result<Handle> {
    let limit = if max_states.is_unit() { Ok(MAX_STATES) } else { usize::from_value(max_states) };
    let Ok(max_states @ 1..) = limit else { fail!("the most states to keep must be a number from 1 up, or unit") };
    let (starts, width) = (starts.get(), width.unwrap_or(starts.get().len()));
    if starts.is_empty() {
        fail!("a state needs at least one word");
    } else if !starts.len().is_multiple_of(width) {
        fail!("{} words do not divide into states of {width}", starts.len());
    }
    Ok(SharedStore(Arc::new(Store::new(starts, width, max_states).into())).into_handle(world))
}

fn store_open(world: &mut World, store: Shared, most: usize, batch_size: usize) -> Result<usize> {
    Ok(store.change(world)?.write().open(most, batch_size))
}

fn with_batch<T>(
    store: &Shared,
    batch: usize,
    action: impl FnOnce(&Store, std::ops::Range<usize>) -> Result<T>,
) -> Result<T> {
    let shared = store.read();
    let store = shared.read();
    store.batch(batch).map_or_else(|| fail!("this round has no batch {batch}"), |ids| action(&store, ids))
}

fn store_batch(store: Shared, batch: usize) -> Result<List> {
    with_batch(&store, batch, |store, ids| Ok(List::from_int_bits(store.states(ids))))
}

fn store_offer(store: Shared, batch: usize, successors: Words, ends: Words) -> Result<()> {
    let (successors, ends) = (successors.get(), ends.get());
    with_batch(&store, batch, |store, ids| {
        if ends.len() != ids.len() || !ends.is_sorted() || ends.last() != Some(&(successors.len() as u64)) {
            fail!("`ends` does not divide the successors between the batch's {} states", ids.len());
        }
        store.offer(batch, successors, ends);
        Ok(())
    })
}

fn store_sift(store: Shared, shard: usize) -> Result<()> {
    if shard >= SHARDS {
        fail!("there is no shard {shard} among {SHARDS}");
    }
    store.read().read().sift(shard);
    Ok(())
}

fn store_fresh(store: Shared, batch: usize) -> Result<List> {
    with_batch(&store, batch, |store, _| Ok(List::from_int_bits(&store.fresh(batch))))
}

fn store_close(world: &mut World, store: Shared) -> Result<()> {
    store.change(world)?.write().close();
    Ok(())
}

fn with_state<T>(store: &Shared, id: usize, action: impl FnOnce(&Store) -> T) -> Result<T> {
    let shared = store.read();
    let store = shared.read();
    if id >= store.kept() {
        fail!("there is no state {id} in a store of {}", store.kept());
    }
    Ok(action(&store))
}

fn store_states(store: Shared, id: usize, count: usize) -> Result<List> {
    with_state(&store, id, |store| List::from_int_bits(store.states(id..id.saturating_add(count).min(store.kept()))))
}

fn store_ids(store: Shared, states: Words, stride: usize) -> Result<List> {
    with_state(&store, 0, |store| {
        if stride < store.width() || !states.get().len().is_multiple_of(stride) {
            fail!("{} words do not hold a state of {} at every {stride}", states.get().len(), store.width());
        }
        let ids = store.ids(states.get(), stride).into_iter().map(|id| id.map_or(-1, i64::from) as u64);
        Ok(List::from_int_bits(&Vec::from_iter(ids)))
    })?
}

fn store_path(store: Shared, id: usize) -> Result<List> {
    let ancestry = with_state(&store, id, |store| Vec::from_iter(store.ancestry(id as StateId)))?;
    Ok(ancestry.into_iter().rev().map(i64::from).collect())
}

fn store_distinct(store: Shared, masks: Words) -> Result<usize> {
    with_state(&store, 0, |store| {
        let sample = (0..store.kept()).step_by(store.kept().div_ceil(MAX_SAMPLE));
        let masked = |id| store.states(id..id + 1).iter().zip(masks.get()).map(|(word, mask)| word & mask).collect();
        sample.map(masked).collect::<HashSet<smallvec::SmallVec<[u64; 2]>>>().len()
    })
}

fn store_summary(store: Shared) -> Result<Map> {
    with_state(&store, 0, |store| {
        Map::from_iter([
            ("kept", Value::from(store.kept())),
            ("depth", store.depth().into()),
            ("round", [store.round().start, store.round().end].into()),
            ("overflowed", store.has_overflowed().into()),
            ("bytes", store.bytes().into()),
            ("shards", SHARDS.into()),
        ])
    })
}
