//! Checks IR that a script supplied. The runtime trusts whatever passes, so every rule of [`crate::ir`] is here.

use std::collections::HashSet;
use std::fmt;

use crate::ir::{Callee, Expression, Function, Literal, MAX_NESTING, PathStep, Pattern, Program, Statement};
use crate::{Library, Signature};

/// Why some IR cannot be run.
#[derive(Clone, Debug, PartialEq)]
pub struct Malformed {
    /// The name of the function at fault, if one is.
    pub function: Option<String>,
    pub flaw: Flaw,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    NoFunctions,
    TooFewVariables,
    NoSuchVariable(u32),
    NoSuchGlobal(u32),
    NoSuchFunction(u32),
    NoSuchHost(String),
    NoSuchLibraryFunction(String),
    /// The function runs without a closure, but has captures.
    UnsuppliedCaptures(String),
    InitializerParameters(String),
    CaptureCount {
        function: String,
        expected: u32,
        given: usize,
    },
    ArgumentCount {
        function: String,
        given: usize,
    },
    OutsideLoop,
    EmptyPath,
    RepeatedKey(String),
    RepeatedBinding(u32),
    BadBigInt(String),
    NotAVariable,
    TooDeep,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.function {
            Some(name) => write!(f, "in `{name}`: {}", self.flaw),
            None => self.flaw.fmt(f),
        }
    }
}

impl std::error::Error for Malformed {}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use Flaw::*;
        match self {
            NoFunctions => write!(f, "a program needs at least one function"),
            TooFewVariables => write!(f, "there are fewer variables than parameters and captures"),
            NoSuchVariable(index) => write!(f, "there is no variable {index}"),
            NoSuchGlobal(index) => write!(f, "there is no global {index}"),
            NoSuchFunction(index) => write!(f, "there is no function {index}"),
            NoSuchHost(name) => write!(f, "there is no host function `{name}`"),
            NoSuchLibraryFunction(name) => write!(f, "there is no library function `{name}`"),
            UnsuppliedCaptures(name) => write!(f, "`{name}` has captures, so only a closure can run it"),
            InitializerParameters(name) => write!(f, "the initializer `{name}` has parameters"),
            CaptureCount { function, expected, given } => {
                write!(f, "a closure of `{function}` captures {given} instead of {expected}")
            }
            ArgumentCount { function, given } => write!(f, "`{function}` cannot take an argument count of {given}"),
            OutsideLoop => write!(f, "`break` or `continue` is not inside a loop"),
            EmptyPath => write!(f, "an update has an empty path"),
            RepeatedKey(key) => write!(f, "a record has the key `{key}` twice"),
            RepeatedBinding(index) => write!(f, "a pattern binds variable {index} twice"),
            BadBigInt(digits) => write!(f, "`{digits}` is not the digits of an integer beyond 64 bits"),
            NotAVariable => write!(f, "`call_either` must start with a variable or a global"),
            TooDeep => write!(f, "the code nests more than {MAX_NESTING} deep"),
        }
    }
}

/// Checks that `program` is safe to run with these hosts and this library.
pub fn verify(program: &Program, hosts: &[Signature], library: &Library) -> Result<(), Malformed> {
    check_entry_points(program).map_err(|flaw| Malformed { function: None, flaw })?;
    program.functions.iter().try_for_each(|function| {
        let verifier = Verifier { program, hosts, library, function, depth: 0, in_loop: false };
        verifier.function().map_err(|flaw| Malformed { function: Some(function.name.clone()), flaw })
    })
}

type Checked<T = ()> = Result<T, Flaw>;

fn ensure(holds: bool, flaw: impl FnOnce() -> Flaw) -> Checked {
    if holds { Ok(()) } else { Err(flaw()) }
}

fn function_at(program: &Program, index: u32) -> Checked<&Function> {
    program.functions.get(index as usize).ok_or(Flaw::NoSuchFunction(index))
}

fn without_captures(function: &Function) -> Checked<&Function> {
    ensure(function.captures == 0, || Flaw::UnsuppliedCaptures(function.name.clone())).map(|()| function)
}

fn check_entry_points(program: &Program) -> Checked {
    without_captures(program.functions.first().ok_or(Flaw::NoFunctions)?)?;
    for function in program.functions.iter().filter(|function| function.public) {
        without_captures(function)?;
    }
    for index in program.globals.iter().filter_map(|global| global.initializer) {
        let initializer = without_captures(function_at(program, index)?)?;
        ensure(initializer.parameters == 0, || Flaw::InitializerParameters(initializer.name.clone()))?;
    }
    Ok(())
}

/// A place in a function. Each step down the tree makes a copy.
#[derive(Clone, Copy)]
struct Verifier<'a> {
    program: &'a Program,
    hosts: &'a [Signature],
    library: &'a Library,
    function: &'a Function,
    depth: usize,
    in_loop: bool,
}

impl<'a> Verifier<'a> {
    fn function(self) -> Checked {
        let Function { parameters, captures, variables, body, .. } = self.function;
        ensure(u64::from(*parameters) + u64::from(*captures) <= variables.len() as u64, || Flaw::TooFewVariables)?;
        self.block(body)
    }

    fn deeper(self) -> Checked<Self> {
        ensure(self.depth < MAX_NESTING, || Flaw::TooDeep).map(|()| Verifier { depth: self.depth + 1, ..self })
    }

    fn block(self, block: &[Statement]) -> Checked {
        block.iter().try_for_each(|statement| self.deeper()?.statement(statement))
    }

    fn statement(self, statement: &Statement) -> Checked {
        let in_loop = Verifier { in_loop: true, ..self };
        match statement {
            Statement::Evaluate(value) | Statement::Return(value) | Statement::Contract(_, value, ..) => {
                self.expression(value)
            }
            Statement::Let(pattern, value, _) => self.pattern(pattern).and_then(|()| self.expression(value)),
            Statement::Update(variable, path, value, _) => {
                self.variable(*variable)?;
                ensure(!path.is_empty(), || Flaw::EmptyPath)?;
                for step in path {
                    if let PathStep::Index(index) = step {
                        self.expression(index)?;
                    }
                }
                self.expression(value)
            }
            Statement::SetGlobal(global, value) => self.global(*global).and_then(|()| self.expression(value)),
            Statement::If(branches, otherwise) => {
                for (condition, block) in branches {
                    self.expression(condition)?;
                    self.block(block)?;
                }
                self.block(otherwise)
            }
            Statement::Match(subject, cases, _) => {
                self.expression(subject)?;
                cases.iter().try_for_each(|(pattern, block)| self.pattern(pattern).and_then(|()| self.block(block)))
            }
            Statement::While(condition, body) => self.expression(condition).and_then(|()| in_loop.block(body)),
            Statement::For(pattern, items, body, _) => {
                self.pattern(pattern)?;
                self.expression(items)?;
                in_loop.block(body)
            }
            Statement::Break | Statement::Continue => ensure(self.in_loop, || Flaw::OutsideLoop),
            Statement::ReturnIfBound(variable) => self.variable(*variable),
        }
    }

    fn expressions(self, expressions: &[Expression]) -> Checked {
        expressions.iter().try_for_each(|expression| self.expression(expression))
    }

    fn expression(self, expression: &Expression) -> Checked {
        use Expression::*;
        let inside = self.deeper()?;
        match expression {
            Literal(literal) => check_literal(literal),
            Variable(variable, _) => self.variable(*variable),
            Global(global, _) => self.global(*global),
            Function(callee) => self.callee(callee).map(drop),
            Closure(index, captures) => {
                let function = function_at(self.program, *index)?;
                let (expected, given) = (function.captures, captures.len());
                ensure(expected as usize == given, || Flaw::CaptureCount {
                    function: function.name.clone(),
                    expected,
                    given,
                })?;
                captures.iter().try_for_each(|variable| self.variable(*variable))
            }
            List(items) => inside.expressions(items),
            Record(entries) => {
                let mut keys = HashSet::new();
                entries.iter().try_for_each(|(key, value)| {
                    ensure(keys.insert(key), || Flaw::RepeatedKey(key.clone()))?;
                    inside.expression(value)
                })
            }
            Unary(_, operand, _) | Not(operand) | Member(operand, ..) => inside.expression(operand),
            Binary(_, left, right, _) | And(left, right) | Or(left, right) | Index(left, right, _) => {
                inside.expression(left).and_then(|()| inside.expression(right))
            }
            Call(callee, arguments, _) => {
                let ((name, min, max), given) = (self.callee(callee)?, arguments.len());
                let fits = min <= given && max.is_none_or(|max| given <= max);
                ensure(fits, || Flaw::ArgumentCount { function: name.to_owned(), given })?;
                inside.expressions(arguments)
            }
            CallValue(callee, arguments, _) => inside.expression(callee).and_then(|()| inside.expressions(arguments)),
            CallEither(value, callee, arguments, _) => {
                ensure(matches!(**value, Variable(..) | Global(..)), || Flaw::NotAVariable)?;
                inside.expression(value)?;
                self.callee(callee)?;
                inside.expressions(arguments)
            }
        }
    }

    /// The callee's name, and the least and most arguments that it takes.
    fn callee(self, callee: &Callee) -> Checked<(&'a str, usize, Option<usize>)> {
        let exactly = |name, count: u32| (name, count as usize, Some(count as usize));
        match callee {
            Callee::Own(index) => {
                let function = without_captures(function_at(self.program, *index)?)?;
                Ok(exactly(function.name.as_str(), function.parameters))
            }
            Callee::Latest(name) => Err(Flaw::NoSuchLibraryFunction(name.clone())),
            Callee::Library(name) => {
                let export = self.library.export(name).ok_or_else(|| Flaw::NoSuchLibraryFunction(name.clone()))?;
                Ok(exactly(export.name, export.parameters))
            }
            Callee::Host(name) => {
                let host = self.hosts.iter().find(|host| host.name == name);
                host.map(|host| (host.name, host.min, host.max)).ok_or_else(|| Flaw::NoSuchHost(name.clone()))
            }
        }
    }

    fn pattern(self, pattern: &Pattern) -> Checked {
        self.subpattern(pattern, &mut HashSet::new())
    }

    fn subpattern(self, pattern: &Pattern, bound: &mut HashSet<u32>) -> Checked {
        let inside = self.deeper()?;
        match pattern {
            Pattern::Anything => Ok(()),
            Pattern::Bind(variable) => {
                self.variable(*variable)?;
                ensure(bound.insert(*variable), || Flaw::RepeatedBinding(*variable))
            }
            Pattern::Literal(literal) => check_literal(literal),
            Pattern::List(items) => items.iter().try_for_each(|item| inside.subpattern(item, bound)),
        }
    }

    fn variable(self, index: u32) -> Checked {
        ensure((index as usize) < self.function.variables.len(), || Flaw::NoSuchVariable(index))
    }

    fn global(self, index: u32) -> Checked {
        ensure((index as usize) < self.program.globals.len(), || Flaw::NoSuchGlobal(index))
    }
}

fn check_literal(literal: &Literal) -> Checked {
    let Literal::BigInt(text) = literal else { return Ok(()) };
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_decimal = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    ensure(is_decimal && text.parse::<i64>().is_err(), || Flaw::BadBigInt(text.clone()))
}
