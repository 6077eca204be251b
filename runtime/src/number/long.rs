//! Arithmetic on long integers that a budget can stop.
//!
//! One operation on numbers of millions of digits takes seconds, and `num_bigint` cannot be interrupted. So in a child
//! world each is split into pieces that take a few milliseconds, with a look at the budget before each. Anywhere else
//! it goes to `num_bigint` whole.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::{Pow, Signed};

use crate::budget;
use crate::error::Result;

/// The size of the operands of one piece.
const PIECE_BITS: u64 = if cfg!(test) { 1 << 9 } else { 1 << 17 };
/// A gcd takes a pass over its operands for each of their bits.
const GCD_PIECE_BITS: u64 = PIECE_BITS / 8;

/// Whether to multiply or divide numbers of these sizes in one go.
fn is_one_piece(left_bits: u64, right_bits: u64) -> Result<bool> {
    budget::check().map(|()| !budget::applies() || left_bits.saturating_mul(right_bits) <= PIECE_BITS * PIECE_BITS)
}

/// Whether the gcd of numbers of up to this size may be found in one go.
pub fn is_short(bits: u64) -> bool {
    bits <= GCD_PIECE_BITS || !budget::applies()
}

/// `(high, low)`, where `number` is `(high << at) + low`.
fn split(number: &BigInt, at: u64) -> (BigInt, BigInt) {
    let high = number >> at;
    let low = number - (&high << at);
    (high, low)
}

/// By Karatsuba's method.
pub fn multiply(left: &BigInt, right: &BigInt) -> Result<BigInt> {
    if is_one_piece(left.bits(), right.bits())? {
        return Ok(left * right);
    }
    let (longer, shorter) = if left.bits() >= right.bits() { (left, right) } else { (right, left) };
    let half = longer.bits() / 2;
    let (a, b) = split(longer, half);
    if shorter.bits() <= half {
        return Ok((multiply(&a, shorter)? << half) + multiply(&b, shorter)?);
    }
    let (c, d) = split(shorter, half);
    let (high, low) = (multiply(&a, &c)?, multiply(&b, &d)?);
    let middle = multiply(&(a + b), &(c + d))? - &high - &low;
    Ok((((high << half) + middle) << half) + low)
}

/// The truncated quotient and its remainder. The divisor is not 0.
pub fn divide(dividend: &BigInt, divisor: &BigInt) -> Result<(BigInt, BigInt)> {
    let quotient_bits = dividend.bits().saturating_sub(divisor.bits());
    if is_one_piece(quotient_bits, divisor.bits())? {
        return Ok(dividend.div_rem(divisor));
    }
    if dividend.is_negative() || divisor.is_negative() {
        let (quotient, remainder) = divide(&dividend.abs(), &divisor.abs())?;
        let signed = |sign: Sign, size: BigInt| if sign == Sign::Minus { -size } else { size };
        return Ok((signed(dividend.sign() * divisor.sign(), quotient), signed(dividend.sign(), remainder)));
    }
    if 2 * quotient_bits > divisor.bits() {
        let half = quotient_bits / 2;
        let (high, low) = split(dividend, half);
        let (upper, carried) = divide(&high, divisor)?;
        let (lower, remainder) = divide(&((carried << half) + low), divisor)?;
        return Ok(((upper << half) + lower, remainder));
    }
    // The leading bits alone give a short quotient, or one more than it.
    let dropped = divisor.bits() - quotient_bits - 64;
    let (estimate, _) = divide(&(dividend >> dropped), &(divisor >> dropped))?;
    let remainder = dividend - multiply(&estimate, divisor)?;
    Ok(if remainder.is_negative() { (estimate - 1, remainder + divisor) } else { (estimate, remainder) })
}

pub fn quotient(dividend: &BigInt, divisor: &BigInt) -> Result<BigInt> {
    divide(dividend, divisor).map(|(quotient, _)| quotient)
}

pub fn power(base: &BigInt, exponent: u32) -> Result<BigInt> {
    let bits = base.bits().saturating_mul(exponent.into());
    if is_one_piece(bits, bits)? {
        return Ok(Pow::pow(base, exponent));
    }
    let root = power(base, exponent / 2)?;
    let square = multiply(&root, &root)?;
    if exponent.is_odd() { multiply(&square, base) } else { Ok(square) }
}

/// Rounded down, by Newton's method from the root of the upper half. The number is not negative.
pub fn square_root(number: &BigInt) -> Result<BigInt> {
    if is_one_piece(number.bits(), number.bits())? {
        return Ok(number.sqrt());
    }
    let quarter = number.bits() / 4;
    let mut root: BigInt = (square_root(&(number >> (2 * quarter)))? + 1) << quarter;
    loop {
        let better = (quotient(number, &root)? + &root) >> 1;
        if better >= root {
            return Ok(root);
        }
        root = better;
    }
}

/// In decimal.
pub fn digits(number: &BigInt) -> Result<String> {
    if is_one_piece(number.bits(), number.bits())? {
        return Ok(number.to_string());
    }
    // A decimal digit takes less than 4 bits, and so the upper part is not 0.
    let count = (number.bits() / 7) as u32;
    let (upper, lower) = divide(number, &power(&BigInt::from(10), count)?)?;
    let lower = digits(&lower.abs())?;
    Ok([digits(&upper)?, "0".repeat(count as usize - lower.len()), lower].concat())
}

#[cfg(test)]
mod tests {
    use num_rational::BigRational;
    use num_traits::Zero;

    use super::*;
    use crate::budget::Alarm;
    use crate::number::fraction;

    /// Long runs of ones and zeros bring out the carries and the estimates that are too high.
    fn random(source: &mut fastrand::Rng) -> BigInt {
        let (length, style) = (source.usize(1..700), source.u8(..3));
        let mut byte = |_| if style == 0 || source.u8(..50) == 0 { source.u8(..) } else { (style - 1) * 0xff };
        let bytes = Vec::from_iter((0..length).map(&mut byte));
        BigInt::from_bytes_le(if source.bool() { Sign::Plus } else { Sign::Minus }, &bytes)
    }

    #[test]
    fn pieces_agree_with_the_whole() {
        let mut source = fastrand::Rng::with_seed(5);
        budget::within(&Alarm::default(), None, || {
            for round in 0..300_u32 {
                let (a, b) = (random(&mut source), random(&mut source));
                assert_eq!(multiply(&a, &b).unwrap(), &a * &b);
                assert_eq!(digits(&a).unwrap(), a.to_string());
                assert_eq!(square_root(&a.abs()).unwrap(), a.abs().sqrt());
                assert_eq!(power(&a, round % 6).unwrap(), Pow::pow(&a, round % 6));
                for dividend in [a.clone(), &a * &b, &a * &b - 1].iter().filter(|_| !b.is_zero()) {
                    assert_eq!(divide(dividend, &b).unwrap(), dividend.div_rem(&b));
                }
                if round % 10 == 0 && !b.is_zero() {
                    let whole = BigRational::new(&a * 6, &b * 15).into_raw();
                    assert_eq!(fraction::reduced(&(a * 6), &(b * 15)).unwrap().into_raw(), whole);
                }
            }
        });
    }
}
