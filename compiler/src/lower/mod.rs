//! Syntax tree to IR.
//!
//! This file lowers a whole program or library, which differ only in their top level. The other files lower what is
//! inside one function, as methods of [`body::Lowering`].

mod body;
mod call;
mod class;
mod entry;
mod expression;
mod in_place;
mod logic;
mod name;
mod statement;

use std::collections::{BTreeSet, HashMap};

use crate::error::{Fault, Outcome, Problem};
use crate::includes::Gathered;
use crate::ir::{self, FunctionIndex, GlobalIndex, Span};
use crate::resolve::{Functions, Scope, Usage, Visibility};
use crate::sources::{FileId, Sources};
use crate::syntax::ast::{self, Name, Pattern, StatementKind, Symbol, Tree};
use crate::{Environment, MAX_MISTAKES, Signature};
use body::Lowering;
pub use entry::entry;

/// A variable of the top level, as functions see it.
struct TopLevel {
    /// Where it is first bound.
    span: Span,
    is_constant: bool,
    /// Given to a program's constant when a function first reads it.
    global: Option<GlobalIndex>,
}

/// What the functions being lowered share.
struct Unit<'a> {
    tree: &'a Tree,
    usages: &'a [Usage],
    functions: Functions<'a>,
    /// A program's files share one top level, under `None`. Each library file has its own.
    top_level: HashMap<(Option<FileId>, Symbol), TopLevel>,
    is_library: bool,
    /// In a session: each function that is called but not yet defined, its caller, and the fault if it never is.
    awaited: Vec<(String, String, Fault)>,
    /// For an editor: the faults that lowering has gone on past. The output is then of no use.
    passed: Option<Vec<Fault>>,
    output: ir::Program,
}

impl<'a> Unit<'a> {
    fn new(tree: &'a Tree, usages: &'a [Usage], functions: Functions<'a>, is_library: bool) -> Self {
        Unit {
            tree,
            usages,
            functions,
            top_level: HashMap::new(),
            is_library,
            awaited: Vec::new(),
            passed: None,
            output: ir::Program::default(),
        }
    }

    fn of_program(
        gathered: &'a Gathered,
        usages: &'a [Usage],
        sources: &'a Sources,
        environment: &Environment<'a>,
    ) -> Self {
        let visibility = Visibility::Program { library: environment.library, included: &gathered.bundled };
        Unit::new(&gathered.tree, usages, Functions::new(&gathered.tree, sources, environment.hosts, visibility), false)
    }

    /// If faults are being collected and there is room for one more, notes it and goes on with `stand_in`.
    fn recover<T>(&mut self, fault: Fault, stand_in: T) -> Outcome<T> {
        match &mut self.passed {
            Some(passed) if passed.len() + 1 < MAX_MISTAKES => passed.push(fault),
            _ => return Err(fault),
        }
        Ok(stand_in)
    }

    /// Keeps a place for a function, so that it can be called before it is lowered.
    fn reserve(&mut self) -> FunctionIndex {
        let (name, variables, body) = Default::default();
        self.output.functions.push(ir::Function { name, public: false, parameters: 0, captures: 0, variables, body });
        self.output.functions.len() as FunctionIndex - 1
    }

    fn declare_functions(&mut self, gathered: &Gathered) -> Outcome<()> {
        for (file, statement) in &gathered.statements {
            if let StatementKind::Function(function) = &statement.kind {
                let index = self.reserve();
                self.functions.define(*file, function, index).or_else(|fault| self.recover(fault, ()))?;
            }
        }
        Ok(())
    }

    fn function(&mut self, file: FileId, function: &ast::Function) -> Outcome<FunctionIndex> {
        let (name, body) = (self.tree.text(function.name.symbol), &self.tree[function.body]);
        let index = self.functions.index(file, function.name.symbol);
        let scope = Scope::new(&body.parameters, &self.usages[function.body.0], None);
        let lowered = Lowering::new(self, file, scope, name).function(name, body)?;
        self.output.functions[index as usize] = ir::Function { public: !function.private, ..lowered };
        Ok(index)
    }

    fn top_level(&mut self, file: FileId, symbol: Symbol) -> Option<&mut TopLevel> {
        self.top_level.get_mut(&(self.is_library.then_some(file), symbol))
    }
}

/// Lowers a program, whose top-level statements become its first function.
pub fn program(gathered: &Gathered, sources: &Sources, environment: &Environment) -> Outcome<ir::Program> {
    let usages = Usage::of_bodies(&gathered.tree);
    let mut unit = Unit::of_program(gathered, &usages, sources, environment);
    fill(&mut unit, gathered).map(|()| unit.output)
}

/// Each fault that keeps the program from being lowered. Also gives whether those are all.
pub fn faults(gathered: &Gathered, sources: &Sources, environment: &Environment) -> (Vec<Fault>, bool) {
    let usages = Usage::of_bodies(&gathered.tree);
    let mut unit = Unit { passed: Some(Vec::new()), ..Unit::of_program(gathered, &usages, sources, environment) };
    let last = fill(&mut unit, gathered).err();
    let is_complete = last.is_none();
    (unit.passed.into_iter().flatten().chain(last).collect(), is_complete)
}

fn fill(unit: &mut Unit, gathered: &Gathered) -> Outcome<()> {
    let statements = &gathered.statements;
    let main = unit.reserve();
    unit.declare_functions(gathered)?;

    let usage = Usage::of(&[], statements.iter().map(|(_, statement)| statement), unit.tree, unit.usages);
    for &Name { symbol, span } in &usage.bindings {
        unit.top_level.insert((None, symbol), TopLevel { span, is_constant: false, global: None });
    }
    for (file, statement) in statements {
        for name in plainly_bound(statement) {
            if let Some(variable) = unit.top_level(*file, name.symbol) {
                variable.is_constant = !usage.rebound.contains(&name.symbol);
            }
        }
    }

    let lowered = Lowering::new(unit, 0, Scope::new(&[], &usage, None), "main").main(statements)?;
    unit.output.functions[main as usize] = lowered;
    Ok(())
}

/// The names that a statement binds, if it is a `let` without `mut`.
fn plainly_bound(statement: &ast::Statement) -> Vec<Name> {
    match &statement.kind {
        StatementKind::Let { mutable: false, pattern, .. } => pattern.names(),
        _ => Vec::new(),
    }
}

/// Lowers the library. Also gives the file of each named function.
pub fn library(
    gathered: &Gathered,
    sources: &Sources,
    hosts: &[Signature],
    reaches: &[BTreeSet<FileId>],
) -> Outcome<(ir::Program, HashMap<FunctionIndex, FileId>)> {
    let tree = &gathered.tree;
    let usages = Usage::of_bodies(tree);
    let mut unit =
        Unit::new(tree, &usages, Functions::new(tree, sources, hosts, Visibility::Library { reaches }), true);
    unit.declare_functions(gathered)?;

    let (mut functions, mut constants) = (Vec::new(), Vec::new());
    for &(file, ref statement) in &gathered.statements {
        match &statement.kind {
            StatementKind::Function(function) => functions.push((file, function)),
            StatementKind::Let { mutable: false, pattern: Pattern::Bind(Name { symbol, span }), value } => {
                let (name, initializer) = (tree.text(*symbol), unit.reserve());
                let global = Some(unit.output.globals.len() as GlobalIndex);
                let constant = TopLevel { span: *span, is_constant: true, global };
                if let Some(first) = unit.top_level.insert((Some(file), *symbol), constant) {
                    return Err(Problem::Repeated { what: "constant", name: name.to_owned() }
                        .at(*span)
                        .see(first.span));
                }
                unit.output.globals.push(ir::Global { name: name.to_owned(), initializer: Some(initializer) });
                constants.push((file, name, *value, initializer));
            }
            _ => return Err(Problem::NotADeclaration.at(statement.span)),
        }
    }

    for (file, name, value, initializer) in constants {
        let lowered = Lowering::new(&mut unit, file, Scope::default(), name).initializer(value)?;
        unit.output.functions[initializer as usize] = lowered;
    }
    let homes = functions.into_iter().map(|(file, function)| Ok((unit.function(file, function)?, file)));
    let homes = homes.collect::<Outcome<_>>()?;
    Ok((unit.output, homes))
}
