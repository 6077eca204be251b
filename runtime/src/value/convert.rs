//! Conversions between Rust's types, [`Value`], and the wrappers that know a value's kind.

use std::mem::ManuallyDrop;
use std::ptr;

use super::{Closure, Handle, List, Map, Set, Tag, Text, Types, Value, Vector};

/// A value known to be of one kind.
///
/// # Safety
/// The type must be a transparent wrapper of [`Value`] whose only invariant is that the tag is in `TYPES`.
pub unsafe trait Kind: Sized {
    const TYPES: Types;
    /// As a message says it: "a list".
    const DESCRIPTION: &'static str;
}

impl Value {
    #[inline]
    pub fn is<K: Kind>(&self) -> bool {
        K::TYPES.contains(self.tag())
    }

    #[inline]
    pub fn view<K: Kind>(&self) -> Option<&K> {
        // SAFETY: `K` wraps a value with such a tag transparently.
        self.is::<K>().then(|| unsafe { &*ptr::from_ref(self).cast() })
    }

    #[inline]
    pub fn view_mut<K: Kind>(&mut self) -> Option<&mut K> {
        // SAFETY: `K` wraps a value with such a tag transparently.
        self.is::<K>().then(|| unsafe { &mut *ptr::from_mut(self).cast() })
    }

    /// The value as that kind, or else the value back.
    #[inline]
    pub fn cast<K: Kind>(self) -> Result<K, Value> {
        if !self.is::<K>() {
            return Err(self);
        }
        // SAFETY: `K` wraps a value with such a tag transparently, and takes over its reference.
        Ok(unsafe { ptr::from_ref::<Value>(&ManuallyDrop::new(self)).cast::<K>().read() })
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        self.view().map(Text::as_str)
    }
}

macro_rules! kinds {
    ($($kind:ident: $types:expr, $description:literal;)*) => {$(
        // SAFETY: each is declared `repr(transparent)` over a value, and keeps its tag among these.
        unsafe impl Kind for $kind {
            const TYPES: Types = $types;
            const DESCRIPTION: &'static str = $description;
        }

        impl From<$kind> for Value {
            #[inline]
            fn from(wrapper: $kind) -> Value {
                wrapper.0
            }
        }

        impl AsRef<Value> for $kind {
            #[inline]
            fn as_ref(&self) -> &Value {
                &self.0
            }
        }
    )*};
}

kinds! {
    Text: Types::TEXT, "a string";
    List: Types::LIST, "a list";
    Set: Types::of(Tag::Set), "a set";
    Map: Types::of(Tag::Map), "a map";
    Closure: Types::of(Tag::Closure), "a function";
    Vector: Types::of(Tag::Vector), "a vec";
    Handle: Types::of(Tag::Handle), "a handle";
}

impl From<()> for Value {
    #[inline]
    fn from((): ()) -> Value {
        Value::UNIT
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Value {
        Value::tagged(Tag::Bool, truth.into())
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(integer: i64) -> Value {
        Value::tagged(Tag::Int, integer as u64)
    }
}

/// For lengths and positions, which never reach 2⁶³.
impl From<usize> for Value {
    #[inline]
    fn from(count: usize) -> Value {
        Value::from(count as i64)
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(float: f64) -> Value {
        Value::tagged(Tag::Float, float.to_bits())
    }
}

impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Value {
        Text::from(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::from(text.as_str())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::UNIT, T::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(elements: Vec<T>) -> Value {
        List::from_iter(elements).into()
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(elements: [T; N]) -> Value {
        List::from_iter(elements).into()
    }
}
