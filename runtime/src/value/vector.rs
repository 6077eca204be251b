//! Vecs: a list in a shared, mutable cell.
//!
//! A vec can hold itself, which counting never frees, so each world knows its live vecs and empties them as it ends.

use std::cell::{Cell, RefCell};
use std::mem::{ManuallyDrop, offset_of};
use std::rc::Rc;

use slotmap::{DefaultKey, SlotMap};

use super::shared::Shared;
use super::{List, Tag, Value};

/// From a vec's payload to the list that it holds.
pub const ITEMS_OFFSET: usize = Shared::<Contents>::CONTENTS_OFFSET + offset_of!(Contents, items);
pub const SERIAL_OFFSET: usize = Shared::<Contents>::CONTENTS_OFFSET + offset_of!(Contents, serial);

#[derive(Clone)]
#[repr(transparent)]
pub struct Vector(pub(super) Value);

/// The payloads of a world's live vecs. It holds no reference: a vec takes itself out as it is freed.
#[derive(Clone, Default)]
pub struct Vectors(Rc<RefCell<SlotMap<DefaultKey, u64>>>);

pub(super) struct Contents {
    /// A list, except while someone is using it or the vec is being freed.
    items: Cell<Value>,
    serial: u64,
    world: Vectors,
    key: DefaultKey,
}

impl Contents {
    pub(super) fn take_items(&self) -> Value {
        self.items.take()
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        self.world.0.borrow_mut().remove(self.key);
    }
}

impl Vectors {
    pub fn create(&self, serial: u64, items: List) -> Vector {
        let mut live = self.0.borrow_mut();
        let key = live.insert_with_key(|key| {
            Shared::new(Contents { items: Cell::new(items.into()), serial, world: self.clone(), key }).into_payload()
        });
        Vector(Value::tagged(Tag::Vector, live[key]))
    }

    /// Breaks every cycle.
    pub fn empty_all(&self) {
        let hold = |&payload: &u64| Vector(Value::clone(&ManuallyDrop::new(Value::tagged(Tag::Vector, payload))));
        let live: Vec<Vector> = self.0.borrow().values().map(hold).collect();
        live.iter().for_each(|vector| vector.with_items(|items| *items = List::new()));
    }
}

impl Vector {
    #[inline]
    fn contents(&self) -> &Contents {
        // SAFETY: the tag says what the payload points to.
        unsafe { self.0.pointer::<Shared<Contents>>() }
    }

    /// See [`super::Handle::serial`].
    pub fn serial(&self) -> u64 {
        self.contents().serial
    }

    /// # Panics
    /// If `action` uses this vec's items again.
    #[inline]
    pub fn with_items<T>(&self, action: impl FnOnce(&mut List) -> T) -> T {
        let mut items = self.contents().take_items();
        let result = action(items.view_mut().expect("a vec is not used from inside `with_items`"));
        self.contents().items.set(items);
        result
    }
}
