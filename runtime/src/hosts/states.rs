//! Hosts for a store of states: the visited set and queue of a breadth-first search.
//!
//! To a program a state is a list with a value for each variable. Each variable interns its own values, and the store
//! holds their ids, a word apiece.

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use pat_states::{MAX_STATES, StateId, Store};
use smallvec::{SmallVec, smallvec};

use super::handles::{HandleTo, State};
use super::{FromValue, Host, host};
use crate::error::{Result, fail};
use crate::value::{Handle, List, Map, Set, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(states_new(start, max_states, max_bytes), "A store of states that holds `start`, a list, as state 0."),
    host!(states_next(store), "Opens the next state in the order found. Unit if none is left, or memory has run out."),
    host!(states_add(store, state), "Adds a successor of the open state, if there is room. Gives whether it is new."),
    host!(states_get(store, id), "The state with this id."),
    host!(states_path(store, id), "The ids from state 0 to this one, by the way that each was first reached."),
    host!(states_summary(store), "The record `{kept, opened, bound, distinct}`; `distinct` counts by variable."),
    host!(memory_available(), "How many more bytes the process can expect to be given."),
];

/// What an interned value costs besides its footprint: its hash and its place in the index.
const BYTES_PER_ENTRY: usize = 24;
/// What a block on the heap costs besides its contents.
const BYTES_PER_BLOCK: usize = 32;
/// What a member of a large set or map costs in its hash index and in room to grow.
const BYTES_PER_INDEXED: usize = 32;

/// For a platform that does not say how much memory it has.
const ASSUMED_MEMORY: usize = 1 << 31;

/// Why a state was turned away.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    States,
    Memory,
}

struct States {
    store: Store,
    /// By variable.
    values: Vec<IndexSet<Value, FixedState>>,
    value_bytes: usize,
    max_states: usize,
    max_bytes: usize,
    /// How many states have been opened. The last of them is the parent of those being added.
    opened: StateId,
    bound: Option<Bound>,
    words: Vec<u64>,
}

impl State for States {
    const KIND: &'static str = "state_store";
    const DESCRIPTION: &'static str = "a store of states";
}

impl States {
    fn get(&self, id: StateId) -> List {
        self.store.state(id).iter().zip(&self.values).map(|(&word, values)| values[word as usize].clone()).collect()
    }

    /// Whether the state was unknown.
    fn add(&mut self, state: &List) -> bool {
        let obstacle = self.obstacle();
        if !self.encode(state, obstacle.is_none()) || obstacle.is_some() && self.store.find(&self.words).is_none() {
            self.bound = obstacle;
            return true;
        }
        self.store.insert(&self.words, self.opened.checked_sub(1)).is_some()
    }

    fn obstacle(&self) -> Option<Bound> {
        if self.store.len() >= self.max_states {
            return Some(Bound::States);
        }
        (self.store.bytes() + self.value_bytes > self.max_bytes).then_some(Bound::Memory)
    }

    /// Puts the state's ids in `words`. Gives up at a value that has none, unless it may intern it.
    fn encode(&mut self, state: &List, may_intern: bool) -> bool {
        let parent = self.store.state(self.opened.saturating_sub(1));
        for (variable, value) in state.iter().enumerate() {
            let values = &mut self.values[variable];
            // Most variables come through an operation untouched, and need no hashing.
            self.words[variable] = if values[parent[variable] as usize].is_identical(&value) {
                parent[variable]
            } else if may_intern {
                let (id, is_new) = values.insert_full(value);
                self.value_bytes += if is_new { BYTES_PER_ENTRY + footprint(&values[id]) } else { 0 };
                id as u64
            } else {
                let Some(id) = values.get_index_of(&value) else { return false };
                id as u64
            };
        }
        true
    }

    fn check_id(&self, id: usize) -> Result<StateId> {
        if id >= self.store.len() {
            fail!("there is no state {id} in a store of {}", self.store.len());
        }
        Ok(id as StateId)
    }
}

/// The bytes that a value would take if it shared nothing. That bounds the time spent hashing it as well.
fn footprint(value: &Value) -> usize {
    let mut pending: SmallVec<[Value; 16]> = smallvec![value.clone()];
    let mut bytes = 0;
    while let Some(value) = pending.pop() {
        bytes += size_of::<Value>();
        if value.tag().is_heap() {
            bytes += BYTES_PER_BLOCK + value.as_str().map_or(0, str::len);
        }
        if let Some(set) = value.view::<Set>().or_else(|| value.view().map(Map::keys)) {
            bytes += if set.is_in_order() { 0 } else { set.len() * BYTES_PER_INDEXED };
            pending.extend(set.members().iter().cloned());
        }
        if let Some(map) = value.view::<Map>() {
            pending.extend(map.values().iter().cloned());
        } else if let Some(list) = value.view::<List>() {
            pending.extend(list.iter());
        }
    }
    bytes
}

fn states_new(world: &mut World, start: List, max_states: Option<Value>, max_bytes: Option<usize>) -> Result<Handle> {
    let max_states = match max_states.filter(|limit| !limit.is_unit()).map(usize::from_value) {
        None => MAX_STATES,
        Some(Ok(limit)) if limit > 0 => limit.min(MAX_STATES),
        Some(_) => fail!("the most states to keep must be a number from 1 up, or unit"),
    };
    let mut states = States {
        store: Store::new(start.len()),
        values: start.iter().map(|value| IndexSet::from_iter([value])).collect(),
        value_bytes: 0,
        max_states,
        max_bytes: max_bytes.unwrap_or(usize::MAX),
        opened: 0,
        bound: None,
        words: vec![0; start.len()],
    };
    states.store.insert(&states.words, None);
    Ok(states.into_handle(world))
}

fn states_next(world: &mut World, handle: HandleTo<States>) -> Result<Option<List>> {
    let mut states = handle.change(world)?;
    if states.opened as usize == states.store.len() || states.bound == Some(Bound::Memory) {
        return Ok(None);
    }
    states.opened += 1;
    Ok(Some(states.get(states.opened - 1)))
}

fn states_add(world: &mut World, handle: HandleTo<States>, state: List) -> Result<bool> {
    let mut states = handle.change(world)?;
    if state.len() != states.values.len() {
        fail!("a state of this store has {} values, but got {}", states.values.len(), state.len());
    }
    Ok(states.add(&state))
}

fn states_get(handle: HandleTo<States>, id: usize) -> Result<List> {
    let states = handle.read();
    Ok(states.get(states.check_id(id)?))
}

fn states_path(handle: HandleTo<States>, id: usize) -> Result<List> {
    let states = handle.read();
    let ancestry = Vec::from_iter(states.store.ancestry(states.check_id(id)?));
    Ok(ancestry.into_iter().rev().map(i64::from).collect())
}

fn states_summary(handle: HandleTo<States>) -> Map {
    let states = handle.read();
    let bound = states.bound.map(|bound| if bound == Bound::States { "states" } else { "memory" });
    Map::from_iter([
        ("kept", Value::from(states.store.len())),
        ("opened", i64::from(states.opened).into()),
        ("bound", bound.into()),
        ("distinct", List::from_iter(states.values.iter().map(IndexSet::len)).into()),
    ])
}

fn memory_available() -> usize {
    #[cfg(feature = "native")]
    if let Ok(mut system) = sysinfo::System::new() {
        system.refresh_memory();
        let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
        return system.available_memory().min(in_container.unwrap_or(u64::MAX)) as usize;
    }
    ASSUMED_MEMORY
}
