//! Sets, which also serve as the keys of maps.
//!
//! ```text
//! small   [ unit  | members in ascending order ]
//! large   [ Index | members in any order       ]
//! ```
//!
//! A member's place after the first slot is its *position*. Positions are what a map's values line up with.

use std::cell::OnceCell;
use std::iter;

use hashbrown::HashTable;

use super::array::Array;
use super::shared::Shared;
use super::{Tag, Value};

/// Up to here, scanning beats hashing.
const MAX_SMALL: usize = 16;

#[derive(Clone)]
#[repr(transparent)]
pub struct Set(pub(super) Value);

#[derive(Clone, Default)]
pub(super) struct Index {
    /// It is made when first asked for, since many a set is only ever walked.
    table: OnceCell<Table>,
    /// The positions in ascending order of their members, sorted when first asked for. Empty if that is their order.
    ascending: OnceCell<Box<[u32]>>,
}

/// Each position, with enough of its member's hash to grow the table without visiting the members.
#[derive(Clone)]
struct Table(HashTable<(u32, u32)>);

#[inline(always)]
fn short_hash(member: &Value) -> u32 {
    member.fingerprint() as u32
}

/// The table reads both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Table {
    #[cold]
    fn of(members: &[Value]) -> Table {
        let mut table = Table(HashTable::with_capacity(members.len()));
        members.iter().enumerate().for_each(|(position, member)| table.add(member, position));
        table
    }

    fn add(&mut self, member: &Value, position: usize) {
        let hash = short_hash(member);
        self.0.insert_unique(spread(hash), (position as u32, hash), |entry| spread(entry.1));
    }

    fn remove(&mut self, member: &Value, position: usize) {
        if let Ok(entry) = self.0.find_entry(spread(short_hash(member)), |entry| entry.0 as usize == position) {
            entry.remove();
        }
    }
}

impl Set {
    pub fn new() -> Set {
        Set::from_ascending(iter::empty())
    }

    /// The members must be strictly ascending.
    pub fn from_ascending(members: impl Iterator<Item = Value>) -> Set {
        let mut slots = Array::with_capacity(1 + members.size_hint().1.map_or(0, |most| most.min(MAX_SMALL)));
        iter::once(Value::UNIT).chain(members).for_each(|slot| slots.push(slot));
        let mut set = Set(Value::tagged(Tag::Set, slots.into_payload()));
        set.index_if_large(|_| Index { ascending: Box::<[u32]>::default().into(), ..Index::default() });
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

    #[inline]
    fn table(&self) -> Option<&Table> {
        Some(self.index()?.table.get_or_init(|| Table::of(self.members())))
    }

    /// The table, ready to change, and the members.
    fn table_mut(&mut self) -> Option<(&mut Table, &[Value])> {
        self.table()?;
        let (first, members) = self.0.slots_mut().make_mut().split_first_mut()?;
        // SAFETY: `table` has just checked the tag.
        let index = unsafe { first.pointer_mut::<Shared<Index>>() }.make_mut();
        index.ascending.take();
        Some((index.table.get_mut()?, members))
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
        if let Some(table) = self.table() {
            let hash = short_hash(member);
            let is_member = |&(position, known): &(u32, u32)| known == hash && members[position as usize] == *member;
            table.0.find(spread(hash), is_member).map(|entry| entry.0 as usize)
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
        let ascending = self.index().map(|index| index.ascending.get_or_init(|| self.sort_positions()));
        ascending.and_then(|positions| positions.get(rank)).map_or(rank, |&position| position as usize)
    }

    /// Comparing members may need their own large sets sorted, but hashing them on the way in has done that already,
    /// so this never recurses.
    fn sort_positions(&self) -> Box<[u32]> {
        let members = self.members();
        if let Some(order) = super::cautious_order(members) {
            return order.map(|position| position as u32).collect();
        }
        let mut positions: Box<[u32]> = (0..members.len() as u32).collect();
        positions.sort_by_key(|&position| &members[position as usize]);
        positions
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
        if let Some((table, _)) = self.table_mut() {
            table.add(&member, position);
        }
        self.0.slots_mut().push(member);
        self.index_if_large(|members| Index { table: Table::of(members).into(), ..Index::default() });
        position
    }

    pub fn remove(&mut self, member: &Value) {
        if let Some(position) = self.position(member) {
            self.remove_at(position);
        }
    }

    /// In an ordered set, later members move down by one. Otherwise the last member takes the position.
    pub(super) fn remove_at(&mut self, position: usize) {
        let Some((table, members)) = self.table_mut() else { return self.0.slots_mut().remove(1 + position..2 + position) };
        let last = members.len() - 1;
        table.remove(&members[position], position);
        if position != last {
            table.remove(&members[last], last);
            table.add(&members[last], position);
        }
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
