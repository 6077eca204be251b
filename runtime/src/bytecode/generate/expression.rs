//! Expressions, as values and as conditions.
//!
//! No expression can assign to a variable, so a variable serves as an operand without being copied first.

use num_bigint::BigInt;
use pat_compiler::ir::{BinaryOperator, Callee, Expression, GlobalIndex, Literal, Span, UnaryOperator};

use super::{Action, Generator, Label, Operand, Register, Test};
use crate::code::{FunctionId, Target};
use crate::hosts;
use crate::value::{Closure, List, Map, Set, Tag, Types, Value};

enum Operator {
    Host(&'static str),
    /// The test, and the outcome that makes the operator true.
    Comparison(Test, bool),
}

fn operator(operator: BinaryOperator) -> Operator {
    match operator {
        BinaryOperator::Add => Operator::Host("$add"),
        BinaryOperator::Subtract => Operator::Host("$subtract"),
        BinaryOperator::Multiply => Operator::Host("$multiply"),
        BinaryOperator::Divide => Operator::Host("$divide"),
        BinaryOperator::Remainder => Operator::Host("$remainder"),
        BinaryOperator::BitAnd => Operator::Host("$band"),
        BinaryOperator::BitOr => Operator::Host("$bor"),
        BinaryOperator::BitXor => Operator::Host("$bxor"),
        BinaryOperator::ShiftLeft => Operator::Host("$shl"),
        BinaryOperator::ShiftRight => Operator::Host("$shr"),
        BinaryOperator::Equal => Operator::Comparison(Test::Equal, true),
        BinaryOperator::NotEqual => Operator::Comparison(Test::Equal, false),
        BinaryOperator::Less => Operator::Comparison(Test::Less, true),
        BinaryOperator::LessOrEqual => Operator::Comparison(Test::LessOrEqual, true),
        BinaryOperator::Greater => Operator::Comparison(Test::Greater, true),
        BinaryOperator::GreaterOrEqual => Operator::Comparison(Test::GreaterOrEqual, true),
    }
}

/// Whether its value is a Bool that comes from branching.
pub(super) fn is_condition(expression: &Expression) -> bool {
    match expression {
        Expression::And(..) | Expression::Or(..) | Expression::Not(_) => true,
        Expression::Binary(binary, ..) => matches!(operator(*binary), Operator::Comparison(..)),
        _ => false,
    }
}

impl Generator<'_> {
    /// The value, in a new temporary unless it is a variable or a constant.
    pub(super) fn value(&mut self, expression: &Expression) -> Operand {
        let result = self.temporary();
        let mut operand = Operand::of_register(result);
        self.scoped(|this| operand = this.evaluate(expression, result).unwrap_or(operand));
        if operand.register() != Some(result) {
            self.next_temporary = result;
        }
        operand
    }

    /// Writes `result` last of all, so the expression may read it.
    pub(super) fn value_into(&mut self, expression: &Expression, result: Register) {
        self.scoped(|this| {
            if let Some(operand) = this.evaluate(expression, result) {
                this.copy(operand, result);
            }
        });
    }

    fn values<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<Operand> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    /// Either computes the value into `result`, or gives the variable or constant that holds it already.
    fn evaluate(&mut self, expression: &Expression, result: Register) -> Option<Operand> {
        if let Some((_, operand)) = self.prefetched.take_if(|(early, _)| std::ptr::eq(*early, expression)) {
            return Some(operand);
        }
        let (host, operands, span) = match expression {
            Expression::Literal(literal) => return Some(self.literal(literal)),
            Expression::Variable(variable, span) => return Some(self.read(*variable, *span)),
            Expression::Function(callee) => return Some(self.function_value(callee)),
            Expression::Closure(index, captures) => {
                let target = self.target(&Callee::Own(*index));
                let mut operands = vec![self.constant(target.encode())];
                operands.extend(captures.iter().map(|&variable| Operand::of_register(self.register_of(variable))));
                return self.build(Tag::Closure, operands, result);
            }
            Expression::List(elements) => {
                let operands = self.values(elements);
                return self.build(Tag::List, operands, result);
            }
            Expression::Record(entries) => return self.record(entries, result),
            Expression::Call(callee, arguments, span) => return self.call(callee, arguments, result, *span),
            Expression::Global(index, span) => ("$global", vec![self.global_slot(*index)], span),
            Expression::Unary(UnaryOperator::Negate, operand, span) => ("$negate", vec![self.value(operand)], span),
            Expression::Unary(UnaryOperator::BitNot, operand, span) => ("$bnot", vec![self.value(operand)], span),
            Expression::Binary(binary, left, right, span) if let Operator::Host(host) = operator(*binary) => {
                (host, self.values([&**left, right]), span)
            }
            Expression::Binary(..) | Expression::And(..) | Expression::Or(..) | Expression::Not(_) => {
                self.truth(expression, |this, truth| this.copy(truth, result));
                return None;
            }
            Expression::Index(whole, key, span) => ("$index", self.values([&**whole, key]), span),
            Expression::Member(whole, name, span) => {
                let host = if hosts::LENGTH_MEMBERS.contains(&name.as_str()) { "$length" } else { "$member" };
                (host, vec![self.value(whole), self.text(name)], span)
            }
            Expression::CallValue(callee, arguments, span) => {
                ("$call", self.values([&**callee].into_iter().chain(arguments)), span)
            }
            Expression::CallEither(variable, callee, arguments, span) => {
                let mut operands = vec![self.closure_or(variable, callee)];
                operands.extend(self.values(arguments));
                ("$call", operands, span)
            }
        };
        self.host(host, operands, result, *span);
        None
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Operand {
        match literal {
            Literal::Unit => self.constant(()),
            Literal::Bool(truth) => self.constant(*truth),
            Literal::Int(integer) => self.constant(*integer),
            Literal::BigInt(digits) => self.constant(digits.parse::<BigInt>().expect("the IR was verified")),
            Literal::Float(float) => self.constant(*float),
            Literal::Text(text) => self.text(text),
        }
    }

    pub(super) fn global_slot(&mut self, index: GlobalIndex) -> Operand {
        self.constant(i64::from(self.function.unit().map_or(0, |unit| unit.first_global) + index))
    }

    fn target(&mut self, callee: &Callee) -> Target {
        let first = self.function.unit().map_or(0, |unit| unit.first_function);
        let target = match callee {
            Callee::Own(index) => Some(Target::Function(FunctionId(first + index))),
            Callee::Library(name) => self.code.library.function_named(name).map(FunctionId).map(Target::Function),
            // The library is compiled against every host, even for a platform that lacks some.
            Callee::Host(name) => hosts::find(name).or_else(|| hosts::find("$absent")).map(Target::Host),
            Callee::Latest(name) => self.code.named(&name.as_str().into()).map(|closure| closure.target()),
        };
        target.expect("the IR was verified")
    }

    fn function_value(&mut self, callee: &Callee) -> Operand {
        let target = self.target(callee);
        self.constant(Closure::of(target))
    }

    /// The variable if it holds a closure, else the function of the same name.
    fn closure_or(&mut self, variable: &Expression, callee: &Callee) -> Operand {
        let (chosen, done) = (self.temporary(), self.label());
        match variable {
            Expression::Variable(variable, _) => self.copy(Operand::of_register(self.register_of(*variable)), chosen),
            Expression::Global(index, span) => {
                let slot = self.global_slot(*index);
                self.host("$optional_global", vec![slot], chosen, *span);
            }
            other => self.value_into(other, chosen),
        }
        let operand = Operand::of_register(chosen);
        self.branch(Test::Is(Types::of(Tag::Closure)), vec![operand], true, done, Span::default());
        let function = self.function_value(callee);
        self.copy(function, chosen);
        self.place(done);
        operand
    }

    fn call(&mut self, callee: &Callee, arguments: &[Expression], result: Register, span: Span) -> Option<Operand> {
        if let Callee::Latest(name) = callee
            && !self.takes(name, arguments.len())
        {
            // `apply` says what is wrong, if the call is ever made.
            let mut operands = vec![self.text(name)];
            operands.extend(self.values(arguments));
            self.host("apply", operands, result, span);
            return None;
        }
        let action = match self.target(callee) {
            Target::Function(id) => Action::Call(id),
            Target::Host(id) => Action::Host(id.host()),
        };
        match (action.host_name(), arguments) {
            // The usual way to write integer division, which then needs no rational.
            (Some("floor"), [Expression::Binary(BinaryOperator::Divide, left, right, span)]) => {
                let operands = self.values([&**left, right]);
                self.host("$floor_divide", operands, result, *span);
            }
            (Some("send"), [object, Expression::Literal(Literal::Text(set)), field, value]) if set == "set" => {
                let operands = self.values([object, field, value]);
                self.host("set_var", operands, result, span);
            }
            // With its object named, this is a store like any other: quick, and in place.
            (Some("set_var"), [field, value]) => {
                let operands = vec![self.text(hosts::VARIABLES), self.value(field), self.value(value)];
                self.emit(action, operands, result, span);
            }
            _ => {
                let operands = self.values(arguments);
                self.emit(action, operands, result, span);
            }
        }
        None
    }

    /// Whether a function of this name takes that many arguments.
    fn takes(&mut self, name: &str, count: usize) -> bool {
        let target = self.code.named(&name.into()).map(|closure| closure.target());
        matches!(target, Some(Target::Function(id)) if self.code.function(id).parameters == count)
    }

    fn record(&mut self, entries: &[(String, Expression)], result: Register) -> Option<Operand> {
        let names: Vec<Value> = entries.iter().map(|(name, _)| self.code.intern(name.as_str().into())).collect();
        let keys = self.code.intern(Set::from_iter(names.iter().cloned()).into());
        let keys: Set = keys.cast().expect("a set is equal only to a set");
        let mut operands = vec![self.constant(keys.clone()); 1 + keys.len()];
        for (name, (_, value)) in names.iter().zip(entries) {
            operands[1 + keys.position(name).expect("it is one of the keys")] = self.value(value);
        }
        self.build(Tag::Map, operands, result)
    }

    /// Builds it now if its slots are all constants.
    fn build(&mut self, tag: Tag, operands: Vec<Operand>, result: Register) -> Option<Operand> {
        if operands.iter().all(|operand| operand.is_constant()) {
            let built = Value::build(tag, operands.iter().map(|operand| self.constants[operand.index()].clone()));
            return Some(self.constant(built));
        }
        self.emit(Action::Build(tag), operands, result, Span::default());
        None
    }

    /// Branches on a condition, and writes `finish` once for each Bool that it can be.
    pub(super) fn truth(&mut self, condition: &Expression, finish: impl Fn(&mut Self, Operand)) {
        let (otherwise, done) = (self.label(), self.label());
        let [yes, no] = [true, false].map(|truth| self.constant(truth));
        self.condition(condition, false, otherwise);
        finish(self, yes);
        self.jump(done);
        self.place(otherwise);
        finish(self, no);
        self.place(done);
    }

    /// Jumps if the expression's truth is `when`.
    pub(super) fn condition(&mut self, expression: &Expression, when: bool, to: Label) {
        self.scoped(|this| match expression {
            Expression::Not(operand) => this.condition(operand, !when, to),
            Expression::And(left, right) | Expression::Or(left, right) => {
                let (decisive, past) = (matches!(expression, Expression::Or(..)), this.label());
                this.condition(left, decisive, if decisive == when { to } else { past });
                this.condition(right, when, to);
                this.place(past);
            }
            Expression::Binary(binary, left, right, span)
                if let Operator::Comparison(test, outcome) = operator(*binary) =>
            {
                let operands = this.values([&**left, right]);
                this.branch(test, operands, when == outcome, to, *span);
            }
            _ => match this.value(expression) {
                operand if !operand.is_constant() => {
                    this.branch(Test::Truthy, vec![operand], when, to, Span::default())
                }
                constant if this.constants[constant.index()].is_truthy() == when => this.jump(to),
                _ => {}
            },
        });
    }
}

impl Value {
    /// What [`Action::Build`] makes.
    #[inline]
    pub fn build(tag: Tag, mut slots: impl Iterator<Item = Value>) -> Value {
        if tag == Tag::List {
            return List::from_iter(slots).into();
        }
        let first = slots.next().unwrap_or_default();
        match first.as_int() {
            Some(target) => Closure::new(Target::decode(target), slots).into(),
            None => Map::with_keys(first.cast().expect("a map's first slot is its keys"), slots).into(),
        }
    }
}
