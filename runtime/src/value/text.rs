//! Strings, indexed by character in constant time.
//!
//! Short ASCII lives in the value itself, longer ASCII in an array of bytes, and anything else in a [`Unicode`].
//! Each text has exactly one of these forms, so texts with different tags differ.

use std::cell::RefCell;
use std::ops::Deref;
use std::{fmt, ptr, slice, str};

use super::array::Array;
use super::shared::Shared;
use super::{Tag, Value};

/// The most bytes that fit in a value, after its tag and length.
pub const SHORT_CAPACITY: usize = 14;

/// Characters between the recorded offsets of a [`Unicode`].
const STRIDE: usize = 16;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Text(pub(super) Value);

#[derive(Clone)]
pub(super) struct Unicode {
    text: String,
    characters: usize,
    /// The byte offset of character `(i + 1) * STRIDE`, as far as anyone has indexed. Appending keeps them true.
    offsets: RefCell<Vec<u32>>,
}

impl Unicode {
    /// The byte offset of a character, or the text's size past its end.
    fn offset(&self, character: usize) -> usize {
        if character >= self.characters {
            return self.text.len();
        }
        let skip = |from: usize, count| self.text[from..].char_indices().nth(count).map_or(from, |(at, _)| from + at);
        let mut offsets = self.offsets.borrow_mut();
        while offsets.len() < character / STRIDE {
            let last = offsets.last().map_or(0, |&offset| offset as usize);
            offsets.push(skip(last, STRIDE) as u32);
        }
        let nearest = (character / STRIDE).checked_sub(1).map_or(0, |index| offsets[index] as usize);
        skip(nearest, character % STRIDE)
    }
}

impl Text {
    pub const EMPTY: Text = Text(Value::tagged(Tag::ShortText, 0));

    /// `bytes` holds `length` ASCII characters, the first lowest, and then zeros.
    #[inline]
    fn short(bytes: u128, length: usize) -> Text {
        let words = bytes << 16 | (length as u128) << 8 | Tag::ShortText as u128;
        // SAFETY: this is the layout of a short text, which holds no reference.
        Text(unsafe { Value::from_words([words as u64, (words >> 64) as u64]) })
    }

    #[inline]
    fn short_bytes(&self) -> u128 {
        let [head, payload] = self.0.words();
        (u128::from(payload) << 64 | u128::from(head)) >> 16
    }

    #[inline]
    fn from_ascii(bytes: &[u8]) -> Text {
        if bytes.len() <= SHORT_CAPACITY {
            return Text::short(pack(bytes), bytes.len());
        }
        let mut array = Array::with_capacity(bytes.len());
        array.extend_from_slice(bytes);
        Text(Value::tagged(Tag::AsciiText, array.into_payload()))
    }

    fn from_unicode(text: String) -> Text {
        let unicode = Unicode { characters: text.chars().count(), text, offsets: RefCell::default() };
        Text(Value::tagged(Tag::UnicodeText, Shared::new(unicode).into_payload()))
    }

    #[inline]
    fn unicode(&self) -> Option<&Unicode> {
        // SAFETY: the tag says what the payload points to.
        (self.0.tag() == Tag::UnicodeText).then(|| unsafe { &**self.0.pointer::<Shared<Unicode>>() })
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        if let Some(unicode) = self.unicode() {
            return &unicode.text;
        }
        // SAFETY: the other two forms hold ASCII, laid out as their tags say.
        unsafe {
            str::from_utf8_unchecked(if self.0.tag() == Tag::ShortText {
                let start = ptr::from_ref(self).cast::<u8>();
                slice::from_raw_parts(start.add(2), usize::from(*start.add(1)))
            } else {
                self.0.pointer::<Array<u8>>()
            })
        }
    }

    /// In characters. `as_str().len()` is in bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.unicode().map_or_else(|| self.as_str().len(), |unicode| unicode.characters)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_identical(&Text::EMPTY.0)
    }

    /// The byte offset of a character, or the text's size past its end.
    #[inline]
    pub fn byte_offset(&self, character: usize) -> usize {
        self.unicode().map_or_else(|| character.min(self.as_str().len()), |unicode| unicode.offset(character))
    }

    #[inline]
    pub fn char_at(&self, index: usize) -> Option<char> {
        self.as_str()[self.byte_offset(index)..].chars().next()
    }

    /// `count` characters from `start`, cut short at the end.
    #[inline]
    pub fn substring(&self, start: usize, count: usize) -> Text {
        let part = &self.as_str()[self.byte_offset(start)..self.byte_offset(start.saturating_add(count))];
        if self.unicode().is_some() { Text::from(part) } else { Text::from_ascii(part.as_bytes()) }
    }

    /// Appends in place if nothing else holds this text.
    pub fn push(&mut self, more: &Text) {
        if self.push_in_place(more) {
            return;
        }
        let length = self.as_str().len() + more.as_str().len();
        match (self.0.tag(), more.0.tag()) {
            (Tag::UnicodeText, _) => {
                // SAFETY: the tag says what the payload points to.
                let unicode = unsafe { self.0.pointer_mut::<Shared<Unicode>>() }.make_mut();
                unicode.text.push_str(more);
                unicode.characters += more.len();
            }
            (_, Tag::UnicodeText) => *self = Text::from_unicode([self.as_str(), more.as_str()].concat()),
            // SAFETY: the tag says what the payload points to.
            (Tag::AsciiText, _) => unsafe { self.0.pointer_mut::<Array<u8>>() }.extend_from_slice(more.as_bytes()),
            _ => {
                // Text that has just outgrown the short form is usually still being built.
                let mut array = Array::with_capacity(length + SHORT_CAPACITY);
                array.extend_from_slice(self.as_bytes());
                array.extend_from_slice(more.as_bytes());
                *self = Text(Value::tagged(Tag::AsciiText, array.into_payload()));
            }
        }
    }

    /// The value as `print` shows it.
    #[inline(always)]
    pub fn printed(value: Value) -> Text {
        match (value.as_int(), value.cast()) {
            (_, Ok(text)) => text,
            (Some(integer), _) => Text::of_integer(integer),
            (None, Err(other)) => Text::of_other(other),
        }
    }

    #[inline(never)]
    fn of_integer(integer: i64) -> Text {
        Text::from_ascii(itoa::Buffer::new().format(integer).as_bytes())
    }

    #[inline(never)]
    fn of_other(value: Value) -> Text {
        Text::from(value.to_string().as_str())
    }

    /// Appends, and says so, if that needs no more memory.
    #[inline(always)]
    pub fn push_in_place(&mut self, more: &Text) -> bool {
        let length = |text: &Text| usize::from((text.0.words()[0] >> 8) as u8);
        match (self.0.tag(), more.0.tag()) {
            (Tag::ShortText, Tag::ShortText) if length(self) + length(more) <= SHORT_CAPACITY => {
                let bytes = self.short_bytes() | more.short_bytes() << (8 * length(self));
                *self = Text::short(bytes, length(self) + length(more));
                true
            }
            (Tag::AsciiText, Tag::ShortText) => {
                // SAFETY: the tag says what the payload points to.
                let array = unsafe { self.0.pointer_mut::<Array<u8>>() };
                array.append_in_place(more.short_bytes().to_le_bytes(), length(more))
            }
            _ => false,
        }
    }
}

/// Up to 16 bytes as a number, the first lowest. Two overlapping reads are much quicker than a copy of unknown size.
#[inline]
fn pack(bytes: &[u8]) -> u128 {
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(*first)) | u128::from(u64::from_le_bytes(*last)) << (8 * (bytes.len() - 8))
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (bytes.len() - 4))).into()
    } else {
        bytes.iter().rfold(0, |packed, &byte| packed << 8 | u32::from(byte)).into()
    }
}

impl Default for Text {
    fn default() -> Text {
        Text::EMPTY
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Text {
        if text.is_ascii() { Text::from_ascii(text.as_bytes()) } else { Text::from_unicode(text.to_owned()) }
    }
}

impl From<char> for Text {
    #[inline]
    fn from(character: char) -> Text {
        if character.is_ascii() { Text::short(character.into(), 1) } else { Text::from_unicode(character.into()) }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self)
    }
}
