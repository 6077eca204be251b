//! Lowers expressions.

use super::body::{Lowering, Nested};
use crate::error::Outcome;
use crate::ir::{BinaryOperator, Expression, Literal, Span};
use crate::syntax::ast::{ExpressionId, ExpressionKind, Name, Symbol};

impl Lowering<'_, '_> {
    pub fn expression(&mut self, id: ExpressionId) -> Outcome<Expression> {
        let expression = &self.tree[id];
        self.descend(1, expression.span, |this| this.expression_kind(&expression.kind, expression.span))
            .or_else(|fault| self.unit.recover(fault, Expression::Literal(Literal::Unit)))
    }

    pub fn expressions(&mut self, ids: &[ExpressionId]) -> Outcome<Vec<Expression>> {
        ids.iter().map(|&id| self.expression(id)).collect()
    }

    pub fn operand(&mut self, id: ExpressionId) -> Outcome<Box<Expression>> {
        self.expression(id).map(Box::new)
    }

    /// A name as a string literal.
    pub fn quote(&self, symbol: Symbol) -> Expression {
        text(self.tree.text(symbol))
    }

    fn expression_kind(&mut self, kind: &ExpressionKind, span: Span) -> Outcome<Expression> {
        Ok(match *kind {
            ExpressionKind::Literal(ref literal) => Expression::Literal(literal.clone()),
            ExpressionKind::Name(symbol) => self.value_of(Name { symbol, span })?,
            ExpressionKind::Parenthesised(inner) => self.expression(inner)?,
            ExpressionKind::Template(ref parts) => self.descend(parts.len(), span, |this| this.template(parts))?,
            ExpressionKind::List(ref items) => Expression::List(self.expressions(items)?),
            ExpressionKind::Record(ref entries) => self.record(entries)?,
            ExpressionKind::Closure(body) => self.closure(body, Nested::Closure)?,
            ExpressionKind::Unary(operator, operand) => Expression::Unary(operator, self.operand(operand)?, span),
            ExpressionKind::Binary(operator, left, right) => {
                Expression::Binary(operator, self.operand(left)?, self.operand(right)?, span)
            }
            ExpressionKind::And(left, right) => Expression::And(self.operand(left)?, self.operand(right)?),
            ExpressionKind::Or(left, right) => Expression::Or(self.operand(left)?, self.operand(right)?),
            ExpressionKind::Not(operand) => Expression::Not(self.operand(operand)?),
            ExpressionKind::Index(target, index) => {
                Expression::Index(self.operand(target)?, self.operand(index)?, span)
            }
            ExpressionKind::Member(target, name) => {
                Expression::Member(self.operand(target)?, self.tree.text(name).to_owned(), span)
            }
            ExpressionKind::Call(callee, ref arguments) => self.call(callee, arguments, span)?,
            ExpressionKind::Budgeted { milliseconds, resume, body } => {
                let milliseconds = self.expression(milliseconds)?;
                let resume = resume.map_or(Ok(Expression::Literal(Literal::Bool(false))), |id| self.expression(id))?;
                let closure = self.closure(body, Nested::Budgeted)?;
                self.host_call("$budgeted", vec![milliseconds, resume, closure], span)?
            }
            ExpressionKind::Pursue(goal) => self.logic_call("$pursue", vec![self.quote(goal)], span)?,
            ExpressionKind::Activate(steps) => self.activate(steps, span)?,
        })
    }

    /// Joins the parts with `+`. One of the first two is a string, so that every step joins printed forms. The first
    /// part stays leftmost, which lets `let s = $"{s}..."` grow in place.
    fn template(&mut self, parts: &[ExpressionId]) -> Outcome<Expression> {
        let Some((&first, rest)) = parts.split_first() else { return Ok(text("")) };
        let add = |left, right, span| Expression::Binary(BinaryOperator::Add, Box::new(left), Box::new(right), span);
        let is_text = |part: &ExpressionId| matches!(self.tree[*part].kind, ExpressionKind::Literal(Literal::Text(_)));
        let starts_with_text = parts.iter().take(2).any(is_text);
        let mut joined = self.expression(first)?;
        if !starts_with_text {
            joined = add(joined, text(""), self.tree[first].span);
        }
        for &part in rest {
            joined = add(joined, self.expression(part)?, self.tree[part].span);
        }
        Ok(joined)
    }

    fn record(&mut self, entries: &[(Name, ExpressionId)]) -> Outcome<Expression> {
        self.check_distinct("key", entries.iter().map(|(key, _)| *key))?;
        let entries =
            entries.iter().map(|(key, value)| Ok((self.tree.text(key.symbol).to_owned(), self.expression(*value)?)));
        entries.collect::<Outcome<_>>().map(Expression::Record)
    }
}

pub fn text(text: &str) -> Expression {
    Expression::Literal(Literal::Text(text.to_owned()))
}
