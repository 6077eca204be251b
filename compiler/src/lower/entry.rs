//! Lowers an entry of a session. Its functions read any top-level variable as a global, which the runtime keeps current.

use std::collections::HashMap;

use super::body::{Lowering, return_last_value};
use super::{TopLevel, Unit, in_place};
use crate::Environment;
use crate::error::{Outcome, Problem};
use crate::includes::Gathered;
use crate::ir::{Callee, Expression, Literal, Span, Statement};
use crate::resolve::{Functions, Mutability, Scope, Usage, Visibility};
use crate::session::{Awaited, Definitions, Entry, FilesRead, Step};
use crate::sources::{FileId, Sources};
use crate::syntax::ast::{self, ExpressionId, Name, StatementKind, Symbol};

/// The name of a step, as of a program's top level.
const MAIN: &str = "main";

pub fn entry(
    gathered: &Gathered,
    earlier: &Definitions,
    sources: &Sources,
    environment: &Environment,
) -> Outcome<Entry> {
    let Gathered { tree, statements, bundled } = gathered;
    let usages = Usage::of_bodies(tree);
    let visibility = Visibility::Program { library: environment.library, included: bundled };
    let functions = Functions::new(tree, sources, environment.hosts, visibility).after(earlier);
    let mut unit = Unit::new(tree, &usages, functions, false);
    unit.declare_functions(gathered)?;

    let mentioned = tree.names.iter().filter_map(|(symbol, name)| Some((symbol, *earlier.variables.get(name)?)));
    let mut variables: HashMap<Symbol, bool> = mentioned.collect();
    let bindings = Usage::of(&[], statements.iter().map(|(_, statement)| statement), tree, &usages).bindings;
    for Name { symbol, span } in variables.keys().map(|&symbol| from_earlier(symbol)).chain(bindings) {
        unit.top_level.entry((None, symbol)).or_insert(TopLevel { span, is_constant: true, global: None });
    }

    let mut steps = Vec::new();
    for (position, (file, statement)) in statements.iter().enumerate() {
        match &statement.kind {
            StatementKind::Function(function) => _ = unit.function(*file, function)?,
            _ => {
                let gives_value = position + 1 == statements.len() && *file == 0;
                steps.push(unit.step(*file, statement, gives_value, &mut variables)?);
            }
        }
    }
    let awaited = unit.awaited.into_iter();
    let awaited = awaited.map(|(name, caller, fault)| Awaited { name, caller, error: fault.locate(sources) }).collect();
    Ok(Entry { program: unit.output, steps, awaited, files: FilesRead::default(), bundled: Default::default() })
}

fn from_earlier(symbol: Symbol) -> Name {
    Name { symbol, span: Span::NOWHERE }
}

impl Unit<'_> {
    /// `variables` are those that earlier statements bind, each with whether it may be assigned to.
    fn step(
        &mut self,
        file: FileId,
        statement: &ast::Statement,
        gives_value: bool,
        variables: &mut HashMap<Symbol, bool>,
    ) -> Outcome<Step> {
        let (tree, function) = (self.tree, self.reserve());
        let usage = Usage::of(&[], [statement], tree, self.usages);
        let used = usage.inputs.iter().copied().chain(usage.bindings.iter().map(|name| name.symbol));
        let inputs = used.filter_map(|symbol| Some((from_earlier(symbol), *variables.get(&symbol)?)));
        let mut lowering = Lowering::new(self, file, Scope::resuming(inputs, &usage), MAIN);

        let mut body = vec![lowering.top_level_statement(statement)?];
        if gives_value {
            return_last_value(std::slice::from_ref(statement), &mut body);
        }
        let changed = usage.bindings.iter().map(|name| name.symbol).chain(usage.rebound.iter().copied());
        let mut outputs: Vec<_> =
            changed.filter_map(|symbol| Some((lowering.scope.variable(symbol)?, symbol))).collect();
        outputs.sort_unstable();
        outputs.dedup();
        let carrier = Expression::Closure(function, outputs.iter().map(|output| output.0).collect());
        hand_back_on_return(&mut body, &carrier);
        body.push(Statement::Return(outcome(Expression::Literal(Literal::Unit), false, &carrier)));

        let outputs = outputs.into_iter().map(|(variable, symbol)| {
            let is_mutable = lowering.scope.declaration(variable).0 == Mutability::Mutable;
            variables.insert(symbol, is_mutable);
            (tree.text(symbol).to_owned(), is_mutable)
        });
        let outputs = outputs.collect();
        let mut lowered = lowering.finish(MAIN, 0, body);
        in_place::allow(&mut lowered);
        let inputs = lowered.variables[..lowered.captures as usize].to_vec();
        self.output.functions[function as usize] = lowered;

        use StatementKind::{For, If, Match, While};
        let has_blocks = matches!(statement.kind, If { .. } | Match { .. } | While { .. } | For { .. });
        Ok(Step { function, inputs, outputs, has_blocks })
    }
}

/// What a [`Step`] returns.
fn outcome(value: Expression, ends_entry: bool, carrier: &Expression) -> Expression {
    Expression::List(vec![value, Expression::Literal(Literal::Bool(ends_entry)), carrier.clone()])
}

fn hand_back_on_return(block: &mut [Statement], carrier: &Expression) {
    for statement in block {
        match statement {
            Statement::Return(value) => {
                *value = outcome(std::mem::replace(value, Expression::Literal(Literal::Unit)), true, carrier);
            }
            Statement::If(arms, otherwise) => {
                let blocks = arms.iter_mut().map(|(_, block)| block).chain([otherwise]);
                blocks.for_each(|block| hand_back_on_return(block, carrier));
            }
            Statement::Match(_, arms, _) => arms.iter_mut().for_each(|(_, block)| hand_back_on_return(block, carrier)),
            Statement::While(_, block) | Statement::For(_, _, block, _) => hand_back_on_return(block, carrier),
            _ => {}
        }
    }
}

impl Lowering<'_, '_> {
    /// A call to a name that means nothing. Only a session's functions and methods may wait for it to be defined.
    pub fn call_undefined(&mut self, name: Name, arguments: &[ExpressionId]) -> Outcome<Expression> {
        let fault = self.undefined(name);
        let may_wait = self.unit.functions.earlier.is_some() && self.owner != MAIN;
        if !may_wait || !matches!(fault.problem(), Problem::Undefined { .. }) {
            return Err(fault);
        }
        let text = self.tree.text(name.symbol).to_owned();
        self.unit.awaited.push((text.clone(), self.owner.to_owned(), fault));
        Ok(Expression::Call(Callee::Latest(text), self.expressions(arguments)?, name.span))
    }
}
