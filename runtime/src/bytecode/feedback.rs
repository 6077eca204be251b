//! What the interpreter has seen an instruction do. The JIT bets that it will do the same again.

use std::cell::Cell;

use crate::value::{Tag, Types};

/// The most keys that are remembered.
const MAX_KEYS: usize = 4;

/// ```text
/// seen:  0               20               40       60
///        │ first operand │ second operand │ result │
/// ```
pub struct Feedback {
    seen: Cell<u64>,
    keys: Cell<[u32; MAX_KEYS]>,
    /// How often a branch has gone past, and has jumped. These wrap, which at worst makes for a bad bet.
    branches: [Cell<u32>; 2],
    key_count: Cell<u8>,
    /// How often machine code was thrown away for a bet lost here.
    pub strikes: Cell<u8>,
    /// For a `Repeat`: iterations left before the JIT is offered the loop.
    pub countdown: Cell<u32>,
}

const RESULT: u32 = 2 * Types::BITS;
/// A way is seldom taken if the other has been taken this many times more.
const SELDOM: u32 = 8;

impl Feedback {
    pub(super) fn new(countdown: u32) -> Feedback {
        Feedback {
            seen: 0.into(),
            keys: Cell::default(),
            branches: Default::default(),
            key_count: 0.into(),
            strikes: 0.into(),
            countdown: countdown.into(),
        }
    }

    #[inline]
    fn see(&self, bit: u32) {
        self.seen.set(self.seen.get() | 1 << bit);
    }

    #[inline]
    pub fn see_operands(&self, first: Tag, second: Tag) {
        self.see(first as u32);
        self.see(Types::BITS + second as u32);
    }

    #[inline]
    pub fn see_result(&self, result: Tag) {
        self.see(RESULT + result as u32);
    }

    #[inline]
    pub fn see_branch(&self, jumped: bool) {
        self.branches[usize::from(jumped)].update(|count| count.wrapping_add(1));
    }

    /// A key is a called function's id, a receiver's class, or the position of a field.
    pub fn see_key(&self, key: u32) {
        let (mut keys, count) = (self.keys.get(), usize::from(self.key_count.get()));
        if count <= MAX_KEYS && !keys[..count].contains(&key) {
            keys[count.min(MAX_KEYS - 1)] = key;
            self.keys.set(keys);
            self.key_count.set(count as u8 + 1);
        }
    }

    /// Stands for anything that has no key.
    pub fn see_too_many_keys(&self) {
        self.key_count.set(MAX_KEYS as u8 + 1);
    }

    /// Only for actions that record anything: hosts, calls and branches.
    pub fn has_run(&self) -> bool {
        self.seen.get() != 0
    }

    /// Changes whenever anything new is seen.
    pub fn evidence(&self) -> (u64, u8) {
        let ways = u8::from(self.has_branched(false)) + u8::from(self.has_branched(true));
        (self.seen.get(), self.key_count.get() + ways)
    }

    /// Of the first or second operand.
    pub fn operand(&self, index: usize) -> Types {
        assert!(index < 2);
        Types::from_bits((self.seen.get() >> (index as u32 * Types::BITS)) as u32)
    }

    #[inline]
    pub fn result(&self) -> Types {
        Types::from_bits((self.seen.get() >> RESULT) as u32)
    }

    pub fn has_branched(&self, jumped: bool) -> bool {
        self.branches[usize::from(jumped)].get() > 0
    }

    /// Either way.
    pub fn times_branched(&self) -> u64 {
        self.branches.iter().map(|count| u64::from(count.get())).sum()
    }

    pub fn seldom_branches(&self, jumped: bool) -> bool {
        self.branches[usize::from(jumped)].get() < self.branches[usize::from(!jumped)].get() / SELDOM
    }

    /// In the order first seen, unless there were too many.
    pub fn keys(&self) -> Option<Vec<u32>> {
        self.keys.get().get(..usize::from(self.key_count.get())).map(<[u32]>::to_vec)
    }
}
