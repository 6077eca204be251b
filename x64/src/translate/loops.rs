//! Loops, and what each walk learns about them for the next.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use pat_runtime::bytecode::{Action, Instruction, Register};
use pat_runtime::code::FunctionId;
use pat_runtime::value::Types;

use super::Translator;
use super::guards::has_types;
use super::path::{Hold, Shape, Slot};
use crate::ssa::{BlockId, Kind, Placement};

/// The same loop in every walk: for each call, its function, position and rewinds.
type LoopKey = Vec<(FunctionId, usize, usize)>;

/// A value with more possible tags than this is taken to be of a type that nobody has checked yet.
const MAX_CHECKED_TAGS: u32 = 8;

#[derive(Default)]
pub struct Lessons {
    /// The types that an iteration checks or makes, to check once before the first. Each loop gives these once.
    hoisted: HashMap<LoopKey, Vec<(Register, Types)>>,
    /// The types that the loop writes to a register, besides those it came in with. These only grow.
    widened: HashMap<(LoopKey, Register), Types>,
    /// How an iteration leaves a register apart, with the types of the parts; or `None` once that has proved useless.
    carried: HashMap<(LoopKey, Register), Option<(Shape, Vec<Types>)>>,
    /// The functions and starts of loops whose first iteration turns an integer into a float, and so comes before them.
    peeled: HashSet<(FunctionId, usize)>,
    /// Whether this walk has made a check, or another change that can narrow types, for the next.
    has_hoisted: bool,
    has_widened: bool,
    /// On the last walk, nothing is assumed of a register that a loop writes.
    is_last_walk: bool,
}

impl Lessons {
    pub fn begin_walk(&mut self, is_last: bool) {
        // A type that was wide only for want of a check must not outlast that check's arrival.
        if self.has_hoisted {
            self.widened.clear();
        }
        (self.has_hoisted, self.has_widened, self.is_last_walk) = (false, false, is_last);
    }

    pub fn has_learnt(&self) -> bool {
        self.has_widened || self.has_hoisted && !self.is_last_walk
    }
}

pub struct OpenLoop {
    key: LoopKey,
    start: usize,
    header: BlockId,
    slots: Vec<(Register, Slot)>,
    shapes: Vec<(Register, Option<Shape>)>,
}

impl<'a> Translator<'a> {
    pub(super) fn begin_loop(&mut self) {
        let start = self.site().position + 1;
        self.call().loops.retain(|open| open.start != start);
        if self.lessons.peeled.contains(&(self.site().function.id, start)) {
            self.go_on()
        } else {
            self.open_loop(start)
        }
    }

    fn body(&self, start: usize) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let is_end = move |action| matches!(action, Action::Repeat(to) if to as usize == start);
        self.bytecode().instructions[start..].iter().take_while(move |instruction| !is_end(instruction.action))
    }

    /// Writes the header of the loop whose body starts at this position.
    fn open_loop(&mut self, start: usize) {
        let key: LoopKey =
            self.calls.iter().map(|call| (call.site.function.id, call.site.position, call.rewinds)).collect();
        for (register, types) in self.lessons.hoisted.get(&key).filter(|_| self.is_bold()).cloned().unwrap_or_default()
        {
            if let Some(slot) = self.path().get(register).filter(|slot| slot.types.overlaps(types)) {
                self.guard(has_types(slot.head, types, slot.types));
            }
        }

        let writers = self.body(start).filter(|instruction| instruction.action.has_result());
        let mut written: Vec<Register> = writers.map(|writer| self.register(writer.result)).collect();
        self.choose_what_to_carry(&key, &written);

        if matches!(self.instruction().action, Action::Repeat(_)) {
            self.step();
        }

        let path = self.path();
        let shapes = Vec::from_iter(path.wholes().map(|whole| (whole, path.shape(whole))));
        // A record's keys are part of its shape, and so stay as they are.
        let varying = |whole| path.parts(whole).skip(path.shape(whole).and_then(|shape| shape.keys).iter().len());
        written.retain(|&register| path.shape(register).is_none());
        written.extend(path.wholes().flat_map(varying));
        written.iter().for_each(|&register| self.end_loans(register));

        // However seldom it is reached, it may turn many times.
        self.path().is_cold = false;
        let header = self.new_block(Placement::InLine);
        self.out.graph.blocks[header].is_loop_header = true;
        let mut slots = self.path().slots.clone();
        for (register, slot) in slots.iter_mut().filter(|(register, _)| written.contains(register)) {
            let widened = self.lessons.widened.get(&(key.clone(), *register)).copied().unwrap_or_default();
            *slot =
                self.varying_slot(header, if self.lessons.is_last_walk { Types::ALL } else { slot.types | widened });
        }
        self.enter(header, &slots);
        self.path().slots.clone_from(&slots);
        self.path().forget_the_world();
        self.call().loops.push(OpenLoop { key, start, header, slots, shapes });
        self.go_to(start);
    }

    /// Only what each iteration makes afresh stays apart. Anything else might be assembled again and again.
    fn choose_what_to_carry(&mut self, key: &LoopKey, written: &[Register]) {
        let mut wanted = Vec::new();
        for register in self.path().registers() {
            let may_carry = written.contains(&register) && !self.lessons.is_last_walk;
            let has = self.path().shape(register);
            match may_carry.then(|| self.lessons.carried.get(&(key.clone(), register)).cloned()) {
                Some(None) => {}
                Some(Some(Some((shape, _)))) if has == Some(shape) => {}
                Some(Some(Some(lesson))) => wanted.push((register, lesson)),
                _ => self.assemble(register),
            }
        }
        for (register, (shape, types)) in wanted {
            self.assemble(register);
            if self.is_bold() {
                self.take_apart(register, shape, &types);
            }
        }
    }

    /// Assembles what the header expects whole, and says whether the rest is apart just as it expects.
    fn fits_shapes(&mut self, key: &LoopKey, shapes: &[(Register, Option<Shape>)]) -> bool {
        let is_expected = |whole: &Register| shapes.iter().any(|(register, _)| register == whole);
        for whole in Vec::from_iter(self.path().wholes().filter(|whole| !is_expected(whole))) {
            let path = self.path();
            let types = path.parts(whole).filter_map(|part| path.get(part)).map(|slot| slot.types).collect();
            if let Some(shape) = path.shape(whole).filter(|shape| shape.keys.is_none_or(|keys| keys.known().is_some()))
                && let Entry::Vacant(lesson) = self.lessons.carried.entry((key.clone(), whole))
            {
                lesson.insert(Some((shape, types)));
                self.lessons.has_hoisted = true;
            }
            self.assemble(whole);
        }
        let misfits = Vec::from_iter(shapes.iter().filter(|(whole, shape)| self.path().shape(*whole) != *shape));
        self.lessons.carried.extend(misfits.iter().map(|(whole, _)| ((key.clone(), *whole), None)));
        self.lessons.has_widened |= !misfits.is_empty();
        misfits.is_empty()
    }

    /// Closes the loop. If the code was entered inside it, this was the end of a first, partial iteration.
    pub(super) fn repeat(&mut self, start: usize) {
        let Some(index) = self.call().loops.iter().position(|open| open.start == start) else {
            self.call().rewinds += 1;
            return self.open_loop(start);
        };
        self.step();
        self.push(Kind::Burn, &[], 0, None);
        let OpenLoop { key, header, mut slots, shapes, .. } = self.call().loops.swap_remove(index);
        if !self.fits_shapes(&key, &shapes) {
            return self.path = None;
        }
        let mut checked = Vec::new();
        for (register, assumed) in &mut slots {
            let types = self.path().get(*register).expect("what is live at a loop's start is live at its end").types;
            if !types.is_within(assumed.types) {
                *self.lessons.widened.entry((key.clone(), *register)).or_default() |= types;
                self.lessons.has_widened = true;
                let is_innermost = || self.body(start).all(|instruction| !matches!(instruction.action, Action::Loop));
                if (assumed.types, types) == (Types::INT, Types::FLOAT) && is_innermost() {
                    self.lessons.has_hoisted |= self.lessons.peeled.insert((self.site().function.id, start));
                }
            } else if assumed.types.bits().count_ones() > MAX_CHECKED_TAGS
                && types.bits().count_ones() <= MAX_CHECKED_TAGS
            {
                checked.push((*register, types));
            }
            if !assumed.may_be_counted() {
                assumed.hold = Hold::Owned;
            }
        }
        if !self.lessons.hoisted.contains_key(&key) {
            self.lessons.has_hoisted |= !checked.is_empty();
            self.lessons.hoisted.insert(key, checked);
        }
        self.enter(header, &slots);
        self.path = None;
    }
}
