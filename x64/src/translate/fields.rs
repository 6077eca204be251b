//! Keys of records and fields of objects, where the name is a constant.
//!
//! The bet is on the name's position among the keys, not on the whole shape, so it also holds for records that were
//! built key by key, and for the subclasses of a class.

use pat_runtime::Value;
use pat_runtime::value::{Tag, Types};
use pat_runtime::world::layout::{FROZEN_BEFORE, OBJECT_FIELDS, RECENT_MASK, RECENT_MULTIPLIER, RECENT_START};

use super::Translator;
use super::ops::Address;
use super::path::{Hold, Slot};
use crate::ssa::{Check, Condition, IntOp, Kind, Width, Word};

const MAP: Types = Types::of(Tag::Map);

impl Translator<'_> {
    /// The positions at which the second operand has been found.
    fn positions(&mut self) -> Vec<u32> {
        let is_constant = self.path.is_some() && self.instruction().operands[1].is_constant();
        self.instruction().feedback.keys().filter(|_| is_constant).unwrap_or_default()
    }

    /// The address of the key or the value at a position, in a set or a map.
    fn at_position(&mut self, array: Word, position: u32) -> Address {
        self.element(array, Word::Known(i64::from(position) + 1), size_of::<Value>())
    }

    /// Translates `body` for each position that the key may have in the map. A key elsewhere exits at first, and
    /// is left to the host once that has proved common.
    fn for_each_position(&mut self, map: Word, body: impl Fn(&mut Self, u32)) {
        let positions = self.positions();
        for (index, &position) in positions.iter().enumerate() {
            let is_bet = index == positions.len() - 1 && self.is_bold();
            let mut elsewhere = Vec::new();
            let mut require = |this: &mut Self, condition: Condition| {
                if is_bet {
                    this.guard(condition)
                } else {
                    elsewhere.extend(this.split(condition))
                }
                this.path.is_some()
            };
            if self.path.is_some() && require(self, Check::InBounds.of(map, i64::from(position) + 1)) {
                let holds_key = self.holds_key(map, position);
                if require(self, holds_key) {
                    body(self, position);
                }
            }
            self.join(elsewhere);
        }
    }

    fn holds_key(&mut self, map: Word, position: u32) -> Condition {
        let first_slot = self.element(map, Word::Known(0), size_of::<Value>());
        let keys = self.load_once(Width::Word, first_slot.payload(), false);
        let address = self.at_position(keys, position);
        let [head, payload] = [address, address.payload()].map(|word| self.load_once(Width::Word, word, false));
        let wanted = self.operand(1);
        self.identical(Slot { head, payload, types: Types::BOUND, hold: Hold::Outlasting }, wanted)
    }

    /// A case for the given types, if the key has been found at all.
    fn keyed_case(&mut self, types: Types, body: impl FnOnce(&mut Self)) {
        if !self.positions().is_empty() {
            self.case(&[types], body);
        }
    }

    pub(super) fn record_get(&mut self) {
        self.keyed_case(MAP, |this| {
            let record = this.operand(0);
            this.for_each_position(record.payload, |this, position| {
                let address = this.at_position(record.payload, position);
                let value = this.load_result(address, Types::BOUND, record.hold);
                this.give(value);
            });
        });
    }

    pub(super) fn record_set(&mut self) {
        self.keyed_case(MAP, |this| {
            let map = this.operand(0).payload;
            this.for_each_position(map, |this, position| {
                let operands = &this.instruction().operands;
                let (record, value) = (this.take(operands[0]), this.take(operands[2]));
                let map = this.push(Kind::Unshare(Tag::Map), &[record.head, record.payload], 1, None)[0];
                let address = this.at_position(map, position);
                this.replace_value(address, value);
                this.give(Slot::new(Tag::Map, map));
            });
        });
    }

    /// The address of the object that the first operand names. Exits if there is none.
    pub(super) fn find_object(&mut self) -> Word {
        let name = self.operand(0);
        let object = self.path().recall(Kind::FindObject, &[name.head, name.payload]).map(|found| found[0]);
        let object = object.unwrap_or_else(|| {
            let entry = self.recent_entry(name);
            self.compute_until(true, Kind::FindObject, &[name.head, name.payload, entry], false)
        });
        self.guard(!Check::Equal.of(object, 0));
        object
    }

    /// The address of the one place that this name can have among the world's recent objects.
    fn recent_entry(&mut self, name: Slot) -> Word {
        let [start, mask] =
            [RECENT_START, RECENT_MASK].map(|field| self.load_once(Width::Word, Address::of(Word::World, field), true));
        let mixed = self.int(IntOp::Xor, name.head, name.payload);
        let upper = self.int(IntOp::ShiftRightUnsigned, mixed, 32);
        let folded = self.int(IntOp::Xor, mixed, upper);
        let product = self.int(IntOp::Multiply, folded, RECENT_MULTIPLIER as i64);
        let hash = self.int(IntOp::ShiftRightUnsigned, product, 32);
        let offset = self.int(IntOp::And, hash, mask);
        self.int(IntOp::Add, offset, start)
    }

    fn object_fields(&mut self) -> Word {
        let object = self.find_object();
        self.load_once(Width::Word, Address::of(object, OBJECT_FIELDS).payload(), true)
    }

    pub(super) fn field_get(&mut self) {
        self.keyed_case(Types::TEXT, |this| {
            let fields = this.object_fields();
            this.for_each_position(fields, |this, position| {
                let address = this.at_position(fields, position);
                // Any call may overwrite the field, so it lends nothing.
                let value = this.load_result(address, Types::BOUND, Hold::Outlasting);
                let value = this.retain(value);
                this.give(value);
            });
        });
    }

    pub(super) fn field_set(&mut self) {
        self.keyed_case(Types::TEXT, |this| {
            let fields = this.object_fields();
            let frozen_before = this.load_once(Width::Word, Address::of(Word::World, FROZEN_BEFORE), true);
            this.guard(Check::Equal.of(frozen_before, 0));
            let count = this.load_once(Width::Word, Address::of(fields, 0), true);
            this.guard(Check::Equal.of(count, 1));
            this.for_each_position(fields, |this, position| {
                let (value, address) = (this.take(this.instruction().operands[2]), this.at_position(fields, position));
                this.replace_value(address, value);
                this.give_unit();
            });
        });
    }
}
