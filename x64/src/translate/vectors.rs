//! Vecs. The form of a vec's list can change at any call, so nothing is bet on it: a misfit goes to the host.

use pat_runtime::value::layout::{CAPACITY_OFFSET, VECTOR_ITEMS_OFFSET, VECTOR_SERIAL_OFFSET};
use pat_runtime::value::{Tag, Types};
use pat_runtime::world::layout::FROZEN_BEFORE;

use super::Translator;
use super::flow::Declined;
use super::guards::has_types;
use super::lists::{FORMS, bare_element};
use super::ops::Address;
use super::path::{Hold, Slot};
use crate::ssa::{Check, Width, Word};

const VECTOR: Types = Types::of(Tag::Vector);

impl Translator<'_> {
    fn items(&mut self) -> Slot {
        let vector = self.operand(0).payload;
        self.load_value(Address::of(vector, VECTOR_ITEMS_OFFSET), Types::LIST, Hold::Outlasting)
    }

    /// Translates `body` for each form of list that can hold one of these elements.
    fn for_each_vector_form(
        &mut self,
        elements: Types,
        body: impl Fn(&mut Self, &mut Declined, Tag, Word) -> Option<()>,
    ) {
        let items = self.items();
        let can_hold = |form: &Tag| bare_element(*form).is_none_or(|element| elements.contains(element));
        for form in FORMS.into_iter().filter(can_hold) {
            self.attempt(|this, declined| {
                this.require(declined, has_types(items.head, Types::of(form), Types::LIST))?;
                body(this, declined, form, items.payload)
            });
        }
    }

    /// The same, where the list may take the last operand in place.
    fn for_each_writable_form(&mut self, body: impl Fn(&mut Self, &mut Declined, Tag, Word) -> Option<()>) {
        let last = self.instruction().operands.len() - 1;
        let elements = self.expected(last);
        self.for_each_vector_form(elements, |this, declined, form, array| {
            if let Some(tag) = bare_element(form) {
                let element = this.operand(last);
                this.require(declined, has_types(element.head, Types::of(tag), element.types))?;
            }
            let vector = this.operand(0).payload;
            let serial = this.load_once(Width::Word, Address::of(vector, VECTOR_SERIAL_OFFSET), false);
            let frozen_before = this.load_once(Width::Word, Address::of(Word::World, FROZEN_BEFORE), true);
            this.require(declined, !Check::Below.of(serial, frozen_before))?;
            let count = this.load(Width::Word, Address::of(array, 0), false);
            this.require(declined, Check::Equal.of(count, 1))?;
            body(this, declined, form, array)
        });
    }

    pub(super) fn vec_len(&mut self) {
        self.case(&[VECTOR], |this| {
            let array = this.items().payload;
            let length = this.array_length(array);
            this.give(Slot::new(Tag::Int, length));
        });
    }

    pub(super) fn vec_get(&mut self) {
        self.case(&[VECTOR, Types::INT], |this| {
            this.for_each_vector_form(this.instruction().feedback.result(), |this, declined, form, array| {
                let index = this.operand(1).payload;
                this.require(declined, Check::InBounds.of(array, index))?;
                // Any call may overwrite the item, so the vec lends nothing.
                let item = this.read_element(form, array, index, Hold::Outlasting);
                let item = this.retain(item);
                this.give(item);
                None
            });
        });
    }

    pub(super) fn vec_set(&mut self) {
        self.case(&[VECTOR, Types::INT], |this| {
            this.for_each_writable_form(|this, declined, form, array| {
                let index = this.operand(1).payload;
                this.require(declined, Check::InBounds.of(array, index))?;
                let item = this.take(this.instruction().operands[2]);
                this.replace_element(form, array, index, item);
                this.give_unit();
                None
            });
        });
    }

    pub(super) fn vec_push(&mut self) {
        self.case(&[VECTOR], |this| {
            this.for_each_writable_form(|this, declined, form, array| {
                let length = this.array_length(array);
                let capacity = this.load(Width::Half, Address::of(array, CAPACITY_OFFSET), false);
                this.require(declined, Check::Below.of(length, capacity))?;
                let item = this.take(this.instruction().operands[1]);
                this.append_element(form, array, length, item);
                this.give_unit();
                None
            });
        });
    }
}
