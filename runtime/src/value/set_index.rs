//! What a large set keeps beside its members: a table to find them, and their order. Each is made when first needed.

use std::cell::{Cell, OnceCell};

use hashbrown::HashTable;

use super::Value;

/// Keeping the order through a change is linear, so after this many with no walk it is cheaper to sort afresh.
const MAX_UNREAD_CHANGES: u8 = 32;

#[derive(Clone, Default)]
pub(super) struct Index {
    table: OnceCell<Table>,
    /// The positions in ascending order of their members. Empty if that is their order.
    ascending: OnceCell<Vec<u32>>,
    unread_changes: Cell<u8>,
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

/// Each method takes the members as they are before any change.
impl Index {
    pub fn of_ascending() -> Index {
        Index { ascending: Vec::new().into(), ..Index::default() }
    }

    pub fn of(members: &[Value]) -> Index {
        Index { table: Table::of(members).into(), ..Index::default() }
    }

    #[inline(always)]
    pub fn position(&self, members: &[Value], member: &Value) -> Option<usize> {
        let (table, hash) = (self.table.get_or_init(|| Table::of(members)), short_hash(member));
        let is_member = |&(position, known): &(u32, u32)| known == hash && members[position as usize] == *member;
        table.0.find(spread(hash), is_member).map(|entry| entry.0 as usize)
    }

    /// The position of the member that has `rank` smaller ones.
    #[inline]
    pub fn position_of_rank(&self, members: &[Value], rank: usize) -> usize {
        self.unread_changes.set(0);
        self.ascending.get_or_init(|| sorted_positions(members)).get(rank).map_or(rank, |&position| position as usize)
    }

    /// A new member is to take the position after the last.
    pub fn add(&mut self, members: &[Value], member: &Value) {
        self.table_mut(members).add(member, members.len());
        if let Some(ascending) = self.ascending_mut(members.len()) {
            let rank = ascending.partition_point(|&position| members[position as usize] < *member);
            ascending.insert(rank, members.len() as u32);
        }
    }

    /// The last member is to take this one's position.
    pub fn remove(&mut self, members: &[Value], position: usize) {
        let (table, last) = (self.table_mut(members), members.len() - 1);
        table.remove(&members[position], position);
        if position != last {
            table.remove(&members[last], last);
            table.add(&members[last], position);
        }
        if let Some(ascending) = self.ascending_mut(members.len()) {
            let rank = ascending.iter().position(|&other| other as usize == position);
            ascending.remove(rank.expect("every position has a rank"));
            ascending
                .iter_mut()
                .for_each(|other| *other = if *other == last as u32 { position as u32 } else { *other });
        }
    }

    fn table_mut(&mut self, members: &[Value]) -> &mut Table {
        self.table.get_or_init(|| Table::of(members));
        self.table.get_mut().expect("it has just been made")
    }

    /// Written out in full, if it is known and worth keeping.
    fn ascending_mut(&mut self, length: usize) -> Option<&mut Vec<u32>> {
        self.ascending.get()?;
        if self.unread_changes.replace(self.unread_changes.get() + 1) == MAX_UNREAD_CHANGES {
            self.ascending.take();
        }
        let ascending = self.ascending.get_mut()?;
        ascending.extend(ascending.len() as u32..length as u32);
        Some(ascending)
    }
}

/// Comparing members may need their own large sets sorted, but hashing them on the way in has done that already, so
/// this never recurses.
fn sorted_positions(members: &[Value]) -> Vec<u32> {
    if let Some(order) = super::cautious_order(members) {
        return order.map(|position| position as u32).collect();
    }
    let mut positions = Vec::from_iter(0..members.len() as u32);
    positions.sort_by_key(|&position| &members[position as usize]);
    positions
}
