//! Packed states, and the transitions between them.
//!
//! ```text
//! state: | a bit for each stored proposition, padded to words | a word for each fluent |
//! view:  | the same bits, then one for each test and derived proposition |
//! ```
//!
//! A search keeps states. Conditions read views, which are worked out when a state is expanded.

mod applicable;

use crate::ground::{Ground, Literal, Operator, Test};
use crate::lists::Lists;
use crate::options::Work;
use applicable::OperatorIndex;
use smallvec::SmallVec;

pub type OperatorId = u32;

/// The bits under `mask` in one word have, or are given, those of `value`.
#[derive(Clone, Copy, Default)]
struct Bits {
    mask: u64,
    value: u64,
    word: u32,
}

impl Bits {
    /// Gathers sorted literals by word.
    fn of(literals: &[Literal]) -> impl Iterator<Item = Self> {
        literals.chunk_by(|a, b| a.proposition() / 64 == b.proposition() / 64).map(|literals| {
            let mut bits = Self { word: (literals[0].proposition() / 64) as u32, ..Self::default() };
            for literal in literals {
                bits.mask |= 1 << (literal.proposition() % 64);
                bits.value |= u64::from(literal.is_positive()) << (literal.proposition() % 64);
            }
            bits
        })
    }

    #[inline(always)]
    fn hold(&self, words: &[u64]) -> bool {
        words[self.word as usize] & self.mask == self.value
    }
}

/// Makes `literal` hold.
pub fn set(words: &mut [u64], literal: Literal) {
    let (word, bit) = (&mut words[literal.proposition() / 64], literal.proposition() % 64);
    *word = *word & !(1 << bit) | u64::from(literal.is_positive()) << bit;
}

/// Calls `visit` with the place of each bit that is set.
#[inline(always)]
pub fn for_each_bit(words: impl Iterator<Item = u64>, mut visit: impl FnMut(usize)) {
    for (index, mut word) in words.enumerate() {
        while word != 0 {
            visit(64 * index + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

fn all_hold(literals: &[Literal], view: &[u64]) -> bool {
    literals.iter().all(|literal| literal.holds(view))
}

/// Room to work out a view in.
#[derive(Default)]
pub struct Viewer {
    words: Vec<u64>,
    fresh: Vec<Literal>,
}

/// A fluent would leave its range.
pub struct Overflow;

pub struct Model<'g> {
    /// Its stored propositions come first.
    pub ground: &'g Ground,
    /// The words in a state, and how many of them hold bits.
    pub width: usize,
    pub bit_words: usize,
    /// The cost of working out a view.
    pub view_work: Work,
    pub costs: Vec<u32>,
    effects: Lists<Bits>,
    /// Whether some operator has a conditional effect or an update.
    elaborate: bool,
    index: OperatorIndex,
    stored_goal: SmallVec<[Bits; 4]>,
    tests: Vec<(usize, Test)>,
    /// For each literal, the axioms that have it in their bodies.
    dependents: Lists<u32>,
}

impl<'g> Model<'g> {
    pub fn new(ground: &'g Ground) -> Self {
        let stored = ground.stored_count();
        let bit_words = stored.div_ceil(64).max(1);
        let mut effects = Lists::with_capacity(ground.operators.len());
        for operator in &ground.operators {
            effects.push(Bits::of(&operator.effects));
        }
        let uses = (ground.axioms.iter().zip(0..))
            .flat_map(|(axiom, index)| axiom.body.iter().map(move |literal| (literal.0, index)));
        let is_elaborate = |operator: &Operator| !operator.conditionals.is_empty() || !operator.updates.is_empty();
        Self {
            ground,
            width: bit_words + ground.fluents.len(),
            bit_words,
            view_work: 4 * (ground.propositions.len() - stored + ground.axioms.len()) as Work,
            costs: ground.operators.iter().map(|operator| operator.cost).collect(),
            effects,
            elaborate: ground.operators.iter().any(is_elaborate),
            index: OperatorIndex::new(ground),
            stored_goal: Bits::of(&ground.goal[..ground.goal.partition_point(|&goal| ground.is_stored(goal))])
                .collect(),
            tests: ground.tests().collect(),
            dependents: Lists::grouped(ground.literal_count(), uses),
        }
    }

    pub fn initial_state(&self) -> Vec<u64> {
        let mut state = vec![0; self.bit_words];
        let stored = self.ground.initial_literals().filter(|&literal| self.ground.is_stored(literal));
        stored.for_each(|literal| set(&mut state, literal));
        state.extend(self.ground.fluents.iter().map(|value| value.cast_unsigned()));
        state
    }

    #[inline(always)]
    pub fn view<'v>(&self, state: &'v [u64], viewer: &'v mut Viewer) -> &'v [u64] {
        if self.view_work == 0 { state } else { self.derive(state, viewer) }
    }

    fn derive<'v>(&self, state: &[u64], Viewer { words, fresh }: &'v mut Viewer) -> &'v [u64] {
        let (bits, fluents) = state.split_at(self.bit_words);
        words.clear();
        words.extend_from_slice(bits);
        words.resize(self.ground.propositions.len().div_ceil(64), 0);
        for &(proposition, test) in &self.tests {
            set(words, Literal::new(proposition, test.holds(fluents[test.fluent as usize].cast_signed())));
        }
        // One pass, going back only to earlier axioms that use a new conclusion. Those are in the current stratum, so
        // whatever an axiom negates is final by the time it is read.
        let fire = |index: u32, words: &mut [u64], fresh: &mut Vec<Literal>| {
            let axiom = &self.ground.axioms[index as usize];
            if !axiom.head.holds(words) && all_hold(&axiom.body, words) {
                set(words, axiom.head);
                fresh.push(axiom.head);
            }
        };
        for index in 0..self.ground.axioms.len() as u32 {
            fire(index, words, fresh);
            while let Some(conclusion) = fresh.pop() {
                let earlier = self.dependents[conclusion.0].iter().take_while(|&&dependent| dependent < index);
                earlier.for_each(|&dependent| fire(dependent, words, fresh));
            }
        }
        words
    }

    /// Tests the part of the goal that needs no view.
    #[inline(always)]
    pub fn may_be_goal(&self, state: &[u64]) -> bool {
        self.stored_goal.iter().all(|bits| bits.hold(state))
    }

    #[inline(always)]
    pub fn is_goal(&self, view: &[u64]) -> bool {
        self.may_be_goal(view) && all_hold(&self.ground.goal, view)
    }

    /// Replaces `operators` with those that apply, and returns the work done.
    #[inline(always)]
    pub fn applicable(&self, view: &[u64], operators: &mut Vec<OperatorId>) -> Work {
        self.view_work + self.index.applicable(view, operators)
    }

    /// Turns `state`, whose view is `view`, into its successor.
    #[inline(always)]
    pub fn apply(&self, operator: OperatorId, view: &[u64], state: &mut [u64]) -> Result<(), Overflow> {
        for bits in &self.effects[operator] {
            let word = &mut state[bits.word as usize];
            *word = *word & !bits.mask | bits.value;
        }
        if self.elaborate {
            self.apply_the_rest(&self.ground.operators[operator as usize], view, state)
        } else {
            Ok(())
        }
    }

    fn apply_the_rest(&self, operator: &Operator, view: &[u64], state: &mut [u64]) -> Result<(), Overflow> {
        if !operator.conditionals.is_empty() {
            let mut adds = SmallVec::<[Literal; 16]>::new();
            for conditional in operator.conditionals.iter().filter(|effect| all_hold(&effect.condition, view)) {
                for &effect in &conditional.effects {
                    if effect.is_positive() { adds.push(effect) } else { set(state, effect) }
                }
            }
            let plain_adds = operator.effects.iter().filter(|effect| effect.is_positive());
            adds.iter().chain(plain_adds).for_each(|&add| set(state, add));
        }
        for update in &operator.updates {
            let word = &mut state[self.bit_words + update.fluent as usize];
            *word = update.apply(word.cast_signed()).ok_or(Overflow)?.cast_unsigned();
        }
        Ok(())
    }
}
