//! The compile errors in a script.
//!
//! A program's files share their names. So a script that lacks a name may be a part of another, and is then judged
//! within it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use pat_compiler::{CompileError, Environment, Library, Location, Mistakes, Problem};

use super::answers::{Diagnostic, Place, Severity};
use super::documents::{Document, Documents, Language, identity};
use super::page::Page;
use super::program::{Program, implied_include};
use crate::script;

/// A part's own folder and the two above it are searched for the scripts that include it.
const FOLDERS: usize = 3;
/// Each is compiled at every keystroke.
const MOST_WHOLES: usize = 8;

pub fn of_script(library: &Library, documents: &Documents, document: &Document) -> Vec<Diagnostic> {
    let mut found = compile(library, documents, &document.path, &document.page).0.found;
    // Each file of pat's own library has its own constants, so two may share a name there.
    if library.file_names().any(|name| document.path.ends_with(Path::new("stdlib").join(name))) {
        found.retain(|mistake| !matches!(mistake.problem(), Problem::NotConstant(_)));
    }
    if found.is_empty() {
        return Vec::new();
    }
    let program = Program::new(documents, document);
    let mut wholes = found.iter().any(lacks_name).then(|| includers(documents, document)).into_iter().flatten();
    while let Some((path, page)) = wholes.next().filter(|_| found.iter().any(lacks_name)) {
        let (Mistakes { found: mut within, is_complete }, read) = compile(library, documents, &path, &page);
        within.retain(|mistake| program.file(Path::new(&mistake.location().file)).is_some());
        if is_complete && read.contains(&document.identity) && within.len() < found.len() {
            found = within;
        }
    }
    // An `include` line shows only the first of the mistakes that it leads to.
    let mut shown = HashSet::new();
    let diagnostics = found.iter().map(|mistake| diagnostic(mistake, &program));
    diagnostics.filter(|each| shown.insert((each.place.line, each.place.start))).collect()
}

fn lacks_name(mistake: &CompileError) -> bool {
    matches!(mistake.problem(), Problem::Undefined { .. } | Problem::NotIncluded { .. })
}

/// Also gives the identity of each file that the script includes.
fn compile(library: &Library, documents: &Documents, path: &Path, page: &Page) -> (Mistakes, HashSet<PathBuf>) {
    let included = RefCell::new(HashSet::new());
    let read = |path: &Path| {
        included.borrow_mut().insert(identity(path));
        Ok(documents.page(path)?.into_owned().text)
    };
    let mistakes = script::with_environment(library, |environment| {
        let environment = Environment { read: &read, canonicalize: &|path| Ok(identity(path)), ..*environment };
        pat_compiler::mistakes(path, &page.text, implied_include(page), &environment)
    });
    (mistakes, included.into_inner())
}

/// The scripts, open or nearby, that name the part's file, or name a file that does. The outermost come first.
fn includers<'a>(documents: &'a Documents, part: &Document) -> Vec<(PathBuf, Cow<'a, Page>)> {
    let folders = part.identity.ancestors().skip(1).take(FOLDERS).flat_map(fs::read_dir);
    let nearby = folders.flatten().flatten().map(|entry| entry.path());
    let nearby = nearby.filter(|path| Language::of(&path.to_string_lossy(), None) == Some(Language::Script));
    let open = documents.iter().filter(|open| open.language == Language::Script).map(|open| open.identity.clone());
    let paths = BTreeSet::from_iter(open.chain(nearby).filter(|path| *path != part.identity));
    let mut others =
        Vec::from_iter(paths.into_iter().filter_map(|path| Some((path.clone(), documents.page(&path).ok()?))));

    let (mut found, mut wanted) = (Vec::new(), vec![part.path.clone()]);
    while let Some(path) = wanted.pop().filter(|_| found.len() < MOST_WHOLES) {
        let name = format!("{}\"", path.file_name().unwrap_or_default().display());
        for (path, page) in others.extract_if(.., |(_, page)| page.text.contains(&name)) {
            wanted.push(path.clone());
            found.push((path, page));
        }
    }
    found.into_iter().rev().take(MOST_WHOLES).collect()
}

/// A mistake in an included file is shown on the `include` line.
fn diagnostic(mistake: &CompileError, program: &Program) -> Diagnostic {
    let (problem, at) = (mistake.problem(), mistake.location());
    let mut message = problem.hint().into_iter().fold(problem.to_string(), |text, hint| text + "\n" + &hint);
    let mut related = Vec::from_iter(mistake.related().map(|(at, what)| (place_of(at), what.to_owned())));
    let (mut place, script) = (place_of(at), program.script());
    if let Some(index) = program.file(&place.path).and_then(|file| file.through) {
        related.insert(0, (place, problem.to_string()));
        place = script.place(&script.outline.includes[index].0);
        message = format!("{at}: {message}");
    }
    Diagnostic { place, severity: Severity::Error, message, related }
}

fn place_of(at: &Location) -> Place {
    Place { path: at.file.clone().into(), line: at.line, start: at.column - 1, stop: at.column - 1 + at.width() }
}
