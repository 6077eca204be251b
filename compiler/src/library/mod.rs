//! The bundled library, compiled when `pat` is built and decoded a function at a time.
//!
//! ```text
//! | catalogue | each file's text and what it includes | functions | exports | globals | files |
//!             ^ offsets count from here
//! ```
//!
//! The catalogue is only tables of offsets, and they are read in place. So a script pays for no more than it calls.

mod build;
mod comments;

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use comments::{Description, comment_above};

use crate::includes::find_bundled;
use crate::ir::{Function, FunctionIndex, Global, GlobalIndex, Span};
use crate::sources::{FileId, Location};

/// The bundled library. The default one is empty.
#[derive(Debug, Default)]
pub struct Library {
    catalogue: Catalogue<'static>,
    contents: &'static [u8],
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Catalogue<'a> {
    #[serde(borrow)]
    functions: Table<'a>,
    /// Sorted by name.
    exports: Table<'a>,
    globals: Table<'a>,
    files: Table<'a>,
}

/// Where each entry starts, in four bytes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Table<'a>(&'a [u8]);

impl<'a> Table<'a> {
    fn starts(self) -> &'a [[u8; 4]] {
        self.0.as_chunks().0
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct FileEntry<'a> {
    name: &'a str,
    /// The offset at which its spans start.
    base: u32,
    text: Range<usize>,
    /// Where the list starts of the file itself and all that it includes, directly or not.
    reaches: usize,
}

/// A public function.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Export<'a> {
    pub name: &'a str,
    pub index: FunctionIndex,
    pub parameters: u32,
    pub file: FileId,
}

impl Library {
    /// # Panics
    /// If `bytes` did not come from [`Library::build`].
    pub fn open(bytes: &'static [u8]) -> Library {
        let (catalogue, contents) = postcard::take_from_bytes(bytes).expect("the library was built by this compiler");
        Library { catalogue, contents }
    }

    /// The public function called `name`.
    pub fn function_named(&self, name: &str) -> Option<FunctionIndex> {
        self.export(name).map(|export| export.index)
    }

    /// Decodes a function. Its `Callee::Own`, closures and globals are the library's.
    pub fn function(&self, index: FunctionIndex) -> Function {
        self.entry(self.catalogue.functions.starts()[index as usize])
    }

    fn entry<T: Deserialize<'static>>(&self, start: [u8; 4]) -> T {
        self.decode(u32::from_le_bytes(start) as usize)
    }

    fn entries<T: Deserialize<'static>>(&self, table: Table<'static>) -> impl DoubleEndedIterator<Item = T> + Clone {
        table.starts().iter().map(|&start| self.entry(start))
    }

    fn decode<T: Deserialize<'static>>(&self, start: usize) -> T {
        postcard::from_bytes(&self.contents[start..]).expect("the library was built by this compiler")
    }

    pub fn function_count(&self) -> usize {
        self.catalogue.functions.starts().len()
    }

    pub fn global(&self, index: GlobalIndex) -> Global {
        self.entry(self.catalogue.globals.starts()[index as usize])
    }

    pub fn global_count(&self) -> usize {
        self.catalogue.globals.starts().len()
    }

    /// The names of the public functions, sorted.
    pub fn public_names(&self) -> impl Iterator<Item = &str> {
        self.exports().map(|export| export.name)
    }

    /// Those that a program can call if it includes these files. A file that the library lacks adds none.
    pub fn names_seen_with(&self, includes: &[String]) -> impl Iterator<Item = &str> {
        let files = includes.iter().filter_map(|path| find_bundled(path, self.file_names()).ok());
        let reached: HashSet<FileId> = files.flat_map(|file| self.files_reached_from(file)).collect();
        let is_seen = move |file| reached.contains(&file) || needs_no_include(self.file_name(file));
        self.exports().filter(move |export| is_seen(export.file)).map(|export| export.name)
    }

    /// Where a span of one of the library's functions starts.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let file = self.entries(self.catalogue.files).rfind(|file: &FileEntry| file.base <= span.0)?;
        let text = str::from_utf8(&self.contents[file.text]).ok()?;
        Location::within(file.name, text, file.base as usize, span)
    }

    pub(crate) fn exports(&self) -> impl Iterator<Item = Export<'static>> {
        self.entries(self.catalogue.exports)
    }

    pub(crate) fn export(&self, name: &str) -> Option<Export<'static>> {
        let starts = self.catalogue.exports.starts();
        let position = starts.binary_search_by_key(&name, |&start| self.entry::<Export>(start).name).ok()?;
        Some(self.entry(starts[position]))
    }

    fn file(&self, file: FileId) -> FileEntry<'static> {
        self.entry(self.catalogue.files.starts()[file])
    }

    pub(crate) fn file_name(&self, file: FileId) -> &str {
        self.file(file).name
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries(self.catalogue.files).map(|file: FileEntry<'static>| file.name)
    }

    pub(crate) fn files_reached_from(&self, file: FileId) -> Vec<FileId> {
        self.decode(self.file(file).reaches)
    }
}

/// The last part of a path, by which a library file is included.
pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a library file's functions are visible without an `include`.
pub(crate) fn needs_no_include(file_name: &str) -> bool {
    ["prelude/", "planning/", "testing/"].iter().any(|folder| file_name.starts_with(folder))
}
