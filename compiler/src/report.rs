//! Draws an error with its source line and a caret.

use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor::Buffer};

use crate::sources::Location;

/// Draws any error the way compile errors are drawn. The result ends in a newline.
pub fn render_error(message: &str, at: Option<&Location>, notes: &[String], colour: bool) -> String {
    Report { message, at, related: None, notes }.render(colour)
}

pub(crate) struct Report<'a> {
    pub message: &'a str,
    pub at: Option<&'a Location>,
    pub related: Option<(&'a Location, &'a str)>,
    pub notes: &'a [String],
}

impl Report<'_> {
    pub fn render(&self, colour: bool) -> String {
        let mut excerpts = Excerpts(Vec::new());
        let primary = self.at.map(|at| excerpts.label(LabelStyle::Primary, at));
        let secondary = self.related.map(|(at, text)| excerpts.label(LabelStyle::Secondary, at).with_message(text));
        let diagnostic = Diagnostic::error()
            .with_message(self.message)
            .with_labels_iter(primary.into_iter().chain(secondary))
            .with_notes(self.notes.to_vec());

        let mut buffer = if colour { Buffer::ansi() } else { Buffer::no_color() };
        term::emit_to_write_style(&mut buffer, &term::Config::default(), &excerpts, &diagnostic)
            .expect("a highlight lies within its excerpt");
        format!("{}\n", String::from_utf8_lossy(buffer.as_slice()).trim_end())
    }
}

/// Presents each [`Location`] as a file of one line, numbered as it was in the real file.
struct Excerpts<'a>(Vec<&'a Location>);

impl<'a> Excerpts<'a> {
    fn label(&mut self, style: LabelStyle, at: &'a Location) -> Label<usize> {
        self.0.push(at);
        Label::new(style, self.0.len() - 1, at.highlight.clone())
    }
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[id].file)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[id].excerpt)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, id: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].line)
    }

    fn column_number(&'a self, id: usize, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].column)
    }

    fn line_range(&'a self, id: usize, _: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.0[id].excerpt.len())
    }
}
