//! Follows `include` statements, splicing each file's statements in where it is first reached.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Outcome, Problem};
use crate::ir::{MAX_NESTING, Span};
use crate::library::{Library, base_name};
use crate::sources::{FileId, Sources};
use crate::syntax::ast::{Statement, StatementKind, Tree};
use crate::{Environment, nearest, syntax};

/// Every file of a program or of the library, parsed.
#[derive(Default)]
pub struct Gathered {
    pub tree: Tree,
    /// The top-level statements other than `include`, in the order they run, each with its file.
    pub statements: Vec<(FileId, Statement)>,
    /// The library's files that a program includes, directly or not.
    pub bundled: HashSet<FileId>,
}

impl Gathered {
    pub fn including(mut self, bundled: Option<&str>, library: &Library) -> Outcome<Gathered> {
        if let Some(name) = bundled {
            self.include_bundled(name, Span::default(), library)?;
        }
        Ok(self)
    }

    fn include_bundled(&mut self, name: &str, span: Span, library: &Library) -> Outcome<()> {
        let file = find_bundled(name, library.file_names()).map_err(|problem| problem.at(span))?;
        self.bundled.extend(library.files_reached_from(file));
        Ok(())
    }
}

pub fn gather(path: &Path, text: &str, environment: &Environment, sources: &mut Sources) -> Outcome<Gathered> {
    let mut gatherer = Gatherer { environment, sources, gathered: Gathered::default(), reached: HashSet::new() };
    gatherer.splice(path, text, 0)?;
    Ok(gatherer.gathered)
}

struct Gatherer<'a> {
    environment: &'a Environment<'a>,
    sources: &'a mut Sources,
    gathered: Gathered,
    reached: HashSet<PathBuf>,
}

impl Gatherer<'_> {
    fn splice(&mut self, path: &Path, text: &str, depth: usize) -> Outcome<()> {
        let file = self.sources.add(path.display().to_string(), text);
        let block = syntax::parse(&self.sources.files[file].text, self.sources.bases[file], &mut self.gathered.tree)?;
        for statement in block {
            let StatementKind::Include(name) = &statement.kind else {
                self.gathered.statements.push((file, statement));
                continue;
            };
            // Done here and not on entry, so that a program without includes makes no system call.
            if self.reached.is_empty() {
                self.reached.insert(self.environment.identity(path));
            }
            self.include(name, path, statement.span, depth + 1)?;
        }
        Ok(())
    }

    fn include(&mut self, name: &str, includer: &Path, span: Span, depth: usize) -> Outcome<()> {
        let path = includer.parent().unwrap_or(Path::new("")).join(name);
        let identity = self.environment.identity(&path);
        if self.reached.contains(&identity) {
            // A script that shares its name with a bundled file means that file, and not itself.
            if identity == self.environment.identity(includer) {
                self.include_bundled(name, span).ok();
            }
            return Ok(());
        }
        if depth > MAX_NESTING {
            return Err(Problem::TooDeep.at(span));
        }
        match (self.environment.read)(&path) {
            Ok(text) => {
                self.reached.insert(identity);
                self.splice(&path, &text, depth)
            }
            Err(error) if error.kind() == ErrorKind::NotFound => self.include_bundled(name, span),
            Err(error) => Err(Problem::UnreadableInclude { path: name.to_owned(), reason: error.to_string() }.at(span)),
        }
    }

    fn include_bundled(&mut self, name: &str, span: Span) -> Outcome<()> {
        self.gathered.include_bundled(name, span, self.environment.library)
    }
}

/// Finds a library file. Base names are unique in the library, so any folders before one are ignored.
pub fn find_bundled<'a>(path: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<FileId, Problem> {
    let (wanted, base_names) = (base_name(path), names.map(base_name));
    base_names.clone().position(|name| name == wanted).ok_or_else(|| {
        let with_extension = base_names.clone().find(|name| name.strip_suffix(".patlang") == Some(wanted));
        let stems = base_names.filter_map(|name| name.strip_suffix(".patlang"));
        let misspelt = || nearest(wanted.trim_end_matches(".patlang"), stems).map(|stem| format!("{stem}.patlang"));
        Problem::MissingInclude { path: path.to_owned(), nearest: with_extension.map(String::from).or_else(misspelt) }
    })
}
