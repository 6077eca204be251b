//! Statements.

use pat_compiler::ir::{Callee, ContractKind, Expression, Pattern, Span, Statement};

use super::expression::is_condition;
use super::pattern::always_fit;
use super::{Action, Generator, Label, Line, Operand, Test};
use crate::value::Value;

impl Generator<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.scoped(|this| this.statement(statement));
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Evaluate(expression) => drop(self.value(expression)),
            Statement::Let(Pattern::Bind(variable), value, _) => {
                self.value_into(value, self.register_of(*variable));
                self.mark_bound(self.register_of(*variable));
            }
            Statement::Let(Pattern::List(patterns), Expression::List(values), _) if always_fit(patterns, values) => {
                self.bind_together(patterns, values);
            }
            Statement::Let(pattern, value, span) => {
                let subject = self.value(value);
                self.destructure(pattern, subject, *span);
            }
            Statement::Update(variable, path, value, span) => self.update(*variable, path, value, *span),
            Statement::SetGlobal(index, value) => {
                let operands = vec![self.global_slot(*index), self.value(value)];
                self.host_value("$set_global", operands, Span::default());
            }
            Statement::If(arms, otherwise) => {
                let done = self.label();
                for (condition, body) in arms {
                    self.arm(body, done, |this, next| this.condition(condition, false, next));
                }
                self.block(otherwise);
                self.place(done);
            }
            Statement::Match(subject, arms, span) => {
                let (subject, done) = (self.value(subject), self.label());
                for (pattern, body) in arms {
                    self.arm(body, done, |this, next| this.try_pattern(pattern, subject, next, *span));
                }
                self.raise("$mismatch", vec![subject], *span);
                self.place(done);
            }
            Statement::While(condition, body) => {
                self.repeat(|this, exit| this.condition(condition, false, exit), |this| this.block(body), |_| {});
            }
            Statement::For(pattern, source, body, span) => self.for_loop(pattern, source, body, *span),
            Statement::Continue => self.jump(self.loops.last().expect("the IR was verified").0),
            Statement::Break => self.jump(self.loops.last().expect("the IR was verified").1),
            Statement::Return(value) if is_condition(value) => self.truth(value, Self::return_value),
            Statement::Return(value) => {
                let value = self.value(value);
                self.return_value(value);
            }
            Statement::ReturnIfBound(variable) => {
                let value = self.read_or(*variable, |this| this.return_constant(Value::UNIT));
                self.return_value(value);
            }
            Statement::Contract(kind, condition, name, text, span) => {
                self.contract(*kind, condition, name, text, *span)
            }
        }
    }

    /// `guard` jumps to its label if the arm does not apply.
    fn arm(&mut self, body: &[Statement], done: Label, guard: impl FnOnce(&mut Self, Label)) {
        let next = self.label();
        guard(self, next);
        self.block(body);
        self.jump(done);
        self.place(next);
    }

    /// Writes the test twice, before the loop and at its end, so that an iteration takes one jump.
    fn repeat(&mut self, test: impl Fn(&mut Self, Label), body: impl FnOnce(&mut Self), step: impl FnOnce(&mut Self)) {
        let (start, next, exit) = (self.label(), self.label(), self.label());
        test(self, exit);
        self.emit(Action::Loop, Vec::new(), 0, Span::default());
        self.lines.push(Line::Label(start));
        self.loops.push((next, exit));
        body(self);
        self.loops.pop();
        self.place(next);
        step(self);
        test(self, exit);
        self.emit(Action::Repeat(start), Vec::new(), 0, self.latest_span());
        self.place(exit);
    }

    /// A loop has no span of its own, and a budget can run out as it repeats.
    fn latest_span(&self) -> Span {
        let span = |line: &Line| match line {
            Line::Do(draft) if draft.span != Span::default() => Some(draft.span),
            _ => None,
        };
        self.lines.iter().rev().find_map(span).unwrap_or_default()
    }

    fn for_loop(&mut self, pattern: &Pattern, source: &Expression, body: &[Statement], span: Span) {
        let (counter, limit) = (self.temporary(), self.temporary());
        let (test, walked) = match source {
            Expression::Call(Callee::Host(name), bounds, span) if name == "range" => {
                let bounds = [self.value(&bounds[0]), self.value(&bounds[1])];
                self.host("$range_bound", vec![bounds[0]], counter, *span);
                self.host("$range_bound", vec![bounds[1]], limit, *span);
                (Test::LessOrEqual, None)
            }
            _ => {
                let (source, zero) = (self.value(source), self.constant(0_i64));
                let walked = self.host_value("$walk", vec![source], span);
                self.copy(zero, counter);
                self.host("len", vec![walked], limit, span);
                (Test::Less, Some(walked))
            }
        };
        let (index, limit, one) = (Operand::of_register(counter), Operand::of_register(limit), self.constant(1_i64));
        let bind = |this: &mut Self| match (pattern, walked) {
            (Pattern::Bind(variable), Some(walked)) => {
                this.host("$element", vec![walked, index], this.register_of(*variable), span);
                this.mark_bound(this.register_of(*variable));
            }
            _ => {
                let element = walked.map_or(index, |walked| this.host_value("$element", vec![walked, index], span));
                this.destructure(pattern, element, span);
            }
        };
        self.repeat(
            |this, exit| this.branch(test, vec![index, limit], false, exit, span),
            |this| {
                this.scoped(bind);
                this.block(body);
            },
            |this| this.host("$add", vec![index, one], counter, span),
        );
    }

    fn contract(&mut self, kind: ContractKind, condition: &Expression, name: &str, text: &str, span: Span) {
        let (keyword, noun) = match kind {
            ContractKind::Require => ("require", "precondition"),
            ContractKind::Ensure => ("ensure", "postcondition"),
            ContractKind::Assert => ("assert", "assertion"),
        };
        let held = self.label();
        self.condition(condition, true, held);
        let message = self.text(&format!("contract violation: {noun} failed in {name}(): {text}"));
        self.raise("fail", vec![message], span);
        self.place(held);
        let operands = vec![self.text(name), self.text(&format!("{keyword}:{text}"))];
        self.host_value("$contract_held", operands, span);
    }
}
