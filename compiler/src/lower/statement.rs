//! Lowers statements and patterns.

use super::body::Lowering;
use crate::error::{Outcome, Problem};
use crate::ir::{Expression, Literal, PathStep, Pattern, Span, Statement};
use crate::resolve::Mutability;
use crate::syntax::ast::{self, ExpressionId, ExpressionKind, Name, StatementKind};

impl Lowering<'_, '_> {
    pub fn block(&mut self, block: &[ast::Statement]) -> Outcome<Vec<Statement>> {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    pub fn statement(&mut self, statement: &ast::Statement) -> Outcome<Statement> {
        self.descend(1, statement.span, |this| this.statement_kind(&statement.kind, statement.span))
            .or_else(|fault| self.unit.recover(fault, Statement::Break))
    }

    fn statement_kind(&mut self, kind: &StatementKind, span: Span) -> Outcome<Statement> {
        Ok(match kind {
            StatementKind::Expression(value) => Statement::Evaluate(self.expression(*value)?),
            StatementKind::Let { mutable, pattern, value } => {
                let value = self.expression(*value)?;
                let mutability = if *mutable { Mutability::Mutable } else { Mutability::Immutable };
                Statement::Let(self.pattern(pattern, mutability, span)?, value, span)
            }
            StatementKind::Update { variable, path, value } => {
                let updated = self.updated_variable(*variable)?;
                let path = path.iter().map(|step| self.path_step(step)).collect::<Outcome<_>>()?;
                Statement::Update(updated, path, self.expression(*value)?, variable.span)
            }
            StatementKind::Assign { target, value } => self.assignment(*target, *value)?,
            StatementKind::If { branches, otherwise } => {
                let branches = branches.iter().map(|(test, block)| Ok((self.expression(*test)?, self.block(block)?)));
                Statement::If(branches.collect::<Outcome<_>>()?, self.block(otherwise)?)
            }
            StatementKind::Match { subject, cases } => {
                let subject = self.expression(*subject)?;
                let cases = cases.iter().map(|(pattern, block)| {
                    Ok((self.pattern(pattern, Mutability::Immutable, span)?, self.block(block)?))
                });
                Statement::Match(subject, cases.collect::<Outcome<_>>()?, span)
            }
            StatementKind::While { condition, body } => {
                Statement::While(self.expression(*condition)?, self.loop_body(body, span)?)
            }
            StatementKind::For { pattern, items, body } => {
                let items = self.expression(*items)?;
                let pattern = self.pattern(pattern, Mutability::Immutable, span)?;
                Statement::For(pattern, items, self.loop_body(body, span)?, span)
            }
            StatementKind::Break if self.in_loop => Statement::Break,
            StatementKind::Continue if self.in_loop => Statement::Continue,
            StatementKind::Return(Some(value)) => Statement::Return(self.expression(*value)?),
            StatementKind::Return(None) => Statement::Return(Expression::Literal(Literal::Unit)),
            &StatementKind::Contract { kind, keyword, condition, ref text } => match self.tree[condition].kind {
                // `assert(x)` is a call in a program that has a function of that name.
                ExpressionKind::Parenthesised(argument)
                    if self
                        .unit
                        .functions
                        .resolve(self.file, keyword.symbol)
                        .is_some_and(|f| f.definition.is_some()) =>
                {
                    Statement::Evaluate(self.call_by_name(keyword, &[argument])?)
                }
                _ => Statement::Contract(kind, self.expression(condition)?, self.owner.to_owned(), text.clone(), span),
            },
            StatementKind::Rule(clause) => Statement::Evaluate(self.rule(clause, span)?),
            StatementKind::Goal { name, atoms } => Statement::Evaluate(self.goal(*name, atoms, span)?),

            StatementKind::Break => return Err(Problem::OutsideLoop("break").at(span)),
            StatementKind::Continue => return Err(Problem::OutsideLoop("continue").at(span)),
            StatementKind::Function(_) => return Err(Problem::NotAtTopLevel("a function").at(span)),
            StatementKind::Class(_) => return Err(Problem::NotAtTopLevel("a class").at(span)),
            StatementKind::When { .. } => return Err(Problem::NotAtTopLevel("a `when` handler").at(span)),
            StatementKind::Include(_) => return Err(Problem::NotAtTopLevel("an `include`").at(span)),
        })
    }

    fn assignment(&mut self, target: ExpressionId, value: ExpressionId) -> Outcome<Statement> {
        let span = self.tree[target].span;
        match self.tree[target].kind {
            ExpressionKind::Name(symbol) => {
                let variable = self.assigned_variable(Name { symbol, span })?;
                Ok(Statement::Let(Pattern::Bind(variable), self.expression(value)?, span))
            }
            ExpressionKind::Member(object, field) => self.descend(1, span, |this| {
                let arguments = vec![this.expression(object)?, this.quote(field), this.expression(value)?];
                this.host_call("set_var", arguments, span).map(Statement::Evaluate)
            }),
            ExpressionKind::Index(..) => Err(Problem::AssignsElement.at(span)),
            _ => Err(Problem::AssignsExpression.at(span)),
        }
    }

    fn loop_body(&mut self, block: &[ast::Statement], span: Span) -> Outcome<Vec<Statement>> {
        let was_in_loop = std::mem::replace(&mut self.in_loop, true);
        let mut body = self.block(block)?;
        self.in_loop = was_in_loop;
        if self.pauses {
            body.insert(0, Statement::Evaluate(self.host_call("$pause_point", Vec::new(), span)?));
        }
        Ok(body)
    }

    fn path_step(&mut self, step: &ast::PathStep) -> Outcome<PathStep> {
        Ok(match step {
            ast::PathStep::Index(index) => PathStep::Index(self.expression(*index)?),
            ast::PathStep::Member(name) => PathStep::Member(self.tree.text(name.symbol).to_owned()),
        })
    }

    fn pattern(&mut self, pattern: &ast::Pattern, mutability: Mutability, span: Span) -> Outcome<Pattern> {
        if let ast::Pattern::List(_) = pattern {
            self.check_distinct("pattern variable", pattern.names())?;
        }
        self.subpattern(pattern, mutability, span)
    }

    fn subpattern(&mut self, pattern: &ast::Pattern, mutability: Mutability, span: Span) -> Outcome<Pattern> {
        Ok(match pattern {
            ast::Pattern::Anything => Pattern::Anything,
            ast::Pattern::Bind(name) => Pattern::Bind(self.scope.declare(name.symbol, mutability)),
            ast::Pattern::Literal(literal) => Pattern::Literal(literal.clone()),
            ast::Pattern::List(items) => {
                Pattern::List(self.descend(1, span, |this| {
                    items.iter().map(|item| this.subpattern(item, mutability, span)).collect()
                })?)
            }
        })
    }
}
