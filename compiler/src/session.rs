//! Compiles a program that arrives an entry at a time, each building on those before it.
//!
//! An entry is a unit of its own, and costs what its own text costs however long the session has been. It reaches
//! earlier functions by name, as [`ir::Callee::Latest`], so a new definition takes effect everywhere. Each of its
//! top-level statements is a [`Step`], which is handed the variables that it uses and gives back those that it binds.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::error::{CompileError, Outcome};
use crate::includes::{Gathered, gather};
use crate::sources::{FileId, Sources};
use crate::syntax::ast::StatementKind;
pub use crate::syntax::survey::{Notation, Progress, could_close, survey};
use crate::{Environment, ir, library, lower};

/// Where an entry's text comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Prompt,
    File,
}

/// What earlier entries have defined.
#[derive(Default)]
pub struct Definitions {
    /// Whether each may be assigned to.
    pub(crate) variables: HashMap<String, bool>,
    /// The parameters of each.
    pub(crate) functions: HashMap<String, Vec<String>>,
    bundled: HashSet<FileId>,
    /// The text of each file when it last ran to its end.
    files: HashMap<PathBuf, String>,
    awaited: Vec<Awaited>,
}

/// A call, in a function or method, to a function that a later entry may define.
#[derive(Clone)]
pub struct Awaited {
    pub name: String,
    pub caller: String,
    /// What to say if none does.
    pub error: CompileError,
}

pub struct Entry {
    pub program: ir::Program,
    pub steps: Vec<Step>,
    pub awaited: Vec<Awaited>,
    pub files: FilesRead,
    pub(crate) bundled: HashSet<FileId>,
}

/// The files whose statements an entry runs, each with its text.
#[derive(Default)]
pub struct FilesRead(Vec<(PathBuf, String)>);

/// One top-level statement, as a function whose captures are the inputs.
///
/// It returns `[value, whether the entry ends here, a closure whose captures are the outputs]`. Variables travel as
/// captures because those alone may be unbound.
pub struct Step {
    pub function: ir::FunctionIndex,
    pub inputs: Vec<String>,
    /// Each with whether it may be assigned to afterwards.
    pub outputs: Vec<(String, bool)>,
    /// Whether it may go on running, and call functions, after it has bound an output.
    pub has_blocks: bool,
}

impl Definitions {
    /// Nothing is defined until the entry is passed to [`Definitions::accept`].
    pub fn compile(
        &self,
        path: &Path,
        text: &str,
        origin: Origin,
        environment: &Environment,
    ) -> Result<Entry, CompileError> {
        let mut sources = Sources::default();
        let entry = gather(path, text, environment, &mut sources)
            .and_then(|gathered| self.lower(gathered, origin, &sources, environment));
        match entry {
            Ok(entry) => Ok(Entry { program: ir::Program { files: sources.files, ..entry.program }, ..entry }),
            Err(fault) => Err(fault.locate(&sources)),
        }
    }

    fn lower(
        &self,
        mut gathered: Gathered,
        origin: Origin,
        sources: &Sources,
        environment: &Environment,
    ) -> Outcome<Entry> {
        let (mut files, mut unchanged) = (Vec::new(), HashSet::new());
        for (file, source) in sources.files.iter().enumerate().skip(usize::from(origin == Origin::Prompt)) {
            let identity = environment.identity(Path::new(&source.name));
            if file > 0 && self.files.get(&identity) == Some(&source.text) {
                unchanged.insert(file);
            } else {
                files.push((identity, source.text.clone()));
            }
        }
        gathered.statements.retain(|(file, _)| !unchanged.contains(file));
        gathered.bundled.extend(&self.bundled);
        for (file, statement) in &mut gathered.statements {
            // All that is typed at the prompt counts as one file.
            if let (0, Origin::Prompt, StatementKind::Function(function)) = (*file, origin, &mut statement.kind) {
                function.private = false;
            }
        }
        let entry = lower::entry(&gathered, self, sources, environment)?;
        Ok(Entry { files: FilesRead(files), bundled: gathered.bundled, ..entry })
    }

    /// Records the entry's functions and bundled includes, which are there before any of its steps runs.
    pub fn accept(&mut self, entry: &Entry) {
        self.bundled.clone_from(&entry.bundled);
        for function in entry.program.functions.iter().filter(|function| function.public) {
            self.functions.insert(function.name.clone(), function.variables[..function.parameters as usize].to_vec());
        }
        let replaced: HashSet<_> = entry.program.functions.iter().map(|function| &function.name).collect();
        self.awaited.retain(|call| !replaced.contains(&call.caller) && !self.functions.contains_key(&call.name));
        self.awaited.extend_from_slice(&entry.awaited);
    }

    /// Records the variables of a step that has run.
    pub fn bind(&mut self, step: &Step) {
        self.variables.extend(step.outputs.iter().cloned());
    }

    /// Records that an entry's files have run to their end. An `include` passes over each until its text changes.
    pub fn finish(&mut self, files: FilesRead) {
        self.files.extend(files.0);
    }

    /// The calls to functions that are still not defined.
    pub fn awaited(&self) -> &[Awaited] {
        &self.awaited
    }

    pub fn parameters_of(&self, function: &str) -> Option<&[String]> {
        self.functions.get(function).map(Vec::as_slice)
    }

    /// The variables and functions that entries have defined.
    pub fn own_names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().chain(self.functions.keys()).map(String::as_str)
    }

    /// The library's functions that the next entry can call with no further `include`.
    pub fn library_names<'a>(&'a self, library: &'a crate::Library) -> impl Iterator<Item = &'a str> {
        let is_visible = |file| self.bundled.contains(&file) || library::needs_no_include(library.file_name(file));
        library.exports().filter(move |export| is_visible(export.file)).map(|export| export.name)
    }
}
