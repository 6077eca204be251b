//! Calls to hosts. Some have quicker ways for some types, and the host itself takes whatever those leave.

use pat_runtime::Value;
use pat_runtime::hosts::Host;
use pat_runtime::number::{Arithmetic, Bitwise};
use pat_runtime::value::{Tag, Types};

use super::Translator;
use super::path::Slot;
use crate::ssa::{IntOp, Kind, Rounding, Word};

/// Hosts that may be called while compiling, if their operands are constants: they are quick, and read no state.
const FOLDED: [&str; 14] = [
    "$add",
    "$subtract",
    "$multiply",
    "$divide",
    "$negate",
    "$bnot",
    "$shl",
    "$index",
    "$capture",
    "len",
    "size",
    "map_get",
    "map_has",
    "set_contains",
];

/// Hosts that take the world but leave it as it is.
const READERS: [&str; 4] = ["get", "$member", "$length", "arity"];

/// The most arguments that one call passes through the frame.
const MAX_ARGUMENTS: usize = 1024;

impl Translator<'_> {
    pub(super) fn host(&mut self, host: &'static Host) {
        if let Some(result) = self.fold(host) {
            let result = self.keep(result);
            return self.give(result);
        }
        let blocks_before = self.out.graph.blocks.len();
        self.try_quick_ways(host.name);
        if self.is_left_over(blocks_before) {
            self.call_host(host);
        }
    }

    fn try_quick_ways(&mut self, name: &str) {
        let operands = self.instruction().operands.len();
        match name {
            "$add" => self.arithmetic(Arithmetic::Add),
            "$subtract" => self.arithmetic(Arithmetic::Subtract),
            "$multiply" => self.arithmetic(Arithmetic::Multiply),
            "$divide" => self.arithmetic(Arithmetic::Divide),
            "$remainder" => self.arithmetic(Arithmetic::Remainder),
            "$floor_divide" => self.floor_divide(),
            "div" => self.truncating_divide(),
            "$negate" => self.negate(),
            "$bnot" => self.on_int(|this, word| this.int(IntOp::Xor, word, -1)),
            "$range_bound" | "round" | "to_num" => self.on_int(|_, word| word),
            "floor" => self.round(Rounding::Down),
            "ceil" => self.round(Rounding::Up),
            "trunc" => self.round(Rounding::TowardZero),
            "abs" => self.absolute(),
            "min" => self.extreme(IntOp::Min),
            "max" => self.extreme(IntOp::Max),
            "sqrt" => self.square_root(),
            "type_of" => self.type_of(),
            "len" | "list_len" => self.length(Types::ALL),
            "size" => self.length(Types::of(Tag::Set).with(Tag::Map)),
            "$length" => self.length_member(),
            "$walk" => self.case(&[Types::LIST | Types::TEXT.with(Tag::Set)], |this| {
                let same = this.operand(0);
                this.give(same);
            }),
            "list_get" => self.list_get(),
            "$index" => {
                self.list_get();
                self.text_get();
                self.record_get();
            }
            "$element" => {
                self.list_get();
                self.text_get();
                self.set_get();
            }
            "list_set" => self.list_set(),
            "list_push" => self.list_push(),
            "list_pop" => self.list_pop(),
            "vec_len" => self.vec_len(),
            "vec_get" => self.vec_get(),
            "vec_set" => self.vec_set(),
            "vec_push" => self.vec_push(),
            "$store" => {
                self.list_set();
                self.record_set();
            }
            "char_code" | "sc_code" => self.char_code(),
            "map_get" => self.record_get(),
            "map_put" => self.record_set(),
            "$member" | "get" => {
                self.record_get();
                self.field_get();
            }
            "set_var" if operands == 3 => self.field_set(),
            "$vacate_field" | "$vacate_item" if !self.operand(2).may_be_counted() => self.give_unit(),
            "$contract_held" if self.instruction().feedback.result().contains(Tag::Bool) => self.give_unit(),
            "$capture" => self.capture(),
            "$global" | "$optional_global" => self.global(),
            "$call" => self.call_value(false),
            "apply" => self.call_value(true),
            "try_call" => self.try_call(),
            "send" => self.send(),
            "emit" => self.emit_event(),
            _ if let Some(operator) = Bitwise::of_host(name) => self.bitwise(operator),
            _ => {}
        }
    }

    fn fold(&mut self, host: &Host) -> Option<Value> {
        let count = FOLDED.contains(&host.name).then_some(self.instruction().operands.len())?;
        let constant = |index| self.operand(index).as_constant().map(|value| Value::clone(&value));
        let mut arguments: Vec<Value> = (0..count).map(constant).collect::<Option<_>>()?;
        // Joining could make a string of any size, which would then be kept for ever.
        let joins = host.name == "$add" && arguments.iter().any(|argument| argument.tag().is_heap());
        if joins { None } else { host.call(self.world, &mut arguments).ok() }
    }

    /// Makes the value a constant.
    pub(super) fn keep(&mut self, value: Value) -> Slot {
        let slot = Slot::constant(&value);
        self.out.constants.extend(Some(value).filter(|value| value.tag().is_heap()));
        slot
    }

    pub(super) fn give_unit(&mut self) {
        self.give(Slot::constant(&Value::UNIT));
    }

    fn call_host(&mut self, host: &'static Host) {
        self.assemble_operands();
        let arguments: Vec<Slot> = self.instruction().operands.iter().map(|&operand| self.take(operand)).collect();
        self.is_too_large |= arguments.len() > MAX_ARGUMENTS;
        let (host_address, count) = (Word::Known(&raw const *host as i64), Word::Known(arguments.len() as i64));
        let may_call_back = host.takes_world && !READERS.contains(&host.name);
        if may_call_back {
            self.push(Kind::PublishDepth(self.calls.len() as u32 - 1), &[], 0, None);
            self.path().forget_the_world();
        }
        let inputs = [host_address, Word::World, self.in_scratch(&arguments), count];
        let returned = self.push(Kind::CallHelper(host.entry as usize), &inputs, 2, None);
        self.give_returned(&returned);
    }

    fn global(&mut self) {
        let slot = self.operand(0).payload.known().expect("a global's slot is a constant");
        let global = Slot::constant(&self.world.code.globals()[slot as usize]);
        if global.types != Types::UNBOUND {
            self.give(global);
        }
    }

    fn type_of(&mut self) {
        let kinds = [Tag::Int, Tag::Bool, Tag::Float, Tag::Set, Tag::Map, Tag::Closure, Tag::Unit].map(Types::of);
        for types in kinds.into_iter().chain([Types::TEXT, Types::LIST]) {
            self.case(&[types], |this| {
                let name = types.tags().find_map(Tag::type_name).expect("these tags each have one name");
                this.give(Slot::constant(&name.into()));
            });
        }
    }
}
