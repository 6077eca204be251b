//! Lowers calls, and checks their argument counts.

use super::body::Lowering;
use crate::error::{Outcome, Problem};
use crate::ir::{Callee, Expression, Literal, Span};
use crate::resolve::Resolved;
use crate::syntax::ast::{ExpressionId, ExpressionKind, Name};

impl Lowering<'_, '_> {
    pub fn call(&mut self, callee: ExpressionId, arguments: &[ExpressionId], span: Span) -> Outcome<Expression> {
        match self.tree[callee].kind {
            ExpressionKind::Name(symbol) => self.call_by_name(Name { symbol, span }, arguments),
            ExpressionKind::Member(receiver, method) => {
                let mut all = vec![self.expression(receiver)?, self.quote(method)];
                all.extend(self.expressions(arguments)?);
                self.host_call("send", all, span)
            }
            _ => Ok(Expression::CallValue(self.operand(callee)?, self.expressions(arguments)?, span)),
        }
    }

    /// A call that some syntax stands for. No function of the program can hide its host.
    pub fn host_call(&self, name: &'static str, arguments: Vec<Expression>, span: Span) -> Outcome<Expression> {
        match self.unit.functions.host(name) {
            Some(_) => Ok(Expression::Call(Callee::Host(name.to_owned()), arguments, span)),
            None => Err(Problem::MissingHost(name).at(span)),
        }
    }

    pub fn call_by_name(&mut self, name: Name, arguments: &[ExpressionId]) -> Outcome<Expression> {
        let span = name.span;
        match (self.variable_or_constant(name), self.unit.functions.resolve(self.file, name.symbol)) {
            (Some(value), None) => Ok(Expression::CallValue(Box::new(value), self.expressions(arguments)?, span)),
            (Some(value), Some(Resolved { callee, .. })) => {
                let arguments = self.arguments_for(&callee, arguments, span)?;
                Ok(Expression::CallEither(Box::new(value), callee, arguments, span))
            }
            (None, Some(function)) => {
                self.check_count(name, &function, arguments.len())?;
                let arguments = self.arguments_for(&function.callee, arguments, span)?;
                Ok(Expression::Call(function.callee, arguments, span))
            }
            (None, None) => match (self.tree.text(name.symbol), arguments) {
                ("activate", &[steps]) => self.activate(steps, span),
                _ => self.call_undefined(name, arguments),
            },
        }
    }

    fn check_count(&self, name: Name, function: &Resolved, given: usize) -> Outcome<()> {
        let Resolved { min, max, definition, .. } = *function;
        if min <= given && max.is_none_or(|max| given <= max) {
            return Ok(());
        }
        let fault =
            Problem::ArgumentCount { name: self.tree.text(name.symbol).to_owned(), min, max, given }.at(name.span);
        Err(match definition {
            Some(definition) => fault.see(definition),
            None => fault,
        })
    }

    /// Lowers arguments, some of whose string literals mean more to certain hosts.
    fn arguments_for(&mut self, callee: &Callee, arguments: &[ExpressionId], span: Span) -> Outcome<Vec<Expression>> {
        let mut arguments = self.expressions(arguments)?;
        let Callee::Host(host) = callee else { return Ok(arguments) };
        match (host.as_str(), arguments.first_mut()) {
            // The runtime finds only public functions by name.
            ("apply" | "apply_list", Some(function)) => {
                if let Expression::Literal(Literal::Text(name)) = function
                    && let Some(index) = self.unit.functions.private(self.file, name)
                {
                    *function = Expression::Function(Callee::Own(index));
                }
            }
            ("rule_add" | "solve" | "why" | "why_not" | "why_text" | "action_add" | "action_add_numeric", _) => {
                self.mark_logic_variables(&mut arguments, span)?;
            }
            _ => {}
        }
        Ok(arguments)
    }
}
