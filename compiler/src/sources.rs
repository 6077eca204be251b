//! Source files laid end to end, and the way back from a span to a line and column.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use crate::error::{CompileError, Problem};
use crate::ir::{Program, SourceFile, Span};

/// How many bytes of a long line are shown on each side of a place in it.
const CONTEXT: usize = 120;

/// A place in a file, with enough of its line to draw it.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    pub(crate) excerpt: String,
    /// The bytes of `excerpt` to underline.
    pub(crate) highlight: Range<usize>,
}

impl Location {
    /// The place of these bytes in the text of a file of any kind, as it was saved.
    pub fn new(file: &str, text: &str, bytes: Range<usize>) -> Option<Location> {
        let offset = |end: usize| u32::try_from(normalise(text.get(..end)?).len()).ok();
        Location::within(file, &normalise(text), 0, Span(offset(bytes.start)?, offset(bytes.end)?))
    }

    /// How many characters of its line are underlined.
    pub fn width(&self) -> usize {
        self.excerpt[self.highlight.clone()].chars().count()
    }

    /// `span` counts from `base`, the offset at which `text` starts.
    pub(crate) fn within(file: &str, text: &str, base: usize, span: Span) -> Option<Location> {
        let (before, after) = text.split_at_checked((span.0 as usize).checked_sub(base)?)?;
        let head = before.rsplit('\n').next().unwrap_or_default();
        let tail = after.split('\n').next().unwrap_or_default();
        let shown_head = &head[head.ceil_char_boundary(head.len().saturating_sub(CONTEXT))..];
        let shown_tail = &tail[..tail.floor_char_boundary(CONTEXT)];
        let width = shown_tail.floor_char_boundary(span.1.saturating_sub(span.0) as usize);
        Some(Location {
            file: file.to_owned(),
            line: before.matches('\n').count() + 1,
            column: head.chars().count() + 1,
            excerpt: [shown_head, shown_tail].concat(),
            highlight: shown_head.len()..shown_head.len() + width,
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Program {
    /// Where `span` starts, if that is in one of the program's files.
    pub fn locate(&self, span: Span) -> Option<Location> {
        locate(&self.files, span)
    }
}

fn locate(files: &[SourceFile], span: Span) -> Option<Location> {
    let mut base = 0;
    files.iter().find_map(|file| {
        let location = Location::within(&file.name, &file.text, base, span);
        base += file.text.len() + 1;
        location
    })
}

/// Reads a file's bytes as text, or points at the first that are not UTF-8.
pub fn decode(path: &Path, bytes: Vec<u8>) -> Result<String, CompileError> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let offset = normalise(&String::from_utf8_lossy(valid)).len() as u32;
        let mut sources = Sources::default();
        sources.add(path.display().to_string(), &String::from_utf8_lossy(error.as_bytes()));
        Problem::InvalidUtf8.at(Span(offset, offset)).locate(&sources)
    })
}

/// The text with LF line ends and no byte-order mark. A lone CR ends a line too, or else a file saved that way would
/// be one comment from its first `#` on.
pub fn normalise(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n")
}

/// An index into [`Sources::files`].
pub(crate) type FileId = usize;

/// The files of one compilation.
#[derive(Default)]
pub(crate) struct Sources {
    pub files: Vec<SourceFile>,
    /// The offset at which each file starts.
    pub bases: Vec<u32>,
}

impl Sources {
    pub fn add(&mut self, name: String, text: &str) -> FileId {
        let last = self.files.last().zip(self.bases.last());
        self.bases.push(last.map_or(0, |(file, base)| base + file.text.len() as u32 + 1));
        self.files.push(SourceFile { name, text: normalise(text) });
        self.files.len() - 1
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        locate(&self.files, span)
    }
}
