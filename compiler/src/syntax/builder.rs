//! The grammar's actions: building tree nodes from stretches of source.

use super::ast::{Block, Body, BodyId, ExpressionId, ExpressionKind, Name, Pattern, Tree};
use super::literal;
use crate::ir::{Literal, Span, UnaryOperator};

pub struct Builder<'a> {
    pub tree: &'a mut Tree,
    pub text: &'a str,
    /// The offset at which `text` starts.
    pub base: u32,
}

impl<'a> Builder<'a> {
    pub fn source(&self, span: Span) -> &'a str {
        &self.text[(span.0 - self.base) as usize..(span.1 - self.base) as usize]
    }

    pub fn name(&mut self, span: Span) -> Name {
        self.tree.name(self.source(span), span)
    }

    /// The value of the string literal at `span`.
    pub fn string(&self, span: Span) -> String {
        literal::unescape(self.source(Span(span.0 + 1, span.1 - 1)))
    }

    pub fn variable(&mut self, name: Name) -> ExpressionId {
        self.tree.add(ExpressionKind::Name(name.symbol), name.span)
    }

    pub fn call(&mut self, callee: ExpressionId, arguments: Vec<ExpressionId>, operator: Span) -> ExpressionId {
        let span = match self.tree[callee].kind {
            ExpressionKind::Name(_) | ExpressionKind::Member(..) => self.tree[callee].span,
            _ => operator,
        };
        self.tree.add(ExpressionKind::Call(callee, arguments), span)
    }

    /// Folds a negative number into one literal, so that the least integer needs no big one on the way.
    pub fn negate(&mut self, operand: ExpressionId, operator: Span) -> ExpressionId {
        let digits = self.tree[operand].span;
        let kind = match self.tree[operand].kind {
            ExpressionKind::Literal(_) if self.source(digits).starts_with(|c: char| c.is_ascii_digit()) => {
                ExpressionKind::Literal(literal::negative_number(self.source(digits)))
            }
            _ => ExpressionKind::Unary(UnaryOperator::Negate, operand),
        };
        self.tree.add(kind, operator)
    }

    pub fn name_pattern(&self, name: Name) -> Pattern {
        if self.source(name.span) == "_" { Pattern::Anything } else { Pattern::Bind(name) }
    }

    /// In a `case`, `unit` is the literal. `let` and `for` bind it like any other name.
    pub fn case_pattern(&self, pattern: Pattern) -> Pattern {
        match pattern {
            Pattern::Bind(name) if self.source(name.span) == "unit" => Pattern::Literal(Literal::Unit),
            Pattern::List(items) => Pattern::List(items.into_iter().map(|item| self.case_pattern(item)).collect()),
            other => other,
        }
    }

    pub fn handler(&mut self, event: Name, statements: Block) -> BodyId {
        let parameters = ["event_name", "event_data"].map(|name| self.tree.name(name, event.span));
        self.tree.add_body(parameters.into(), None, statements)
    }

    /// Gives a method its `self`, if that is not written.
    pub fn add_receiver(&mut self, method: Name, body: BodyId) {
        let receiver = self.tree.name("self", method.span);
        let Body { parameters, .. } = &mut self.tree.bodies[body.0];
        if parameters.first().is_none_or(|first| first.symbol != receiver.symbol) {
            parameters.insert(0, receiver);
        }
    }
}
