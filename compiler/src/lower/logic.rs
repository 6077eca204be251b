//! Lowers the syntax of logic and planning to host calls on plain data, which [`crate::ir`] describes.

use super::body::Lowering;
use super::expression::text;
use crate::error::{Outcome, Problem};
use crate::ir::{Expression, Literal, Span};
use crate::rules::{self, Aggregate, Atom, Clause, Term, looks_like_variable};
use crate::syntax::ast::{ExpressionId, Name};

impl Lowering<'_, '_> {
    pub fn rule(&mut self, Clause { head, body }: &Clause, span: Span) -> Outcome<Expression> {
        let arguments = vec![text(&head.predicate), self.terms(&head.terms, span)?, self.literals(body, span)?];
        self.logic_call("rule_add", arguments, span)
    }

    pub fn goal(&self, name: Name, atoms: &[Atom], span: Span) -> Outcome<Expression> {
        self.logic_call("$goal", vec![self.quote(name.symbol), list(atoms, |atom| self.atom(atom, span))?], span)
    }

    pub fn activate(&mut self, steps: ExpressionId, span: Span) -> Outcome<Expression> {
        let steps = self.expression(steps)?;
        self.logic_call("$activate", vec![steps], span)
    }

    pub fn logic_call(&self, host: &'static str, arguments: Vec<Expression>, span: Span) -> Outcome<Expression> {
        self.host_call(host, arguments, span).map_err(|_| Problem::LogicUnavailable.at(span))
    }

    /// Turns literals such as `"X"` and `"Y2"` into variables, within any list literals among `expressions`.
    pub fn mark_logic_variables(&self, expressions: &mut [Expression], span: Span) -> Outcome<()> {
        for expression in expressions {
            let Expression::List(items) = expression else { continue };
            for item in items.iter_mut() {
                if let Expression::Literal(Literal::Text(name)) = item
                    && looks_like_variable(name)
                {
                    *item = self.logic_call("$quoted_var", vec![text(name)], span)?;
                }
            }
            self.mark_logic_variables(items, span)?;
        }
        Ok(())
    }

    fn literals(&mut self, body: &[rules::Literal], span: Span) -> Outcome<Expression> {
        list(body, |literal| self.descend(2, span, |this| this.literal(literal, span)))
    }

    fn literal(&mut self, literal: &rules::Literal, span: Span) -> Outcome<Expression> {
        Ok(Expression::List(match literal {
            rules::Literal::Positive(atom) => return self.atom(atom, span),
            rules::Literal::Negative(atom) => vec![text("not"), text(&atom.predicate), self.terms(&atom.terms, span)?],
            rules::Literal::Comparison(left, comparator, right, _) => {
                vec![text(comparator), self.arithmetic(left, span)?, self.arithmetic(right, span)?]
            }
            rules::Literal::Aggregate(aggregate) => {
                let Aggregate { result, function, operand, body, .. } = &**aggregate;
                let mut parts = vec![text(function), self.term(result, span)?];
                parts.extend(operand.as_ref().map(|operand| self.arithmetic(operand, span)).transpose()?);
                parts.push(self.literals(body, span)?);
                parts
            }
        }))
    }

    fn arithmetic(&mut self, expression: &rules::Expression, span: Span) -> Outcome<Expression> {
        match expression {
            rules::Expression::Term(term) => self.term(term, span),
            rules::Expression::Binary(left, operator, right) => self.descend(1, span, |this| {
                Ok(Expression::List(vec![text(operator), this.arithmetic(left, span)?, this.arithmetic(right, span)?]))
            }),
        }
    }

    fn atom(&self, atom: &Atom, span: Span) -> Outcome<Expression> {
        Ok(Expression::List(vec![text(&atom.predicate), self.terms(&atom.terms, span)?]))
    }

    fn terms(&self, terms: &[Term], span: Span) -> Outcome<Expression> {
        list(terms, |term| self.term(term, span))
    }

    fn term(&self, term: &Term, span: Span) -> Outcome<Expression> {
        match term {
            Term::Integer(integer) => Ok(Expression::Literal(Literal::Int(*integer))),
            Term::Text(constant) => Ok(text(constant)),
            Term::Variable { name, .. } => self.logic_call("logic_var", vec![text(name)], span),
        }
    }
}

fn list<T>(items: &[T], lower: impl FnMut(&T) -> Outcome<Expression>) -> Outcome<Expression> {
    items.iter().map(lower).collect::<Outcome<_>>().map(Expression::List)
}
