//! What this crate shares with the front end in `stdlib/compiler/`: an outline of the library, and the drawing of errors.

use serde::Deserialize;

use crate::ir::{Program, SourceFile, Span};
use crate::library::{Library, base_name, needs_no_include};
use crate::report::Report;

/// What a resolver must know of one of the library's files. Files go by their base names.
pub struct Outline<'a> {
    pub name: &'a str,
    pub needs_include: bool,
    /// The file itself, and all that it includes, directly or not.
    pub reaches: Vec<&'a str>,
    /// Each public function's name and number of parameters.
    pub functions: Vec<(&'a str, u32)>,
}

impl Library {
    pub fn outline(&self) -> Vec<Outline<'_>> {
        let outline = |(file, path)| Outline {
            name: base_name(path),
            needs_include: !needs_no_include(path),
            reaches: self.files_reached_from(file).into_iter().map(|other| base_name(self.file_name(other))).collect(),
            functions: Vec::new(),
        };
        let mut files: Vec<_> = self.file_names().enumerate().map(outline).collect();
        for export in self.exports() {
            files[export.file].functions.push((export.name, export.parameters));
        }
        files
    }
}

/// The result of the library's `compile_program`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok(Program),
    Error(Box<Refusal>),
}

#[derive(Debug, Deserialize)]
pub struct Refusal {
    pub message: String,
    pub hint: Option<String>,
    pub at: Place,
    /// A second place, and what it is.
    pub related: Option<(Place, String)>,
    pub files: Vec<SourceFile>,
}

#[derive(Debug, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub span: Span,
}

impl Refusal {
    /// Draws it as [`crate::CompileError::render`] does.
    pub fn render(self, colour: bool) -> String {
        let program = Program { files: self.files, ..Program::default() };
        let at = program.locate(self.at.span);
        let related = self.related.and_then(|(place, label)| Some((program.locate(place.span)?, label)));
        let related = related.as_ref().map(|(location, label)| (location, label.as_str()));
        Report { message: &self.message, at: at.as_ref(), related, notes: self.hint.as_slice() }.render(colour)
    }
}
