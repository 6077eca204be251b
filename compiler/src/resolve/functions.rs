//! Which function a name means in a given file: a private one, a public one, a host, or one of the library's.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::Signature;
use crate::error::{Fault, Outcome, Problem};
use crate::ir::{Callee, FunctionIndex, Span};
use crate::library::{Library, base_name, needs_no_include};
use crate::session::Definitions;
use crate::sources::{FileId, Sources};
use crate::syntax::ast::{Function, Name, Symbol, Tree};

/// What decides whether a library function can be seen.
#[derive(Clone, Copy)]
pub enum Visibility<'a> {
    /// Compiling a program, which sees the library files that it includes anywhere.
    Program { library: &'a Library, included: &'a HashSet<FileId> },
    /// Compiling the library, each of whose files sees those that it reaches.
    Library { reaches: &'a [BTreeSet<FileId>] },
}

/// A function that a name refers to.
pub struct Resolved {
    pub callee: Callee,
    pub min: usize,
    pub max: Option<usize>,
    /// Where it is defined, if that is in the code being compiled.
    pub definition: Option<Span>,
}

#[derive(Clone, Copy)]
struct Definition {
    index: FunctionIndex,
    parameters: usize,
    file: FileId,
    span: Span,
}

pub struct Functions<'a> {
    tree: &'a Tree,
    sources: &'a Sources,
    hosts: &'a [Signature],
    visibility: Visibility<'a>,
    public: HashMap<Symbol, Definition>,
    /// Private and public ones alike.
    by_file: HashMap<(FileId, Symbol), Definition>,
    /// In a session, what earlier entries have defined.
    pub earlier: Option<&'a Definitions>,
}

impl<'a> Functions<'a> {
    pub fn new(tree: &'a Tree, sources: &'a Sources, hosts: &'a [Signature], visibility: Visibility<'a>) -> Self {
        Functions { tree, sources, hosts, visibility, public: HashMap::new(), by_file: HashMap::new(), earlier: None }
    }

    /// The same for an entry of a session, whose public functions a later one may replace.
    pub fn after(self, earlier: &'a Definitions) -> Self {
        Functions { earlier: Some(earlier), ..self }
    }

    pub fn define(&mut self, file: FileId, function: &Function, index: FunctionIndex) -> Outcome<()> {
        let Name { symbol, span } = function.name;
        let name = self.tree.text(symbol);
        let definition = Definition { index, parameters: self.tree[function.body].parameters.len(), file, span };
        let mut earlier = self.by_file.insert((file, symbol), definition);
        if !function.private {
            earlier = earlier.or(self.public.insert(symbol, definition));
            if matches!(self.visibility, Visibility::Library { .. }) && self.host(name).is_some() {
                return Err(Problem::HidesHost(name.to_owned()).at(span));
            }
        }
        match earlier {
            Some(earlier) => {
                Err(Problem::Repeated { what: "function", name: name.to_owned() }.at(span).see(earlier.span))
            }
            None => Ok(()),
        }
    }

    /// The index of a function that `file` defines.
    pub fn index(&self, file: FileId, symbol: Symbol) -> FunctionIndex {
        self.by_file[&(file, symbol)].index
    }

    /// The function of this name that is private to `file`.
    pub fn private(&self, file: FileId, name: &str) -> Option<FunctionIndex> {
        let symbol = self.tree.names.get(name)?;
        let is_public = self.public.get(&symbol).is_some_and(|definition| definition.file == file);
        self.by_file.get(&(file, symbol)).filter(|_| !is_public).map(|definition| definition.index)
    }

    pub fn host(&self, name: &str) -> Option<&Signature> {
        self.hosts.iter().find(|host| host.name == name)
    }

    pub fn resolve(&self, file: FileId, symbol: Symbol) -> Option<Resolved> {
        let public = || self.public.get(&symbol).filter(|definition| self.sees(file, definition.file));
        let name = self.tree.text(symbol);
        if let Some(&Definition { index, parameters, span, .. }) = self.by_file.get(&(file, symbol)).or_else(public) {
            let is_replaceable = self.earlier.is_some() && self.private(file, name).is_none();
            let callee = if is_replaceable { Callee::Latest(name.to_owned()) } else { Callee::Own(index) };
            return Some(Resolved { callee, min: parameters, max: Some(parameters), definition: Some(span) });
        }
        if let Some(count) = self.earlier.and_then(|earlier| earlier.parameters_of(name)).map(<[_]>::len) {
            let callee = Callee::Latest(name.to_owned());
            return Some(Resolved { callee, min: count, max: Some(count), definition: Some(Span::NOWHERE) });
        }
        if let Some(&Signature { min, max, .. }) = self.host(name) {
            return Some(Resolved { callee: Callee::Host(name.to_owned()), min, max, definition: None });
        }
        let export = self.library()?.export(name).filter(|export| self.is_included(export.file))?;
        let count = export.parameters as usize;
        Some(Resolved { callee: Callee::Library(name.to_owned()), min: count, max: Some(count), definition: None })
    }

    /// Why a name that did not resolve is out of sight, if some function has it.
    pub fn explain_hidden(&self, Name { symbol, span }: Name) -> Option<Fault> {
        let name = self.tree.text(symbol).to_owned();
        let in_sources = self.public.get(&symbol).map(|definition| self.sources.files[definition.file].name.as_str());
        let in_library = self.library().and_then(|library| Some(library.file_name(library.export(&name)?.file)));
        if let Some(file) = in_sources.or(in_library) {
            return Some(Problem::NotIncluded { name, file: base_name(file).to_owned() }.at(span));
        }
        let private = (0..self.sources.files.len()).find_map(|file| self.by_file.get(&(file, symbol)))?;
        let file = self.sources.files[private.file].name.clone();
        Some(Problem::PrivateElsewhere { name, file }.at(span).see(private.span))
    }

    /// The name of every function that `file` can see, and of all that a session's earlier entries define.
    pub fn visible_names(&self, file: FileId) -> impl Iterator<Item = &str> {
        let own = self.by_file.keys().filter(move |(home, _)| *home == file).map(|(_, symbol)| symbol);
        let public = self.public.iter().filter(move |(_, definition)| self.sees(file, definition.file));
        let exports = self.library().into_iter().flat_map(Library::exports);
        own.chain(public.map(|(symbol, _)| symbol))
            .map(|&symbol| self.tree.text(symbol))
            .chain(self.earlier.into_iter().flat_map(Definitions::own_names))
            .chain(self.hosts.iter().map(|host| host.name).filter(|name| !name.starts_with('$')))
            .chain(exports.filter(|export| self.is_included(export.file)).map(|export| export.name))
    }

    fn library(&self) -> Option<&'a Library> {
        match self.visibility {
            Visibility::Program { library, .. } => Some(library),
            Visibility::Library { .. } => None,
        }
    }

    /// Whether one of the files being compiled sees the public functions of another.
    fn sees(&self, file: FileId, other: FileId) -> bool {
        match self.visibility {
            Visibility::Program { .. } => true,
            Visibility::Library { reaches } => {
                reaches[file].contains(&other) || needs_no_include(&self.sources.files[other].name)
            }
        }
    }

    /// Whether a program sees the public functions of a library file.
    fn is_included(&self, bundled: FileId) -> bool {
        matches!(self.visibility, Visibility::Program { library, included }
            if included.contains(&bundled) || needs_no_include(library.file_name(bundled)))
    }
}
