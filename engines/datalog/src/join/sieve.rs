//! Joins that find the same thing over and over, done 64 rows at a time.
//!
//! In `p(X, Z) :- p(X, Y), p(Y, Z)` nothing reads `Y` after the last atom, so each way from `X` to `Z` but the first is
//! wasted. A sieve numbers the values that such a step binds. It keeps the rows of each key (`Y`) as a set of those
//! numbers, and another set, of those let through, for each tuple of the variables that are still needed (`X`):
//!
//! ```text
//! new = offered[Y] & !passed[X];   passed[X] |= new
//! ```
//!
//! A sieve only drops repeats, so it may forget at any time, or be left out.

use std::ops::Range;

use hashbrown::HashMap;

use super::batch::BATCH;
use super::plan::{Plan, SieveKey};
use crate::Value;
use crate::storage::{Columns, Relation, Span, TupleKeys, take_lowest};

/// A rule is sieved once it has found this many matches for each new fact.
const REDUNDANCY: usize = 6;

/// The words that a sieve may use, besides one for each two matches that it has let through.
const FREE_WORDS: usize = 1 << 18;

/// What a tuple's entry takes, before its bits.
const ENTRY_WORDS: usize = 8;

/// The sieves of one rule. They last until a relation that it reads or writes loses rows.
#[derive(Default)]
pub(crate) struct Sieves {
    sieves: HashMap<SieveKey, Sieve>,
    is_redundant: bool,
    /// The matches and the new facts since redundancy was last judged.
    found: usize,
    new: usize,
}

impl Sieves {
    /// Takes note of a join, and judges the rule after every `sample` matches.
    pub fn observe(&mut self, found: usize, new: usize, sample: usize) {
        (self.found, self.new) = (self.found + found, self.new + new);
        if self.found >= sample {
            self.is_redundant |= self.found >= REDUNDANCY * self.new;
            (self.found, self.new) = (0, 0);
        }
    }

    pub fn clear(&mut self) {
        self.sieves.clear();
    }

    /// Forgets what was let through to later atoms, which are about to read other rows.
    pub fn start_join(&mut self) {
        self.sieves.iter_mut().filter(|(key, _)| !key.is_last).for_each(|(_, sieve)| sieve.forget());
    }

    pub(super) fn help(&self, plan: &Plan) -> bool {
        self.is_redundant && plan.sieves().any(|key| self.sieves.get(key).is_none_or(|sieve| !sieve.is_futile))
    }

    pub(super) fn get(&mut self, key: &SieveKey) -> Option<&mut Sieve> {
        Some(self.sieves.entry(key.clone()).or_default()).filter(|sieve| !sieve.is_futile)
    }
}

#[derive(Default)]
pub(super) struct Sieve {
    numbers: HashMap<Value, u32>,
    values: Vec<Value>,
    /// By the first of the rows. Later spans that start there can only be longer or shorter runs of the same rows.
    offers: HashMap<u32, Offer>,
    tuples: TupleKeys,
    passed: HashMap<u64, Window>,
    /// Of `passed`: its size, and how many matches it has been offered and has let through.
    words: usize,
    offered_count: usize,
    passed_count: usize,
    /// Whether it has run out of room without dropping much.
    is_futile: bool,
}

/// The values in the first `rows` rows of a span, as the words that are not zero, with their ascending places.
#[derive(Default)]
struct Offer {
    rows: usize,
    words: Vec<(u32, u64)>,
}

/// A bit set whose words start at the place `first`.
#[derive(Default)]
struct Window {
    first: usize,
    words: Vec<u64>,
}

/// A batch, and the rows that extend each of its matches.
pub(super) struct Candidates<'a> {
    pub carried: &'a Columns<'a>,
    pub spans: &'a [Span],
    pub rows: &'a [u32],
    pub relation: &'a Relation,
    pub column: usize,
}

impl Sieve {
    /// Takes matches from `waiting` until a batch is full. Each value that passes goes with its match's position.
    /// Gives a measure of the work.
    pub fn sift(
        &mut self,
        candidates: &Candidates,
        waiting: &mut Range<usize>,
        positions: &mut Vec<u32>,
        values: &mut Vec<Value>,
    ) -> u64 {
        let mut work = 0;
        while values.len() < BATCH
            && let Some(position) = waiting.next()
        {
            let rows = &candidates.rows[candidates.spans[position].range()];
            let Some(&first_row) = rows.first() else { continue };
            let offer = self.offers.entry(first_row).or_default();
            for &row in rows.iter().skip(offer.rows).filter(|&&row| candidates.relation.is_live(row)) {
                let value = candidates.relation.columns[candidates.column][row as usize];
                offer.add(*self.numbers.entry(value).or_insert_with(|| {
                    self.values.push(value);
                    self.values.len() as u32 - 1
                }));
            }
            offer.rows = offer.rows.max(rows.len());
            let Some((low, high)) = offer.words.first().zip(offer.words.last()) else { continue };

            let passed = self.passed.entry(self.tuples.of(candidates.carried, position)).or_default();
            self.words += passed.cover(low.0 as usize..high.0 as usize + 1);
            for &(place, offered) in &offer.words {
                let word = &mut passed.words[place as usize - passed.first];
                let mut new = offered & !*word;
                *word |= new;
                while new != 0 {
                    values.push(self.values[place as usize * 64 + take_lowest(&mut new)]);
                }
            }
            work += offer.words.len() as u64;
            self.offered_count += rows.len();
            self.passed_count += values.len() - positions.len();
            positions.resize(values.len(), position as u32);
            if self.words > FREE_WORDS + self.passed_count / 2 {
                self.is_futile |= self.offered_count < 2 * self.passed_count;
                self.forget();
            }
        }
        work
    }

    fn forget(&mut self) {
        (self.tuples, self.passed, self.words, self.offered_count, self.passed_count) = Default::default();
    }
}

impl Offer {
    fn add(&mut self, number: u32) {
        let (place, bit) = (number / 64, 1 << (number % 64));
        match self.words.binary_search_by_key(&place, |word| word.0) {
            Ok(at) => self.words[at].1 |= bit,
            Err(at) => self.words.insert(at, (place, bit)),
        }
    }
}

impl Window {
    /// Widens it to hold these places, and gives how many words that took.
    fn cover(&mut self, places: Range<usize>) -> usize {
        let before = self.words.len();
        if before == 0 {
            *self = Window { first: places.start, words: vec![0; places.len()] };
            return ENTRY_WORDS + places.len();
        }
        if places.start < self.first {
            self.words.splice(..0, std::iter::repeat_n(0, self.first - places.start));
            self.first = places.start;
        }
        self.words.resize(self.words.len().max(places.end - self.first), 0);
        self.words.len() - before
    }
}
