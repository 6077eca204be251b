//! The oracle: every rule tried on every combination of facts, in written order, until nothing changes.

use std::collections::{HashMap, HashSet};

use pat_datalog::*;

pub type Model = HashMap<Predicate, HashSet<Vec<Value>>>;
pub type Bindings = HashMap<Variable, Value>;

/// `strata` are lowest first, and each literal is written after those that bind what it needs.
pub fn model(database: &mut Database, facts: &[(Predicate, Vec<Value>)], strata: &[Vec<Rule>]) -> Model {
    let mut model = Model::new();
    for (predicate, values) in facts {
        model.entry(*predicate).or_default().insert(values.clone());
    }
    for rules in strata {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for Rule { head, body } in rules {
                for bindings in matches(database, &model, body, Bindings::new()) {
                    let values = head.terms.iter().map(|&term| value(term, &bindings).unwrap()).collect();
                    changed |= model.entry(head.predicate).or_default().insert(values);
                }
            }
        }
    }
    model
}

pub fn value(term: Term, bindings: &Bindings) -> Option<Value> {
    term.constant().or_else(|| bindings.get(&term.variable()?).copied())
}

pub fn unify(terms: &[Term], values: &[Value], bindings: &Bindings) -> Option<Bindings> {
    if terms.iter().zip(values).any(|(&term, &found)| value(term, bindings).is_some_and(|known| known != found)) {
        return None;
    }
    let mut bindings = bindings.clone();
    let mut pairs = terms.iter().zip(values).filter_map(|(term, &value)| Some((term.variable()?, value)));
    pairs.all(|(variable, value)| *bindings.entry(variable).or_insert(value) == value).then_some(bindings)
}

pub fn matches(database: &mut Database, model: &Model, body: &[Literal], start: Bindings) -> Vec<Bindings> {
    body.iter()
        .fold(vec![start], |all, literal| all.iter().flat_map(|one| extend(database, model, literal, one)).collect())
}

fn extend(database: &mut Database, model: &Model, literal: &Literal, bindings: &Bindings) -> Vec<Bindings> {
    let fitting = |atom: &Atom| -> Vec<_> {
        model.get(&atom.predicate).into_iter().flatten().filter_map(|row| unify(&atom.terms, row, bindings)).collect()
    };
    let extended = match literal {
        Literal::Positive(atom) => return fitting(atom),
        Literal::Negative(atom) => fitting(atom).is_empty().then(|| bindings.clone()),
        Literal::Comparison(Comparison {
            left: Expression::Term(left), comparator: Comparator::Equal, right, ..
        }) => unify(&[*left], &[evaluate(database, right, bindings)], bindings),
        Literal::Comparison(Comparison { left, comparator, right, .. }) => {
            let [left, right] =
                [left, right].map(|side| evaluate(database, side, bindings)).map(|v| database.constant(v));
            let holds = [left == right, left != right, left < right, left <= right, left > right, left >= right];
            holds[*comparator as usize].then(|| bindings.clone())
        }
        Literal::Aggregate(Aggregate { result, function, body, .. }) => {
            let inner = matches(database, model, body, bindings.clone());
            let mut values =
                |operand| inner.iter().map(|one| evaluate(database, operand, one)).collect::<Vec<_>>().into_iter();
            let total = match function {
                Function::Count => Some(database.intern(Constant::Integer(inner.len() as i64))),
                Function::Sum(operand) => {
                    let sum = values(operand).map(|value| integer(database, value)).sum();
                    Some(database.intern(Constant::Integer(sum)))
                }
                Function::Min(operand) => values(operand).min_by_key(|&value| database.constant(value)),
                Function::Max(operand) => values(operand).max_by_key(|&value| database.constant(value)),
            };
            total.and_then(|total| unify(&[*result], &[total], bindings))
        }
    };
    extended.into_iter().collect()
}

fn evaluate(database: &mut Database, expression: &Expression, bindings: &Bindings) -> Value {
    let (left, operator, right) = match expression {
        Expression::Term(term) => return value(*term, bindings).unwrap(),
        Expression::Binary(left, operator, right) => (left, operator, right),
    };
    let [left, right] = [left, right].map(|side| evaluate(database, side, bindings)).map(|v| integer(database, v));
    database.intern(Constant::Integer(match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::Remainder => left % right,
    }))
}

fn integer(database: &Database, value: Value) -> i64 {
    let Constant::Integer(integer) = database.constant(value) else { panic!("arithmetic on text") };
    integer
}
