//! Equality, and the one total order: by kind, then by value, and collections element by element.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::{Closure, Handle, List, Map, Set, Tag, Text, Value, Vector};
use crate::{budget, number};

impl Value {
    /// Kinds in ascending order. Values of different ranks are never equal.
    #[inline]
    pub(super) fn rank(&self) -> u8 {
        match self.tag() {
            Tag::Unbound | Tag::SetIndex => 0,
            Tag::Unit => 1,
            Tag::Bool => 2,
            Tag::Int | Tag::Float | Tag::Wide => 3,
            Tag::ShortText | Tag::AsciiText | Tag::UnicodeText => 4,
            Tag::EmptyList | Tag::IntList | Tag::FloatList | Tag::List => 5,
            Tag::Set => 6,
            Tag::Map => 7,
            Tag::Closure => 8,
            Tag::Vector | Tag::Handle => 9,
        }
    }

    #[inline]
    pub(super) fn has_parts(&self) -> bool {
        self.tag() >= Tag::EmptyList
    }

    /// What a collection or closure is made of, in order. A map's parts alternate between keys and values.
    #[inline]
    pub(super) fn part(&self, index: usize) -> Option<Value> {
        if let Some(set) = self.view::<Set>() {
            (index < set.len()).then(|| set.members()[set.position_of_rank(index)].clone())
        } else if let Some(map) = self.view::<Map>() {
            let side = if index.is_multiple_of(2) { map.keys().members() } else { map.values() };
            (index / 2 < map.len()).then(|| side[map.keys().position_of_rank(index / 2)].clone())
        } else if self.is::<Closure>() {
            self.slots().get(index).cloned()
        } else {
            self.view::<List>()?.get(index)
        }
    }

    pub(super) fn serial(&self) -> Option<u64> {
        self.view().map(Vector::serial).or_else(|| self.view().map(Handle::serial))
    }

    /// What tells one vec, handle or logic variable from another.
    pub(super) fn identity(&self) -> (Option<&str>, Option<u64>) {
        (self.as_logic_variable().map(|variable| &*variable.name), self.serial())
    }

    /// PatLang's `==`: the total order's equality, except that NaN, alone or in a list, equals nothing.
    #[inline]
    pub fn equals(&self, other: &Value) -> bool {
        match self.tag() {
            Tag::Float | Tag::Wide | Tag::FloatList | Tag::List => compare(self, other, Question::Equals).is_eq(),
            _ => self == other,
        }
    }

    /// See [`List::int_bits`].
    #[inline]
    pub(super) fn int_bits(&self) -> Option<&[u64]> {
        self.view::<List>()?.int_bits()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Order,
    /// Only whether the order is `Equal`.
    SameKey,
    /// Only whether `==` holds.
    Equals,
}

/// The answer, unless it depends on their parts.
#[inline]
fn compare_outsides(left: &Value, right: &Value, question: Question) -> Option<Ordering> {
    if question == Question::Equals && number::is_nan(left) {
        return Some(Ordering::Less);
    }
    if left.is_identical(right) && !(question == Question::Equals && left.is::<List>()) {
        return Some(Ordering::Equal);
    }
    if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
        return Some(left.cmp(&right));
    }
    if left.rank() != right.rank() {
        return Some(left.rank().cmp(&right.rank()));
    }
    if let (Some(left), Some(right)) = (left.int_bits(), right.int_bits()) {
        return Some(left.iter().map(|&bits| bits as i64).cmp(right.iter().map(|&bits| bits as i64)));
    }
    if left.has_parts() {
        return (question != Question::Order && left.length() != right.length()).then_some(Ordering::Less);
    }
    Some(match left.tag() {
        Tag::Int | Tag::Float | Tag::Wide => number::total_order(left, right),
        Tag::ShortText | Tag::AsciiText | Tag::UnicodeText => left.as_str().cmp(&right.as_str()),
        Tag::Vector | Tag::Handle => left.identity().cmp(&right.identity()),
        _ => left.payload.cmp(&right.payload),
    })
}

/// Walks both values with a stack of its own, since they may nest more deeply than the machine's allows.
///
/// Shared parts can make the walk far longer than the values are large, so it gives up once a child world must stop.
fn compare(left: &Value, right: &Value, question: Question) -> Ordering {
    if let Some(answer) = compare_outsides(left, right, question) {
        return answer;
    }
    let mut outer = SmallVec::<[_; 4]>::new();
    let (mut left, mut right, mut index, mut question) = (left.clone(), right.clone(), 0, question);
    loop {
        let (a, b) = match (left.part(index), right.part(index)) {
            (Some(a), Some(b)) => (a, b),
            (None, None) => {
                let Some(resumed) = outer.pop().filter(|_| budget::check().is_ok()) else { return Ordering::Equal };
                (left, right, index, question) = resumed;
                continue;
            }
            (a, b) => return a.is_some().cmp(&b.is_some()),
        };
        index += 1;
        let inner = if question == Question::Equals && !left.is::<List>() { Question::SameKey } else { question };
        match compare_outsides(&a, &b, inner) {
            Some(Ordering::Equal) => {}
            Some(answer) => return answer,
            None => {
                outer.push((left, right, index, question));
                (left, right, index, question) = (a, b, 0, inner);
            }
        }
    }
}

/// The positions of the values in ascending order, found by a method that bears comparisons that give up midway.
/// `None` if none can, and so `std`'s quicker sort, which may panic at them, will do.
pub(crate) fn cautious_order(values: &[Value]) -> Option<impl Iterator<Item = usize>> {
    let may_give_up = budget::applies() && values.iter().any(|value| value.has_parts() || value.tag() == Tag::Wide);
    let sorted = may_give_up.then(|| BinaryHeap::from_iter(values.iter().zip(0..)).into_sorted_vec())?;
    Some(sorted.into_iter().map(|(_, position)| position))
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        if self.is_identical(other) {
            return true;
        }
        match (self.tag(), other.tag()) {
            (Tag::ShortText, _) | (_, Tag::ShortText) | (Tag::Int, Tag::Int) => false,
            _ if self.is::<Text>() => self.as_str() == other.as_str(),
            _ => compare(self, other, Question::SameKey).is_eq(),
        }
    }
}

impl Eq for Value {}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self.as_int(), other.as_int()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => compare(self, other, Question::Order),
        }
    }
}
