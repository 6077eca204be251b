//! Finds the operators that apply in a state.
//!
//! Each operator is filed under the precondition least likely to be true. A state's true propositions then lead to a
//! few candidates, which are tested a word at a time, the first word without a branch.

use super::{Bits, OperatorId, for_each_bit, set};
use crate::ground::{Ground, Literal, Literals, Proposition};
use crate::lists::Lists;
use crate::options::Work;

#[derive(Clone, Copy, Default)]
struct Candidate {
    first: Bits,
    operator: OperatorId,
}

pub struct OperatorIndex {
    /// A bit for each proposition that has candidates.
    keys: Vec<u64>,
    /// By proposition. One more list holds the operators with no positive precondition.
    candidates: Lists<Candidate>,
    /// By operator, the preconditions that its key and first word leave untested.
    rest: Lists<Bits>,
    has_rest: bool,
}

impl OperatorIndex {
    pub fn new(ground: &Ground) -> Self {
        let frequency = |literal: &Literal| match ground.propositions[literal.proposition()] {
            Proposition::Stored { frequency, .. } => frequency,
            _ => 0.5,
        };
        let unkeyed = ground.propositions.len();
        let mut keys = vec![0; unkeyed.div_ceil(64)];
        let mut rest = Lists::with_capacity(ground.operators.len());
        let mut filed = Vec::with_capacity(ground.operators.len());
        for (operator, id) in ground.operators.iter().zip(0..) {
            let positive = operator.precondition.iter().copied().filter(|literal| literal.is_positive());
            let key = positive.min_by(|a, b| frequency(a).total_cmp(&frequency(b)));
            key.inspect(|&key| set(&mut keys, key));
            let others: Literals = operator.precondition.iter().copied().filter(|&other| Some(other) != key).collect();
            let first = Bits::of(&others).max_by_key(|bits| bits.mask.count_ones()).unwrap_or_default();
            rest.push(Bits::of(&others).filter(|bits| bits.word != first.word));
            filed.push((key.map_or(unkeyed, Literal::proposition) as u32, Candidate { first, operator: id }));
        }
        let has_rest = rest.iter().any(|bits| !bits.is_empty());
        Self { keys, candidates: Lists::grouped(unkeyed + 1, filed.iter().copied()), rest, has_rest }
    }

    #[inline(always)]
    pub fn applicable(&self, view: &[u64], operators: &mut Vec<OperatorId>) -> Work {
        const STRIDE: usize = 32;
        let (mut found, mut tested) = (0, 0);
        let mut test = |key: usize| {
            let candidates = &self.candidates[key as u32];
            if operators.len() < found + candidates.len() {
                operators.resize(found + candidates.len() + STRIDE, 0);
            }
            for candidate in candidates {
                operators[found] = candidate.operator;
                found += usize::from(candidate.first.hold(view));
            }
            tested += 3 + candidates.len();
        };
        for_each_bit(self.keys.iter().zip(view).map(|(keys, word)| keys & word), &mut test);
        test(self.candidates.len() - 1);
        operators.truncate(found);
        if self.has_rest {
            tested += 3 * found;
            operators.retain(|&operator| self.rest[operator].iter().all(|bits| bits.hold(view)));
        }
        (tested + self.keys.len()) as Work
    }
}
