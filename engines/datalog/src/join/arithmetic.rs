//! Comparisons and calculations. Each step leaves selected the matches that pass it.

use std::cmp::Ordering;

use super::batch::Batch;
use super::run::{Faults, Runner};
use crate::constant::Constants;
use crate::{Comparator, Comparison, Constant, Expression, Fault, Label, Operator, Term, Value, Variable};

impl Runner<'_> {
    pub fn test(&mut self, comparison: &Comparison, batch: &Batch) -> Faults {
        let Comparison { left, comparator, right, label } = comparison;
        let (constants, selection) = (self.join.constants, &mut self.scratch.selection);
        let mut faults = Faults::new();
        let positions = 0..batch.len;
        match (left.term().zip(right.term()), comparator) {
            (Some((left, right)), Comparator::Equal | Comparator::NotEqual) => {
                let (left, right, wanted) =
                    (reader(left, batch), reader(right, batch), comparator.accepts(Ordering::Equal));
                selection.set(positions.map(|row| (left(row) == right(row)) == wanted));
            }
            (Some((left, right)), _) => {
                let (left, right) = (reader(left, batch), reader(right, batch));
                selection.set(positions.map(|row| {
                    let order = constants.rank(left(row), right(row));
                    order.map_err(|fault| faults.push((row, fault, *label))).is_ok_and(|it| comparator.accepts(it))
                }));
            }
            (None, _) => selection.set(positions.map(|row| {
                let side = |side| evaluate(side, *comparator, batch, row, constants);
                let ordering = side(left).and_then(|left| Ok(left.cmp(&side(right)?)));
                ordering.map_err(|fault| faults.push((row, fault, *label))).is_ok_and(|order| comparator.accepts(order))
            })),
        }
        faults
    }

    pub fn assign(&mut self, target: Variable, value: &Expression, label: Label, batch: &mut Batch) -> Faults {
        let (constants, mut faults) = (self.join.constants, Faults::new());
        let mut column = std::mem::take(&mut batch[target]);
        column.clear();
        if let Some(term) = value.term() {
            column.extend((0..batch.len).map(reader(term, batch)));
            self.scratch.selection.set((0..batch.len).map(|_| true));
        } else {
            self.scratch.selection.set((0..batch.len).map(|row| {
                let result = calculate(value, batch, row, constants).map_err(|fault| faults.push((row, fault, label)));
                column.push(constants.integer(result.unwrap_or(0)));
                result.is_ok()
            }));
        }
        batch[target] = column;
        faults
    }
}

/// Reads a term's value in any match of the batch.
#[inline]
fn reader(term: Term, batch: &Batch) -> impl Fn(usize) -> Value {
    let column = term.variable().map_or(&[][..], |variable| &batch[variable]);
    move |row| term.constant().unwrap_or_else(|| column[row])
}

/// One side of a comparison that has a calculation in it, and so an integer.
fn evaluate<'a>(
    expression: &Expression,
    comparator: Comparator,
    batch: &Batch,
    row: usize,
    constants: &'a Constants,
) -> Result<Constant<'a>, Fault> {
    let ranks = !matches!(comparator, Comparator::Equal | Comparator::NotEqual);
    match expression.term().map(|term| reader(term, batch)(row)) {
        Some(value) if ranks && value.is_text() => Err(Fault::Unranked(value)),
        Some(value) => Ok(constants.get(value)),
        None => calculate(expression, batch, row, constants).map(Constant::Integer),
    }
}

fn calculate(expression: &Expression, batch: &Batch, row: usize, constants: &Constants) -> Result<i64, Fault> {
    match expression {
        Expression::Term(term) => integer(reader(*term, batch)(row), constants),
        Expression::Binary(left, operator, right) => {
            operator.apply(calculate(left, batch, row, constants)?, calculate(right, batch, row, constants)?)
        }
    }
}

#[inline]
pub(super) fn integer(value: Value, constants: &Constants) -> Result<i64, Fault> {
    match constants.get(value) {
        Constant::Integer(integer) => Ok(integer),
        Constant::Text(_) => Err(Fault::NotAnInteger(value)),
    }
}

impl Operator {
    fn apply(self, left: i64, right: i64) -> Result<i64, Fault> {
        let result = match self {
            Operator::Divide | Operator::Remainder if right == 0 => return Err(Fault::DivisionByZero),
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right),
            Operator::Remainder => Some(left.wrapping_rem(right)),
        };
        result.ok_or(Fault::Overflow)
    }
}

impl Comparator {
    #[inline]
    fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Comparator::Equal => ordering.is_eq(),
            Comparator::NotEqual => ordering.is_ne(),
            Comparator::Less => ordering.is_lt(),
            Comparator::LessOrEqual => ordering.is_le(),
            Comparator::Greater => ordering.is_gt(),
            Comparator::GreaterOrEqual => ordering.is_ge(),
        }
    }
}
