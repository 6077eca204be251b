//! The ground atoms found so far, numbered in order of discovery and indexed for joins.

use super::join::{Binding, value};
use crate::lists::Lists;
use crate::task::{Atom, Fact, Object, Predicate};
use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};
use smallvec::SmallVec;
use std::hash::BuildHasher;

pub type AtomId = u32;
pub type Arguments = SmallVec<[Object; 8]>;
type AtomIds = SmallVec<[AtomId; 4]>;

/// A predicate with no more atoms than this is scanned, and has no index.
const SCANNED: usize = 8;

pub struct Atoms {
    predicates: Vec<Predicate>,
    arguments: Lists<Object>,
    ids: HashTable<AtomId>,
    by_predicate: Vec<AtomIds>,
    by_argument: HashMap<(Predicate, u32, Object), AtomIds, FixedState>,
}

fn hash(predicate: Predicate, arguments: &[Object]) -> u64 {
    FixedState::default().hash_one((predicate, arguments))
}

impl Atoms {
    pub fn new(predicates: usize) -> Self {
        const USUAL: usize = 56;
        Self {
            predicates: Vec::with_capacity(USUAL),
            arguments: Lists::with_capacity(USUAL),
            ids: HashTable::with_capacity(USUAL),
            by_predicate: vec![AtomIds::new(); predicates],
            by_argument: HashMap::default(),
        }
    }

    pub fn len(&self) -> AtomId {
        self.predicates.len() as AtomId
    }

    pub fn predicate(&self, id: AtomId) -> Predicate {
        self.predicates[id as usize]
    }

    pub fn arguments(&self, id: AtomId) -> &[Object] {
        &self.arguments[id]
    }

    pub fn fact(&self, id: AtomId) -> Fact {
        Fact { predicate: self.predicate(id), arguments: self.arguments(id).to_vec() }
    }

    pub fn find(&self, predicate: Predicate, arguments: &[Object]) -> Option<AtomId> {
        let same = |&id: &AtomId| self.predicate(id) == predicate && self.arguments(id) == arguments;
        self.ids.find(hash(predicate, arguments), same).copied()
    }

    pub fn insert(&mut self, predicate: Predicate, arguments: &[Object]) -> AtomId {
        if let Some(id) = self.find(predicate, arguments) {
            return id;
        }
        let id = self.arguments.push(arguments.iter().copied());
        self.predicates.push(predicate);
        let rehash = |&id: &AtomId| hash(self.predicates[id as usize], &self.arguments[id]);
        self.ids.insert_unique(hash(predicate, arguments), id, rehash);

        let siblings = &mut self.by_predicate[predicate.0 as usize];
        siblings.push(id);
        if siblings.len() > SCANNED {
            let indexed = if siblings.len() == SCANNED + 1 { 0 } else { siblings.len() - 1 };
            for &sibling in &siblings[indexed..] {
                for (&object, position) in self.arguments[sibling].iter().zip(0..) {
                    self.by_argument.entry((predicate, position, object)).or_default().push(sibling);
                }
            }
        }
        id
    }

    /// A short ascending list that holds every atom that `pattern` can match under `binding`.
    pub fn candidates(&self, pattern: &Atom, binding: &Binding) -> &[AtomId] {
        let all = &self.by_predicate[pattern.predicate.0 as usize][..];
        if all.len() <= SCANNED {
            return all;
        }
        let lists = pattern.arguments.iter().zip(0..).filter_map(|(&term, position)| {
            let key = (pattern.predicate, position, value(term, binding)?);
            Some(self.by_argument.get(&key).map_or(&[][..], |ids| ids))
        });
        lists.min_by_key(|list| list.len()).unwrap_or(all)
    }
}
