//! Building arrays, and reading and updating lists.

use pat_runtime::Value;
use pat_runtime::value::layout::LENGTH_OFFSET;
use pat_runtime::value::{MAX_LENGTH, Tag, Types};

use super::Translator;
use super::guards::has_types;
use super::ops::Address;
use super::path::{Hold, Slot};
use crate::helpers;
use crate::ssa::{Check, IntOp, Kind, Width, Word};

pub const FORMS: [Tag; 3] = [Tag::IntList, Tag::FloatList, Tag::List];

/// The tag of every element, if a list of this form stores bare payloads.
pub fn bare_element(form: Tag) -> Option<Tag> {
    match form {
        Tag::IntList => Some(Tag::Int),
        Tag::FloatList => Some(Tag::Float),
        _ => None,
    }
}

fn element_size(form: Tag) -> usize {
    if bare_element(form).is_some() { size_of::<u64>() } else { size_of::<Value>() }
}

/// The best form for a list whose elements have these types.
pub fn form_for(elements: impl Iterator<Item = Types>) -> Tag {
    match elements.fold(Types::NONE, |all, types| all | types) {
        Types::INT => Tag::IntList,
        Types::FLOAT => Tag::FloatList,
        _ => Tag::List,
    }
}

impl Translator<'_> {
    pub(super) fn build(&mut self, tag: Tag) {
        let form = if tag == Tag::List { self.choose_form() } else { tag };
        if !self.keep_apart(tag) {
            let slots: Vec<Slot> = self.instruction().operands.iter().map(|&operand| self.take(operand)).collect();
            let built = self.allocate(form, &slots);
            self.give(built);
        }
    }

    /// The slots must be owned.
    pub(super) fn allocate(&mut self, form: Tag, slots: &[Slot]) -> Slot {
        let (size, length) = (Word::Known(element_size(form) as i64), Word::Known(slots.len() as i64));
        let array = self.push(Kind::CallHelper(helpers::allocate as *const () as usize), &[size, length], 1, None)[0];
        self.store(Width::Half, Address::of(array, LENGTH_OFFSET), length);
        if form == Tag::Closure {
            let target = self.target_address(array);
            self.remember_load(Width::Word, target, slots[0].payload);
        }
        for (index, &slot) in (0..).zip(slots) {
            self.write_element(form, array, Word::Known(index), slot);
        }
        Slot::new(form, array)
    }

    /// A bare form if the operands are known to fit it, or can be bet on to.
    fn choose_form(&mut self) -> Tag {
        let count = self.instruction().operands.len();
        for (form, element) in [(Tag::IntList, Types::INT), (Tag::FloatList, Types::FLOAT)] {
            let is_usual = self.expected_result() == Types::of(form);
            let fits = |types: Types| if is_usual { types.overlaps(element) } else { types == element };
            if (0..count).all(|index| fits(self.operand(index).types)) {
                (0..count).for_each(|index| self.guard_operand(index, element));
                return form;
            }
        }
        Tag::List
    }

    fn guard_operand(&mut self, index: usize, types: Types) {
        let slot = self.operand(index);
        self.guard(has_types(slot.head, types, slot.types));
    }

    /// Overwrites without releasing.
    fn write_element(&mut self, form: Tag, array: Word, index: Word, element: Slot) {
        let address = self.element(array, index, element_size(form));
        match bare_element(form) {
            Some(_) => self.store(Width::Word, address, element.payload),
            None => self.store_value(address, element),
        }
    }

    /// To a unique array of this length that has room.
    pub(super) fn append_element(&mut self, form: Tag, array: Word, length: Word, element: Slot) {
        self.write_element(form, array, length, element);
        let longer = self.int(IntOp::Add, length, 1);
        self.store(Width::Half, Address::of(array, LENGTH_OFFSET), longer);
    }

    pub(super) fn replace_element(&mut self, form: Tag, array: Word, index: Word, element: Slot) {
        if form == Tag::List {
            let address = self.element(array, index, size_of::<Value>());
            self.replace_value(address, element);
        } else {
            self.write_element(form, array, index, element);
        }
    }

    /// As the instruction's result.
    pub(super) fn read_element(&mut self, form: Tag, array: Word, index: Word, hold: Hold) -> Slot {
        self.read_element_of(self.expected_result(), form, array, index, hold)
    }

    /// Bets that it has one of these types.
    pub(super) fn read_element_of(&mut self, types: Types, form: Tag, array: Word, index: Word, hold: Hold) -> Slot {
        let address = self.element(array, index, element_size(form));
        match bare_element(form) {
            Some(tag) => Slot::new(tag, self.load(Width::Word, address, tag == Tag::Float)),
            None => self.load_expecting(types, address, Types::BOUND, hold),
        }
    }

    /// Overwrites a whole value in memory, and releases what was there.
    pub(super) fn replace_value(&mut self, address: Address, new: Slot) {
        let old = self.load_value(address, Types::ALL, Hold::Owned);
        self.store_value(address, new);
        self.release(old);
    }

    /// A case for each form of list that is expected first, with an index in bounds second.
    fn for_each_form(&mut self, mut body: impl FnMut(&mut Self, Tag, Slot, Word)) {
        for form in FORMS {
            if self.path.is_some() && self.expected(0).contains(form) {
                // An empty list fails the bounds check whichever form it is taken for, so it needs no test of its own.
                let possible = self.operand(0).types;
                let lax = Types::of(form).with(Tag::EmptyList);
                let wanted = if possible.is_within(lax) || self.expected(0).contains(Tag::EmptyList) {
                    lax
                } else {
                    Types::of(form)
                };
                let seen_float = self.instruction().feedback.operand(1).contains(Tag::Float);
                for kind in [Types::INT].into_iter().chain(seen_float.then_some(Types::FLOAT)) {
                    self.case(&[wanted, kind], |this| {
                        let (list, index) = (this.operand(0), this.index());
                        this.guard(Check::InBounds.of(list.payload, index));
                        body(this, form, list, index);
                    });
                }
            }
        }
    }

    /// The second operand, truncated if it is a float, as `floor` of a float is. Exits if that is negative or NaN.
    fn index(&mut self) -> Word {
        let index = self.operand(1);
        if index.types == Types::INT {
            return index.payload;
        }
        self.guard(Check::FloatLessOrEqual.of(0, index.payload));
        self.compute(Kind::FloatToInt, &[index.payload], false)
    }

    pub(super) fn list_get(&mut self) {
        self.for_each_form(|this, form, list, index| {
            let element = this.read_element(form, list.payload, index, list.hold);
            this.give(element);
        });
    }

    pub(super) fn list_set(&mut self) {
        self.for_each_form(|this, mut form, _, index| {
            if let Some(element) = bare_element(form).map(Types::of) {
                let slot = this.operand(2);
                let fits = has_types(slot.head, element, slot.types);
                if !slot.types.overlaps(element) {
                    form = Tag::List;
                } else if this.is_bold() && !this.instruction().feedback.result().contains(Tag::List) {
                    this.guard(fits);
                } else {
                    let misfit = this.split(fits);
                    this.set_element(form, index);
                    return this.path = misfit;
                }
            }
            this.set_element(form, index);
        });
    }

    fn set_element(&mut self, form: Tag, index: Word) {
        let operands = &self.instruction().operands;
        let (list, element) = (self.take(operands[0]), self.take(operands[2]));
        let array = self.push(Kind::Unshare(form), &[list.head, list.payload], 1, None)[0];
        self.replace_element(form, array, index, element);
        self.give(Slot::new(form, array));
    }

    pub(super) fn list_push(&mut self) {
        for form in FORMS {
            let wanted = match bare_element(form) {
                Some(element) => [Types::of(form).with(Tag::EmptyList), Types::of(element)],
                None => [Types::LIST, Types::ALL],
            };
            let feedback = &self.instruction().feedback;
            if feedback.result().contains(form) || !feedback.has_run() {
                self.case(&wanted, |this| this.push_element(form));
            }
        }
    }

    fn push_element(&mut self, form: Tag) {
        let operands = &self.instruction().operands;
        let payload = self.operand(0).payload;
        let length = self.array_length(payload);
        self.guard(Check::Below.of(length, MAX_LENGTH as i64));
        let (list, element) = (self.take(operands[0]), self.take(operands[1]));
        let array = self.push(Kind::Unshare(form), &[list.head, list.payload, length], 1, None)[0];
        self.append_element(form, array, length, element);
        self.give(Slot::new(form, array));
    }

    pub(super) fn list_pop(&mut self) {
        for form in FORMS {
            self.case(&[Types::of(form)], |this| {
                let payload = this.operand(0).payload;
                let length = this.array_length(payload);
                this.guard(!Check::Equal.of(length, 0));
                let (list, last) = (this.take(this.instruction().operands[0]), this.int(IntOp::Subtract, length, 1));
                let array = this.push(Kind::Unshare(form), &[list.head, list.payload], 1, None)[0];
                this.store(Width::Half, Address::of(array, LENGTH_OFFSET), last);
                if form == Tag::List {
                    let address = this.element(array, last, size_of::<Value>());
                    let popped = this.load_value(address, Types::ALL, Hold::Owned);
                    this.release(popped);
                }
                this.give(Slot::new(form, array));
            });
        }
    }

    /// Of those of these types that keep their length to hand.
    pub(super) fn length(&mut self, accepted: Types) {
        for (types, extra_slots) in [(Types::LIST.with(Tag::AsciiText), 0), (Types::of(Tag::Set).with(Tag::Map), 1)] {
            self.case(&[types & accepted], |this| {
                let array = this.operand(0).payload;
                let slots = this.array_length(array);
                let length = this.int(IntOp::Subtract, slots, extra_slots);
                this.give(Slot::new(Tag::Int, length));
            });
        }
        self.case(&[Types::of(Tag::ShortText) & accepted], |this| {
            let text = this.operand(0);
            let length = this.short_text_length(text);
            this.give(Slot::new(Tag::Int, length));
        });
    }

    /// `.length`, which a key or a field may hide.
    pub(super) fn length_member(&mut self) {
        let names_may_hide = !self.may_bet() || self.world.objects.hides_length;
        let accepts_text = self.expected(0).overlaps(Types::TEXT) && !names_may_hide;
        if accepts_text {
            self.guard_epoch();
        }
        self.length(Types::LIST.with(Tag::Set) | if accepts_text { Types::TEXT } else { Types::NONE });
    }

    /// The member of a rank, in a set that is small enough to be kept in order.
    pub(super) fn set_get(&mut self) {
        self.case(&[Types::of(Tag::Set), Types::INT], |this| {
            let (set, rank) = (this.operand(0), this.operand(1).payload);
            let first = this.element(set.payload, Word::Known(0), size_of::<Value>());
            let index = this.load_once(Width::Byte, first, false);
            let large = this.split(Check::Equal.of(index, Tag::Unit));
            if this.path.is_some() {
                let members = this.element(set.payload, rank, size_of::<Value>()).next_value();
                let member = this.load_result(members, Types::BOUND, set.hold);
                this.give(member);
            }
            this.path = large;
        });
    }

    pub(super) fn vacate(&mut self) {
        let register = self.register(self.instruction().operands[0].index() as u32);
        if !self.operand(2).may_be_counted() || !self.path().get(register).is_some_and(|whole| whole.is_owned()) {
            return self.go_on();
        }
        let is_of_list = (self.operand(0).types, self.operand(1).types) == (Types::of(Tag::List), Types::INT);
        let blocks_before = self.out.graph.blocks.len();
        if is_of_list {
            self.attempt(Self::update_nested);
        }
        if !self.is_left_over(blocks_before) {
            return;
        }
        self.end_loans(register);
        let (whole, key) = (self.operand(0), self.operand(1));
        if !is_of_list {
            let arguments = [whole.head, whole.payload, key.head, key.payload];
            self.push(Kind::CallHelper(helpers::vacate as *const () as usize), &arguments, 0, None);
            return self.go_on();
        }
        let count = self.load(Width::Word, Address::of(whole.payload, 0), false);
        self.attempt(|this, declined| {
            this.require(declined, Check::Equal.of(count, 1))?;
            this.require(declined, Check::InBounds.of(whole.payload, key.payload))?;
            this.replace_element(Tag::List, whole.payload, key.payload, Slot::constant(&Value::UNIT));
            None
        });
        self.go_on();
    }
}
