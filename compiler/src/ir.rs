//! The intermediate representation: a small tree with every name resolved.
//!
//! It is the one interface between whatever writes code (this crate, or a PatLang library that calls `load`) and
//! whatever runs it, so it holds no optimisation and nothing that belongs to one tier.
//!
//! As a PatLang value, a struct is a record, a tuple or a [`Span`] is a list, `None` is unit, and a variant is a
//! tagged list such as `["binary", "add", left, right, [0, 0]]`. A variant without fields may be its bare name.
//!
//! Forms with no node of their own are calls to hosts whose names start with `$`, which no source can spell:
//!
//! | Form | Call |
//! |---|---|
//! | `when E block` | `$when("E", closure of (event_name, event_data))` |
//! | `class` | `$class(name, parent or unit, [trait, ...], [[field, default], ...], [[method, closure], ...])` |
//! | `budgeted(ms, id) block` | `$budgeted(ms, id or false, closure)`; its loop bodies start with `$pause_point()` |
//! | `goal g { ... }`, `pursue g`, `activate steps` | `$goal("g", [atom, ...])`, `$pursue("g")`, `$activate(steps)` |
//! | `"X"` in the list literals of `rule_add`, `solve`, `why*` or `action_add*` | `$quoted_var("X")` |
//!
//! A method's closure always takes `self` first. `o.f = v` calls `set_var`, `o.m(x)` calls `send`, and
//! `$"a{x}"` is `"a" + x`.
//!
//! `rule p(t) :- c, d.` is `rule_add("p", [t], [c, d])`, and every call in it has the span of the whole statement:
//!
//! | In a rule | Expression |
//! |---|---|
//! | `X`, `_`, `_x`; `abc`, `"abc"`; `-1` | `logic_var("X")`, and so on; the text; the integer |
//! | `p(t, u)`, `p`; `not p(t)` | `["p", [t, u]]`, `["p", []]`; `["not", "p", [t]]` |
//! | `a < b`, `a + b` | `["<", a, b]`, `["+", a, b]`. `==` is written `=`, `%` is `mod`, and `-X` is `0 - X` |
//! | `N = count : { c }`, `N = sum a : { c }` | `["count", N, [c]]`, `["sum", N, a, [c]]` |

use std::fmt;

use serde::{Deserialize, Serialize};

/// How deeply statements, expressions and patterns may nest. Every pass over a tree relies on it to recurse safely.
pub const MAX_NESTING: usize = 2_000;

/// An index into [`Function::variables`].
pub type Variable = u32;
/// An index into [`Program::globals`].
pub type GlobalIndex = u32;
/// An index into [`Program::functions`].
pub type FunctionIndex = u32;

/// Start and end, as byte offsets into [`Program::files`] laid end to end with one spare offset after each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span(pub u32, pub u32);

impl Span {
    /// Lies in no file. It stands for a place in an earlier entry of a session.
    pub(crate) const NOWHERE: Span = Span(u32::MAX, u32::MAX);
}

/// One unit of code. Running it calls its first function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// Empty for generated code, whose errors then have no place of their own.
    pub files: Vec<SourceFile>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
}

impl Program {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("writing to memory succeeds")
    }

    /// The result is not verified.
    pub fn from_bytes(bytes: &[u8]) -> Option<Program> {
        postcard::from_bytes(bytes).ok()
    }
}

/// Each function's variables, and then its statements, one to a line.
impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, function) in self.functions.iter().enumerate() {
            writeln!(out, "function {index}: {}, with variables {:?}", function.name, function.variables)?;
            function.body.iter().try_for_each(|statement| writeln!(out, "    {statement:?}"))?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    /// Without a byte-order mark, and with CRLF read as LF.
    pub text: String,
}

/// A top-level constant that some function reads. It is bound at most once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    pub name: String,
    /// A library has no top level to run, so it computes each constant on first use, with this function.
    pub initializer: Option<FunctionIndex>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// What call stacks show: `main`, `<closure>`, `Class.method`, `when event` or the function's own name.
    pub name: String,
    /// Whether `apply` finds it by its name as text.
    pub public: bool,
    pub parameters: u32,
    pub captures: u32,
    /// Names, for messages: the parameters, then the captures, then the rest.
    pub variables: Vec<String>,
    /// Running off the end returns unit.
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    Evaluate(Expression),
    /// A value that does not fit the pattern is an error at the span.
    Let(Pattern, Expression, Span),
    /// `let v[i].name = value`. The path is not empty.
    Update(Variable, Vec<PathStep>, Expression, Span),
    SetGlobal(GlobalIndex, Expression),
    /// The `if` and each `elif`, then the `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    Match(Expression, Vec<(Pattern, Vec<Statement>)>, Span),
    While(Expression, Vec<Statement>),
    For(Pattern, Expression, Vec<Statement>, Span),
    Break,
    Continue,
    Return(Expression),
    /// Returns the variable, or unit if it was never bound.
    ReturnIfBound(Variable),
    /// The condition, the function name to report, and the condition's source.
    Contract(ContractKind, Expression, String, String, Span),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expression {
    Literal(Literal),
    Variable(Variable, Span),
    Global(GlobalIndex, Span),
    /// A named function as a value.
    Function(Callee),
    /// Copies the variables, bound or not, into the function's captures.
    Closure(FunctionIndex, Vec<Variable>),
    List(Vec<Expression>),
    /// Keys are distinct; values are evaluated in the order written.
    Record(Vec<(String, Expression)>),
    Unary(UnaryOperator, Box<Expression>, Span),
    Binary(BinaryOperator, Box<Expression>, Box<Expression>, Span),
    And(Box<Expression>, Box<Expression>),
    Or(Box<Expression>, Box<Expression>),
    Not(Box<Expression>),
    Index(Box<Expression>, Box<Expression>, Span),
    Member(Box<Expression>, String, Span),
    /// The argument count fits the callee.
    Call(Callee, Vec<Expression>, Span),
    CallValue(Box<Expression>, Vec<Expression>, Span),
    /// Calls the variable or global if it holds a closure, else the callee. Counts are checked when it runs.
    CallEither(Box<Expression>, Callee, Vec<Expression>, Span),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Literal {
    Unit,
    Bool(bool),
    Int(i64),
    /// Decimal digits, after an optional `-`, of an integer too large for [`Literal::Int`].
    BigInt(String),
    Float(f64),
    Text(String),
}

/// A function that has no captures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Callee {
    Own(FunctionIndex),
    /// A public function of the bundled library.
    Library(String),
    Host(String),
    /// Whichever public function a session has last given this name. Only a session's entries may use it, and the
    /// argument count need not fit.
    Latest(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    Anything,
    /// Bound only once the whole pattern fits.
    Bind(Variable),
    Literal(Literal),
    List(Vec<Pattern>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PathStep {
    Index(Expression),
    Member(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContractKind {
    Require,
    Ensure,
    Assert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnaryOperator {
    Negate,
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}
