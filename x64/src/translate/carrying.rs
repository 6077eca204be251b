//! Keeps a list or record apart from one iteration of a loop to the next, so `let p = step(p)` builds nothing.
//!
//! Only what the loop writes is carried. Anything else might be assembled again on each turn.

use std::collections::hash_map::Entry;

use pat_runtime::bytecode::Register;
use pat_runtime::value::Types;

use super::Translator;
use super::loops::LoopKey;
use super::path::Shape;

/// What an earlier walk has learnt about one register of one loop.
#[derive(Clone)]
pub enum Carrying {
    /// An iteration leaves it apart, with parts of these types.
    Apart(Shape, Vec<Types>),
    /// It came in apart, and did not stay so.
    Whole,
}

impl Translator<'_> {
    /// Before the header, assembles some registers and takes others apart. Gives those that are then apart.
    pub(super) fn choose_what_to_carry(&mut self, key: &LoopKey, written: &[Register]) -> Vec<(Register, Shape)> {
        let mut wanted = Vec::new();
        for register in self.path().registers() {
            let may_carry = written.contains(&register) && !self.lessons.is_last_walk;
            let lesson = || self.lessons.carried.get(&(key.clone(), register)).cloned();
            match if may_carry { lesson() } else { Some(Carrying::Whole) } {
                None => {}
                Some(Carrying::Apart(shape, _)) if self.path().shape(register) == Some(shape) => {}
                Some(Carrying::Apart(shape, types)) => wanted.push((register, shape, types)),
                Some(Carrying::Whole) => self.assemble(register),
            }
        }
        for (register, shape, types) in wanted {
            self.assemble(register);
            if self.is_bold() {
                self.take_apart(register, shape, &types);
            }
        }
        let path = self.path();
        path.wholes().filter_map(|whole| Some((whole, path.shape(whole)?))).collect()
    }

    /// At the loop's end, assembles what the header expects whole, and says whether the rest is apart as it expects.
    pub(super) fn can_carry(&mut self, key: &LoopKey, expected: &[(Register, Shape)]) -> bool {
        let is_expected = |whole: &Register| expected.iter().any(|(register, _)| register == whole);
        for whole in Vec::from_iter(self.path().wholes().filter(|whole| !is_expected(whole))) {
            let path = self.path();
            let types = path.parts(whole).filter_map(|part| path.get(part)).map(|slot| slot.types).collect();
            if let Some(shape) = path.shape(whole).filter(|shape| shape.keys.is_none_or(|keys| keys.known().is_some()))
                && let Entry::Vacant(lesson) = self.lessons.carried.entry((key.clone(), whole))
            {
                lesson.insert(Carrying::Apart(shape, types));
                self.lessons.has_narrowed = true;
            }
            self.assemble(whole);
        }
        let misfits =
            Vec::from_iter(expected.iter().filter(|&&(whole, shape)| self.path().shape(whole) != Some(shape)));
        self.lessons.carried.extend(misfits.iter().map(|(whole, _)| ((key.clone(), *whole), Carrying::Whole)));
        self.lessons.has_widened |= !misfits.is_empty();
        misfits.is_empty()
    }
}
