//! What the operators and comparisons mean.

use std::cmp::Ordering;

use super::{Host, host, rounding};
use crate::budget;
use crate::bytecode::Test;
use crate::error::{Result, fail};
use crate::number::{self, Arithmetic, Bitwise, Number, floor_quotient};
use crate::value::{List, MAX_LENGTH, Text, Value};

pub const HOSTS: &[Host] = &[
    host!("$add" = add(a, b), "`a + b`"),
    host!("$subtract" = subtract(a, b), "`a - b`"),
    host!("$multiply" = multiply(a, b), "`a * b`"),
    host!("$divide" = divide(a, b), "`a / b`"),
    host!("$remainder" = remainder(a, b), "`a % b`"),
    host!("$floor_divide" = floor_divide(a, b), "`floor(a / b)`"),
    host!("$negate" = negate(a), "`-a`"),
    host!("$band" = band(a, b), "`a band b`"),
    host!("$bor" = bor(a, b), "`a bor b`"),
    host!("$bxor" = bxor(a, b), "`a bxor b`"),
    host!("$shl" = shl(a, b), "`a shl b`"),
    host!("$shr" = shr(a, b), "`a shr b`"),
    host!("$bnot" = bnot(a), "`bnot a`"),
];

#[inline]
fn add(left: Value, right: Value) -> Result<Value> {
    if !left.is::<Text>() && !right.is::<Text>() {
        return Arithmetic::Add.apply(&left, &right);
    }
    let (mut left, right) = (Text::printed(left), Text::printed(right));
    if left.push_in_place(&right) { Ok(left.into()) } else { join(left, right) }
}

#[inline(never)]
fn join(mut left: Text, right: Text) -> Result<Value> {
    budget::ask(right.as_str().len())?;
    if left.as_str().len() + right.as_str().len() > MAX_LENGTH {
        fail!("a string cannot be longer than {MAX_LENGTH} bytes");
    }
    left.push(&right);
    Ok(left.into())
}

fn subtract(left: Value, right: Value) -> Result<Value> {
    Arithmetic::Subtract.apply(&left, &right)
}

fn multiply(left: Value, right: Value) -> Result<Value> {
    Arithmetic::Multiply.apply(&left, &right)
}

fn divide(left: Value, right: Value) -> Result<Value> {
    Arithmetic::Divide.apply(&left, &right)
}

fn remainder(left: Value, right: Value) -> Result<Value> {
    Arithmetic::Remainder.apply(&left, &right)
}

fn floor_divide(left: Value, right: Value) -> Result<Value> {
    match left.as_int().zip(right.as_int()).and_then(|(left, right)| floor_quotient(left, right)) {
        Some(quotient) => Ok(quotient.into()),
        None => rounding::floor(divide(left, right)?),
    }
}

fn negate(value: Value) -> Result<Value> {
    number::negate(&value)
}

fn bitwise(operator: Bitwise, left: &Value, right: &Value) -> Result<i64> {
    let keyword = operator.keyword();
    let (Some(a), Some(b)) = (left.as_int(), right.as_int()) else {
        fail!("`{keyword}` needs 64-bit integers, but got {} and {}", left.describe(), right.describe());
    };
    let Some(result) = operator.on_ints(a, b) else { fail!("`{keyword}` needs a count from 0 to 63, but got {b}") };
    Ok(result)
}

fn band(left: Value, right: Value) -> Result<i64> {
    bitwise(Bitwise::And, &left, &right)
}

fn bor(left: Value, right: Value) -> Result<i64> {
    bitwise(Bitwise::Or, &left, &right)
}

fn bxor(left: Value, right: Value) -> Result<i64> {
    bitwise(Bitwise::Xor, &left, &right)
}

fn shl(left: Value, right: Value) -> Result<i64> {
    bitwise(Bitwise::ShiftLeft, &left, &right)
}

fn shr(left: Value, right: Value) -> Result<i64> {
    bitwise(Bitwise::ShiftRight, &left, &right)
}

fn bnot(value: Value) -> Result<i64> {
    let Some(word) = value.as_int() else { fail!("`bnot` needs a 64-bit integer, but got {}", value.describe()) };
    Ok(!word)
}

/// The order that `<` goes by: `None` if either is NaN. `asker` is the operator or function, for the message.
pub(super) fn order(asker: &str, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let real = |value| Number::of(value).filter(|number| !matches!(number, Number::Complex(_)));
    if let (Some(left), Some(right)) = (real(left), real(right)) {
        Ok(number::real_order(left, right))
    } else if let (Some(left), Some(right)) = (left.as_str(), right.as_str()) {
        Ok(Some(left.cmp(right)))
    } else {
        fail!("{asker} needs two real numbers or two strings, but got {} and {}", left.describe(), right.describe())
    }
}

/// A test of one operand ignores `second`.
#[inline]
pub fn passes(test: Test, first: &Value, second: &Value) -> Result<bool> {
    let ordered = |symbol, holds: fn(Ordering) -> bool| Ok(order(symbol, first, second)?.is_some_and(holds));
    match test {
        Test::Truthy => Ok(first.is_truthy()),
        Test::Is(types) => Ok(types.contains(first.tag())),
        Test::HasLength => Ok(first.view::<List>().is_some_and(|list| second.as_int() == Some(list.len() as i64))),
        Test::Equal => Ok(first.equals(second)),
        Test::Less => ordered("`<`", Ordering::is_lt),
        Test::LessOrEqual => ordered("`<=`", Ordering::is_le),
        Test::Greater => ordered("`>`", Ordering::is_gt),
        Test::GreaterOrEqual => ordered("`>=`", Ordering::is_ge),
    }
}
