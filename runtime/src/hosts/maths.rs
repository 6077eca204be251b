//! Hosts for roots, powers and the functions of analysis.

use num_bigint::BigInt;
use num_complex::Complex64;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{Host, host};
use crate::budget;
use crate::error::{Result, fail};
use crate::number::{MAX_BITS, Number, long};
use crate::value::Value;
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(sqrt(x), "Exact for an exact perfect square, complex for a negative number, else a float."),
    host!(pow(x, y), "Exact for an exact `x` and an integer `y`, complex if either is, else a float."),
    host!(exp(x), "e to the power `x`."),
    host!(log(x), "The natural logarithm."),
    host!(sin(x), "The sine. Angles are in radians."),
    host!(cos(x), "The cosine."),
    host!(tan(x), "The tangent."),
    host!(asin(x), "The inverse sine."),
    host!(acos(x), "The inverse cosine."),
    host!(atan(x), "The inverse tangent."),
    host!(atan2(y, x), "The angle of the point `(x, y)`, from -π to π."),
];

macro_rules! float_functions {
    ($($name:ident),*) => {$(
        fn $name(x: f64) -> f64 {
            x.$name()
        }
    )*};
}
float_functions!(exp, sin, cos, tan, asin, acos, atan);

fn atan2(y: f64, x: f64) -> f64 {
    y.atan2(x)
}

/// A positive fraction as `float * 2^exponent`, with an even exponent, even if it is beyond a float's range.
fn scaled(fraction: &BigRational) -> (f64, i64) {
    let (numerator, denominator) = (fraction.numer().abs(), fraction.denom().clone());
    let exponent = (numerator.bits() as i64 - denominator.bits() as i64) / 2 * 2;
    let near_one = BigRational::new_raw(numerator << (-exponent).max(0), denominator << exponent.max(0));
    (near_one.to_f64().unwrap_or(f64::NAN), exponent)
}

fn log(x: Value) -> Result<f64> {
    let number = Number::of(&x);
    let Some(float) = number.and_then(Number::to_float) else {
        fail!("log needs a real number for `x`, but got {}", x.describe());
    };
    let beyond_floats = number.filter(|_| !float.is_normal()).and_then(Number::to_rational);
    Ok(match beyond_floats.filter(|exact| exact.is_positive()).map(|exact| scaled(&exact)) {
        Some((near_one, exponent)) => near_one.ln() + exponent as f64 * std::f64::consts::LN_2,
        None => float.ln(),
    })
}

fn sqrt(x: Value) -> Result<Value> {
    let signed_root = |is_negative, root: f64| if is_negative { Complex64::new(0.0, root).into() } else { root.into() };
    Ok(match Number::of(&x) {
        Some(Number::Float(float)) if float < 0.0 => signed_root(true, (-float).sqrt()),
        Some(Number::Float(float)) => float.sqrt().into(),
        Some(Number::Int(integer)) => {
            let root = (integer as f64).abs().sqrt();
            let whole = root.round() as i64;
            if whole.checked_mul(whole) == Some(integer) { whole.into() } else { signed_root(integer < 0, root) }
        }
        Some(Number::Complex(complex)) => complex.sqrt().into(),
        Some(number) if let Some(exact) = number.to_rational() => exact_root(&exact)?.unwrap_or_else(|| {
            let (near_one, exponent) = scaled(&exact);
            signed_root(exact.is_negative(), near_one.sqrt() * ((exponent / 2) as f64).exp2())
        }),
        _ => fail!("sqrt needs a number, but got {}", x.describe()),
    })
}

fn exact_root(fraction: &BigRational) -> Result<Option<Value>> {
    let root = |square: &BigInt| -> Result<Option<BigInt>> {
        let root = long::square_root(&square.abs())?;
        Ok((long::multiply(&root, &root)? == *square).then_some(root))
    };
    let Some(numerator) = root(fraction.numer())? else { return Ok(None) };
    Ok(root(fraction.denom())?.map(|denominator| BigRational::new_raw(numerator, denominator).into()))
}

fn pow(world: &mut World, x: Value, y: Value) -> Result<Value> {
    let (Some(base), Some(exponent)) = (Number::of(&x), Number::of(&y)) else {
        fail!("pow needs numbers, but got {} and {}", x.describe(), y.describe());
    };
    Ok(match (base, exponent) {
        (Number::Int(base), Number::Int(exponent))
            if let Some(power) = exponent.try_into().ok().and_then(|exponent| base.checked_pow(exponent)) =>
        {
            power.into()
        }
        (Number::Complex(base), Number::Int(exponent)) if let Ok(exponent) = exponent.try_into() => {
            base.powi(exponent).into()
        }
        (Number::Complex(_), _) | (_, Number::Complex(_)) => base.to_complex().powc(exponent.to_complex()).into(),
        _ if let Some(base) = base.to_rational()
            && let Some(exponent) = exponent.to_big() =>
        {
            exact_power(world, &base, &exponent)?
        }
        _ => base.to_complex().re.powf(exponent.to_complex().re).into(),
    })
}

fn exact_power(world: &mut World, base: &BigRational, exponent: &BigInt) -> Result<Value> {
    if base.is_zero() && exponent.is_negative() {
        fail!("division by zero");
    }
    let log2 = |part: &BigInt| part.to_f64().filter(|part| part.is_finite()).map(|part| part.abs().max(1.0).log2());
    let bits: f64 = [base.numer(), base.denom()].map(|part| log2(part).unwrap_or(part.bits() as f64)).iter().sum();
    let words = (bits * exponent.to_f64().unwrap_or(f64::MAX).abs() / 64.0) as u64;
    world.spend(words)?;
    budget::ask(usize::try_from(words.saturating_mul(8)).unwrap_or(usize::MAX))?;
    let count = match exponent.magnitude().to_u32() {
        Some(count) if bits * f64::from(count) <= MAX_BITS as f64 => count,
        // Powers of 0, 1 and -1 depend only on whether the exponent is odd.
        _ if bits == 0.0 => 2 + u32::from(exponent.is_odd()),
        _ => fail!("this power would need more than {MAX_BITS} bits"),
    };
    let power = BigRational::new_raw(long::power(base.numer(), count)?, long::power(base.denom(), count)?);
    Ok(if exponent.is_negative() { power.recip() } else { power }.into())
}
