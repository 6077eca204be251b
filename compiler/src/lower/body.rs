//! Lowers the things that become an IR function: the top level, named functions, initializers and closures.

use std::collections::HashMap;

use super::{Unit, plainly_bound};
use crate::error::{Outcome, Problem};
use crate::ir::{self, Expression, MAX_NESTING, Span, Statement};
use crate::resolve::{Mutability, Scope};
use crate::sources::FileId;
use crate::syntax::ast::{self, Body, BodyId, ExpressionId, Name, StatementKind, Tree};

/// Levels held back for the IR that wraps a form once, such as the call and lists that a `class` or `rule` becomes.
const WRAPPING_LEVELS: usize = 8;

/// The state of lowering one function.
pub struct Lowering<'u, 'a> {
    pub(super) unit: &'u mut Unit<'a>,
    pub tree: &'a Tree,
    pub file: FileId,
    pub scope: Scope,
    /// The scopes around a closure, whose names are suggested for a misspelling.
    pub enclosing: Vec<&'u Scope>,
    /// The name that a contract here reports: that of the nearest named function or method.
    pub owner: &'u str,
    pub in_loop: bool,
    /// Whether loops offer to pause, as those written in a `budgeted` block do.
    pub pauses: bool,
    depth: usize,
}

/// The kinds of body that capture variables.
#[derive(Clone, Copy)]
pub enum Nested<'name> {
    Closure,
    Budgeted,
    Handler(&'name str),
    Method(&'name str),
}

impl<'u, 'a> Lowering<'u, 'a> {
    pub(super) fn new(unit: &'u mut Unit<'a>, file: FileId, scope: Scope, owner: &'u str) -> Self {
        Lowering {
            tree: unit.tree,
            unit,
            file,
            scope,
            enclosing: Vec::new(),
            owner,
            in_loop: false,
            pauses: false,
            depth: 0,
        }
    }

    /// Lowers a program's top level, and its functions as they come, so that the first error is the one reported.
    pub fn main(mut self, statements: &[(FileId, ast::Statement)]) -> Outcome<ir::Function> {
        let classes = statements.iter().filter_map(|(_, statement)| match &statement.kind {
            StatementKind::Class(class) => Some(class.name),
            _ => None,
        });
        self.check_distinct("class", classes)?;

        let mut lowered = Vec::with_capacity(statements.len());
        for (file, statement) in statements {
            self.file = *file;
            match &statement.kind {
                StatementKind::Function(function) => _ = self.unit.function(*file, function)?,
                _ => lowered.push((statement, self.top_level_statement(statement)?)),
            }
        }

        // Only now is it known which constants the functions read.
        let mut body = Vec::with_capacity(lowered.len());
        for (statement, code) in lowered {
            body.push(code);
            body.extend(plainly_bound(statement).into_iter().filter_map(|name| self.publish(name)));
        }
        Ok(self.finish("main", 0, body))
    }

    /// Any but a function's definition.
    pub fn top_level_statement(&mut self, statement: &ast::Statement) -> Outcome<Statement> {
        match &statement.kind {
            StatementKind::Class(class) => self.class(class).map(Statement::Evaluate),
            StatementKind::When { event, handler } => self.handler(*event, *handler).map(Statement::Evaluate),
            _ => self.statement(statement),
        }
    }

    fn publish(&mut self, Name { symbol, span }: Name) -> Option<Statement> {
        let global = self.unit.top_level(self.file, symbol)?.global?;
        Some(Statement::SetGlobal(global, Expression::Variable(self.scope.variable(symbol)?, span)))
    }

    pub fn initializer(mut self, value: ExpressionId) -> Outcome<ir::Function> {
        let (name, body) = (self.owner, vec![Statement::Return(self.expression(value)?)]);
        Ok(self.finish(name, 0, body))
    }

    pub fn function(mut self, name: &str, body: &Body) -> Outcome<ir::Function> {
        let named = body.parameters.iter().filter(|parameter| self.tree.text(parameter.symbol) != "_");
        self.check_distinct("parameter", named.copied())?;
        let mut statements = self.block(&body.statements)?;
        match body.result {
            None => return_last_value(&body.statements, &mut statements),
            Some(result) => {
                let is_bound_here = |&variable: &_| self.scope.declaration(variable).0 != Mutability::Captured;
                statements
                    .extend(self.scope.variable(result.symbol).filter(is_bound_here).map(Statement::ReturnIfBound));
            }
        }
        Ok(self.finish(name, body.parameters.len(), statements))
    }

    pub fn closure(&mut self, id: BodyId, kind: Nested) -> Outcome<Expression> {
        let (body, usage) = (&self.tree[id], &self.unit.usages[id.0]);
        let scope = Scope::new(&body.parameters, usage, Some(&self.scope));
        let captures = scope.captures.clone();
        let (name, owner) = match kind {
            Nested::Closure => ("<closure>", self.owner),
            Nested::Budgeted => ("<budgeted>", self.owner),
            Nested::Handler(name) => (name, self.owner),
            Nested::Method(name) => (name, name),
        };
        let index = self.unit.reserve();
        let mut inner = Lowering::new(self.unit, self.file, scope, owner);
        inner.enclosing = [&self.enclosing[..], &[&self.scope]].concat();
        inner.depth = self.depth;
        inner.pauses = matches!(kind, Nested::Budgeted);
        let copies: Vec<_> = usage.inputs.iter().filter_map(|&symbol| inner.copy_of_constant(symbol)).collect();
        let mut function = inner.function(name, body)?;
        function.body.splice(..0, copies);
        self.unit.output.functions[index as usize] = function;
        Ok(Expression::Closure(index, captures))
    }

    fn handler(&mut self, event: Name, body: BodyId) -> Outcome<Expression> {
        let closure = self.closure(body, Nested::Handler(&format!("when {}", self.tree.text(event.symbol))))?;
        self.host_call("$when", vec![self.quote(event.symbol), closure], event.span)
    }

    pub fn finish(self, name: &str, parameters: usize, body: Vec<Statement>) -> ir::Function {
        ir::Function {
            name: name.to_owned(),
            public: false,
            parameters: parameters as u32,
            captures: self.scope.captures.len() as u32,
            variables: self.scope.symbols().map(|symbol| self.tree.text(symbol).to_owned()).collect(),
            body,
        }
    }

    /// Runs `lower` for something that lies `levels` deeper in the IR.
    pub fn descend<T>(&mut self, levels: usize, span: Span, lower: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth + levels + WRAPPING_LEVELS > MAX_NESTING {
            return Err(Problem::TooDeep.at(span));
        }
        self.depth += levels;
        let lowered = lower(self);
        self.depth -= levels;
        lowered
    }

    pub fn check_distinct(&self, what: &'static str, names: impl IntoIterator<Item = Name>) -> Outcome<()> {
        let mut seen = HashMap::new();
        for Name { symbol, span } in names {
            if let Some(first) = seen.insert(symbol, span) {
                return Err(Problem::Repeated { what, name: self.tree.text(symbol).to_owned() }.at(span).see(first));
            }
        }
        Ok(())
    }
}

/// Makes a block's last expression its function's result. `lowered` has one statement for each of `source`.
pub fn return_last_value(source: &[ast::Statement], lowered: &mut [Statement]) {
    let (Some(source), Some(last)) = (source.last(), lowered.last_mut()) else { return };
    match (&source.kind, &mut *last) {
        (StatementKind::Expression(_) | StatementKind::Contract { .. }, Statement::Evaluate(value)) => {
            *last = Statement::Return(std::mem::replace(value, Expression::Literal(ir::Literal::Unit)));
        }
        (StatementKind::If { branches, otherwise }, Statement::If(lowered_branches, lowered_otherwise)) => {
            for ((_, source), (_, lowered)) in branches.iter().zip(lowered_branches) {
                return_last_value(source, lowered);
            }
            return_last_value(otherwise, lowered_otherwise);
        }
        (StatementKind::Match { cases, .. }, Statement::Match(_, lowered_cases, _)) => {
            for ((_, source), (_, lowered)) in cases.iter().zip(lowered_cases) {
                return_last_value(source, lowered);
            }
        }
        _ => {}
    }
}
