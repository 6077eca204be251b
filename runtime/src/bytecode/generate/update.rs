//! `let v[i].name = value`: fetches each container on the path, then stores each back into the one before.

use pat_compiler::ir::{Expression, Literal, PathStep, Span, Variable};

use super::{Generator, Operand, Register};

impl Generator<'_> {
    pub(super) fn update(&mut self, variable: Variable, path: &[PathStep], value: &Expression, span: Span) {
        let key = |step: &PathStep| match step {
            PathStep::Index(index) => self.value(index),
            PathStep::Member(name) => self.text(name),
        };
        let keys: Vec<Operand> = path.iter().map(key).collect();

        // In `let g[i][j] = f(g[i][j])` the containers that the value is read from are the ones to store into.
        // Fetching them once is what lets the part be updated in place.
        let mut wholes = Vec::new();
        let calls_nothing = path.iter().all(|step| !matches!(step, PathStep::Index(key) if !is_same_key(key, key)));
        let is_prefix = |whole: &&Expression| calls_nothing && spells(whole, variable, &path[..path.len() - 1]);
        if let Some(innermost) = std::iter::successors(Some(value), |outer| first_operand(outer)).find(is_prefix) {
            let containers = std::iter::successors(Some(innermost), |part| first_operand(part)).take(path.len());
            for container in Vec::from_iter(containers).into_iter().rev() {
                let fetched = self.value(container);
                self.prefetched = Some((container, fetched));
                wholes.push(fetched);
            }
        }
        let mut value = self.value(value);
        self.prefetched = None;
        if wholes.is_empty() {
            wholes.push(self.read(variable, span));
            for &key in &keys[..keys.len() - 1] {
                wholes.push(self.host_value("$index", vec![wholes[wholes.len() - 1], key], span));
            }
        }

        for (whole, key) in wholes.into_iter().zip(keys).rev() {
            self.host("$store", vec![whole, key, value], whole.index() as Register, span);
            value = whole;
        }
    }
}

/// The part of an expression that is evaluated before any other.
fn first_operand(expression: &Expression) -> Option<&Expression> {
    match expression {
        Expression::Index(first, ..) | Expression::Member(first, ..) | Expression::Binary(_, first, ..) => Some(first),
        Expression::Call(_, arguments, _) => arguments.first(),
        _ => None,
    }
}

/// Whether the expression reads just this path from the variable.
fn spells(expression: &Expression, variable: Variable, path: &[PathStep]) -> bool {
    match (expression, path.split_last()) {
        (Expression::Variable(read, _), None) => *read == variable,
        (Expression::Member(whole, name, _), Some((PathStep::Member(step), rest))) => {
            name == step && spells(whole, variable, rest)
        }
        (Expression::Index(whole, index, _), Some((PathStep::Index(step), rest))) => {
            is_same_key(index, step) && spells(whole, variable, rest)
        }
        _ => false,
    }
}

/// Whether the two are sure to have one value, if nothing is called between them.
fn is_same_key(first: &Expression, second: &Expression) -> bool {
    match (first, second) {
        (Expression::Literal(first @ (Literal::Int(_) | Literal::Text(_))), Expression::Literal(second)) => {
            first == second
        }
        (Expression::Variable(first, _), Expression::Variable(second, _)) => first == second,
        (Expression::Binary(operator, a, b, _), Expression::Binary(other, c, d, _)) => {
            operator == other && is_same_key(a, c) && is_same_key(b, d)
        }
        (Expression::Index(a, b, _), Expression::Index(c, d, _)) => is_same_key(a, c) && is_same_key(b, d),
        (Expression::Member(a, name, _), Expression::Member(b, other, _)) => name == other && is_same_key(a, b),
        _ => false,
    }
}
