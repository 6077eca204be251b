//! Functions as values: `[ target | captures ... ]`.

use std::iter;

use super::array::Array;
use super::{Tag, Value};
use crate::code::Target;

#[derive(Clone)]
#[repr(transparent)]
pub struct Closure(pub(super) Value);

impl Closure {
    #[inline]
    pub fn new(target: Target, captures: impl Iterator<Item = Value>) -> Closure {
        let slots: Array<Value> = iter::once(target.encode().into()).chain(captures).collect();
        Closure(Value::tagged(Tag::Closure, slots.into_payload()))
    }

    /// A function that has no captures.
    pub fn of(target: Target) -> Closure {
        Closure::new(target, iter::empty())
    }

    #[inline]
    pub fn target(&self) -> Target {
        Target::decode(self.0.slots()[0].payload as i64)
    }

    #[inline]
    pub fn captures(&self) -> &[Value] {
        &self.0.slots()[1..]
    }
}
