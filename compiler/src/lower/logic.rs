//! Lowers the syntax of logic and planning to host calls. An atom is `[predicate, [argument, ...]]`.
//!
//! | Form | Call |
//! |---|---|
//! | `rule p(X) :- q(X).` | `rule_add("p", [logic_var("X")], [atom, ...])` |
//! | `goal g { ... }` | `$goal("g", [atom, ...])` |
//! | `pursue g` | `$pursue("g")` |
//! | `activate steps` | `$activate(steps)` |

use super::body::Lowering;
use super::expression::text;
use crate::error::{Outcome, Problem};
use crate::ir::{Expression, Literal, Span};
use crate::syntax::ast::{ExpressionId, Name, Term, TermArgument};

impl Lowering<'_, '_> {
    pub fn rule(&self, head: &Term, body: &[Term], span: Span) -> Outcome<Expression> {
        let mut wildcards = 0;
        let arguments = self.term_arguments(head, &mut wildcards)?;
        let body = self.atoms(body, &mut wildcards)?;
        self.logic_call("rule_add", vec![self.quote(head.predicate.symbol), arguments, body], span)
    }

    pub fn goal(&self, name: Name, terms: &[Term], span: Span) -> Outcome<Expression> {
        self.logic_call("$goal", vec![self.quote(name.symbol), self.atoms(terms, &mut 0)?], span)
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
                    && name.starts_with(|c: char| c.is_ascii_uppercase())
                    && name[1..].bytes().all(|byte| byte.is_ascii_digit())
                {
                    *item = self.logic_variable(name, span)?;
                }
            }
            self.mark_logic_variables(items, span)?;
        }
        Ok(())
    }

    fn atoms(&self, terms: &[Term], wildcards: &mut usize) -> Outcome<Expression> {
        let atoms = terms.iter().map(|term| {
            Ok(Expression::List(vec![self.quote(term.predicate.symbol), self.term_arguments(term, wildcards)?]))
        });
        atoms.collect::<Outcome<_>>().map(Expression::List)
    }

    /// Each `_` becomes a variable of its own, numbered by `wildcards`.
    fn term_arguments(&self, term: &Term, wildcards: &mut usize) -> Outcome<Expression> {
        let arguments = term.arguments.iter().map(|argument| match argument {
            TermArgument::Literal(literal) => Ok(Expression::Literal(literal.clone())),
            TermArgument::Name(name) => match self.tree.text(name.symbol) {
                "_" => {
                    *wildcards += 1;
                    self.logic_variable(&format!("_{wildcards}"), name.span)
                }
                word if word.starts_with(|c: char| c.is_ascii_uppercase()) => self.logic_variable(word, name.span),
                word => Ok(text(word)),
            },
        });
        arguments.collect::<Outcome<_>>().map(Expression::List)
    }

    fn logic_variable(&self, name: &str, span: Span) -> Outcome<Expression> {
        self.logic_call("logic_var", vec![text(name)], span)
    }
}
