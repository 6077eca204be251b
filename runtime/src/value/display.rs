//! The printed form of values.

use std::fmt::{self, Display, Write};

use super::{Tag, Value};
use crate::budget;
use crate::number::Number;

/// How much of a value a message quotes.
const MAX_EXCERPT: usize = 60;

impl Value {
    /// The printed form for a message: with text in quotes, unit by name, and cut short if long.
    pub fn excerpt(&self) -> String {
        self.quoted_within(MAX_EXCERPT).unwrap_or_else(|start| start + "...")
    }

    /// The same form if it takes no more than this many bytes, or else as much of it as fits.
    pub fn quoted_within(&self, bytes: usize) -> Result<String, String> {
        let mut excerpt = Excerpt(String::new(), bytes);
        if self.write(&mut excerpt, true).is_ok() { Ok(excerpt.0) } else { Err(excerpt.0) }
    }

    /// The kind and an excerpt, as a message says them: `the list [1, 2]`.
    pub fn describe(&self) -> String {
        match self.tag() {
            Tag::Unit => self.excerpt(),
            Tag::Closure | Tag::Vector | Tag::Handle => format!("a {}", self.type_name()),
            _ => format!("the {} {}", self.type_name(), self.excerpt()),
        }
    }

    /// Walks with a stack of its own, since values may nest more deeply than the machine's allows.
    ///
    /// Shared parts can make the text far larger than the value, so it is cut short once a child world must stop.
    fn write(&self, out: &mut impl Write, quoted: bool) -> fmt::Result {
        let mut open = Vec::new();
        let mut next = Some(self.clone());
        loop {
            if let Some(value) = next {
                match value.brackets() {
                    Some([opening, closing]) => {
                        out.write_char(opening)?;
                        open.push((value, 0_usize, closing));
                    }
                    None => value.write_atom(out, quoted)?,
                }
            }
            let Some((whole, index, closing)) = open.last_mut() else { return Ok(()) };
            next = whole.part(*index);
            if next.is_none() {
                out.write_char(*closing)?;
                open.pop();
                continue;
            }
            if *index > 0 {
                out.write_str(if whole.tag() == Tag::Map && *index % 2 == 1 { ": " } else { ", " })?;
            }
            *index += 1;
            if budget::check().is_err() {
                return Ok(());
            }
        }
    }

    fn brackets(&self) -> Option<[char; 2]> {
        match self.tag() {
            Tag::EmptyList | Tag::IntList | Tag::FloatList | Tag::List => Some(['[', ']']),
            Tag::Set | Tag::Map => Some(['{', '}']),
            _ => None,
        }
    }

    fn write_atom(&self, out: &mut impl Write, quoted: bool) -> fmt::Result {
        if let Some(text) = self.as_str() {
            if quoted { write!(out, "{text:?}") } else { out.write_str(text) }
        } else if let Some(number) = Number::of(self) {
            write!(out, "{number}")
        } else if let Some(truth) = self.as_bool() {
            write!(out, "{truth}")
        } else if let Some(variable) = self.as_logic_variable() {
            out.write_str(&variable.name)
        } else if self.is_unit() {
            out.write_str(if quoted { "unit" } else { "" })
        } else {
            write!(out, "<{}>", self.type_name())
        }
    }
}

/// A writer that fails past this many bytes.
struct Excerpt(String, usize);

impl Write for Excerpt {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(self.1 - self.0.len());
        self.0.push_str(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, false)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, true)
    }
}
