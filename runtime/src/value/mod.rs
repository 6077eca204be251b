//! Values: two words, with a reference count behind the ones that point to the heap.
//!
//! ```text
//!                head                             payload
//!              ┌─────┬──────────────────────────┬──────────────────────────────────┐
//! scalar       │ tag │ 0                        │ 0, a Bool, an i64 or an f64      │
//!              ├─────┼─────┬────────────────────┴──────────────────────────────────┤
//! short text   │ tag │ len │ up to 14 ASCII bytes, then zeros                      │
//!              ├─────┼─────┴────────────────────┬──────────────────────────────────┤
//! heap         │ tag │ 0                        │ → a block whose first word counts│
//!              └─────┴──────────────────────────┴──────────────────────────────────┘
//! ```
//!
//! Text that fits is always short, so two short texts are equal exactly when their words are.
//!
//! Values are immutable and closures capture by value, so only a [`Vector`] can close a cycle, and counting is
//! otherwise a complete memory manager. It also makes updates cheap: whoever holds the only reference may write in
//! place, since nobody can tell. The compiler moves a variable at its last use so that this is the usual case.

mod array;
mod closure;
mod convert;
mod display;
mod free;
mod handle;
mod hash;
mod list;
mod map;
mod order;
pub mod portable;
mod set;
mod set_index;
mod shared;
mod tag;
mod text;
mod variable;
mod vector;

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::num::NonZeroU64;
use std::ptr;

pub use array::MAX_LENGTH;
pub use closure::Closure;
pub use convert::Kind;
pub use handle::Handle;
pub use list::List;
pub use map::{Fields, Map};
pub(crate) use order::cautious_order;
pub use set::Set;
pub use tag::{Tag, Types};
pub use text::Text;
pub use variable::LogicVariable;
pub use vector::{Vector, Vectors};

use crate::number::Wide;
use array::Array;
use shared::Shared;

/// What machine code needs to know to read and build values.
pub mod layout {
    pub use super::array::{CAPACITY_OFFSET, ELEMENTS_OFFSET, LENGTH_OFFSET, allocate};
    pub use super::free::free;
    pub use super::list::unshare;
    pub use super::text::SHORT_CAPACITY;
    pub use super::vector::{ITEMS_OFFSET as VECTOR_ITEMS_OFFSET, SERIAL_OFFSET as VECTOR_SERIAL_OFFSET};
}

const _: () = assert!(cfg!(target_endian = "little"), "the tag must be a value's first byte");

/// Any PatLang value.
///
/// `==`, `<` and hashing in Rust follow the one total order that sets, maps and sorting use.
/// PatLang's own `==` is [`Value::equals`], which differs only in that NaN equals nothing.
#[repr(C)]
pub struct Value {
    /// Never 0, so a `Result<Value>` is no larger.
    head: NonZeroU64,
    payload: u64,
    /// Counts are not atomic.
    single_threaded: PhantomData<*const ()>,
}

impl Value {
    pub const UNIT: Value = Value::tagged(Tag::Unit, 0);
    /// The content of a variable before its first `let`. Programs never get hold of it.
    pub const UNBOUND: Value = Value::tagged(Tag::Unbound, 0);

    /// The payload must be what the tag says it is.
    #[inline]
    const fn tagged(tag: Tag, payload: u64) -> Value {
        Value { head: NonZeroU64::new(tag as u64).expect("tags start at 1"), payload, single_threaded: PhantomData }
    }

    /// The two words, without touching the count.
    #[inline]
    pub fn words(&self) -> [u64; 2] {
        [self.head.get(), self.payload]
    }

    /// Gives up the reference to whoever holds the words.
    #[inline]
    pub fn into_words(self) -> [u64; 2] {
        ManuallyDrop::new(self).words()
    }

    /// # Safety
    /// The words must be those of a live value, and the caller gives up one reference to it.
    #[inline]
    pub unsafe fn from_words([head, payload]: [u64; 2]) -> Value {
        // SAFETY: a value's head holds its tag, which is not 0.
        Value { head: unsafe { NonZeroU64::new_unchecked(head) }, payload, single_threaded: PhantomData }
    }

    #[inline]
    pub fn tag(&self) -> Tag {
        // SAFETY: every constructor puts a `Tag` in the low byte.
        unsafe { mem::transmute::<u8, Tag>(self.head.get() as u8) }
    }

    /// Moves the value out and leaves unit.
    #[inline]
    pub fn take(&mut self) -> Value {
        mem::take(self)
    }

    #[inline]
    pub fn is_unit(&self) -> bool {
        self.tag() == Tag::Unit
    }

    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        (self.tag() == Tag::Bool).then_some(self.payload != 0)
    }

    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag() == Tag::Int).then_some(self.payload as i64)
    }

    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag() == Tag::Float).then_some(f64::from_bits(self.payload))
    }

    pub fn as_wide(&self) -> Option<&Wide> {
        // SAFETY: the tag says what the payload points to.
        (self.tag() == Tag::Wide).then(|| unsafe { &**self.pointer::<Shared<Wide>>() })
    }

    /// The number must be in its simplest form, as [`crate::number::Number`] leaves it.
    pub(crate) fn wide(number: Wide) -> Value {
        Value::tagged(Tag::Wide, Shared::new(number).into_payload())
    }

    /// Whether a condition takes this value as true.
    #[inline]
    pub fn is_truthy(&self) -> bool {
        match self.tag() {
            Tag::Unbound | Tag::Unit | Tag::Bool | Tag::Int => self.payload != 0,
            Tag::Float => f64::from_bits(self.payload) != 0.0,
            _ => self.length() != Some(0),
        }
    }

    /// How many characters, elements, members or keys it has, if it has any such thing.
    #[inline]
    pub fn length(&self) -> Option<usize> {
        (self.view().map(List::len))
            .or_else(|| self.view().map(Text::len))
            .or_else(|| self.view().map(Set::len))
            .or_else(|| self.view().map(Map::len))
    }

    /// The name that `type_of` gives.
    pub fn type_name(&self) -> &'static str {
        (self.tag().type_name())
            .or_else(|| self.as_wide().map(Wide::type_name))
            .or_else(|| self.view().map(Handle::kind))
            .expect("every kind has a name")
    }

    /// Whether this is on the heap and something else holds it too.
    #[inline]
    pub fn is_shared(&self) -> bool {
        self.count().is_some_and(|count| count.get() > 1)
    }

    /// Whether the two are one and the same, which implies that they are equal as keys.
    #[inline]
    pub fn is_identical(&self, other: &Value) -> bool {
        self.head == other.head && self.payload == other.payload
    }

    #[inline]
    fn count(&self) -> Option<&Cell<usize>> {
        // SAFETY: every heap block starts with its count, and this value keeps the block alive.
        self.tag().is_heap().then(|| unsafe { &*(self.payload as usize as *const Cell<usize>) })
    }

    /// # Safety
    /// `P` must be the `Array` or `Shared` that the tag calls for.
    #[inline]
    unsafe fn pointer<P>(&self) -> &P {
        // SAFETY: both are a bare pointer, which the payload's low bytes hold.
        unsafe { &*ptr::from_ref(&self.payload).cast() }
    }

    /// # Safety
    /// As for [`Value::pointer`].
    #[inline]
    unsafe fn pointer_mut<P>(&mut self) -> &mut P {
        // SAFETY: as in `pointer`.
        unsafe { &mut *ptr::from_mut(&mut self.payload).cast() }
    }

    /// The slots of a general list, set, map or closure; none for any other value.
    #[inline]
    fn slots(&self) -> &[Value] {
        // SAFETY: these tags point to an array of values.
        if self.tag().has_slots() { unsafe { self.pointer::<Array<Value>>() } } else { &[] }
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut Array<Value> {
        assert!(self.tag().has_slots());
        // SAFETY: these tags point to an array of values.
        unsafe { self.pointer_mut() }
    }
}

impl Default for Value {
    #[inline]
    fn default() -> Value {
        Value::UNIT
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        if let Some(count) = self.count() {
            count.set(count.get() + 1);
        }
        Value { ..*self }
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if self.release() {
            // SAFETY: that was the last reference, and `self` is not used again.
            unsafe { free::free(self.head.get(), self.payload) }
        }
    }
}
