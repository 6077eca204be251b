//! Loops, and what each walk learns about them for the next.
//!
//! A header assumes that each register keeps the types that it comes in with. Where the loop's end disagrees, the next
//! walk widens them. Where the end knows more, the next walk checks that once, before the loop. A sum that starts as
//! `0` and goes on in floats is neither, so that loop is *peeled*: its first iteration is written out before it.

use foldhash::{HashMap, HashSet};
use pat_runtime::bytecode::{Action, Instruction, Register};
use pat_runtime::code::FunctionId;
use pat_runtime::value::Types;

use super::carrying::Carrying;
use super::guards::has_types;
use super::path::{Hold, Shape, Slot};
use super::{Call, Translator};
use crate::ssa::{BlockId, Kind, Placement};

/// The same loop in every walk: where the walk is in each call.
pub type LoopKey = Vec<Step>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step {
    function: FunctionId,
    position: usize,
    rewinds: usize,
}

/// A value with more possible tags than this is taken to be of a type that nobody has checked yet.
const MAX_CHECKED_TAGS: u32 = 8;

#[derive(Default)]
pub struct Lessons {
    /// The types that an iteration checks or makes, to check once before the first. Each loop gives these once.
    hoisted: HashMap<LoopKey, Vec<(Register, Types)>>,
    /// The types that the loop writes to a register, besides those it came in with. These only grow.
    widened: HashMap<(LoopKey, Register), Types>,
    pub carried: HashMap<(LoopKey, Register), Carrying>,
    /// By each loop's function and start.
    peeled: HashSet<(FunctionId, usize)>,
    /// Whether this walk has found a way for the next to know more.
    pub has_narrowed: bool,
    /// Whether this walk has assumed something false.
    pub has_widened: bool,
    /// On the last walk, nothing is assumed of a register that a loop writes.
    pub is_last_walk: bool,
}

impl Lessons {
    pub fn begin_walk(&mut self, is_last: bool) {
        // A type that was wide only for want of a check must not outlast that check's arrival.
        if self.has_narrowed {
            self.widened.clear();
        }
        (self.has_narrowed, self.has_widened, self.is_last_walk) = (false, false, is_last);
    }

    pub fn has_learnt(&self) -> bool {
        self.has_widened || self.has_narrowed && !self.is_last_walk
    }
}

pub struct OpenLoop {
    key: LoopKey,
    start: usize,
    header: BlockId,
    slots: Vec<(Register, Slot)>,
    carried: Vec<(Register, Shape)>,
}

impl<'a> Translator<'a> {
    pub(super) fn begin_loop(&mut self) {
        let start = self.site().position + 1;
        self.call().loops.retain(|open| open.start != start);
        if self.lessons.peeled.contains(&(self.site().function.id, start)) {
            self.call().inlined_before_peeling = Some(self.inlined_size);
            return self.go_on();
        }
        self.open_loop(start);
    }

    fn body(&self, start: usize) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let is_end = move |action| matches!(action, Action::Repeat(to) if to as usize == start);
        self.bytecode().instructions[start..].iter().take_while(move |instruction| !is_end(instruction.action))
    }

    /// Writes the header of the loop whose body starts at this position.
    fn open_loop(&mut self, start: usize) {
        let step =
            |call: &Call| Step { function: call.site.function.id, position: call.site.position, rewinds: call.rewinds };
        let key: LoopKey = self.calls.iter().map(step).collect();
        for (register, types) in self.lessons.hoisted.get(&key).filter(|_| self.is_bold()).cloned().unwrap_or_default()
        {
            if let Some(slot) = self.path().get(register).filter(|slot| slot.types.overlaps(types)) {
                self.guard(has_types(slot.head, types, slot.types));
            }
        }

        let writers = self.body(start).filter(|instruction| instruction.action.has_result());
        let mut written: Vec<Register> = writers.map(|writer| self.register(writer.result)).collect();
        let carried = self.choose_what_to_carry(&key, &written);

        if matches!(self.instruction().action, Action::Repeat(_)) {
            self.step();
        }

        for &(whole, shape) in &carried {
            written.retain(|&register| register != whole);
            // A record's keys are part of its shape, and so stay as they are.
            written.extend(self.path().parts(whole).skip(usize::from(shape.keys.is_some())));
        }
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
        self.call().loops.push(OpenLoop { key, start, header, slots, carried });
        self.go_to(start);
    }

    /// Closes the loop. If it is peeled, or the code was entered inside it, this was the end of a first iteration.
    pub(super) fn repeat(&mut self, start: usize) {
        let Some(index) = self.call().loops.iter().position(|open| open.start == start) else {
            self.call().rewinds += 1;
            // The loop proper has the better claim to inline.
            self.inlined_size = self.call().inlined_before_peeling.take().unwrap_or(self.inlined_size);
            return self.open_loop(start);
        };
        self.step();
        self.push(Kind::Burn, &[], 0, None);
        let OpenLoop { key, header, mut slots, carried, .. } = self.call().loops.swap_remove(index);
        if !self.can_carry(&key, &carried) {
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
                    self.lessons.has_narrowed |= self.lessons.peeled.insert((self.site().function.id, start));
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
            self.lessons.has_narrowed |= !checked.is_empty();
            self.lessons.hoisted.insert(key, checked);
        }
        self.enter(header, &slots);
        self.path = None;
    }
}
