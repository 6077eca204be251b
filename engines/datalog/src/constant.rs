//! Constants, and the 32-bit values that stand for them in relations.
//!
//! ```text
//! 0nnn…n   an integer that fits in 31 bits, in two's complement
//! 10ii…i   text number i
//! 11ii…i   large integer number i
//! ```

use std::cmp::Ordering;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use string_interner::symbol::SymbolU32;
use string_interner::{DefaultStringInterner, Symbol};

use crate::Fault;

const TEXT: u32 = 0b10 << 30;
const LARGE: u32 = 0b11 << 30;
const NUMBER: u32 = (1 << 30) - 1;

/// An integer or a text. Integers sort first, by value, then texts by their bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Constant<'a> {
    Integer(i64),
    Text(&'a str),
}

/// A constant as one database knows it. Equal constants have equal values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) u32);

impl Value {
    #[inline]
    pub fn is_text(self) -> bool {
        (TEXT..LARGE).contains(&self.0)
    }

    #[inline]
    pub(crate) fn small(integer: i64) -> Option<Value> {
        (-(1 << 30)..1 << 30).contains(&integer).then_some(Value(integer as u32 & !TEXT))
    }

    #[inline]
    pub(crate) fn as_small(self) -> Option<i64> {
        (self.0 < TEXT).then_some(i64::from((self.0 << 1) as i32 >> 1))
    }

    fn tagged(tag: u32, number: usize) -> Value {
        assert!(number <= NUMBER as usize, "a database holds at most 2^30 constants of a kind");
        Value(tag | number as u32)
    }

    fn number(self) -> usize {
        (self.0 & NUMBER) as usize
    }
}

#[derive(Default)]
pub(crate) struct Constants {
    texts: DefaultStringInterner,
    /// Behind a lock because arithmetic makes integers in the middle of a join, on any thread.
    large: Mutex<LargeIntegers>,
}

impl Clone for Constants {
    fn clone(&self) -> Self {
        Constants { texts: self.texts.clone(), large: Mutex::new(self.large().clone()) }
    }
}

#[derive(Clone, Default)]
struct LargeIntegers {
    values: HashMap<i64, Value>,
    integers: Vec<i64>,
}

impl Constants {
    pub fn intern(&mut self, constant: Constant) -> Value {
        match constant {
            Constant::Integer(integer) => self.integer(integer),
            Constant::Text(text) => Value::tagged(TEXT, self.texts.get_or_intern(text).to_usize()),
        }
    }

    #[inline]
    pub fn integer(&self, integer: i64) -> Value {
        Value::small(integer).unwrap_or_else(|| self.large_integer(integer))
    }

    fn large_integer(&self, integer: i64) -> Value {
        let LargeIntegers { values, integers } = &mut *self.large();
        *values.entry(integer).or_insert_with(|| {
            integers.push(integer);
            Value::tagged(LARGE, integers.len() - 1)
        })
    }

    #[inline]
    pub fn get(&self, value: Value) -> Constant<'_> {
        value.as_small().map_or_else(|| self.interned(value), Constant::Integer)
    }

    fn interned(&self, value: Value) -> Constant<'_> {
        if value.0 >= LARGE {
            return Constant::Integer(self.large().integers[value.number()]);
        }
        let text = SymbolU32::try_from_usize(value.number()).and_then(|symbol| self.texts.resolve(symbol));
        Constant::Text(text.expect("a value comes from the database that reads it"))
    }

    #[inline]
    pub fn compare(&self, left: Value, right: Value) -> Ordering {
        match (left.as_small(), right.as_small()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.get(left).cmp(&self.get(right)),
        }
    }

    /// The order of two values for `<`, `min` and the like.
    #[inline]
    pub fn rank(&self, left: Value, right: Value) -> Result<Ordering, Fault> {
        if !left.is_text() && !right.is_text() {
            return Ok(self.compare(left, right));
        }
        let constants = [left, right].map(|value| self.get(value));
        match constants.map(Constant::scale) {
            [Ok(first), Ok(second)] if first == second => Ok(constants[0].cmp(&constants[1])),
            [first, second] => Err(Fault::Unranked(if first > second { left } else { right })),
        }
    }

    /// Takes in the constants of `other`, and gives the translation of its values.
    #[cfg(feature = "threads")]
    pub fn absorb(&mut self, other: &Constants) -> impl Fn(Value) -> Value + use<> {
        let texts: Vec<_> = other.texts.iter().map(|(_, text)| self.intern(Constant::Text(text))).collect();
        let large: Vec<_> = other.large().integers.iter().map(|&integer| self.integer(integer)).collect();
        move |value| match value.0 {
            ..TEXT => value,
            TEXT..LARGE => texts[value.number()],
            LARGE.. => large[value.number()],
        }
    }

    fn large(&self) -> MutexGuard<'_, LargeIntegers> {
        self.large.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
