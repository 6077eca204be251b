//! Loops, and what each walk learns about them for the next.

use foldhash::HashMap;
use pat_runtime::bytecode::{Action, Register};
use pat_runtime::code::FunctionId;
use pat_runtime::value::Types;

use super::Translator;
use super::guards::has_types;
use super::path::{Hold, Slot};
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
}

impl Translator<'_> {
    /// Writes the header of the loop whose body starts at this position.
    pub(super) fn open_loop(&mut self, start: usize) {
        let key: LoopKey =
            self.calls.iter().map(|call| (call.site.function.id, call.site.position, call.rewinds)).collect();
        for (register, types) in self.lessons.hoisted.get(&key).filter(|_| self.is_bold()).cloned().unwrap_or_default()
        {
            if let Some(slot) = self.path().get(register).filter(|slot| slot.types.overlaps(types)) {
                self.guard(has_types(slot.head, types, slot.types));
            }
        }

        if matches!(self.instruction().action, Action::Repeat(_)) {
            self.step();
        }

        let body = self.bytecode().instructions[start..].iter();
        let body =
            body.take_while(|instruction| !matches!(instruction.action, Action::Repeat(to) if to as usize == start));
        let written =
            body.filter(|instruction| instruction.action.has_result()).map(|writer| self.register(writer.result));
        let written: Vec<Register> = written.collect();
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
        self.call().loops.retain(|open| open.start != start);
        self.call().loops.push(OpenLoop { key, start, header, slots });
        self.go_to(start);
    }

    /// Closes the loop. If the code was entered inside it, this was the end of a first, partial iteration.
    pub(super) fn repeat(&mut self, start: usize) {
        let Some(index) = self.call().loops.iter().position(|open| open.start == start) else {
            self.call().rewinds += 1;
            return self.open_loop(start);
        };
        self.step();
        self.push(Kind::Burn, &[], 0, None);
        let OpenLoop { key, header, mut slots, .. } = self.call().loops.swap_remove(index);
        let mut checked = Vec::new();
        for (register, assumed) in &mut slots {
            let types = self.path().get(*register).expect("what is live at a loop's start is live at its end").types;
            if !types.is_within(assumed.types) {
                *self.lessons.widened.entry((key.clone(), *register)).or_default() |= types;
                self.lessons.has_widened = true;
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
