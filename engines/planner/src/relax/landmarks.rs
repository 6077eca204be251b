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

/// The cache starts afresh when it outgrows this.
const MAX_BYTES: usize = 256 << 20;

pub struct Landmarks {
    /// Each is a cost followed by operators, of which every plan uses one.
    landmarks: Lists<u32>,
    ids: HashTable<LandmarkId>,
    records: Lists<LandmarkId>,
    generation: u32,
}

impl Landmarks {
    pub fn new(generation: u32) -> Self {
        Self { landmarks: Lists::default(), ids: HashTable::new(), records: Lists::default(), generation }
    }

    pub fn bytes(&self) -> usize {
        self.landmarks.bytes() + self.records.bytes() + self.ids.allocation_size()
    }

    /// Invalidates every id and record if the cache is full.
    pub fn make_room(&mut self) {
        if self.bytes() > MAX_BYTES {
            *self = Self::new(self.generation + 1);
        }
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
