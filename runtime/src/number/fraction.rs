//! Arithmetic on fractions, arranged so that a small operand makes for a cheap step.
//!
//! The library's own operators reduce each result with a binary GCD, which takes quadratic time even when one side is
//! small. Here common factors are cancelled first, as in Knuth's "Seminumerical Algorithms", section 4.5.1.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use super::long::{self, divide, multiply, quotient};
use crate::error::Result;

/// Divides while the sizes differ, since the binary method would shed that difference a bit at a time, and while they
/// are too long for a budget to wait for it.
fn gcd(first: &BigInt, second: &BigInt) -> Result<BigInt> {
    let (large, small) = if first.magnitude() >= second.magnitude() { (first, second) } else { (second, first) };
    Ok(match (large.magnitude().to_u64(), small.magnitude().to_u64()) {
        (Some(large), Some(small)) => large.gcd(&small).into(),
        (_, Some(0)) => large.abs(),
        (_, Some(_)) => gcd(small, &(large % small))?,
        _ => {
            let (mut large, mut small) = (small.clone(), divide(large, small)?.1);
            while !small.is_zero() && (large.bits() - small.bits() > u64::BITS.into() || !long::is_short(large.bits()))
            {
                let rest = divide(&large, &small)?.1;
                (large, small) = (small, rest);
            }
            large.gcd(&small)
        }
    })
}

/// In lowest terms. The denominator is not 0.
pub fn reduced(numerator: &BigInt, denominator: &BigInt) -> Result<BigRational> {
    let common = gcd(numerator, denominator)? * denominator.signum();
    Ok(BigRational::new_raw(quotient(numerator, &common)?, quotient(denominator, &common)?))
}

pub fn sum(left: &BigRational, right: &BigRational) -> Result<BigRational> {
    let shared = gcd(left.denom(), right.denom())?;
    let (left_part, right_part) = (quotient(left.denom(), &shared)?, quotient(right.denom(), &shared)?);
    let numerator = multiply(left.numer(), &right_part)? + multiply(right.numer(), &left_part)?;
    let common = gcd(&numerator, &shared)?;
    Ok(BigRational::new_raw(quotient(&numerator, &common)?, multiply(&left_part, &quotient(right.denom(), &common)?)?))
}

pub fn product(left: &BigRational, right: &BigRational) -> Result<BigRational> {
    let (falling, rising) = (gcd(left.numer(), right.denom())?, gcd(left.denom(), right.numer())?);
    let numerator = multiply(&quotient(left.numer(), &falling)?, &quotient(right.numer(), &rising)?)?;
    let denominator = multiply(&quotient(left.denom(), &rising)?, &quotient(right.denom(), &falling)?)?;
    Ok(BigRational::new_raw(numerator, denominator))
}

/// With the sign of `left`. `right` is not 0.
pub fn remainder(left: &BigRational, right: &BigRational) -> Result<BigRational> {
    let whole = quotient(&multiply(left.numer(), right.denom())?, &multiply(left.denom(), right.numer())?)?;
    sum(left, &product(&(-whole).into(), right)?)
}

/// The library's comparison recurses once for each term that the two continued fractions share. This one gives up
/// once a child world must stop.
pub fn order(left: &BigRational, right: &BigRational) -> Ordering {
    let cross = || Ok(multiply(left.numer(), right.denom())?.cmp(&multiply(right.numer(), left.denom())?));
    Result::unwrap_or(cross(), Ordering::Equal)
}

/// The nearest integer, with halves away from 0.
pub fn nearest(fraction: &BigRational) -> BigRational {
    let (numerator, denominator) = (fraction.numer(), fraction.denom());
    ((numerator * 2_u8 + denominator * numerator.signum()) / (denominator * 2_u8)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of any size up to a few words, and often with factors that others share.
    fn integer(random: &mut fastrand::Rng) -> BigInt {
        let factors = [-1, 2, 3, 10, i64::MAX, i64::MIN, random.i64(1..)];
        (0..random.u8(..9)).map(|_| BigInt::from(factors[random.usize(..factors.len())])).product()
    }

    #[test]
    fn results_are_the_library_s_and_in_lowest_terms() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let [a, b, c, d] = [(); 4].map(|()| integer(&mut random));
            let a = a + random.i8(-1..=1);
            let (left, right) = (BigRational::new(a.clone(), b.clone()), BigRational::new(c, d));
            let pairs = [
                (reduced(&a, &b), left.clone()),
                (sum(&left, &right), &left + &right),
                (sum(&left, &-&left), BigRational::zero()),
                (product(&left, &right), &left * &right),
                (remainder(&left, &right), &left % &right),
                (Ok(nearest(&left)), left.round()),
            ];
            for (ours, theirs) in pairs {
                assert_eq!(ours.unwrap().into_raw(), theirs.into_raw(), "{left} and {right}");
            }
            assert_eq!(order(&left, &right), left.cmp(&right));
        }
    }
}
