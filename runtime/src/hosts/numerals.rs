//! Hosts that read numbers from text and write them as text.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Pow, Signed, Zero};

use super::{Host, host};
use crate::error::{Result, fail};
use crate::number::{MAX_BITS, Number, fraction, long};
use crate::value::Value;

pub const HOSTS: &[Host] = &[
    host!(to_num(x), "A number as it is, a Bool as 0 or 1, or the integer, `n/d` or float that trimmed text spells."),
    host!(try_to_num(x), "The same, but unit where `to_num` fails."),
    host!(to_fixed(x, places), "Text with that many decimal places. Ties go to the even digit."),
];

pub(super) const MAX_PLACES: usize = 10_000;

/// Each decimal digit takes less than 10/3 bits.
const MAX_DIGITS: usize = MAX_BITS as usize / 10 * 3;

fn to_num(value: Value) -> Result<Value> {
    number_of(&value).map_or_else(|| fail!("to_num cannot read {} as a number", value.describe()), Ok)
}

fn try_to_num(value: Value) -> Option<Value> {
    number_of(&value)
}

fn number_of(value: &Value) -> Option<Value> {
    match (value.as_str(), value.as_bool()) {
        (Some(text), _) => text.parse::<i64>().ok().map(Value::from).or_else(|| parse_number(text.trim())),
        (_, Some(truth)) => Some(i64::from(truth).into()),
        _ => Number::of(value).map(|_| value.clone()),
    }
}

pub(super) fn parse_number(text: &str) -> Option<Value> {
    if let Some((numerator, denominator)) = text.split_once('/') {
        let denominator = parse_integer(denominator).filter(|denominator| !denominator.is_zero())?;
        return fraction::reduced(&parse_integer(numerator)?, &denominator).ok().map(Value::from);
    }
    if digits_of(text).is_some() {
        return parse_integer(text).map(Value::from);
    }
    // Rust also reads words such as "Nan" and "Infinity". Only the ones that `print` writes are numbers here.
    let is_numeral = text.bytes().any(|byte| byte.is_ascii_digit()) || matches!(text, "inf" | "-inf" | "NaN");
    text.parse::<f64>().ok().filter(|_| is_numeral).map(Value::from)
}

fn digits_of(integer: &str) -> Option<&[u8]> {
    let digits = integer.strip_prefix(['-', '+']).unwrap_or(integer).as_bytes();
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some(digits)
}

fn parse_integer(text: &str) -> Option<BigInt> {
    let size = parse_digits(digits_of(text).filter(|digits| digits.len() <= MAX_DIGITS)?)?;
    Some(if text.starts_with('-') { -size } else { size })
}

/// Halves long runs, since reading digit by digit takes quadratic time.
fn parse_digits(digits: &[u8]) -> Option<BigInt> {
    if digits.len() <= 4096 {
        return BigInt::parse_bytes(digits, 10);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let scale = long::power(&BigInt::from(10), low.len() as u32).ok()?;
    Some(long::multiply(&parse_digits(high)?, &scale).ok()? + parse_digits(low)?)
}

fn to_fixed(x: Value, places: usize) -> Result<String> {
    if places > MAX_PLACES {
        fail!("to_fixed cannot give more than {MAX_PLACES} places");
    }
    if let Some(float) = x.as_float() {
        return Ok(format!("{:.places$}", float + 0.0));
    }
    let Some(exact) = Number::of(&x).and_then(Number::to_rational) else {
        fail!("to_fixed needs a real number for `x`, but got {}", x.describe());
    };
    let (scaled, remainder) = long::divide(&(exact.numer().abs() * BigInt::from(10).pow(places)), exact.denom())?;
    let rounds_up = (remainder * 2_u8).cmp(exact.denom()).then(scaled.is_odd().cmp(&false)).is_gt();
    let digits = format!("{:0>1$}", long::digits(&(scaled + u8::from(rounds_up)))?, places + 1);
    let (whole, decimals) = digits.split_at(digits.len() - places);
    Ok([if exact.is_negative() { "-" } else { "" }, whole, if places > 0 { "." } else { "" }, decimals].concat())
}
