//! Finds pairs of propositions that are never true together (the h^2 analysis), and the operators that this rules out.
//!
//! Such operators never apply, but the relaxation cannot tell, and takes short cuts through them. Derived propositions
//! and tests are ignored, and a conditional effect may add but never deletes, so errors are all on the safe side.

use crate::ground::{Ground, Literal, Literals};
use crate::model::{for_each_bit, set};
use crate::options::{Meter, Work};
use crate::outcome::Limit;

/// Beyond these the analysis is not worth its cost, and is dropped.
const MAX_PROPOSITIONS: usize = 5000;
const MAX_WORK: Work = 200_000_000;

/// Removes the operators whose preconditions exclude each other. False if the parts of the goal do.
pub fn drop_exclusive(ground: &mut Ground, meter: &mut Meter) -> Result<bool, Limit> {
    let stored = ground.stored_count();
    if stored > MAX_PROPOSITIONS {
        return Ok(true);
    }
    let mut pairs = Pairs::new(stored);
    pairs.add_all(ground.initial_literals());
    let mut applies = vec![false; ground.operators.len()];
    let mut work = 0;
    while std::mem::take(&mut pairs.grew) {
        for (operator, applies) in ground.operators.iter().zip(&mut applies) {
            if pairs.assume(&operator.precondition) {
                *applies = true;
                let conditional = operator.conditionals.iter().flat_map(|conditional| &conditional.effects);
                let effects = operator.effects.iter().chain(conditional.filter(|effect| effect.is_positive()));
                pairs.add_all(effects.copied());
            }
        }
        let round = (ground.operators.len() * (40 + 4 * pairs.words)) as Work;
        meter.spend(round, 0)?;
        work += round;
        if work > MAX_WORK {
            return Ok(true);
        }
    }
    let mut applies = applies.into_iter();
    ground.operators.retain(|_| applies.next() == Some(true));
    Ok(pairs.assume(&ground.goal))
}

struct Pairs {
    stored: usize,
    words: usize,
    /// A row of bits for each proposition: those that it can be true with, itself included.
    rows: Vec<u64>,
    reached: Vec<u64>,
    /// The propositions that can be true in the situation at hand.
    compatible: Vec<u64>,
    fresh: Vec<u64>,
    grew: bool,
}

impl Pairs {
    fn new(stored: usize) -> Self {
        let words = stored.div_ceil(64);
        let row = || vec![0; words];
        Self {
            stored,
            words,
            rows: vec![0; stored * words],
            reached: row(),
            compatible: row(),
            fresh: row(),
            grew: true,
        }
    }

    /// Turns to the states where `conditions` hold. False if there are none so far.
    fn assume(&mut self, conditions: &[Literal]) -> bool {
        let conditions = conditions.iter().take_while(|literal| literal.proposition() < self.stored);
        self.compatible.copy_from_slice(&self.reached);
        for &literal in conditions.clone() {
            if literal.is_positive() {
                let row = &self.rows[literal.proposition() * self.words..][..self.words];
                self.compatible.iter_mut().zip(row).for_each(|(word, row)| *word &= row);
            } else {
                set(&mut self.compatible, literal);
            }
        }
        conditions.clone().all(|literal| literal.holds(&self.compatible))
    }

    /// Applies `effects` to the situation at hand, and pairs each that is added with all that can then be true.
    fn add_all(&mut self, effects: impl Iterator<Item = Literal>) {
        let effects: Literals = effects.filter(|effect| effect.proposition() < self.stored).collect();
        effects.iter().for_each(|&effect| set(&mut self.compatible, effect));
        for added in effects.into_iter().filter(|effect| effect.is_positive()) {
            set(&mut self.reached, added);
            let row = &mut self.rows[added.proposition() * self.words..][..self.words];
            for ((word, compatible), fresh) in row.iter_mut().zip(&self.compatible).zip(&mut self.fresh) {
                *fresh = compatible & !*word;
                *word |= compatible;
            }
            for_each_bit(self.fresh.iter().copied(), |other| {
                set(&mut self.rows[other * self.words..], added);
                self.grew = true;
            });
        }
    }
}
