//! Sets, which also serve as the keys of maps.
//!
//! ```text
//! small   [ unit  | members in ascending order ]
//! large   [ Index | members in any order       ]
//! ```
//!
//! A member's place after the first slot is its *position*. Positions are what a map's values line up with.

use std::iter;

use super::array::Array;
use super::set_index::Index;
use super::shared::Shared;
use super::{Tag, Value};

/// Up to here, scanning beats hashing.
const MAX_SMALL: usize = 16;

#[derive(Clone)]
#[repr(transparent)]
pub struct Set(pub(super) Value);

impl Set {
    pub fn new() -> Set {
        Set::from_ascending(iter::empty())
    }

    /// The members must be strictly ascending.
    pub fn from_ascending(members: impl Iterator<Item = Value>) -> Set {
        let mut slots = Array::with_capacity(1 + members.size_hint().1.map_or(0, |most| most.min(MAX_SMALL)));
        iter::once(Value::UNIT).chain(members).for_each(|slot| slots.push(slot));
        let mut set = Set(Value::tagged(Tag::Set, slots.into_payload()));
        set.index_if_large(|_| Index::of_ascending());
        set
    }

    /// By position, which is not always ascending order.
    #[inline]
    pub fn members(&self) -> &[Value] {
        &self.0.slots()[1..]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.members().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn index(&self) -> Option<&Index> {
        let first = &self.0.slots()[0];
        // SAFETY: the tag says what the payload points to.
        (first.tag() == Tag::SetIndex).then(|| unsafe { &**first.pointer::<Shared<Index>>() })
    }

    /// The index, ready to change, and the members.
    fn index_mut(&mut self) -> Option<(&mut Index, &[Value])> {
        self.index()?;
        let (first, members) = self.0.slots_mut().make_mut().split_first_mut()?;
        // SAFETY: `index` has just checked the tag.
        Some((unsafe { first.pointer_mut::<Shared<Index>>() }.make_mut(), members))
    }

    fn index_if_large(&mut self, make: impl FnOnce(&[Value]) -> Index) {
        if self.len() > MAX_SMALL && self.index().is_none() {
            let index = make(self.members());
            self.0.slots_mut().make_mut()[0] = Value::tagged(Tag::SetIndex, Shared::new(index).into_payload());
        }
    }

    /// Whether positions are in ascending order of their members.
    #[inline]
    pub fn is_in_order(&self) -> bool {
        self.index().is_none()
    }

    #[inline]
    pub fn position(&self, member: &Value) -> Option<usize> {
        let members = self.members();
        if let Some(index) = self.index() {
            index.position(members, member)
        } else if member.tag() == Tag::ShortText {
            members.iter().position(|known| known.is_identical(member))
        } else {
            members.iter().position(|known| known == member)
        }
    }

    #[inline]
    pub fn contains(&self, member: &Value) -> bool {
        self.position(member).is_some()
    }

    /// The position of the member that has `rank` smaller ones.
    #[inline]
    pub(super) fn position_of_rank(&self, rank: usize) -> usize {
        self.index().map_or(rank, |index| index.position_of_rank(self.members(), rank))
    }

    /// The member that has `rank` smaller ones.
    #[inline]
    pub fn of_rank(&self, rank: usize) -> &Value {
        &self.members()[self.position_of_rank(rank)]
    }

    /// In ascending order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator {
        (0..self.len()).map(|rank| self.of_rank(rank))
    }

    /// Whether it was new.
    pub fn insert(&mut self, member: Value) -> bool {
        let new = !self.contains(&member);
        if new {
            self.insert_new(member);
        }
        new
    }

    /// Gives the position taken; members from there on move up by one.
    pub(super) fn insert_new(&mut self, member: Value) -> usize {
        if self.index().is_some() || self.len() == MAX_SMALL {
            return self.append(member);
        }
        let position = self.members().partition_point(|known| *known < member);
        self.0.slots_mut().insert(1 + position, member);
        position
    }

    /// Adds a new member at the last position, even if that leaves a small set out of order.
    pub(super) fn append(&mut self, member: Value) -> usize {
        let position = self.len();
        if let Some((index, members)) = self.index_mut() {
            index.add(members, &member);
        }
        self.0.slots_mut().push(member);
        self.index_if_large(Index::of);
        position
    }

    pub fn remove(&mut self, member: &Value) {
        if let Some(position) = self.position(member) {
            self.remove_at(position);
        }
    }

    /// In an ordered set, later members move down by one. Otherwise the last member takes the position.
    pub(super) fn remove_at(&mut self, position: usize) {
        let Some((index, members)) = self.index_mut() else {
            return self.0.slots_mut().remove(1 + position..2 + position);
        };
        index.remove(members, position);
        self.0.slots_mut().swap_remove(1 + position);
    }
}

impl Default for Set {
    fn default() -> Set {
        Set::new()
    }
}

impl Extend<Value> for Set {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, members: I) {
        for member in members {
            self.insert(member);
        }
    }
}

impl FromIterator<Value> for Set {
    fn from_iter<I: IntoIterator<Item = Value>>(members: I) -> Set {
        let members = members.into_iter();
        let mut slots = Array::with_capacity(1 + members.size_hint().0.min(MAX_SMALL));
        slots.push(Value::UNIT);
        let mut set = Set(Value::tagged(Tag::Set, slots.into_payload()));
        set.extend(members);
        set
    }
}
