//! The files that the editor has open, whose text counts for more than what is on the disk.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pat_compiler::decode;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;

use super::page::Page;
use crate::script;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Script,
    Schema,
    Feature,
}

impl Language {
    /// Going by the file's extension, or else by the editor's name for its language.
    pub fn of(uri: &str, name: Option<&str>) -> Option<Language> {
        uri.rsplit('.').take(1).chain(name).find_map(|word| match word.to_ascii_lowercase().as_str() {
            "patlang" => Some(Language::Script),
            "zschema" => Some(Language::Schema),
            "feature" | "gherkin" | "cucumber" => Some(Language::Feature),
            _ => None,
        })
    }

    /// Whether checking a file in this language may read one in the other.
    pub fn may_read(self, other: Language) -> bool {
        other == if self == Language::Feature { Language::Schema } else { self }
    }
}

pub struct Document {
    pub uri: String,
    pub path: PathBuf,
    /// The same for every path to the file.
    pub identity: PathBuf,
    pub language: Language,
    pub version: Option<i64>,
    /// As the editor has it.
    pub text: String,
    pub page: Page,
}

/// By URI.
#[derive(Default)]
pub struct Documents(BTreeMap<String, Document>);

impl Documents {
    pub fn put(&mut self, uri: &str, language: Language, version: Option<i64>, text: &str) {
        let (path, page) = (path_of(uri), Page::new(text));
        let (uri, identity, text) = (uri.to_owned(), identity(&path), text.to_owned());
        self.0.insert(uri.clone(), Document { uri, path, identity, language, version, text, page });
    }

    pub fn remove(&mut self, uri: &str) {
        self.0.remove(uri);
    }

    pub fn get(&self, uri: &str) -> Option<&Document> {
        self.0.get(uri)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Document> {
        self.0.values()
    }

    /// A file's text, open or not. A pipe or a device is refused, since it could keep the server waiting.
    pub fn page(&self, path: &Path) -> io::Result<Cow<'_, Page>> {
        if let Some(document) = self.at(path) {
            return Ok(Cow::Borrowed(&document.page));
        }
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        Ok(Cow::Owned(Page::new(&decode(path, script::read(path)?).map_err(io::Error::other)?)))
    }

    /// An open file's URI is spelt as the editor spelt it.
    pub fn uri(&self, path: &Path) -> String {
        if let Some(document) = self.at(path) {
            return document.uri.clone();
        }
        let path = identity(path).to_string_lossy().into_owned();
        let path = if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path };
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_PATHS))
    }

    fn at(&self, path: &Path) -> Option<&Document> {
        self.iter().find(|document| document.path == path).or_else(|| {
            let identity = identity(path);
            self.iter().find(|document| document.identity == identity)
        })
    }
}

/// One spelling for every path to a file, even to one that has never been saved.
pub fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

/// A URI that names no file, such as `untitled:Untitled-1`, is its own path.
fn path_of(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else { return uri.into() };
    let path = percent_decode_str(rest.strip_prefix("//").unwrap_or(rest)).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').into() } else { path.as_ref().into() }
}
