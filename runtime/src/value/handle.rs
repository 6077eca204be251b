//! Handles: Rust state that programs share by identity, such as a string builder or a store of states.

use std::any::Any;

use super::shared::Shared;
use super::{Tag, Value};

#[derive(Clone)]
#[repr(transparent)]
pub struct Handle(pub(super) Value);

pub(super) struct Contents {
    kind: &'static str,
    serial: u64,
    state: Box<dyn Any>,
}

impl Handle {
    pub(crate) fn new(kind: &'static str, serial: u64, state: impl Any) -> Handle {
        Handle(Value::tagged(
            Tag::Handle,
            Shared::new(Contents { kind, serial, state: Box::new(state) }).into_payload(),
        ))
    }

    fn contents(&self) -> &Contents {
        // SAFETY: the tag says what the payload points to.
        unsafe { self.0.pointer::<Shared<Contents>>() }
    }

    /// The name that `type_of` gives.
    pub fn kind(&self) -> &'static str {
        self.contents().kind
    }

    /// Counts up as a world makes handles and vecs, and so orders them the same way on every run.
    pub fn serial(&self) -> u64 {
        self.contents().serial
    }

    pub fn state<T: Any>(&self) -> Option<&T> {
        self.contents().state.downcast_ref()
    }
}
