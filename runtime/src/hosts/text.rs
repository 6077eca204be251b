//! Hosts for strings. Positions count characters, not bytes.

use std::fmt::{self, Write};

use super::lists::{check_length, gather};
use super::{Host, host};
use crate::budget;
use crate::error::{Error, Result, fail};
use crate::value::{List, MAX_LENGTH, Text, Value};

pub const HOSTS: &[Host] = &[
    host!(byte_length(s), "Its size in UTF-8 bytes."),
    host!(substr(s, start, count), "`count` characters from `start`, cut short at the end."),
    host!(char_code(s, i), "The code point at `i`, or -1 past the end."),
    host!(chr(code), "The character with that code point."),
    host!(split(s, separator), "The parts between the separators, empty ones too. `\"\"` splits into characters."),
    host!(split_lines(s), "The lines, without their LF or CRLF endings."),
    host!(join(xs, separator), "The printed forms of the elements, with the separator between them."),
    host!(trim(s), "Without white space at either end."),
    host!(trim_start(s), "Without white space at the start."),
    host!(trim_end(s), "Without white space at the end."),
    host!(find(s, part, from), "The first position of `part` at or after `from`, or -1."),
    host!(contains(s, part), "Whether `part` is anywhere in the string `s`. For a list, see `index_of`."),
    host!(starts_with(s, part), "Whether `s` starts with `part`."),
    host!(ends_with(s, part), "Whether `s` ends with `part`."),
    host!(replace(s, old, new), "With every `old` replaced, from left to right."),
    host!(to_upper(s), "In upper case."),
    host!(to_lower(s), "In lower case."),
    host!(repeat_text(s, count), "`count` copies of `s`."),
    host!(quote(x), "The printed form, with strings in quotes and unit by name."),
    host!(hash_string(s), "Its 64-bit FNV-1a hash, as 16 hex digits."),
    host!(str_intern(s), "`s` itself, since any string is indexed in constant time."),
    host!(sc_len(s), "The number of characters."),
    host!("sc_code" = char_code(s, i), "The same as `char_code`."),
    host!(sc_char(s, i), "The character at `i`, or `\"\"` past the end."),
    host!("sc_substr" = substr(s, start, count), "The same as `substr`."),
];

/// Refuses a string of this many bytes if that is too many.
#[inline]
pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_LENGTH { Err(too_long()) } else { Ok(()) }
}

/// The same, for a string that is yet to be made, and must fit the world's memory too.
pub(super) fn make_room(bytes: usize) -> Result<()> {
    budget::ask(bytes).and_then(|()| check_size(bytes))
}

#[cold]
pub(super) fn too_long() -> Error {
    Error::raised(format!("a string cannot be longer than {MAX_LENGTH} bytes"))
}

/// Text being put together, which fails rather than grow too long for a string.
#[derive(Clone, Default)]
pub(crate) struct Buffer(pub String);

impl Buffer {
    #[inline]
    pub fn push(&mut self, text: &str) -> Result<()> {
        self.write_str(text).map_err(|_| too_long())
    }

    #[inline]
    pub fn push_printed(&mut self, value: &Value) -> Result<()> {
        match (value.as_str(), value.as_int()) {
            (Some(text), _) => self.push(text),
            (_, Some(integer)) => self.push(itoa::Buffer::new().format(integer)),
            _ => write!(self, "{value}").map_err(|_| too_long()),
        }
    }
}

impl Write for Buffer {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let length = self.0.len() + text.len();
        if length > MAX_LENGTH || (length > self.0.capacity() && budget::ask(text.len()).is_err()) {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

/// The printed form of a value that is to leave the world: all of it, or an error.
#[inline]
pub(super) fn printed(value: Value) -> Result<Text> {
    let text = Text::printed(value);
    budget::check().map(|()| text)
}

/// Editors put this mark at the start of a file, and it is no part of the text.
pub(super) fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn checked(text: String) -> Result<String> {
    check_size(text.len()).map(|()| text)
}

fn byte_length(text: Text) -> usize {
    text.as_str().len()
}

fn substr(text: Text, start: usize, count: usize) -> Text {
    text.substring(start, count)
}

fn char_code(text: Text, index: usize) -> i64 {
    text.char_at(index).map_or(-1, |character| u32::from(character).into())
}

fn chr(code: usize) -> Result<Text> {
    match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(character) => Ok(character.into()),
        None => fail!("chr needs a Unicode code point, but no character has the code {code}"),
    }
}

fn split(text: Text, separator: Text) -> Result<List> {
    check_length(text.len() + 1)?;
    match separator.as_bytes() {
        [] => gather(text.chars().map(Text::from)),
        &[byte] => gather(text.split(char::from(byte))),
        _ => gather(text.split(separator.as_str())),
    }
}

fn split_lines(text: Text) -> Result<List> {
    gather(text.lines())
}

fn join(elements: List, separator: Text) -> Result<String> {
    let mut joined = Buffer::default();
    for (index, element) in elements.iter().enumerate() {
        joined.push(if index > 0 { &separator } else { "" })?;
        joined.push_printed(&element)?;
    }
    Ok(joined.0)
}

/// Shares the text if nothing is cut from it.
fn cut(text: Text, part: fn(&str) -> &str) -> Text {
    let part = part(&text);
    if part.len() == text.as_str().len() { text } else { part.into() }
}

fn trim(text: Text) -> Text {
    cut(text, str::trim)
}

fn trim_start(text: Text) -> Text {
    cut(text, str::trim_start)
}

fn trim_end(text: Text) -> Text {
    cut(text, str::trim_end)
}

fn find(text: Text, part: Text, from: Option<usize>) -> i64 {
    let from = from.unwrap_or(0);
    let rest = &text[text.byte_offset(from)..];
    let found = rest.find(part.as_str()).filter(|_| from <= text.len());
    found.map_or(-1, |offset| (from + rest[..offset].chars().count()) as i64)
}

fn contains(text: Text, part: Text) -> bool {
    text.contains(part.as_str())
}

fn starts_with(text: Text, part: Text) -> bool {
    text.starts_with(part.as_str())
}

fn ends_with(text: Text, part: Text) -> bool {
    text.ends_with(part.as_str())
}

fn replace(text: Text, old: Text, new: Text) -> Result<String> {
    if old.is_empty() {
        fail!("replace needs some text for `old`, but got \"\"");
    }
    let (text, old, new) = (text.as_str(), old.as_str(), new.as_str());
    let size_after = |count: usize| (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
    if budget::applies() || size_after(text.len() / old.len()) > MAX_LENGTH {
        make_room(size_after(text.matches(old).count()))?;
    }
    Ok(text.replace(old, new))
}

fn to_upper(text: Text) -> Result<String> {
    checked(text.to_uppercase())
}

fn to_lower(text: Text) -> Result<String> {
    checked(text.to_lowercase())
}

fn repeat_text(text: Text, count: usize) -> Result<String> {
    make_room(text.as_str().len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

fn quote(value: Value) -> Result<String> {
    let mut quoted = Buffer::default();
    write!(quoted, "{value:?}").map_err(|_| too_long())?;
    Ok(quoted.0)
}

fn hash_string(text: Text) -> String {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;
    format!("{:016x}", text.bytes().fold(OFFSET_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME)))
}

fn str_intern(text: Text) -> Text {
    text
}

fn sc_len(text: Text) -> usize {
    text.len()
}

fn sc_char(text: Text, index: usize) -> Text {
    text.char_at(index).map_or(Text::EMPTY, Text::from)
}
