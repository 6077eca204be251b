//! Hashing that agrees with the total order's equality, so `1`, `1.0` and lists of either hash alike.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use smallvec::SmallVec;

use super::{Tag, Value};
use crate::{budget, number};

impl Value {
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        if self.hash_plain(&mut hasher) { hasher.finish() } else { FixedState::default().hash_one(self) }
    }

    /// Hashes the value, and says so, if it is one of the commonest keys.
    #[inline(always)]
    fn hash_plain(&self, hasher: &mut impl Hasher) -> bool {
        match self.tag() {
            Tag::Int => hasher.write_u64(self.payload),
            Tag::ShortText | Tag::Bool => {
                hasher.write_u128(u128::from(self.payload) << 64 | u128::from(self.head.get()))
            }
            _ => return false,
        }
        true
    }

    /// All but the parts.
    #[inline]
    fn hash_outside(&self, hasher: &mut impl Hasher) {
        match self.tag() {
            _ if self.hash_plain(hasher) => {}
            Tag::Float | Tag::Wide => hasher.write_u64(number::hash_bits(self)),
            Tag::AsciiText | Tag::UnicodeText => self.as_str().hash(hasher),
            Tag::Vector | Tag::Handle => self.identity().hash(hasher),
            _ => hasher.write_usize(self.length().unwrap_or(0) << 4 | usize::from(self.rank())),
        }
    }

    /// Walks with a stack of its own, since values may nest more deeply than the machine's allows. Like a
    /// comparison, it gives up once a child world must stop.
    fn hash_parts(&self, hasher: &mut impl Hasher) {
        if let Some(integers) = self.int_bits() {
            return integers.iter().for_each(|&bits| hasher.write_u64(bits));
        }
        let mut outer = SmallVec::<[_; 4]>::new();
        let (mut whole, mut index) = (self.clone(), 0);
        loop {
            let Some(part) = whole.part(index) else {
                let Some(resumed) = outer.pop().filter(|_| budget::check().is_ok()) else { return };
                (whole, index) = resumed;
                continue;
            };
            index += 1;
            part.hash_outside(hasher);
            if part.has_parts() {
                outer.push((whole, index));
                (whole, index) = (part, 0);
            }
        }
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash_outside(hasher);
        if self.has_parts() {
            self.hash_parts(hasher);
        }
    }
}
