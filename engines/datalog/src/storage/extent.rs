//! The part of the space of values that a column uses.

use crate::Value;

/// All the values that agree with `prefix` outside `mask`, which is a run of low bits.
///
/// An extent at least doubles when it widens, so whatever is laid out by it is rebuilt at most 32 times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub prefix: u32,
    pub mask: u32,
}

impl Extent {
    pub fn of(value: Value) -> Self {
        Extent { prefix: value.0, mask: 0 }
    }

    pub fn bits(self) -> u32 {
        self.mask.trailing_ones()
    }

    pub fn with_bits(self, bits: u32) -> Self {
        let mask = ((1u64 << bits.min(32)) - 1) as u32;
        Extent { prefix: self.prefix & !mask, mask }
    }

    pub fn covering(self, values: &[Value]) -> Self {
        let varying = values.iter().fold(self.mask, |varying, value| varying | (value.0 ^ self.prefix));
        if varying == self.mask { self } else { self.with_bits(32 - varying.leading_zeros()) }
    }

    /// The value's place in the extent, which is above `mask` if it lies outside.
    #[inline]
    pub fn offset(self, value: Value) -> u32 {
        value.0 ^ self.prefix
    }
}
