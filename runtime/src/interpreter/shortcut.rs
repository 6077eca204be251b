//! Quick ways through the commonest instructions, for the commonest types.
//!
//! Each either does the whole instruction and says so, or changes nothing and leaves it to the general way.

use super::window::Window;
use crate::bytecode::{Action, Instruction, Position, Test};
use crate::number::{Arithmetic, Bitwise, floor_quotient};
use crate::value::{Closure, List, Map, Tag, Value};
use crate::world::World;

/// What the interpreter dispatches on. A jump's distance is from the next instruction.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    None,
    Move,
    Jump(i32),
    Truthy(bool, i32),
    Equal(bool, i32),
    Less(bool, i32),
    LessOrEqual(bool, i32),
    Greater(bool, i32),
    GreaterOrEqual(bool, i32),
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    FloorDivide,
    Bitwise(Bitwise),
    Index,
    Length,
    ListSet,
    ListPush,
    Capture,
    Global,
    /// The host gives a Bool once there is no need to call it again.
    Once,
    /// There is nothing to let go of unless the third operand is on the heap.
    VacateCell,
    /// The first operand is the function to call.
    CallValue,
    Send,
    /// The host reads a field or key.
    Member,
    /// The host writes one.
    Field,
    HasLength(bool, i32),
}

impl Shortcut {
    pub(crate) fn of(action: Action, position: Position) -> Shortcut {
        let distance = |to: Position| to as i32 - position as i32 - 1;
        match action {
            Action::Move => Shortcut::Move,
            Action::Loop => Shortcut::Jump(0),
            Action::Jump(to) => Shortcut::Jump(distance(to)),
            Action::Branch { test, when, to } => match test {
                Test::Truthy => Shortcut::Truthy(when, distance(to)),
                Test::Equal => Shortcut::Equal(when, distance(to)),
                Test::Less => Shortcut::Less(when, distance(to)),
                Test::LessOrEqual => Shortcut::LessOrEqual(when, distance(to)),
                Test::Greater => Shortcut::Greater(when, distance(to)),
                Test::GreaterOrEqual => Shortcut::GreaterOrEqual(when, distance(to)),
                Test::HasLength => Shortcut::HasLength(when, distance(to)),
                Test::Is(_) => Shortcut::None,
            },
            Action::Host(host) => Shortcut::of_host(host.name),
            _ => Shortcut::None,
        }
    }

    fn of_host(name: &str) -> Shortcut {
        match name {
            "$add" => Shortcut::Add,
            "$subtract" => Shortcut::Subtract,
            "$multiply" => Shortcut::Multiply,
            "$divide" => Shortcut::Divide,
            "$remainder" => Shortcut::Remainder,
            "$floor_divide" => Shortcut::FloorDivide,
            "$index" | "$element" | "list_get" => Shortcut::Index,
            "$length" | "len" | "list_len" => Shortcut::Length,
            "$store" | "list_set" => Shortcut::ListSet,
            "list_push" => Shortcut::ListPush,
            "$capture" => Shortcut::Capture,
            "$global" => Shortcut::Global,
            "$vacate_field" | "$vacate_item" => Shortcut::VacateCell,
            "$contract_held" => Shortcut::Once,
            "$call" | "apply" => Shortcut::CallValue,
            "send" => Shortcut::Send,
            "$member" | "get" | "map_get" => Shortcut::Member,
            "set_var" | "map_put" => Shortcut::Field,
            _ => Bitwise::of_host(name).map_or(Shortcut::None, Shortcut::Bitwise),
        }
    }
}

impl Window {
    /// Records the types, and writes the result.
    #[inline(always)]
    fn conclude(self, instruction: &Instruction, first: Tag, second: Tag, result: Value) -> bool {
        instruction.feedback.see_operands(first, second);
        instruction.feedback.see_result(result.tag());
        self.write(instruction.result, result);
        true
    }

    #[inline(always)]
    fn pair<'a>(self, instruction: &Instruction) -> (&'a Value, &'a Value) {
        (self.peek(instruction.leading[0]), self.peek(instruction.leading[1]))
    }

    #[inline(always)]
    pub fn on_ints(self, instruction: &Instruction, operate: impl FnOnce(i64, i64) -> Option<i64>) -> bool {
        let (left, right) = self.pair(instruction);
        let result = left.as_int().zip(right.as_int()).and_then(|(left, right)| operate(left, right));
        result.is_some_and(|result| self.conclude(instruction, Tag::Int, Tag::Int, result.into()))
    }

    #[inline(always)]
    pub fn arithmetic(self, instruction: &Instruction, operator: Arithmetic) -> bool {
        let (left, right) = self.pair(instruction);
        self.on_ints(instruction, |left, right| operator.on_ints(left, right))
            || left.as_float().zip(right.as_float()).is_some_and(|(left, right)| {
                self.conclude(instruction, Tag::Float, Tag::Float, operator.on(left, right).into())
            })
    }

    #[inline(always)]
    pub fn floor_divide(self, instruction: &Instruction) -> bool {
        self.on_ints(instruction, floor_quotient)
    }

    #[inline(always)]
    pub fn truthy(self, instruction: &Instruction) -> Option<bool> {
        let truth = self.peek(instruction.leading[0]).as_bool()?;
        instruction.feedback.see_operands(Tag::Bool, Tag::Unit);
        Some(truth)
    }

    #[inline(always)]
    pub fn compare(self, instruction: &Instruction, holds: impl FnOnce(&i64, &i64) -> bool) -> Option<bool> {
        let (left, right) = self.pair(instruction);
        let outcome = holds(&left.as_int()?, &right.as_int()?);
        instruction.feedback.see_operands(Tag::Int, Tag::Int);
        Some(outcome)
    }

    #[inline(always)]
    pub fn equal(self, instruction: &Instruction) -> Option<bool> {
        let (left, right) = self.pair(instruction);
        if (left.tag(), right.tag()) != (Tag::ShortText, Tag::ShortText) {
            return self.compare(instruction, i64::eq);
        }
        instruction.feedback.see_operands(Tag::ShortText, Tag::ShortText);
        Some(left.is_identical(right))
    }

    /// Only of a list that the instruction keeps.
    #[inline(always)]
    pub fn has_length(self, instruction: &Instruction) -> Option<bool> {
        let (list, length) = self.pair(instruction);
        let fits = list.view::<List>().filter(|_| !instruction.leading[0].moves())?.len() as i64 == length.as_int()?;
        instruction.feedback.see_operands(list.tag(), Tag::Int);
        Some(fits)
    }

    /// Of a record that has the key, where that is short text.
    #[inline(never)]
    pub fn member(self, instruction: &Instruction) -> bool {
        let (whole, key) = self.pair(instruction);
        let Some(record) = whole.view::<Map>().filter(|_| key.tag() == Tag::ShortText) else { return false };
        let Some(position) = record.keys().position(key) else { return false };
        instruction.feedback.see_key(position as u32);
        let value = record.values()[position].clone();
        self.release(instruction.leading[0]);
        self.conclude(instruction, Tag::Map, Tag::ShortText, value)
    }

    /// For a host that only reads its first operand, given an `Int` second.
    #[inline(always)]
    fn read_part(self, instruction: &Instruction, read: impl FnOnce(&Value, usize) -> Option<Value>) -> bool {
        let (whole, index) = self.pair(instruction);
        let Some(part) = index.as_int().and_then(|index| read(whole, index as usize)) else { return false };
        let tag = whole.tag();
        self.release(instruction.leading[0]);
        self.conclude(instruction, tag, Tag::Int, part)
    }

    #[inline(always)]
    pub fn index(self, instruction: &Instruction) -> bool {
        self.read_part(instruction, |list, index| list.view::<List>()?.get(index))
    }

    #[inline(always)]
    pub fn capture(self, instruction: &Instruction) -> bool {
        self.read_part(instruction, |closure, index| closure.view::<Closure>()?.captures().get(index).cloned())
    }

    #[inline(always)]
    pub fn length(self, instruction: &Instruction) -> bool {
        let list = self.peek(instruction.leading[0]);
        let (Some(length), tag) = (list.view().map(List::len), list.tag()) else { return false };
        self.release(instruction.leading[0]);
        self.conclude(instruction, tag, Tag::Unit, length.into())
    }

    /// For a host that changes its first operand, a list, using the operand at `element`.
    #[inline(always)]
    fn change_list(self, instruction: &Instruction, element: usize, change: impl FnOnce(&mut List, Value)) -> bool {
        let (list, second) = self.pair(instruction);
        let (first, second) = (list.tag(), second.tag());
        let mut list = self.take(instruction.leading[0]);
        change(list.view_mut().expect("the caller saw a list"), self.take(instruction.leading[element]));
        self.conclude(instruction, first, second, list)
    }

    #[inline(always)]
    pub fn list_set(self, instruction: &Instruction) -> bool {
        let (list, index) = self.pair(instruction);
        let index = index.as_int().map(|index| index as usize);
        let index = index.filter(|&index| list.view::<List>().is_some_and(|list| index < list.len()));
        index.is_some_and(|index| self.change_list(instruction, 2, |list, element| list.set(index, element)))
    }

    #[inline(always)]
    pub fn list_push(self, instruction: &Instruction) -> bool {
        self.peek(instruction.leading[0]).view().is_some_and(List::has_room)
            && self.change_list(instruction, 1, List::push)
    }

    #[inline(always)]
    pub fn vacate_nothing(self, instruction: &Instruction) -> bool {
        !self.peek(instruction.leading[2]).tag().is_heap()
            && self.conclude(instruction, Tag::Unit, Tag::Unit, Value::UNIT)
    }

    #[inline(always)]
    pub fn global(self, instruction: &Instruction, world: &World) -> bool {
        let global = self.peek(instruction.leading[0]).as_int().map(|slot| &world.code.globals()[slot as usize]);
        let global = global.filter(|global| global.tag() != Tag::Unbound);
        global.is_some_and(|global| self.conclude(instruction, Tag::Int, Tag::Unit, global.clone()))
    }
}
