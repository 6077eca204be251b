//! Terms, atoms and conditions as PatLang values, in the forms that [`pat_compiler::ir`] lists.

use pat_compiler::ir::Span;
use pat_compiler::rules::{Aggregate, Atom, Expression, Literal, MAX_DEPTH, Term};
use pat_datalog::{Constant, MAX_LITERALS};

use super::translate::{COMPARATORS, OPERATORS};
use crate::error::{Result, fail};
use crate::hosts::FromValue;
use crate::value::{List, LogicVariable, Value};

/// Lists share their parts, so a small value can spell a vast expression.
const MAX_OPERATORS: usize = 10_000;

pub fn term(value: Value) -> Result<Term> {
    if let Some(text) = value.as_str() {
        return Ok(Term::Text(text.to_owned()));
    }
    if let Some(LogicVariable { name, quoted }) = value.as_logic_variable() {
        return Ok(Term::Variable { name: name.to_string(), quoted: *quoted });
    }
    i64::from_value(value).map(Term::Integer).or_else(|value| {
        fail!("an argument of an atom is a string, a 64-bit integer or a logic_var, not {}", value.describe())
    })
}

pub fn atom_of(predicate: &str, arguments: impl IntoIterator<Item = Value>) -> Result<Atom> {
    if predicate.is_empty() {
        fail!("a predicate needs a name");
    }
    Ok(Atom::new(predicate, arguments.into_iter().map(term).collect::<Result<_>>()?))
}

/// Reads `[predicate, arguments]`.
pub fn atom(value: &Value) -> Result<Atom> {
    match &parts(value)[..] {
        [predicate, arguments] => atom_from_parts(predicate, arguments),
        _ => fail!("an atom is [predicate, [argument, ...]], not {}", value.describe()),
    }
}

pub fn atoms(list: &List) -> Result<Vec<Atom>> {
    list.iter().map(|value| atom(&value)).collect()
}

/// Reads the conditions of a rule.
pub fn body(list: &List) -> Result<Vec<Literal>> {
    Reader { literals: 0, operators: 0 }.body(list, false)
}

pub fn from_term(term: &Term) -> Value {
    match term {
        Term::Integer(integer) => (*integer).into(),
        Term::Text(text) => text.as_str().into(),
        Term::Variable { name, quoted } => LogicVariable { name: name.as_str().into(), quoted: *quoted }.into(),
    }
}

pub fn from_atom(atom: &Atom) -> Value {
    [atom.predicate.as_str().into(), Value::from(List::from_iter(atom.terms.iter().map(from_term)))].into()
}

impl From<Constant<'_>> for Value {
    fn from(constant: Constant) -> Value {
        match constant {
            Constant::Integer(integer) => integer.into(),
            Constant::Text(text) => text.into(),
        }
    }
}

/// The elements of a list, as far as it takes to see that it is too long for any form.
fn parts(value: &Value) -> Vec<Value> {
    value.view().into_iter().flat_map(List::iter).take(5).collect()
}

fn atom_from_parts(predicate: &Value, arguments: &Value) -> Result<Atom> {
    match (predicate.as_str(), arguments.view::<List>()) {
        (Some(predicate), Some(arguments)) => atom_of(predicate, arguments.iter()),
        (None, _) => fail!("a predicate is a string, not {}", predicate.describe()),
        (_, None) => fail!("the arguments of an atom are a list, not {}", arguments.describe()),
    }
}

fn one_of(symbols: impl IntoIterator<Item = &'static str>, value: &Value) -> Option<&'static str> {
    symbols.into_iter().find(|&symbol| value.as_str() == Some(symbol))
}

/// Counts what it has read.
struct Reader {
    literals: usize,
    operators: usize,
}

impl Reader {
    fn body(&mut self, list: &List, is_inner: bool) -> Result<Vec<Literal>> {
        self.literals += list.len();
        if self.literals > MAX_LITERALS {
            fail!("a rule cannot have more than {MAX_LITERALS} conditions");
        }
        list.iter().map(|value| self.literal(&value, is_inner)).collect()
    }

    fn literal(&mut self, value: &Value, is_inner: bool) -> Result<Literal> {
        Ok(match &parts(value)[..] {
            [predicate, arguments] => Literal::Positive(atom_from_parts(predicate, arguments)?),
            [not, predicate, arguments] if not.as_str() == Some("not") => {
                Literal::Negative(atom_from_parts(predicate, arguments)?)
            }
            [symbol, left, right] if let Some(symbol) = one_of(COMPARATORS.map(|pair| pair.0), symbol) => {
                Literal::Comparison(self.expression(left, 0)?, symbol, self.expression(right, 0)?, Span::default())
            }
            [function, result, operand @ .., body]
                if let Some(function) = one_of(["count", "sum", "min", "max"], function)
                    && let Some(body) = body.view()
                    && operand.len() == usize::from(function != "count") =>
            {
                if is_inner {
                    fail!("an aggregate cannot hold another; give the inner one a rule of its own");
                }
                let operand = operand.first().map(|operand| self.expression(operand, 0)).transpose()?;
                let (result, body) = (term(result.clone())?, self.body(body, true)?);
                Literal::Aggregate(Box::new(Aggregate { result, function, operand, body, span: Span::default() }))
            }
            _ => fail!("a condition is an atom, a negation, a comparison or an aggregate, not {}", value.describe()),
        })
    }

    fn expression(&mut self, value: &Value, depth: usize) -> Result<Expression> {
        match &parts(value)[..] {
            [symbol, left, right] if let Some(symbol) = one_of(OPERATORS.map(|pair| pair.0), symbol) => {
                self.operators += 1;
                if depth == MAX_DEPTH || self.operators > MAX_OPERATORS {
                    fail!("a rule cannot have more than {MAX_OPERATORS} operators, or nest more than {MAX_DEPTH}");
                }
                let (left, right) = (self.expression(left, depth + 1)?, self.expression(right, depth + 1)?);
                Ok(Expression::Binary(left.into(), symbol, right.into()))
            }
            _ => term(value.clone()).map(Expression::Term),
        }
    }
}
