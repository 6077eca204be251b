//! Hosts for fields of bits in a 64-bit word. Bit 0 is the lowest.

use super::{Host, host};
use crate::error::{Result, fail};

pub const HOSTS: &[Host] = &[
    host!(bit_get(n, pos), "Bit `pos` of `n`: 0 or 1."),
    host!(bit_set(n, pos, bit), "`n` with that bit cleared if `bit` is 0, and set otherwise."),
    host!(bit_slice(n, start, width), "The `width` bits from `start` up."),
    host!(bit_set_slice(n, start, width, v), "`n` with those bits replaced by the low bits of `v`."),
];

/// The low `width` bits, if a field of that width fits at `start`.
#[inline]
fn mask(start: usize, width: usize) -> Result<i64> {
    if start >= 64 || width > 64 - start {
        fail!("a word has bits 0 to 63, so a field of width {width} does not fit at bit {start}");
    }
    Ok(!(-1_i64).unbounded_shl(width as u32))
}

fn bit_get(word: i64, position: usize) -> Result<i64> {
    bit_slice(word, position, 1)
}

fn bit_set(word: i64, position: usize, bit: i64) -> Result<i64> {
    bit_set_slice(word, position, 1, (bit != 0).into())
}

fn bit_slice(word: i64, start: usize, width: usize) -> Result<i64> {
    mask(start, width).map(|mask| word >> start & mask)
}

fn bit_set_slice(word: i64, start: usize, width: usize, field: i64) -> Result<i64> {
    mask(start, width).map(|mask| word & !(mask << start) | (field & mask) << start)
}
