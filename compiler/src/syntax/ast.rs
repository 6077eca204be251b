//! The syntax tree.
//!
//! Expressions and function bodies live in the [`Tree`]'s arenas, so dropping a long operator chain does not recurse.
//! Statements and patterns nest only as deeply as blocks and brackets do, which the filter limits.

use std::ops::Index;

use string_interner::{DefaultStringInterner, DefaultSymbol};

use crate::ir::{BinaryOperator, ContractKind, Literal, Span, UnaryOperator};
use crate::rules::{Atom, Clause};

pub type Symbol = DefaultSymbol;
pub type Block = Vec<Statement>;

#[derive(Clone, Copy, Debug)]
pub struct ExpressionId(usize);

/// An index into [`Tree::bodies`].
#[derive(Clone, Copy, Debug)]
pub struct BodyId(pub usize);

/// The names, expressions and bodies of every file in a program.
#[derive(Default)]
pub struct Tree {
    pub names: DefaultStringInterner,
    expressions: Vec<Expression>,
    /// A body comes after every body nested in it.
    pub bodies: Vec<Body>,
}

impl Tree {
    pub fn add(&mut self, kind: ExpressionKind, span: Span) -> ExpressionId {
        self.expressions.push(Expression { kind, span });
        ExpressionId(self.expressions.len() - 1)
    }

    pub fn add_body(&mut self, parameters: Vec<Name>, result: Option<Name>, statements: Block) -> BodyId {
        self.bodies.push(Body { parameters, result, statements });
        BodyId(self.bodies.len() - 1)
    }

    pub fn name(&mut self, text: &str, span: Span) -> Name {
        Name { symbol: self.names.get_or_intern(text), span }
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.names.resolve(symbol).expect("a tree's symbols come from its own interner")
    }
}

impl Index<ExpressionId> for Tree {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id.0]
    }
}

impl Index<BodyId> for Tree {
    type Output = Body;

    fn index(&self, id: BodyId) -> &Body {
        &self.bodies[id.0]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// The code of a function, closure, method, handler or `budgeted` block.
pub struct Body {
    /// Implicit ones too: a method's `self`, a handler's `event_name` and `event_data`.
    pub parameters: Vec<Name>,
    /// The `returns` variable.
    pub result: Option<Name>,
    pub statements: Block,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Expression(ExpressionId),
    Let {
        mutable: bool,
        pattern: Pattern,
        value: ExpressionId,
    },
    Update {
        variable: Name,
        path: Vec<PathStep>,
        value: ExpressionId,
    },
    /// Any expression parses as a target, so that a wrong one gets a message of its own.
    Assign {
        target: ExpressionId,
        value: ExpressionId,
    },
    If {
        branches: Vec<(ExpressionId, Block)>,
        otherwise: Block,
    },
    Match {
        subject: ExpressionId,
        cases: Vec<(Pattern, Block)>,
    },
    While {
        condition: ExpressionId,
        body: Block,
    },
    For {
        pattern: Pattern,
        items: ExpressionId,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<ExpressionId>),
    Contract {
        kind: ContractKind,
        keyword: Name,
        condition: ExpressionId,
        text: String,
    },
    Rule(Clause),
    Goal {
        name: Name,
        atoms: Vec<Atom>,
    },
    Function(Function),
    When {
        event: Name,
        handler: BodyId,
    },
    Class(Class),
    Include(String),
}

pub struct Function {
    pub name: Name,
    pub private: bool,
    pub body: BodyId,
}

pub struct Class {
    pub name: Name,
    pub parent: Option<Name>,
    pub members: Vec<Member>,
}

pub enum Member {
    Field(Name, ExpressionId),
    Traits(Vec<Name>),
    Method(Name, BodyId),
}

pub enum PathStep {
    Index(ExpressionId),
    Member(Name),
}

pub enum Pattern {
    Anything,
    Bind(Name),
    Literal(Literal),
    List(Vec<Pattern>),
}

impl Pattern {
    /// The names that the pattern binds, left to right.
    pub fn names(&self) -> Vec<Name> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(pattern) = pending.pop() {
            match pattern {
                Pattern::Bind(name) => names.push(*name),
                Pattern::List(items) => pending.extend(items.iter().rev()),
                Pattern::Anything | Pattern::Literal(_) => {}
            }
        }
        names
    }
}

pub struct Expression {
    pub kind: ExpressionKind,
    /// Where an error in this step points: the operator, the called name, the `[` or the member's name.
    pub span: Span,
}

pub enum ExpressionKind {
    Literal(Literal),
    Name(Symbol),
    /// Kept because `(o.f)(x)` is not the method call `o.f(x)`.
    Parenthesised(ExpressionId),
    /// The text and holes of `$"..."`, in order.
    Template(Vec<ExpressionId>),
    List(Vec<ExpressionId>),
    Record(Vec<(Name, ExpressionId)>),
    Closure(BodyId),
    Unary(UnaryOperator, ExpressionId),
    Binary(BinaryOperator, ExpressionId, ExpressionId),
    And(ExpressionId, ExpressionId),
    Or(ExpressionId, ExpressionId),
    Not(ExpressionId),
    Index(ExpressionId, ExpressionId),
    Member(ExpressionId, Symbol),
    Call(ExpressionId, Vec<ExpressionId>),
    Budgeted {
        milliseconds: ExpressionId,
        resume: Option<ExpressionId>,
        body: BodyId,
    },
    Pursue(Symbol),
    Activate(ExpressionId),
}
