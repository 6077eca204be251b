//! A handle as a host's parameter, checked to hold the state that the host works on.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};
use std::marker::PhantomData;

use super::FromValue;
use super::stores::SharedStore;
use super::text::Buffer;
use crate::error::Result;
use crate::value::portable::HandleMaker;
use crate::value::{Handle, Value};
use crate::world::World;

/// What one kind of handle holds.
pub(crate) trait State: Any + Sized {
    /// What `type_of` gives.
    const KIND: &'static str;
    /// As a message says it: "a string builder".
    const DESCRIPTION: &'static str;

    fn into_handle(self, world: &mut World) -> Handle {
        world.new_handle(Self::KIND, RefCell::new(self))
    }
}

pub(crate) struct HandleTo<T>(Handle, PhantomData<T>);

impl<T: State> HandleTo<T> {
    #[inline]
    fn cell(&self) -> &RefCell<T> {
        self.0.state().expect("`from_value` has checked the state")
    }

    #[inline]
    pub fn read(&self) -> Ref<'_, T> {
        self.cell().borrow()
    }

    #[inline]
    pub fn change(&self, world: &World) -> Result<RefMut<'_, T>> {
        self.check_own(world).map(|()| self.cell().borrow_mut())
    }

    #[inline]
    pub fn check_own(&self, world: &World) -> Result<()> {
        world.check_own(self.0.serial())
    }
}

impl<T: State> FromValue for HandleTo<T> {
    const DESCRIPTION: &'static str = T::DESCRIPTION;

    #[inline]
    fn from_value(value: Value) -> std::result::Result<HandleTo<T>, Value> {
        let handle: Handle = value.cast()?;
        if handle.state::<RefCell<T>>().is_some() { Ok(HandleTo(handle, PhantomData)) } else { Err(handle.into()) }
    }
}

/// How to make a handle like this one in another world, if its kind can be copied.
pub fn copy_handle(handle: &Handle) -> Option<HandleMaker> {
    fn copy<T: State + Clone + Send + Sync>(handle: &Handle) -> Option<HandleMaker> {
        let state = handle.state::<RefCell<T>>()?.borrow().clone();
        Some(Box::new(move |serial| Handle::new(T::KIND, serial, RefCell::new(state.clone()))))
    }
    copy::<Buffer>(handle).or_else(|| copy::<fastrand::Rng>(handle)).or_else(|| copy::<SharedStore>(handle))
}
