//! A counted, growable array behind one thin pointer, copied on write when it is shared.
//!
//! ```text
//! 0         8        12         16
//! ┌─────────┬────────┬──────────┬──────────────────────────┐
//! │ count   │ length │ capacity │ elements ...             │
//! └─────────┴────────┴──────────┴──────────────────────────┘
//! ```

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, offset_of};
use std::ops::{Deref, Range};
use std::ptr::{self, NonNull};
use std::slice;

/// The most elements in a collection, or bytes in a text. Hosts that grow one refuse to go past it.
/// With 32-bit addresses it is lower, so that the size of a block of values cannot wrap round.
pub const MAX_LENGTH: usize = if usize::BITS < 64 { 1 << 26 } else { 1 << 30 };

pub const LENGTH_OFFSET: usize = offset_of!(Header, length);
pub const CAPACITY_OFFSET: usize = offset_of!(Header, capacity);
pub const ELEMENTS_OFFSET: usize = size_of::<Header>();

#[repr(C, align(8))]
struct Header {
    count: Cell<usize>,
    length: u32,
    capacity: u32,
}

#[repr(transparent)]
pub struct Array<T> {
    header: NonNull<Header>,
    elements: PhantomData<T>,
}

#[inline]
fn block_layout(element_size: usize, capacity: u32) -> Layout {
    let size = ELEMENTS_OFFSET + element_size * capacity as usize;
    Layout::from_size_align(size, align_of::<Header>()).expect("an array fits in memory")
}

/// The payload of a new, empty array that is held once.
#[inline]
pub fn allocate(element_size: usize, capacity: u32) -> u64 {
    let layout = block_layout(element_size, capacity);
    // SAFETY: the layout has room for a header, so its size is not 0.
    let block = NonNull::new(unsafe { alloc::alloc(layout) }).unwrap_or_else(|| alloc::handle_alloc_error(layout));
    // SAFETY: the block is fresh, and large and aligned enough for a header.
    unsafe { block.cast().write(Header { count: Cell::new(1), length: 0, capacity }) };
    block.as_ptr() as u64
}

#[inline]
fn narrow(capacity: usize) -> u32 {
    u32::try_from(capacity).expect("hosts keep lengths within MAX_LENGTH")
}

impl<T> Array<T> {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Array<T> {
        const { assert!(align_of::<T>() <= align_of::<Header>()) };
        // SAFETY: the block was just made for elements of this size.
        unsafe { Array::from_payload(allocate(size_of::<T>(), narrow(capacity))) }
    }

    /// # Safety
    /// The payload must be that of an `Array<T>`, and the caller gives up one reference to it.
    #[inline]
    pub unsafe fn from_payload(payload: u64) -> Array<T> {
        // SAFETY: the address of a block is not null.
        Array { header: unsafe { NonNull::new_unchecked(payload as usize as *mut Header) }, elements: PhantomData }
    }

    #[inline]
    pub fn into_payload(self) -> u64 {
        ManuallyDrop::new(self).header.as_ptr() as u64
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: this reference keeps the block alive.
        unsafe { self.header.as_ref() }
    }

    #[inline]
    fn start(&self) -> *mut T {
        // SAFETY: the elements follow the header in the same block.
        unsafe { self.header.as_ptr().add(1).cast() }
    }

    #[inline]
    pub fn is_unique(&self) -> bool {
        self.header().count.get() == 1
    }

    /// # Safety
    /// The array must be unique, and that many elements initialised.
    #[inline]
    unsafe fn set_length(&mut self, length: usize) {
        // SAFETY: nothing else can be reading the header of a unique array.
        unsafe { self.header.as_mut().length = length as u32 };
    }

    /// Frees the block without dropping the elements.
    ///
    /// # Safety
    /// The array must be unique.
    #[inline]
    pub unsafe fn deallocate(self) {
        let array = ManuallyDrop::new(self);
        let layout = block_layout(size_of::<T>(), array.header().capacity);
        // SAFETY: the block was allocated with this layout, and nothing else points to it.
        unsafe { alloc::dealloc(array.header.as_ptr().cast(), layout) };
    }
}

impl<T: Clone> Array<T> {
    pub fn repeating(element: T, count: usize) -> Array<T> {
        let mut array = Array::<T>::with_capacity(count);
        // SAFETY: the array is fresh and has room, and each slot is written before the length covers it.
        unsafe {
            (0..count).for_each(|index| array.start().add(index).write(element.clone()));
            array.set_length(count);
        }
        array
    }

    /// Makes the array unique, with room for `extra` more elements.
    #[inline]
    pub fn reserve(&mut self, extra: usize) {
        let wanted = self.len() + extra;
        if !self.is_unique() {
            self.unshare(wanted);
        } else if wanted > self.header().capacity as usize {
            self.grow(wanted);
        }
    }

    /// A copy has no spare room: most are never appended to again.
    #[inline(never)]
    fn unshare(&mut self, capacity: usize) {
        let mut copy = Array::with_capacity(capacity);
        // SAFETY: the copy is fresh, and its capacity is at least this array's length.
        unsafe { copy.append_unchecked(self) };
        *self = copy;
    }

    #[inline(never)]
    fn grow(&mut self, wanted: usize) {
        let old = self.header().capacity;
        let capacity = narrow(wanted.max((old as usize * 2).clamp(4, MAX_LENGTH)));
        let layout = block_layout(size_of::<T>(), capacity);
        // SAFETY: the array is unique, so nothing is left pointing at the old block, which has that old layout.
        unsafe {
            let block = alloc::realloc(self.header.as_ptr().cast(), block_layout(size_of::<T>(), old), layout.size());
            self.header = NonNull::new(block).unwrap_or_else(|| alloc::handle_alloc_error(layout)).cast();
            self.header.as_mut().capacity = capacity;
        }
    }

    /// # Safety
    /// The array must be unique, with room for the elements.
    #[inline]
    unsafe fn append_unchecked(&mut self, elements: &[T]) {
        let length = self.len();
        // SAFETY: the caller made room, and each slot is written before the length covers it.
        unsafe {
            slice::from_raw_parts_mut(self.start().add(length).cast(), elements.len()).write_clone_of_slice(elements);
            self.set_length(length + elements.len());
        }
    }

    #[inline]
    pub fn make_mut(&mut self) -> &mut [T] {
        self.reserve(0);
        // SAFETY: the array is now unique, and stays borrowed as long as the slice.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len()) }
    }

    #[inline]
    pub fn extend_from_slice(&mut self, elements: &[T]) {
        self.reserve(elements.len());
        // SAFETY: `reserve` made it unique and made room.
        unsafe { self.append_unchecked(elements) };
    }

    #[inline]
    pub fn push(&mut self, element: T) {
        self.reserve(1);
        let length = self.len();
        // SAFETY: `reserve` made it unique and made room.
        unsafe {
            self.start().add(length).write(element);
            self.set_length(length + 1);
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let last = self.len().checked_sub(1)?;
        self.reserve(0);
        // SAFETY: the array is unique, and the element is read once, after the length has let go of it.
        unsafe {
            self.set_length(last);
            Some(self.start().add(last).read())
        }
    }

    pub fn insert(&mut self, index: usize, element: T) {
        let moved = self[index..].len();
        self.reserve(1);
        // SAFETY: `reserve` made it unique and made room, and the gap is filled before the length covers it.
        unsafe {
            let gap = self.start().add(index);
            gap.copy_to(gap.add(1), moved);
            gap.write(element);
            self.set_length(index + 1 + moved);
        }
    }

    pub fn remove(&mut self, range: Range<usize>) {
        let (removed, moved) = (ptr::from_mut(&mut self.make_mut()[range.clone()]), self.len() - range.end);
        // SAFETY: the array is unique and the range is in it. Each element is dropped or moved, and none is both.
        unsafe {
            removed.drop_in_place();
            self.start().add(range.end).copy_to(self.start().add(range.start), moved);
            self.set_length(range.start + moved);
        }
    }

    /// Keeps just these elements, in the same block if they would fill enough of it and nothing else holds it.
    pub fn keep(&mut self, range: Range<usize>) {
        if self.is_unique() && range.len() >= self.header().capacity as usize / 4 {
            self.remove(range.end..self.len());
            return self.remove(0..range.start);
        }
        let mut copy = Array::with_capacity(range.len());
        copy.extend_from_slice(&self[range]);
        *self = copy;
    }

    pub fn swap_remove(&mut self, index: usize) {
        let last = self.len() - 1;
        self.make_mut().swap(index, last);
        self.pop();
    }
}

impl Array<u8> {
    /// Appends the first `count` bytes, and says so, if the array is unique and has room for all `N`.
    /// A copy of a fixed size is much quicker than any other.
    #[inline]
    pub fn append_in_place<const N: usize>(&mut self, bytes: [u8; N], count: usize) -> bool {
        let length = self.len();
        let fits = self.is_unique() && count <= N && length + N <= (self.header().capacity as usize).min(MAX_LENGTH);
        if fits {
            // SAFETY: the array is unique and has room, and the length covers no more than is written.
            unsafe {
                self.start().add(length).cast::<[u8; N]>().write(bytes);
                self.set_length(length + count);
            }
        }
        fits
    }
}

impl<T: Clone> FromIterator<T> for Array<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Array<T> {
        let elements = elements.into_iter();
        let mut array = Array::with_capacity(elements.size_hint().0);
        elements.for_each(|element| array.push(element));
        array
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `length` elements are initialised, and change only while the array is borrowed mutably.
        unsafe { slice::from_raw_parts(self.start(), self.header().length as usize) }
    }
}

impl<T> Drop for Array<T> {
    #[inline]
    fn drop(&mut self) {
        let count = &self.header().count;
        if count.get() > 1 {
            return count.set(count.get() - 1);
        }
        // SAFETY: this is the last reference, and it is not used again.
        unsafe {
            ptr::slice_from_raw_parts_mut(self.start(), self.len()).drop_in_place();
            ptr::read(self).deallocate();
        }
    }
}
