//! A script and the files that it includes, in outline.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pat_compiler::comment_above;
use pat_compiler::outline::{Declaration, Kind, Outline};

use super::answers::Place;
use super::documents::{Document, Documents, identity};
use super::page::Page;
use crate::reference;

const LONGEST_HEADING: usize = 120;

pub struct File<'a> {
    pub path: PathBuf,
    pub page: Cow<'a, Page>,
    pub outline: Outline,
    /// Which of the first file's includes leads here.
    pub through: Option<usize>,
}

impl<'a> File<'a> {
    fn new(path: PathBuf, page: Cow<'a, Page>, through: Option<usize>) -> File<'a> {
        File { path, outline: Outline::of(&page.text), page, through }
    }

    pub fn name(&self, declared: &Declaration) -> &str {
        &self.page.text[declared.name.clone()]
    }

    pub fn place(&self, bytes: &Range<usize>) -> Place {
        let start = self.page.point_at_offset(bytes.start);
        let stop = start.column + self.page.text[bytes.clone()].chars().count();
        Place { path: self.path.clone(), line: start.line, start: start.column, stop }
    }

    /// How to call it, or else the line that declares it; and then the comment above that.
    pub fn describe(&self, declared: &Declaration) -> String {
        let (start, line) = self.page.line(self.page.point_at_offset(declared.name.start).line).unwrap_or_default();
        let heading = match declared.kind {
            Kind::Function | Kind::Method => reference::call(self.name(declared), &declared.parameters),
            _ => line.trim().chars().take(LONGEST_HEADING).collect(),
        };
        reference::under(heading, comment_above(&self.page.text[..start]))
    }

    /// Where one of its includes looks before it looks in the library.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(name)
    }
}

/// The library file that the checking commands include for a model or a binding, if the script is one.
pub fn implied_include(page: &Page) -> Option<&'static str> {
    let declares = |line: &str| ["model(", "state(", "implementation("].iter().any(|call| line.starts_with(call));
    page.text.lines().any(declares).then_some("model.patlang")
}

pub struct Program<'a> {
    /// The script itself comes first.
    pub files: Vec<File<'a>>,
    /// The includes that name no other file, and so may mean the library's.
    pub bundled: Vec<String>,
}

impl<'a> Program<'a> {
    pub fn new(documents: &'a Documents, document: &'a Document) -> Program<'a> {
        let mut files = vec![File::new(document.path.clone(), Cow::Borrowed(&document.page), None)];
        let mut reached = HashSet::from([document.identity.clone()]);
        let mut bundled = Vec::from_iter(implied_include(&document.page).map(String::from));
        let mut done = 0;
        while let Some(file) = files.get(done) {
            let mut found = Vec::new();
            for (index, (_, name)) in file.outline.includes.iter().enumerate() {
                let path = file.beside(name);
                match documents.page(&path) {
                    Ok(page) if reached.insert(identity(&path)) => {
                        found.push(File::new(path, page, file.through.or(Some(index))));
                    }
                    Ok(_) if path != file.path => {}
                    _ => bundled.push(name.clone()),
                }
            }
            files.append(&mut found);
            done += 1;
        }
        Program { files, bundled }
    }

    pub fn script(&self) -> &File<'a> {
        &self.files[0]
    }

    pub fn file(&self, path: &Path) -> Option<&File<'a>> {
        let wanted = identity(path);
        self.files.iter().find(|file| identity(&file.path) == wanted)
    }

    /// What a name that starts at this offset of the script could mean, the likeliest first.
    pub fn candidates(&self, offset: usize) -> impl Iterator<Item = (&File<'a>, &Declaration)> {
        let own = self.script().outline.visible_at(offset).into_iter().map(|declared| (self.script(), declared));
        let others = self.files[1..].iter().flat_map(|file| {
            let shared =
                file.outline.declarations.iter().filter(|declared| !declared.is_local() && !declared.is_private);
            shared.map(move |declared| (file, declared))
        });
        let is_member = self.is_after_dot(offset);
        own.chain(others)
            .filter(move |(_, declared)| declared.is_member() == is_member || declared.name.start == offset)
    }

    pub fn is_after_dot(&self, offset: usize) -> bool {
        self.script().page.text[..offset].ends_with('.')
    }
}
