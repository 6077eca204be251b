//! A file's text by lines, and the three ways of counting along one: bytes, characters and the editor's UTF-16 units.

use pat_compiler::normalise;
use serde::Serialize;

use crate::saving::BYTE_ORDER_MARK;

/// A place between two characters. A byte-order mark is not one.
#[derive(Clone, Copy, Serialize)]
pub struct Point {
    /// Counted from 1.
    pub line: usize,
    /// How many characters of the line come before it.
    pub column: usize,
}

/// A point past the end of a line, or of the text, stands for that end.
#[derive(Clone)]
pub struct Page {
    /// With LF line ends and no byte-order mark.
    pub text: String,
    line_starts: Vec<usize>,
    has_mark: bool,
}

impl Page {
    pub fn new(written: &str) -> Page {
        let text = normalise(written);
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Page { text, line_starts, has_mark: written.starts_with(BYTE_ORDER_MARK) }
    }

    /// How many bytes of `text` come before the point.
    pub fn offset(&self, point: Point) -> usize {
        let Some((start, line)) = self.line(point.line) else { return self.text.len() };
        start + line.char_indices().nth(point.column).map_or(line.len(), |(at, _)| at)
    }

    pub fn point_at_offset(&self, offset: usize) -> Point {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Point { line, column: self.text[self.line_starts[line - 1]..offset].chars().count() }
    }

    /// The editor's line and character, both counted from 0.
    pub fn position(&self, point: Point) -> (usize, usize) {
        let offset = self.offset(point);
        let index = self.point_at_offset(offset).line - 1;
        (index, self.mark_width(index) + self.text[self.line_starts[index]..offset].encode_utf16().count())
    }

    pub fn point_at_position(&self, index: usize, units: usize) -> Point {
        let Some((_, line)) = self.line(index.saturating_add(1)) else { return self.end() };
        let mut passed = self.mark_width(index);
        let is_before = |character: &char| {
            passed += character.len_utf16();
            passed <= units
        };
        Point { line: index + 1, column: line.chars().take_while(is_before).count() }
    }

    pub fn end(&self) -> Point {
        self.point_at_offset(self.text.len())
    }

    /// A line's offset and text.
    pub fn line(&self, number: usize) -> Option<(usize, &str)> {
        let start = *self.line_starts.get(number.saturating_sub(1))?;
        Some((start, self.text[start..].split('\n').next()?))
    }

    fn mark_width(&self, index: usize) -> usize {
        (self.has_mark && index == 0).into()
    }
}
