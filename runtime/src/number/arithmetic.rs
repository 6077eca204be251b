//! The five arithmetic operators, at the lowest level of the tower that holds both operands.

use num_bigint::{BigInt, Sign};
use num_complex::Complex64;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{CheckedRem, Num, PrimInt, ToPrimitive, Zero};

use super::{Number, fraction, long};
use crate::error::{Result, fail};
use crate::value::Value;

/// The size of the largest exact number: about twenty million digits.
pub const MAX_BITS: u64 = 1 << 26;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Arithmetic::Add => "+",
            Arithmetic::Subtract => "-",
            Arithmetic::Multiply => "*",
            Arithmetic::Divide => "/",
            Arithmetic::Remainder => "%",
        }
    }

    /// The result, if it is whole and fits the same type.
    #[inline]
    pub fn on_ints<N: PrimInt + CheckedRem>(self, left: N, right: N) -> Option<N> {
        match self {
            Arithmetic::Add => left.checked_add(&right),
            Arithmetic::Subtract => left.checked_sub(&right),
            Arithmetic::Multiply => left.checked_mul(&right),
            Arithmetic::Divide => left.checked_div(&right).filter(|&quotient| quotient * right == left),
            Arithmetic::Remainder => left.checked_rem(&right),
        }
    }

    /// For the levels whose own operators mean just what ours do.
    #[inline]
    pub fn on<N: Num>(self, left: N, right: N) -> N {
        match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide => left / right,
            Arithmetic::Remainder => left % right,
        }
    }

    pub fn apply(self, left: &Value, right: &Value) -> Result<Value> {
        let (Some(a), Some(b)) = (Number::of(left), Number::of(right)) else {
            fail!("`{}` needs numbers, but got {} and {}", self.symbol(), left.describe(), right.describe());
        };
        match (a, b) {
            (Number::Complex(_), _) | (_, Number::Complex(_)) => self.on_complex(a.to_complex(), b.to_complex()),
            (Number::Float(_), _) | (_, Number::Float(_)) => Ok(self.on(a.to_complex().re, b.to_complex().re).into()),
            (_, Number::Int(0)) if matches!(self, Arithmetic::Divide | Arithmetic::Remainder) => {
                fail!("division by zero")
            }
            (Number::Int(a), Number::Int(b)) if let Some(result) = self.on_ints(a, b) => Ok(result.into()),
            (Number::Int(a), Number::Int(b)) if self == Arithmetic::Divide => Ok(small_fraction(a, b)),
            _ if let Some(result) = self.on_double_words(a, b) => Ok(result),
            _ if let Some(result) = self.on_small_fractions(a, b) => Ok(result),
            _ => self.on_exact(a, b),
        }
    }

    /// For integers just past 64 bits, as in hashing and modular products.
    fn on_double_words(self, left: Number<'_>, right: Number<'_>) -> Option<Value> {
        let double = |number| match number {
            Number::Int(integer) => Some(integer.into()),
            Number::Big(big) => big.to_i128(),
            _ => None,
        };
        let result = self.on_ints(double(left)?, double(right)?)?;
        Some(i64::try_from(result).map_or_else(|_| BigInt::from(result).into(), Value::from))
    }

    /// In machine words, if they are enough.
    fn on_small_fractions(self, left: Number<'_>, right: Number<'_>) -> Option<Value> {
        let parts = |number| match number {
            Number::Int(integer) => Some((integer, 1)),
            Number::Rational(rational) => rational.numer().to_i64().zip(rational.denom().to_i64()),
            _ => None,
        };
        let ((a, b), (c, d)) = (parts(left)?, parts(right)?);
        Some(match self {
            Arithmetic::Multiply => small_fraction(a.checked_mul(c)?, b.checked_mul(d)?),
            Arithmetic::Divide => small_fraction(a.checked_mul(d)?, b.checked_mul(c)?),
            _ => small_fraction(self.on_ints(a.checked_mul(d)?, c.checked_mul(b)?)?, b.checked_mul(d)?),
        })
    }

    fn on_complex(self, left: Complex64, right: Complex64) -> Result<Value> {
        if self == Arithmetic::Remainder {
            fail!("`%` needs real numbers, but got a complex one");
        }
        Ok(self.on(left, right).into())
    }

    fn on_exact(self, left: Number<'_>, right: Number<'_>) -> Result<Value> {
        if bits(left) + bits(right) > MAX_BITS {
            fail!("this number would need more than {MAX_BITS} bits");
        }
        if let (Some(a), Some(b)) = (left.to_big(), right.to_big()) {
            return self.on_bigs(&a, &b);
        }
        let (left, right) = left.to_rational().zip(right.to_rational()).expect("floats are dealt with");
        self.on_fractions(&left, &right).map(Value::from)
    }

    fn on_fractions(self, left: &BigRational, right: &BigRational) -> Result<BigRational> {
        match self {
            Arithmetic::Add => fraction::sum(left, right),
            Arithmetic::Subtract => fraction::sum(left, &-right),
            Arithmetic::Multiply => fraction::product(left, right),
            Arithmetic::Divide => fraction::product(left, &right.recip()),
            Arithmetic::Remainder => fraction::remainder(left, right),
        }
    }

    /// Works on references, since copying a large operand costs as much as adding to it.
    fn on_bigs(self, left: &BigInt, right: &BigInt) -> Result<Value> {
        Ok(match self {
            Arithmetic::Add => (left + right).into(),
            Arithmetic::Subtract => (left - right).into(),
            Arithmetic::Multiply => long::multiply(left, right)?.into(),
            Arithmetic::Remainder => long::divide(left, right)?.1.into(),
            Arithmetic::Divide => match long::divide(left, right)? {
                (quotient, remainder) if remainder.is_zero() => quotient.into(),
                _ => fraction::reduced(left, right)?.into(),
            },
        })
    }
}

/// `floor(left / right)`, if it is an `Int`.
#[inline]
pub fn floor_quotient(left: i64, right: i64) -> Option<i64> {
    left.checked_div(right).map(|_| Integer::div_floor(&left, &right))
}

/// Reduces in machine words, which is many times quicker than in big integers.
fn small_fraction(numerator: i64, denominator: i64) -> Value {
    let (top, bottom) = (numerator.unsigned_abs(), denominator.unsigned_abs());
    let common = top.gcd(&bottom);
    let sign = if (numerator < 0) == (denominator < 0) { Sign::Plus } else { Sign::Minus };
    BigRational::new_raw(BigInt::from_biguint(sign, (top / common).into()), (bottom / common).into()).into()
}

fn bits(exact: Number<'_>) -> u64 {
    match exact {
        Number::Big(big) => big.bits(),
        Number::Rational(rational) => rational.numer().bits() + rational.denom().bits(),
        _ => 64,
    }
}

pub fn negate(value: &Value) -> Result<Value> {
    Ok(match Number::of(value) {
        Some(Number::Int(integer)) => {
            integer.checked_neg().map_or_else(|| (-BigInt::from(integer)).into(), Value::from)
        }
        Some(Number::Big(big)) => (-big).into(),
        Some(Number::Rational(rational)) => (-rational).into(),
        Some(Number::Float(float)) => (-float).into(),
        Some(Number::Complex(complex)) => (-complex).into(),
        None => fail!("`-` needs a number, but got {}", value.describe()),
    })
}
