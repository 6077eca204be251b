//! Lists. One that holds only integers, or only floats, stores their payloads bare and says so in its tag.
//!
//! The form is never observable: storing an element that does not fit turns the list into the general form.

use std::ops::Range;

use super::array::Array;
use super::{Tag, Value};

/// The room that an empty list makes when it is first pushed to.
const FIRST_CAPACITY: usize = 4;

#[derive(Clone)]
#[repr(transparent)]
pub struct List(pub(super) Value);

/// The form of a list that holds only values with this tag.
#[inline]
fn form_for(element: Tag) -> Tag {
    match element {
        Tag::Int => Tag::IntList,
        Tag::Float => Tag::FloatList,
        _ => Tag::List,
    }
}

impl List {
    pub fn new() -> List {
        List::with_capacity(Tag::EmptyList, 0)
    }

    #[inline]
    fn with_capacity(form: Tag, capacity: usize) -> List {
        let payload = match form {
            Tag::List => Array::<Value>::with_capacity(capacity).into_payload(),
            _ => Array::<u64>::with_capacity(capacity).into_payload(),
        };
        List(Value::tagged(form, payload))
    }

    /// The payloads of a list that is not in the general form.
    #[inline]
    fn bare(&self) -> Option<&Array<u64>> {
        // SAFETY: the other three forms point to an array of payloads.
        (self.0.tag() != Tag::List).then(|| unsafe { self.0.pointer() })
    }

    /// A list of the integers with these bits.
    pub fn from_int_bits(bits: &[u64]) -> List {
        let mut payloads = Array::with_capacity(bits.len());
        payloads.extend_from_slice(bits);
        List(Value::tagged(if bits.is_empty() { Tag::EmptyList } else { Tag::IntList }, payloads.into_payload()))
    }

    pub fn repeating(element: Value, count: usize) -> List {
        match form_for(element.tag()) {
            _ if count == 0 => List::new(),
            Tag::List => List(Value::tagged(Tag::List, Array::repeating(element, count).into_payload())),
            form => List(Value::tagged(form, Array::repeating(element.payload, count).into_payload())),
        }
    }

    /// The bits of the elements, if the list is empty or in the form that holds only integers.
    pub fn int_bits(&self) -> Option<&[u64]> {
        self.bare().filter(|_| self.0.tag() != Tag::FloatList).map(|payloads| &**payloads)
    }

    /// The payloads, if the element can join them.
    #[inline]
    fn bare_for(&mut self, element: &Value) -> Option<&mut Array<u64>> {
        let fits = self.0.tag() != Tag::List && self.0.tag() == form_for(element.tag());
        // SAFETY: a list of integers or of floats points to an array of payloads.
        fits.then(|| unsafe { self.0.pointer_mut() })
    }

    #[inline]
    fn general(&mut self, extra: usize) -> &mut Array<Value> {
        if self.0.tag() != Tag::List {
            self.generalise(extra);
        }
        self.0.slots_mut()
    }

    #[inline(never)]
    fn generalise(&mut self, extra: usize) {
        let mut slots = Array::with_capacity(self.len() + extra);
        self.iter().for_each(|element| slots.push(element));
        self.0 = Value::tagged(Tag::List, slots.into_payload());
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bare().map_or_else(|| self.0.slots().len(), |payloads| payloads.len())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether one more element would be within the limit.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.len() < super::MAX_LENGTH
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        let Some(payloads) = self.bare() else { return self.0.slots().get(index).cloned() };
        let tag = if self.0.tag() == Tag::FloatList { Tag::Float } else { Tag::Int };
        payloads.get(index).map(|&payload| Value::tagged(tag, payload))
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index).unwrap_or_default())
    }

    /// # Panics
    /// If the index is past the end.
    #[inline]
    pub fn set(&mut self, index: usize, element: Value) {
        match self.bare_for(&element) {
            Some(payloads) => payloads.make_mut()[index] = element.into_words()[1],
            None => self.general(0).make_mut()[index] = element,
        }
    }

    #[inline]
    pub fn push(&mut self, element: Value) {
        if self.0.tag() != form_for(element.tag()) && self.is_empty() {
            *self = List::with_capacity(form_for(element.tag()), FIRST_CAPACITY);
        }
        match self.bare_for(&element) {
            Some(payloads) => payloads.push(element.into_words()[1]),
            None => self.general(1).push(element),
        }
    }

    pub fn pop(&mut self) -> Option<Value> {
        let last = self.get(self.len().checked_sub(1)?)?;
        match self.bare_for(&last) {
            Some(payloads) => drop(payloads.pop()),
            None => drop(self.0.slots_mut().pop()),
        }
        Some(last)
    }

    /// # Panics
    /// If the range goes past the end.
    pub fn slice(mut self, range: Range<usize>) -> List {
        match self.0.tag() {
            _ if range.is_empty() => return List::new(),
            Tag::List => self.0.slots_mut().keep(range),
            // SAFETY: the other three forms point to an array of payloads.
            _ => unsafe { self.0.pointer_mut::<Array<u64>>() }.keep(range),
        }
        self
    }

    pub fn append(&mut self, more: &List) {
        match more.bare() {
            _ if self.0.tag() != more.0.tag() => {
                self.reserve(more.len());
                self.extend(more.iter());
            }
            // SAFETY: this list has the same form as the other, and so points to an array of payloads too.
            Some(payloads) => unsafe { self.0.pointer_mut::<Array<u64>>() }.extend_from_slice(payloads),
            None => self.0.slots_mut().extend_from_slice(more.0.slots()),
        }
    }

    /// Makes this list unique, with room for `extra` more elements. An empty list keeps no room.
    pub fn reserve(&mut self, extra: usize) {
        match self.0.tag() {
            Tag::EmptyList => {}
            Tag::List => self.0.slots_mut().reserve(extra),
            // SAFETY: a list of integers or of floats points to an array of payloads.
            _ => unsafe { self.0.pointer_mut::<Array<u64>>() }.reserve(extra),
        }
    }

    /// Lets go of an element that is about to be replaced, if nobody else can see this list.
    pub fn vacate(&mut self, index: usize) {
        if !self.0.is_shared() && index < self.0.slots().len() {
            self.set(index, Value::UNIT);
        }
    }
}

/// An equal list or map that is unique, has this tag, and has room for `extra` more elements.
///
/// A list that is not empty can only keep its form or take the general one.
pub fn unshare(mut value: Value, form: Tag, extra: usize) -> Value {
    match value.view_mut::<List>() {
        Some(list) if list.0.tag() == Tag::EmptyList => return List::with_capacity(form, FIRST_CAPACITY).into(),
        Some(list) if form == Tag::List => list.general(extra).reserve(extra),
        Some(list) => list.reserve(extra),
        None => value.slots_mut().reserve(extra),
    }
    value
}

impl Default for List {
    fn default() -> List {
        List::new()
    }
}

impl<T: Into<Value>> Extend<T> for List {
    fn extend<I: IntoIterator<Item = T>>(&mut self, elements: I) {
        elements.into_iter().for_each(|element| self.push(element.into()));
    }
}

impl<T: Into<Value>> FromIterator<T> for List {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> List {
        let mut elements = elements.into_iter().map(T::into);
        let expected = elements.size_hint().0;
        let Some(first) = elements.next() else { return List::new() };
        let mut list = List::with_capacity(form_for(first.tag()), expected.max(1));
        list.push(first);
        for element in elements {
            if list.0.tag() != form_for(element.tag()) {
                list.general(expected.saturating_sub(list.len()));
            }
            list.push(element);
        }
        list
    }
}
