//! What there is to know about a document, in any language. The library sends the same shapes as JSON.

use std::path::PathBuf;

use serde::Deserialize;

use super::documents::{Document, Documents};
use super::page::Point;

pub trait Service {
    fn diagnostics(&self, documents: &Documents, document: &Document) -> Vec<Diagnostic>;

    fn completions(&self, documents: &Documents, document: &Document, at: Point) -> Completions;

    /// Plain text.
    fn hover(&self, documents: &Documents, document: &Document, at: Point) -> Option<String>;

    fn definitions(&self, documents: &Documents, document: &Document, at: Point) -> Vec<Place>;

    /// The text as `pat fmt` lays it out, if it can, with LF line ends.
    fn layout(&self, documents: &Documents, document: &Document) -> Option<String>;
}

/// Part of a line, counted as in a [`Point`].
#[derive(Deserialize)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
    pub start: usize,
    pub stop: usize,
}

#[derive(Deserialize)]
pub struct Diagnostic {
    /// In the document itself.
    pub place: Place,
    pub severity: Severity,
    pub message: String,
    /// Other places that bear on it, each with what it is.
    pub related: Vec<(Place, String)>,
}

/// Numbered as in the protocol.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error = 1,
    Warning = 2,
    Note = 3,
}

#[derive(Default, Deserialize)]
pub struct Completions {
    /// The column from which an item replaces the text before the cursor.
    pub start: usize,
    pub items: Vec<Item>,
}

#[derive(Deserialize)]
pub struct Item {
    pub label: String,
    pub kind: ItemKind,
    /// As for a hover.
    pub about: Option<String>,
    /// What to insert in place of the label, if the editor can step through blanks.
    pub snippet: Option<String>,
}

/// Numbered as in the protocol.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    Method = 2,
    Function = 3,
    Field = 5,
    Variable = 6,
    Class = 7,
    Keyword = 14,
    Step = 15,
    Constant = 21,
}
