//! Answers about a script, from the compiler.

use std::collections::BTreeMap;
use std::ops::Range;

use pat_compiler::Library;
use pat_compiler::outline::{Declaration, KEYWORDS, Kind};

use super::answers::{Completions, Diagnostic, Item, ItemKind, Place, Service};
use super::diagnostics;
use super::documents::{Document, Documents};
use super::page::Point;
use super::program::{File, Program};
use crate::{reference, script};

pub struct Scripts<'a>(pub &'a Library);

impl Service for Scripts<'_> {
    fn diagnostics(&self, documents: &Documents, document: &Document) -> Vec<Diagnostic> {
        diagnostics::of_script(self.0, documents, document)
    }

    fn completions(&self, documents: &Documents, document: &Document, at: Point) -> Completions {
        let (program, text, offset) =
            (Program::new(documents, document), &document.page.text, document.page.offset(at));
        let start = text[..offset].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_?".contains(c)).len();
        if !program.script().outline.is_code(text, offset) {
            return Completions::default();
        }
        let mut items = BTreeMap::new();
        let mut offer = |label: &str, kind, about: &dyn Fn() -> Option<String>| {
            let item = || Item { label: label.to_owned(), kind, about: about(), snippet: None };
            items.entry(label.to_owned()).or_insert_with(item);
        };
        let is_being_typed =
            |file: &File, declared: &Declaration| file.through.is_none() && declared.name.start == start;
        for (file, declared) in program.candidates(start).filter(|(file, declared)| !is_being_typed(file, declared)) {
            offer(file.name(declared), item_kind(declared.kind), &|| Some(file.describe(declared)));
        }
        if !program.is_after_dot(start) {
            KEYWORDS.split(' ').for_each(|word| offer(word, ItemKind::Keyword, &|| None));
            for name in reference::host_names().chain(self.0.names_seen_with(&program.bundled)) {
                offer(name, ItemKind::Function, &|| reference::entry(self.0, name));
            }
        }
        Completions { start: at.column - (offset - start), items: items.into_values().collect() }
    }

    fn hover(&self, documents: &Documents, document: &Document, at: Point) -> Option<String> {
        let program = Program::new(documents, document);
        let name = program.script().outline.name_at(document.page.offset(at))?;
        match meanings(&program, &name).first() {
            Some((file, declared)) => Some(file.describe(declared)),
            None if program.is_after_dot(name.start) => None,
            None => reference::entry(self.0, &document.page.text[name]),
        }
    }

    fn definitions(&self, documents: &Documents, document: &Document, at: Point) -> Vec<Place> {
        let (program, offset) = (Program::new(documents, document), document.page.offset(at));
        let script = program.script();
        if let Some((_, name)) = script.outline.includes.iter().find(|(string, _)| string.contains(&offset)) {
            return Vec::from_iter(program.file(&script.beside(name)).map(|file| file.place(&(0..0))));
        }
        let found = script.outline.name_at(offset).map(|name| meanings(&program, &name));
        found.into_iter().flatten().map(|(file, declared)| file.place(&declared.name)).collect()
    }

    fn layout(&self, _: &Documents, document: &Document) -> Option<String> {
        script::with_environment(self.0, |_| pat_compiler::format(&document.path, &document.text)).ok()
    }
}

/// What the script's name at these bytes stands for. Only a member or a predicate can have several declarations.
fn meanings<'p, 'a>(program: &'p Program<'a>, name: &Range<usize>) -> Vec<(&'p File<'a>, &'p Declaration)> {
    let text = &program.script().page.text;
    let is_named = |(file, declared): &(&File, &Declaration)| file.name(declared) == &text[name.clone()];
    let mut found = Vec::from_iter(program.candidates(name.start).filter(is_named));
    let is_call = text[name.end..].starts_with('(');
    let is_here = |file: &File, declared: &Declaration| file.through.is_none() && declared.name == *name;
    let written_here = found.iter().find(|(file, declared)| is_here(file, declared));
    let called = || found.iter().find(|(_, declared)| is_call && declared.kind == Kind::Function);
    let Some(kind) = written_here.or_else(called).or(found.first()).map(|(_, declared)| declared.kind) else {
        return found;
    };
    found.retain(|(_, declared)| declared.kind == kind);
    if matches!(kind, Kind::Variable | Kind::Function) {
        found.truncate(1);
    }
    found
}

fn item_kind(kind: Kind) -> ItemKind {
    match kind {
        Kind::Function | Kind::Predicate => ItemKind::Function,
        Kind::Variable => ItemKind::Variable,
        Kind::Class => ItemKind::Class,
        Kind::Method => ItemKind::Method,
        Kind::Field => ItemKind::Field,
    }
}
