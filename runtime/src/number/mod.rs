//! The numeric tower: integer, rational, float, complex.
//!
//! A number is always in its simplest form: an integer that fits 64 bits is an `Int`, a whole rational is an integer,
//! and a complex number on the real line is a float.

mod arithmetic;
mod bitwise;
mod compare;
pub(crate) mod fraction;
pub(crate) mod long;

use std::borrow::Cow;
use std::fmt;

use num_bigint::BigInt;
use num_complex::Complex64;
use num_rational::BigRational;
use num_traits::ToPrimitive;

pub use arithmetic::{Arithmetic, MAX_BITS, floor_quotient, negate};
pub use bitwise::Bitwise;
pub use compare::{hash_bits, is_nan, real_order, total_order};

use crate::value::{Tag, Value};

/// A number that does not fit a value's payload.
pub enum Wide {
    Big(BigInt),
    Rational(BigRational),
    Complex(Complex64),
}

impl Wide {
    pub fn type_name(&self) -> &'static str {
        match self {
            Wide::Big(_) => "bigint",
            Wide::Rational(_) => "rational",
            Wide::Complex(_) => "complex",
        }
    }
}

/// A view of any numeric value.
#[derive(Clone, Copy)]
pub enum Number<'a> {
    Int(i64),
    Big(&'a BigInt),
    Rational(&'a BigRational),
    Float(f64),
    Complex(Complex64),
}

impl<'a> Number<'a> {
    #[inline]
    pub fn of(value: &'a Value) -> Option<Number<'a>> {
        match value.tag() {
            Tag::Int => value.as_int().map(Number::Int),
            Tag::Float => value.as_float().map(Number::Float),
            _ => value.as_wide().map(|wide| match wide {
                Wide::Big(big) => Number::Big(big),
                Wide::Rational(rational) => Number::Rational(rational),
                Wide::Complex(complex) => Number::Complex(*complex),
            }),
        }
    }

    /// Only for an integer.
    pub fn to_big(self) -> Option<Cow<'a, BigInt>> {
        match self {
            Number::Int(integer) => Some(Cow::Owned(integer.into())),
            Number::Big(big) => Some(Cow::Borrowed(big)),
            _ => None,
        }
    }

    /// Only for an exact number.
    pub fn to_rational(self) -> Option<Cow<'a, BigRational>> {
        match self {
            Number::Rational(rational) => Some(Cow::Borrowed(rational)),
            _ => self.to_big().map(|big| Cow::Owned(big.into_owned().into())),
        }
    }

    /// The nearest float, for any real number.
    pub fn to_float(self) -> Option<f64> {
        match self {
            Number::Int(integer) => Some(integer as f64),
            Number::Big(big) => big.to_f64(),
            Number::Rational(rational) => {
                // Both parts are then exact as floats, so their quotient is the nearest.
                let small = |part: &BigInt| part.to_i32().map(f64::from);
                let parts = small(rational.numer()).zip(small(rational.denom()));
                parts.map(|(above, below)| above / below).or_else(|| rational.to_f64())
            }
            Number::Float(float) => Some(float),
            Number::Complex(_) => None,
        }
    }

    pub fn to_complex(self) -> Complex64 {
        match self {
            Number::Complex(complex) => complex,
            real => real.to_float().unwrap_or(f64::NAN).into(),
        }
    }

    /// As an index or count: truncated, and held at `usize::MAX`. Only for a real number from 0 up.
    pub fn to_index(self) -> Option<usize> {
        let index = match self {
            Number::Int(integer) if integer >= 0 => integer.to_usize(),
            Number::Rational(rational) if self.to_float()?.is_sign_positive() => rational.to_integer().to_usize(),
            Number::Big(_) | Number::Float(_) => self.to_float().filter(|&float| float >= 0.0)?.to_usize(),
            _ => return None,
        };
        Some(index.unwrap_or(usize::MAX))
    }
}

impl From<BigInt> for Value {
    fn from(big: BigInt) -> Value {
        big.to_i64().map_or_else(|| Value::wide(Wide::Big(big)), Value::from)
    }
}

impl From<BigRational> for Value {
    fn from(rational: BigRational) -> Value {
        if rational.is_integer() { rational.into_raw().0.into() } else { Value::wide(Wide::Rational(rational)) }
    }
}

impl From<Complex64> for Value {
    fn from(complex: Complex64) -> Value {
        if complex.im == 0.0 { complex.re.into() } else { Value::wide(Wide::Complex(complex)) }
    }
}

impl fmt::Display for Number<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // There are none once a child world must stop.
        let digits = |big| long::digits(big).unwrap_or_default();
        match *self {
            Number::Int(integer) => write!(out, "{integer}"),
            Number::Big(big) => out.write_str(&digits(big)),
            Number::Rational(rational) => write!(out, "{}/{}", digits(rational.numer()), digits(rational.denom())),
            // Adding 0 turns -0 into 0, since a whole float prints as that integer.
            Number::Float(float) => write!(out, "{}", float + 0.0),
            Number::Complex(Complex64 { re, im }) => {
                write!(out, "{}{}{}i", Number::Float(re), if im < 0.0 { '-' } else { '+' }, im.abs())
            }
        }
    }
}
