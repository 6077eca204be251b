//! Compiles the library's files into the bytes that [`Library::open`] reads.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde::Serialize;

use super::{Catalogue, Export, FileEntry, Library, Table, base_name};
use crate::error::{CompileError, Outcome, Problem};
use crate::includes::{Gathered, find_bundled};
use crate::ir::{SourceFile, Span};
use crate::sources::{FileId, Sources};
use crate::syntax::ast::StatementKind;
use crate::{Signature, lower, syntax};

impl Library {
    /// Compiles `files`, named by their paths within the library, such as `collections/pset.patlang`.
    pub fn build(mut files: Vec<SourceFile>, hosts: &[Signature]) -> Result<Vec<u8>, CompileError> {
        files.sort_by(|a, b| a.name.cmp(&b.name));
        let mut sources = Sources::default();
        for file in files {
            sources.add(file.name, &file.text);
        }
        encode(&sources, hosts).map_err(|fault| fault.locate(&sources))
    }
}

fn encode(sources: &Sources, hosts: &[Signature]) -> Outcome<Vec<u8>> {
    check_base_names(sources)?;
    let (gathered, includes) = parse_all(sources)?;
    let reaches: Vec<_> = (0..includes.len()).map(|file| reachable(file, &includes)).collect();
    let (program, homes) = lower::library(&gathered, sources, hosts, &reaches)?;

    let mut exports = Vec::new();
    for (index, function) in (0..).zip(&program.functions).filter(|(_, function)| function.public) {
        exports.push(Export { name: &function.name, index, parameters: function.parameters, file: homes[&index] });
    }
    exports.sort_by_key(|export| export.name);

    let (mut contents, mut files) = (Contents::default(), Vec::new());
    for ((file, &base), reaches) in sources.files.iter().zip(&sources.bases).zip(reaches) {
        let (text, reaches) = (contents.store(file.text.as_bytes()), contents.store(&serialise(&reaches)).start);
        files.push(FileEntry { name: &file.name, base, text, reaches });
    }
    let catalogue = Catalogue {
        functions: Table(&contents.table(&program.functions)),
        exports: Table(&contents.table(&exports)),
        globals: Table(&contents.table(&program.globals)),
        files: Table(&contents.table(&files)),
    };
    Ok([serialise(&catalogue), contents.0].concat())
}

#[derive(Default)]
struct Contents(Vec<u8>);

impl Contents {
    fn store(&mut self, bytes: &[u8]) -> Range<usize> {
        self.0.extend_from_slice(bytes);
        self.0.len() - bytes.len()..self.0.len()
    }

    /// Stores the entries, and gives the bytes of their [`Table`].
    fn table(&mut self, entries: &[impl Serialize]) -> Vec<u8> {
        entries.iter().flat_map(|entry| (self.store(&serialise(entry)).start as u32).to_le_bytes()).collect()
    }
}

fn serialise(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("writing to memory succeeds")
}

fn check_base_names(sources: &Sources) -> Outcome<()> {
    let mut starts = HashMap::new();
    for (file, &base) in sources.files.iter().zip(&sources.bases) {
        let (name, start) = (base_name(&file.name), Span(base, base));
        if let Some(first) = starts.insert(name, start) {
            return Err(Problem::Repeated { what: "library file", name: name.to_owned() }.at(start).see(first));
        }
    }
    Ok(())
}

/// Parses every file, and lists the files that each includes.
fn parse_all(sources: &Sources) -> Outcome<(Gathered, Vec<Vec<FileId>>)> {
    let mut gathered = Gathered::default();
    let mut includes = vec![Vec::new(); sources.files.len()];
    let names = sources.files.iter().map(|file| file.name.as_str());
    for (file, source) in sources.files.iter().enumerate() {
        for statement in syntax::parse(&source.text, sources.bases[file], &mut gathered.tree)? {
            match &statement.kind {
                StatementKind::Include(path) => {
                    includes[file]
                        .push(find_bundled(path, names.clone()).map_err(|problem| problem.at(statement.span))?);
                }
                _ => gathered.statements.push((file, statement)),
            }
        }
    }
    Ok((gathered, includes))
}

/// Library files run nothing when included, so they may include each other.
fn reachable(start: FileId, includes: &[Vec<FileId>]) -> BTreeSet<FileId> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(file) = pending.pop() {
        if reached.insert(file) {
            pending.extend(&includes[file]);
        }
    }
    reached
}
