//! Patterns: every test first, and only then the bindings.

use pat_compiler::ir::{Expression, Pattern, Span, Variable};

use super::{Generator, Label, Operand, Test};

/// A variable, and the list and index that hold its value.
type Binding = (Variable, Operand, Operand);

pub(super) fn always_fit(patterns: &[Pattern], values: &[Expression]) -> bool {
    patterns.len() == values.len() && patterns.iter().all(|pattern| matches!(pattern, Pattern::Bind(_)))
}

impl Generator<'_> {
    /// `let [a, b] = [b, a]`, with no list in between. The patterns must [`always_fit`].
    pub(super) fn bind_together(&mut self, patterns: &[Pattern], values: &[Expression]) {
        let held = |value| {
            let temporary = self.temporary();
            self.value_into(value, temporary);
            Operand::of_register(temporary)
        };
        for (pattern, subject) in patterns.iter().zip(Vec::from_iter(values.iter().map(held))) {
            if let Pattern::Bind(variable) = *pattern {
                self.copy(subject, self.register_of(variable));
                self.mark_bound(self.register_of(variable));
            }
        }
    }

    /// Binds the pattern or raises.
    pub(super) fn destructure(&mut self, pattern: &Pattern, subject: Operand, span: Span) {
        let (mismatch, done) = (self.label(), self.label());
        self.try_pattern(pattern, subject, mismatch, span);
        self.jump(done);
        self.place(mismatch);
        let shape = self.shape(pattern);
        let shape = self.text(&shape);
        self.raise("$mismatch", vec![subject, shape], span);
        self.place(done);
    }

    /// Binds the pattern or jumps.
    pub(super) fn try_pattern(&mut self, pattern: &Pattern, subject: Operand, mismatch: Label, span: Span) {
        if let Pattern::Bind(variable) = pattern {
            self.copy(subject, self.register_of(*variable));
            return self.mark_bound(self.register_of(*variable));
        }
        self.scoped(|this| {
            let mut bindings = Vec::new();
            this.test_pattern(pattern, subject, mismatch, span, &mut bindings);
            // In `let [x, y] = x`, the list must outlast the binding of `x`.
            let rebound = bindings.iter().any(|binding| Some(this.register_of(binding.0)) == subject.register());
            let kept = if rebound { Operand::of_register(this.temporary()) } else { subject };
            kept.register().into_iter().for_each(|register| this.copy(subject, register));
            for (variable, list, index) in bindings {
                let (list, register) = (if list == subject { kept } else { list }, this.register_of(variable));
                this.host("$index", vec![list, index], register, span);
                this.mark_bound(register);
            }
        });
    }

    fn test_pattern(
        &mut self,
        pattern: &Pattern,
        subject: Operand,
        mismatch: Label,
        span: Span,
        bindings: &mut Vec<Binding>,
    ) {
        let (test, expected, elements) = match pattern {
            Pattern::Anything | Pattern::Bind(_) => return,
            Pattern::Literal(literal) => (Test::Equal, self.literal(literal), &[][..]),
            Pattern::List(elements) => (Test::HasLength, self.constant(elements.len()), &elements[..]),
        };
        self.branch(test, vec![subject, expected], false, mismatch, span);
        for (index, pattern) in elements.iter().enumerate() {
            let index = self.constant(index);
            match pattern {
                Pattern::Anything => {}
                Pattern::Bind(variable) => bindings.push((*variable, subject, index)),
                Pattern::Literal(_) | Pattern::List(_) => {
                    let element = self.host_value("$index", vec![subject, index], span);
                    self.test_pattern(pattern, element, mismatch, span, bindings);
                }
            }
        }
    }

    /// The pattern as its source would have it.
    fn shape(&mut self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Anything => "_".to_owned(),
            Pattern::Bind(variable) => self.function.ir().variables[*variable as usize].clone(),
            Pattern::Literal(literal) => {
                let constant = self.literal(literal);
                self.constants[constant.index()].excerpt()
            }
            Pattern::List(elements) => {
                format!("[{}]", Vec::from_iter(elements.iter().map(|element| self.shape(element))).join(", "))
            }
        }
    }
}
