//! Between rules as they are written and rules as the engine takes them.

use std::sync::Arc;

use pat_compiler::ir::Span;
use pat_compiler::rules::{Aggregate, Atom, Clause, Expression, Literal, Source, Term, WILDCARD};
use pat_datalog::{self as engine, Comparator, Constant, Function, Label, Operator, Predicate, Value, Variable};

use super::{Logic, Origin};

pub(super) const COMPARATORS: [(&str, Comparator); 6] = [
    ("=", Comparator::Equal),
    ("!=", Comparator::NotEqual),
    ("<", Comparator::Less),
    ("<=", Comparator::LessOrEqual),
    (">", Comparator::Greater),
    (">=", Comparator::GreaterOrEqual),
];

pub(super) const OPERATORS: [(&str, Operator); 5] = [
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("mod", Operator::Remainder),
];

fn meaning<T: Copy>(table: &[(&str, T)], symbol: &str) -> T {
    table.iter().find(|entry| entry.0 == symbol).expect("the tree holds only these symbols").1
}

fn symbol<T: PartialEq>(table: &[(&'static str, T)], meaning: T) -> &'static str {
    table.iter().find(|entry| entry.1 == meaning).expect("the table is complete").0
}

/// The two sides of `neq(A, B)`, which is built in.
pub(super) fn inequality(atom: &Atom) -> Option<&[Term; 2]> {
    atom.terms.as_array().filter(|_| atom.predicate == "neq")
}

/// Where the parts of a rule are to be found when the engine complains of one.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Text(&'a Arc<Source>),
    Whole(Label),
}

pub(super) type Bindings = [(Variable, Value)];

impl Logic {
    pub(super) fn add_origin(&mut self, origin: Origin) -> Label {
        self.origins.push(origin);
        Label(self.origins.len() as u32)
    }

    fn label(&mut self, place: Place, span: Span) -> Label {
        match place {
            Place::Text(source) => self.add_origin(Origin::Text(source.clone(), span)),
            Place::Whole(label) => label,
        }
    }

    pub(in crate::world) fn term(&mut self, term: &Term) -> engine::Term {
        match term {
            Term::Integer(integer) => engine::Term::Constant(self.database.intern(Constant::Integer(*integer))),
            Term::Text(text) => engine::Term::Constant(self.database.intern(Constant::Text(text))),
            Term::Variable { name, .. } if name == WILDCARD => engine::Term::Wildcard,
            Term::Variable { name, .. } => {
                let known = self.variables.get_index_of(name);
                engine::Term::Variable(Variable(
                    known.unwrap_or_else(|| self.variables.insert_full(name.clone()).0) as u32
                ))
            }
        }
    }

    pub(super) fn atom(&mut self, atom: &Atom, place: Place) -> engine::Atom {
        engine::Atom {
            predicate: self.database.predicate(&atom.predicate),
            terms: atom.terms.iter().map(|term| self.term(term)).collect(),
            label: self.label(place, atom.span),
        }
    }

    pub(super) fn rule(&mut self, Clause { head, body }: &Clause, place: Place) -> engine::Rule {
        engine::Rule { head: self.atom(head, place), body: self.body(body, place) }
    }

    pub(super) fn body(&mut self, body: &[Literal], place: Place) -> Vec<engine::Literal> {
        body.iter().map(|literal| self.literal(literal, place)).collect()
    }

    /// Conditions that are in no source and no rule.
    pub(in crate::world) fn script_literals(&mut self, literals: &[Literal]) -> Vec<engine::Literal> {
        self.body(literals, Place::Whole(Label(0)))
    }

    fn literal(&mut self, literal: &Literal, place: Place) -> engine::Literal {
        match literal {
            Literal::Positive(atom) | Literal::Negative(atom) if let Some(sides) = inequality(atom) => {
                let [left, right] = sides.clone().map(Expression::Term);
                let comparator = if matches!(literal, Literal::Positive(_)) { "!=" } else { "=" };
                self.literal(&Literal::Comparison(left, comparator, right, atom.span), place)
            }
            Literal::Positive(atom) => engine::Literal::Positive(self.atom(atom, place)),
            Literal::Negative(atom) => engine::Literal::Negative(self.atom(atom, place)),
            Literal::Comparison(left, comparator, right, span) => engine::Literal::Comparison(engine::Comparison {
                left: self.expression(left),
                comparator: meaning(&COMPARATORS, comparator),
                right: self.expression(right),
                label: self.label(place, *span),
            }),
            Literal::Aggregate(aggregate) => engine::Literal::Aggregate(engine::Aggregate {
                result: self.term(&aggregate.result),
                function: match (aggregate.function, &aggregate.operand) {
                    (_, None) => Function::Count,
                    ("min", Some(operand)) => Function::Min(self.expression(operand)),
                    ("max", Some(operand)) => Function::Max(self.expression(operand)),
                    (_, Some(operand)) => Function::Sum(self.expression(operand)),
                },
                body: self.body(&aggregate.body, place),
                label: self.label(place, aggregate.span),
            }),
        }
    }

    fn expression(&mut self, expression: &Expression) -> engine::Expression {
        match expression {
            Expression::Term(term) => self.term(term).into(),
            Expression::Binary(left, operator, right) => engine::Expression::Binary(
                self.expression(left).into(),
                meaning(&OPERATORS, operator),
                self.expression(right).into(),
            ),
        }
    }

    pub(in crate::world) fn variable_name(&self, variable: Variable) -> &str {
        &self.variables[variable.0 as usize]
    }

    pub(in crate::world) fn written_constant(&self, value: Value) -> Term {
        match self.database.constant(value) {
            Constant::Integer(integer) => Term::Integer(integer),
            Constant::Text(text) => Term::Text(text.to_owned()),
        }
    }

    pub(super) fn written_fact(&self, predicate: Predicate, values: impl Iterator<Item = Value>) -> Atom {
        Atom::new(self.database.name(predicate), values.map(|value| self.written_constant(value)).collect())
    }

    pub(in crate::world) fn written_rule(&self, rule: &engine::Rule) -> Clause {
        let body = rule.body.iter().map(|literal| self.written_literal(literal, &[])).collect();
        Clause { head: self.written_atom(&rule.head, &[]), body }
    }

    /// With the variables that `bindings` has replaced by their values.
    pub(super) fn written_literal(&self, literal: &engine::Literal, bindings: &Bindings) -> Literal {
        let expression = |expression| self.written_expression(expression, bindings);
        match literal {
            engine::Literal::Positive(atom) => Literal::Positive(self.written_atom(atom, bindings)),
            engine::Literal::Negative(atom) => Literal::Negative(self.written_atom(atom, bindings)),
            engine::Literal::Comparison(engine::Comparison { left, comparator, right, .. }) => Literal::Comparison(
                expression(left),
                symbol(&COMPARATORS, *comparator),
                expression(right),
                Span::default(),
            ),
            engine::Literal::Aggregate(aggregate) => {
                let (function, operand) = match &aggregate.function {
                    Function::Count => ("count", None),
                    Function::Sum(operand) => ("sum", Some(operand)),
                    Function::Min(operand) => ("min", Some(operand)),
                    Function::Max(operand) => ("max", Some(operand)),
                };
                Literal::Aggregate(Box::new(Aggregate {
                    result: self.written_term(aggregate.result, bindings),
                    function,
                    operand: operand.map(expression),
                    body: aggregate.body.iter().map(|literal| self.written_literal(literal, bindings)).collect(),
                    span: Span::default(),
                }))
            }
        }
    }

    fn written_atom(&self, atom: &engine::Atom, bindings: &Bindings) -> Atom {
        let terms = atom.terms.iter().map(|&term| self.written_term(term, bindings)).collect();
        Atom::new(self.database.name(atom.predicate), terms)
    }

    fn written_expression(&self, expression: &engine::Expression, bindings: &Bindings) -> Expression {
        match expression {
            engine::Expression::Term(term) => Expression::Term(self.written_term(*term, bindings)),
            engine::Expression::Binary(left, operator, right) => Expression::Binary(
                self.written_expression(left, bindings).into(),
                symbol(&OPERATORS, *operator),
                self.written_expression(right, bindings).into(),
            ),
        }
    }

    fn written_term(&self, term: engine::Term, bindings: &Bindings) -> Term {
        match (value_of(term, bindings), term.variable()) {
            (Some(value), _) => self.written_constant(value),
            (None, Some(variable)) => Term::Variable { name: self.variable_name(variable).to_owned(), quoted: false },
            (None, None) => Term::word(WILDCARD),
        }
    }
}

pub(super) fn value_of(term: engine::Term, bindings: &Bindings) -> Option<Value> {
    term.constant().or_else(|| Some(bindings.iter().find(|binding| term.variable() == Some(binding.0))?.1))
}
