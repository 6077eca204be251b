//! What an unquoted scalar means in YAML 1.1, as PyYAML reads it. A timestamp stays text.

use std::sync::LazyLock;

use num_bigint::BigInt;
use regex::Regex;

use crate::value::Value;

/// Longer numerals stay text, since reading one takes more than linear time.
const MAX_DIGITS: usize = 20_000;

static INTEGER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$").expect("it is well formed")
});

static FLOAT: LazyLock<Regex> = LazyLock::new(|| {
    let decimal = r"([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?";
    let others = r"[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)";
    Regex::new(&format!("^({decimal}|{others})$")).expect("it is well formed")
});

pub fn resolve(text: &str) -> Value {
    let number = || match text.as_bytes()[0] {
        b'0'..=b'9' | b'-' | b'+' if INTEGER.is_match(text) => integer(text),
        b'0'..=b'9' | b'-' | b'+' | b'.' if FLOAT.is_match(text) => float(text),
        _ => None,
    };
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::UNIT,
        _ => truth(text).or_else(number).unwrap_or_else(|| text.into()),
    }
}

/// The value of `!!kind text`.
pub fn read_as(kind: &str, text: &str) -> Result<Value, String> {
    let value = match kind {
        "str" => Some(text.into()),
        "null" => Some(Value::UNIT),
        "bool" => truth(&text.to_lowercase()),
        "int" => integer(text),
        "float" => float(text),
        _ => None,
    };
    value.ok_or_else(|| format!("this is not a value that `!!{kind}` can mark"))
}

fn truth(text: &str) -> Option<Value> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true.into()),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false.into()),
        _ => None,
    }
}

/// Whether it is negative, and the rest without underscores.
fn unsigned(numeral: &str) -> Option<(bool, String)> {
    let digits = numeral.strip_prefix(['-', '+']).unwrap_or(numeral);
    (digits.len() <= MAX_DIGITS).then(|| (numeral.starts_with('-'), digits.replace('_', "")))
}

fn integer(numeral: &str) -> Option<Value> {
    let (is_negative, digits) = unsigned(numeral)?;
    let read = |digits: &str, radix| BigInt::parse_bytes(digits.as_bytes(), radix);
    let size = match digits.split_at_checked(2) {
        Some(("0b", digits)) => read(digits, 2),
        Some(("0x", digits)) => read(digits, 16),
        _ if digits.starts_with('0') => read(&digits, 8),
        _ => digits.split(':').try_fold(BigInt::ZERO, |total, part| Some(total * 60 + read(part, 10)?)),
    }?;
    Some(if is_negative { -size } else { size }.into())
}

fn float(numeral: &str) -> Option<Value> {
    let (is_negative, digits) = unsigned(numeral)?;
    let size = match digits.to_lowercase().as_str() {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        _ => digits.split(':').try_fold(0.0, |total, part| Some(total * 60.0 + part.parse::<f64>().ok()?))?,
    };
    Some(if is_negative { -size } else { size }.into())
}
