//! Arithmetic on fractions, arranged so that a small operand makes for a cheap step.
//!
//! The library's own operators reduce each result with a binary GCD, which takes quadratic time even when one side is
//! small. Here common factors are cancelled first, as in Knuth's "Seminumerical Algorithms", section 4.5.1.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

/// Divides while the sizes differ, since the binary method would shed that difference a bit at a time.
fn magnitude_gcd(first: &BigUint, second: &BigUint) -> BigUint {
    let (large, small) = (first.max(second), first.min(second));
    match (large.to_u64(), small.to_u64()) {
        (Some(large), Some(small)) => large.gcd(&small).into(),
        (_, Some(0)) => large.clone(),
        (_, Some(_)) => magnitude_gcd(small, &(large % small)),
        _ => {
            let (mut large, mut small) = (small.clone(), large % small);
            while !small.is_zero() && large.bits() - small.bits() > u64::from(u64::BITS) {
                let rest = large % &small;
                (large, small) = (small, rest);
            }
            large.gcd(&small)
        }
    }
}

fn gcd(first: &BigInt, second: &BigInt) -> BigInt {
    magnitude_gcd(first.magnitude(), second.magnitude()).into()
}

/// In lowest terms. The denominator is not 0.
pub fn reduced(numerator: &BigInt, denominator: &BigInt) -> BigRational {
    let common = gcd(numerator, denominator) * denominator.signum();
    BigRational::new_raw(numerator / &common, denominator / common)
}

pub fn sum(left: &BigRational, right: &BigRational) -> BigRational {
    let shared = gcd(left.denom(), right.denom());
    let left_part = left.denom() / &shared;
    let numerator = left.numer() * (right.denom() / &shared) + right.numer() * &left_part;
    let common = gcd(&numerator, &shared);
    BigRational::new_raw(numerator / &common, left_part * (right.denom() / common))
}

pub fn product(left: &BigRational, right: &BigRational) -> BigRational {
    let (falling, rising) = (gcd(left.numer(), right.denom()), gcd(left.denom(), right.numer()));
    let numerator = (left.numer() / &falling) * (right.numer() / &rising);
    BigRational::new_raw(numerator, (left.denom() / rising) * (right.denom() / falling))
}

/// With the sign of `left`. `right` is not 0.
pub fn remainder(left: &BigRational, right: &BigRational) -> BigRational {
    let quotient = (left.numer() * right.denom()) / (left.denom() * right.numer());
    sum(left, &product(&(-quotient).into(), right))
}

/// The library's comparison recurses once for each term that the two continued fractions share.
pub fn order(left: &BigRational, right: &BigRational) -> Ordering {
    (left.numer() * right.denom()).cmp(&(right.numer() * left.denom()))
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
                (nearest(&left), left.round()),
            ];
            for (ours, theirs) in pairs {
                assert_eq!(ours.into_raw(), theirs.into_raw(), "{left} and {right}");
            }
            assert_eq!(order(&left, &right), left.cmp(&right));
        }
    }
}
