//! A cache of the landmarks found for each state. States share most of theirs, so each is stored once.

use crate::lists::Lists;
use crate::model::OperatorId;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

pub type LandmarkId = u32;

/// Names the landmarks of one state, for as long as the cache keeps them.
#[derive(Clone, Copy, Default)]
pub struct Record {
    /// 0 names nothing.
    generation: u32,
    index: u32,
}

/// The room that the cache has at first, and the least that is any use.
const MOST_BYTES: usize = 256 << 20;
const LEAST_BYTES: usize = 1 << 20;

pub struct Landmarks {
    /// Each is a cost followed by operators, of which every plan uses one.
    landmarks: Lists<u32>,
    ids: HashTable<LandmarkId>,
    records: Lists<LandmarkId>,
    generation: u32,
    /// The cache starts afresh when it outgrows this.
    max_bytes: usize,
}

impl Landmarks {
    pub fn new() -> Self {
        let (landmarks, ids, records) = Default::default();
        Self { landmarks, ids, records, generation: 1, max_bytes: MOST_BYTES }
    }

    pub fn bytes(&self) -> usize {
        self.landmarks.bytes() + self.records.bytes() + self.ids.allocation_size()
    }

    /// Invalidates every id and record if the cache is full.
    pub fn make_room(&mut self) {
        if self.bytes() > self.max_bytes {
            *self = Self { generation: self.generation + 1, max_bytes: self.max_bytes, ..Self::new() };
        }
    }

    /// Empties the cache and keeps it smaller from now on. False if that would not help.
    pub fn shrink(&mut self) -> bool {
        let worthwhile = self.bytes() > LEAST_BYTES;
        if worthwhile {
            self.max_bytes = self.bytes() / 2;
            self.make_room();
        }
        worthwhile
    }

    pub fn intern(&mut self, cost_and_operators: &[u32]) -> LandmarkId {
        let hash = |landmark: &[u32]| FixedState::default().hash_one(landmark);
        let same = |&id: &LandmarkId| &self.landmarks[id] == cost_and_operators;
        let entry = self.ids.entry(hash(cost_and_operators), same, |&id| hash(&self.landmarks[id]));
        *entry.or_insert_with(|| self.landmarks.push(cost_and_operators.iter().copied())).get()
    }

    pub fn record(&mut self, landmarks: &[LandmarkId]) -> Record {
        Record { generation: self.generation, index: self.records.push(landmarks.iter().copied()) }
    }

    /// Each landmark of a record, with its cost and operators. A record that is gone has none.
    pub fn of(&self, record: Record) -> impl Iterator<Item = (LandmarkId, u32, &[OperatorId])> {
        let ids = if record.generation == self.generation { &self.records[record.index] } else { &[] };
        ids.iter().map(|&id| {
            let landmark = &self.landmarks[id];
            (id, landmark[0], &landmark[1..])
        })
    }
}
