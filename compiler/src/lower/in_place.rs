//! Lets a step update a session's variable in place.
//!
//! The session holds on to each variable while a step runs, in case the step fails, so an update would copy it. A
//! statement that does nothing but update one is therefore split in three:
//!
//! ```text
//! let g[i] = list_push(g[i], f())       let t = f()
//!                                       $let_go("g", [i], "list_push", t)
//!                                       let g[i] = list_push(g[i], t)
//! ```
//!
//! `$let_go` looks at the variable and the operands, and has the session let go if the last line cannot fail.

use std::mem;

use super::expression::text;
use crate::ir::{BinaryOperator, Callee, Expression, Function, Literal, PathStep, Pattern, Span, Statement, Variable};

/// Rewrites a step whose first statement is such an update.
pub fn allow(step: &mut Function) {
    let (variable, path, value, span) = match &mut step.body[0] {
        Statement::Let(Pattern::Bind(variable), value, span) => (*variable, &mut [][..], value, *span),
        Statement::Update(variable, path, value, span) => (*variable, &mut path[..], value, *span),
        _ => return,
    };
    let mut early = Early { variables: &mut step.variables, statements: Vec::new(), span };
    let update = match update_of(value) {
        Some((host, part, others)) if spells(part, variable, path) => {
            [text(&host)].into_iter().chain(others.into_iter().map(|other| early.evaluate(other))).collect()
        }
        _ => Vec::new(),
    };
    if update.is_empty() && path.is_empty() {
        return;
    }
    let keys = path.iter_mut().map(|step| match step {
        PathStep::Index(key) if update.is_empty() => early.evaluate(key),
        PathStep::Index(key) => key.clone(),
        PathStep::Member(name) => text(name),
    });
    let keys = Expression::List(keys.collect());
    if update.is_empty() {
        early.evaluate(value);
    }
    let arguments = [vec![text(&early.variables[variable as usize]), keys], update].concat();
    early.statements.push(Statement::Evaluate(Expression::Call(Callee::Host("$let_go".to_owned()), arguments, span)));
    step.body.splice(..0, early.statements);
}

/// Operands that are evaluated ahead of their statement.
struct Early<'a> {
    variables: &'a mut Vec<String>,
    statements: Vec<Statement>,
    span: Span,
}

impl Early<'_> {
    /// Leaves a new variable in the operand's place, and gives that variable.
    fn evaluate(&mut self, operand: &mut Expression) -> Expression {
        let temporary = self.variables.len() as Variable;
        self.variables.push(String::new());
        let value = mem::replace(operand, Expression::Variable(temporary, self.span));
        self.statements.push(Statement::Let(Pattern::Bind(temporary), value, self.span));
        operand.clone()
    }
}

/// For a host's call or a run of `+`: the host, the first operand and the others.
fn update_of(value: &mut Expression) -> Option<(String, &Expression, Vec<&mut Expression>)> {
    if let Expression::Call(Callee::Host(host), arguments, _) = value {
        let (first, others) = arguments.split_first_mut()?;
        return Some((host.clone(), first, others.iter_mut().collect()));
    }
    let (mut first, mut others) = (value, Vec::new());
    while let Expression::Binary(BinaryOperator::Add, left, right, _) = first {
        others.push(&mut **right);
        first = left;
    }
    others.reverse();
    (!others.is_empty()).then(|| ("$add".to_owned(), &*first, others))
}

/// Whether the expression reads just this path from the variable, by keys that no call can change.
fn spells(expression: &Expression, variable: Variable, path: &[PathStep]) -> bool {
    let (whole, is_same_key) = match (expression, path.last()) {
        (Expression::Variable(read, _), None) => return *read == variable,
        (Expression::Member(whole, name, _), Some(PathStep::Member(step))) => (whole, name == step),
        (Expression::Index(whole, key, _), Some(PathStep::Index(step))) => match (&**key, step) {
            (Expression::Variable(key, _), Expression::Variable(step, _)) => (whole, key == step),
            (Expression::Literal(Literal::Int(_) | Literal::Text(_)), _) => (whole, **key == *step),
            _ => return false,
        },
        _ => return false,
    };
    is_same_key && spells(whole, variable, &path[..path.len() - 1])
}
