//! Lowers a name that is read or assigned, and explains one that cannot be.

use super::body::Lowering;
use crate::error::{Fault, Outcome, Problem};
use crate::ir::{Expression, Global, GlobalIndex, Literal, Pattern, Statement, Variable};
use crate::nearest;
use crate::resolve::Mutability;
use crate::syntax::ast::{Name, Symbol};

impl Lowering<'_, '_> {
    pub fn value_of(&mut self, name: Name) -> Outcome<Expression> {
        if let Some(value) = self.variable_or_constant(name) {
            return Ok(value);
        }
        if self.tree.text(name.symbol) == "unit" {
            return Ok(Expression::Literal(Literal::Unit));
        }
        // Beside a top-level variable called `size`, a bare `size` is a mistake and not the host function.
        let is_top_level = self.unit.top_level(self.file, name.symbol).is_some();
        match self.unit.functions.resolve(self.file, name.symbol) {
            Some(function) if !is_top_level || function.definition.is_some() => {
                Ok(Expression::Function(function.callee))
            }
            _ => Err(self.undefined(name)),
        }
    }

    pub fn variable_or_constant(&mut self, Name { symbol, span }: Name) -> Option<Expression> {
        match self.scope.variable(symbol) {
            Some(variable) => Some(Expression::Variable(variable, span)),
            None => Some(Expression::Global(self.constant(symbol)?, span)),
        }
    }

    /// A closure in a function has no variable to capture a constant from. If it reads the name and also binds it,
    /// this statement gives its own variable the constant's value to start with.
    pub fn copy_of_constant(&mut self, symbol: Symbol) -> Option<Statement> {
        let variable = self.scope.variable(symbol)?;
        let (Mutability::Undeclared, span) = self.scope.declaration(variable) else { return None };
        Some(Statement::Let(Pattern::Bind(variable), Expression::Global(self.constant(symbol)?, span), span))
    }

    fn constant(&mut self, symbol: Symbol) -> Option<GlobalIndex> {
        let next = self.unit.output.globals.len() as GlobalIndex;
        let constant = self.unit.top_level(self.file, symbol).filter(|variable| variable.is_constant)?;
        let global = *constant.global.get_or_insert(next);
        if global == next {
            self.unit.output.globals.push(Global { name: self.tree.text(symbol).to_owned(), initializer: None });
        }
        Some(global)
    }

    /// The target of `name = ...`, which declares it if nothing else has.
    pub fn assigned_variable(&mut self, Name { symbol, span }: Name) -> Outcome<Variable> {
        let name = || self.tree.text(symbol).to_owned();
        let variable = self.scope.variable(symbol).expect("an assignment is among its scope's bindings");
        let (mutability, binding) = self.scope.declaration(variable);
        // The top level's own variables are told apart by being first bound at the same place.
        let outer = self.unit.top_level(self.file, symbol).map(|outer| outer.span).filter(|&outer| outer != binding);
        match (mutability, outer) {
            (Mutability::Immutable, _) => Err(Problem::AssignsImmutable(name()).at(span).see(binding)),
            (Mutability::Captured, _) => Err(Problem::AssignsOuter(name()).at(span).see(binding)),
            (Mutability::Undeclared, Some(outer)) => Err(Problem::AssignsOuter(name()).at(span).see(outer)),
            _ => Ok(self.scope.declare(symbol, Mutability::Mutable)),
        }
    }

    /// The target of `let name[...] = ...`.
    pub fn updated_variable(&mut self, name: Name) -> Outcome<Variable> {
        self.scope.variable(name.symbol).ok_or_else(|| match self.unit.top_level(self.file, name.symbol) {
            Some(outer) => Problem::AssignsOuter(self.tree.text(name.symbol).to_owned()).at(name.span).see(outer.span),
            None => self.undefined(name),
        })
    }

    pub fn undefined(&mut self, name: Name) -> Fault {
        let text = self.tree.text(name.symbol);
        if let Some(variable) = self.unit.top_level(self.file, name.symbol) {
            return Problem::NotConstant(text.to_owned()).at(name.span).see(variable.span);
        }
        self.unit.functions.explain_hidden(name).unwrap_or_else(|| {
            Problem::Undefined { name: text.to_owned(), nearest: self.nearest_name(text) }.at(name.span)
        })
    }

    fn nearest_name(&self, misspelt: &str) -> Option<String> {
        if let Some(name) = translation(misspelt) {
            return Some(name.to_owned());
        }
        let top_level = self.unit.top_level.keys().filter(|(file, _)| file.is_none_or(|file| file == self.file));
        let variables = self.scope.symbols().chain(self.enclosing.iter().flat_map(|scope| scope.symbols()));
        let variables = variables.chain(top_level.map(|(_, symbol)| *symbol)).map(|symbol| self.tree.text(symbol));
        let functions = self.unit.functions.visible_names(self.file);
        nearest(misspelt, variables.chain(functions).chain(["true", "false", "unit", "break", "continue", "return"]))
            .map(String::from)
    }
}

/// What PatLang calls the thing that has this name in other languages.
fn translation(foreign: &str) -> Option<&'static str> {
    Some(match foreign {
        "null" | "nil" | "None" | "none" => "unit",
        "append" | "push" => "list_push",
        "exit" => "exit_with",
        "float" | "int" => "to_num",
        "keys" => "map_keys",
        "length" => "len",
        "lower" => "to_lower",
        "raise" | "throw" => "fail",
        "reduce" => "fold",
        "slice" => "list_slice",
        "strip" => "trim",
        "upper" => "to_upper",
        _ => return None,
    })
}
