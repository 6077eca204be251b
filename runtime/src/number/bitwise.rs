//! The bit operators, on 64-bit words.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

impl Bitwise {
    const ALL: [Bitwise; 5] = [Bitwise::And, Bitwise::Or, Bitwise::Xor, Bitwise::ShiftLeft, Bitwise::ShiftRight];

    pub fn keyword(self) -> &'static str {
        match self {
            Bitwise::And => "band",
            Bitwise::Or => "bor",
            Bitwise::Xor => "bxor",
            Bitwise::ShiftLeft => "shl",
            Bitwise::ShiftRight => "shr",
        }
    }

    /// The operator that a host of this name defines.
    pub fn of_host(name: &str) -> Option<Bitwise> {
        let keyword = name.strip_prefix('$')?;
        Bitwise::ALL.into_iter().find(|operator| operator.keyword() == keyword)
    }

    /// `None` for a shift by less than 0 or more than 63.
    #[inline]
    pub fn on_ints(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Bitwise::And => Some(left & right),
            Bitwise::Or => Some(left | right),
            Bitwise::Xor => Some(left ^ right),
            Bitwise::ShiftLeft => left.checked_shl(right.try_into().ok()?),
            Bitwise::ShiftRight => left.checked_shr(right.try_into().ok()?),
        }
    }
}
