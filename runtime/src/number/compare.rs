//! Comparison by exact value across kinds: no operand is rounded first.

use std::cmp::Ordering;

use num_rational::BigRational;

use super::{Number, fraction};
use crate::value::Value;

/// Every integer up to this size is a float too.
const MAX_EXACT_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;

/// `None` if either is NaN or complex.
pub fn real_order(left: Number<'_>, right: Number<'_>) -> Option<Ordering> {
    match (left, right) {
        (Number::Int(a), Number::Int(b)) => Some(a.cmp(&b)),
        (Number::Float(a), Number::Float(b)) => a.partial_cmp(&b),
        (Number::Complex(_), _) | (_, Number::Complex(_)) => None,
        (Number::Float(_), _) => real_order(right, left).map(Ordering::reverse),
        (Number::Int(a), Number::Float(b)) if a.unsigned_abs() <= MAX_EXACT_FLOAT => (a as f64).partial_cmp(&b),
        (_, Number::Float(b)) if !b.is_finite() => 0.0.partial_cmp(&b),
        (_, Number::Float(b)) => Some(fraction::order(&*left.to_rational()?, &BigRational::from_float(b)?)),
        _ => match (left.to_big(), right.to_big()) {
            (Some(a), Some(b)) => Some(a.cmp(&b)),
            _ => Some(fraction::order(&*left.to_rational()?, &*right.to_rational()?)),
        },
    }
}

#[inline]
pub fn is_nan(value: &Value) -> bool {
    match Number::of(value) {
        Some(Number::Float(float)) => float.is_nan(),
        Some(Number::Complex(complex)) => complex.is_nan(),
        _ => false,
    }
}

/// Real numbers ascending, then NaN, then complex numbers by their parts.
pub fn total_order(left: &Value, right: &Value) -> Ordering {
    let (Some(a), Some(b)) = (Number::of(left), Number::of(right)) else {
        unreachable!("both have the rank of numbers")
    };
    match (a, b) {
        (Number::Complex(a), Number::Complex(b)) => {
            total_order(&a.re.into(), &b.re.into()).then_with(|| total_order(&a.im.into(), &b.im.into()))
        }
        (Number::Complex(_), _) => Ordering::Greater,
        (_, Number::Complex(_)) => Ordering::Less,
        _ => real_order(a, b).unwrap_or_else(|| is_nan(left).cmp(&is_nan(right))),
    }
}

/// A word that equal numbers share. An `Int`'s is its payload.
pub fn hash_bits(value: &Value) -> u64 {
    let of_float = |float: f64| match float as i64 {
        whole if whole as f64 == float => whole as u64,
        _ if float.is_nan() => 0,
        _ => float.to_bits(),
    };
    let exactly_float = |number| {
        let float = Number::to_float(number)?;
        (real_order(number, Number::Float(float)) == Some(Ordering::Equal)).then_some(float)
    };
    let folded =
        |big: &num_bigint::BigInt| big.iter_u64_digits().fold(0, |word: u64, digit| word.rotate_left(7) ^ digit);
    match Number::of(value) {
        Some(Number::Int(integer)) => integer as u64,
        Some(Number::Complex(complex)) => of_float(complex.re) ^ of_float(complex.im).rotate_left(32),
        Some(Number::Float(float)) => of_float(float),
        Some(number) if let Some(float) = exactly_float(number) => of_float(float),
        Some(Number::Big(big)) => folded(big),
        Some(Number::Rational(rational)) => folded(rational.numer()) ^ folded(rational.denom()).rotate_left(32),
        None => 0,
    }
}
