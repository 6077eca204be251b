//! Hosts that round numbers or choose between them.

use std::cmp::Ordering;

use num_rational::BigRational;

use super::operators::order;
use super::{Host, host};
use crate::error::{Result, fail};
use crate::number::{self, Arithmetic, Number, fraction, long};
use crate::value::Value;

pub const HOSTS: &[Host] = &[
    host!(floor(x), "Rounds down. All four give an integer for an exact number, and a float for a float."),
    host!(ceil(x), "Rounds up."),
    host!(round(x), "Rounds to the nearest, and halves away from 0."),
    host!(trunc(x), "Rounds towards 0."),
    host!(div(a, b), "The quotient that goes with `%`: `trunc(a / b)`."),
    host!(abs(x), "The size of `x`, of the same kind; the modulus of a complex number."),
    host!(min(a, b), "The lesser, or `a` if they are equal."),
    host!(max(a, b), "The greater, or `a` if they are equal."),
];

fn rounded(name: &str, x: Value, float: fn(f64) -> f64, exact: fn(&BigRational) -> BigRational) -> Result<Value> {
    match Number::of(&x) {
        Some(Number::Int(_) | Number::Big(_)) => Ok(x),
        Some(Number::Float(x)) => Ok(float(x).into()),
        Some(Number::Rational(x)) => {
            let (whole, rest) = long::divide(x.numer(), x.denom())?;
            Ok((whole + exact(&BigRational::new_raw(rest, x.denom().clone())).to_integer()).into())
        }
        Some(Number::Complex(_)) | None => fail!("{name} needs a real number, but got {}", x.describe()),
    }
}

pub(super) fn floor(x: Value) -> Result<Value> {
    rounded("floor", x, f64::floor, BigRational::floor)
}

fn ceil(x: Value) -> Result<Value> {
    rounded("ceil", x, f64::ceil, BigRational::ceil)
}

fn round(x: Value) -> Result<Value> {
    rounded("round", x, f64::round, fraction::nearest)
}

fn trunc(x: Value) -> Result<Value> {
    rounded("trunc", x, f64::trunc, BigRational::trunc)
}

fn div(left: Value, right: Value) -> Result<Value> {
    let (Some(a), Some(b)) = (Number::of(&left), Number::of(&right)) else {
        fail!("div needs numbers, but got {} and {}", left.describe(), right.describe());
    };
    match (a, b) {
        (Number::Int(a), Number::Int(b)) if let Some(quotient) = a.checked_div(b) => Ok(quotient.into()),
        (Number::Big(a), _) if let Some(b) = b.to_big().filter(|_| right.is_truthy()) => {
            Ok(long::divide(a, &b)?.0.into())
        }
        _ => rounded("div", Arithmetic::Divide.apply(&left, &right)?, f64::trunc, BigRational::trunc),
    }
}

fn abs(x: Value) -> Result<Value> {
    match Number::of(&x) {
        Some(Number::Float(float)) => Ok(float.abs().into()),
        Some(Number::Complex(complex)) => Ok(complex.norm().into()),
        Some(_) if x < Value::from(0_i64) => number::negate(&x),
        Some(_) => Ok(x),
        None => fail!("abs needs a number, but got {}", x.describe()),
    }
}

/// NaN wins, so that it is not lost.
fn extreme(name: &str, first: Value, second: Value, losing: Ordering) -> Result<Value> {
    let second_wins = order(name, &first, &second)?.map_or_else(|| number::is_nan(&second), |order| order == losing);
    Ok(if second_wins { second } else { first })
}

fn min(first: Value, second: Value) -> Result<Value> {
    extreme("min", first, second, Ordering::Greater)
}

fn max(first: Value, second: Value) -> Result<Value> {
    extreme("max", first, second, Ordering::Less)
}
