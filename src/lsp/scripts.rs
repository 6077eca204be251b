//! Answers about a script, from the compiler.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use pat_compiler::outline::{Declaration, KEYWORDS, Kind};
use pat_compiler::{CompileError, Environment, Library, Location, Problem, compile_including};

use super::answers::{Completions, Diagnostic, Item, ItemKind, Place, Service, Severity};
use super::documents::{Document, Documents, Language, identity};
use super::page::Point;
use super::program::{File, Program, implied_include};
use crate::{reference, script};

pub struct Scripts<'a>(pub &'a Library);

impl Scripts<'_> {
    fn first_mistake(&self, documents: &Documents, document: &Document) -> Option<CompileError> {
        script::with_environment(self.0, |environment| {
            let environment = Environment {
                read: &|path| Ok(documents.page(path)?.into_owned().text),
                canonicalize: &|path| Ok(identity(path)),
                ..*environment
            };
            compile_including(&document.path, &document.text, implied_include(document), &environment).err()
        })
    }

    /// A program's files share their names, so a part that lacks one is judged within an open script that includes it.
    fn mistake_as_part(&self, documents: &Documents, part: &Document) -> Option<CompileError> {
        let alone = self.first_mistake(documents, part)?;
        if !matches!(alone.problem(), Problem::Undefined { .. } | Problem::NotIncluded { .. }) {
            return Some(alone);
        }
        let others = documents.iter().filter(|other| other.language == Language::Script && other.uri != part.uri);
        let mut mistake = alone;
        for whole in others.filter(|other| Program::new(documents, other).file(&part.path).is_some()) {
            let within = self.first_mistake(documents, whole)?;
            if is_in(within.location(), part) {
                mistake = within;
            }
        }
        Some(mistake)
    }
}

impl Service for Scripts<'_> {
    fn diagnostics(&self, documents: &Documents, document: &Document) -> Vec<Diagnostic> {
        let Some(mistake) = self.mistake_as_part(documents, document) else { return Vec::new() };
        let (problem, at) = (mistake.problem(), mistake.location());
        let mut message = problem.hint().into_iter().fold(problem.to_string(), |text, hint| text + "\n" + &hint);
        let mut related = Vec::from_iter(mistake.related().map(|(at, what)| (place_of(at), what.to_owned())));
        let mut place = place_of(at);
        if !is_in(at, document) {
            let program = Program::new(documents, document);
            let (script, through) = (program.script(), program.file(&place.path).and_then(|file| file.through));
            related.insert(0, (place, problem.to_string()));
            place = script.place(&through.map_or(0..0, |index| script.outline.includes[index].0.clone()));
            message = format!("{at}: {message}");
        }
        vec![Diagnostic { place, severity: Severity::Error, message, related }]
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

fn is_in(at: &Location, document: &Document) -> bool {
    identity(Path::new(&at.file)) == document.identity
}

fn place_of(at: &Location) -> Place {
    Place { path: at.file.clone().into(), line: at.line, start: at.column - 1, stop: at.column - 1 + at.width() }
}
