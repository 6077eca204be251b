//! A function as one world knows it, and the ways to refer to one.

use std::cell::{Cell, OnceCell};

use pat_compiler::ir;

use super::Unit;
use crate::bytecode::Bytecode;
use crate::hosts::HostId;

/// The library's functions are numbered first, then each unit's. Worlds with the same units agree on the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

/// What a closure runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Function(FunctionId),
    Host(HostId),
}

impl Target {
    #[inline]
    pub fn encode(self) -> i64 {
        match self {
            Target::Function(id) => id.0.into(),
            Target::Host(id) => !i64::from(id.0),
        }
    }

    #[inline]
    pub fn decode(word: i64) -> Target {
        if word >= 0 { Target::Function(FunctionId(word as u32)) } else { Target::Host(HostId(!word as u32)) }
    }
}

pub struct Function {
    pub id: FunctionId,
    pub parameters: usize,
    /// If so, its closure is passed after its parameters.
    pub has_captures: bool,
    /// Calls left before the JIT is offered it.
    pub countdown: Cell<u32>,
    /// The address of what the JIT keeps for it, or 0. Only the JIT reads or writes this.
    pub compiled: Cell<usize>,
    source: Source,
    pub(super) bytecode: OnceCell<Bytecode>,
}

pub(super) enum Source {
    Library(ir::Function),
    Program(Unit, usize),
}

impl Source {
    fn ir(&self) -> &ir::Function {
        match self {
            Source::Library(function) => function,
            Source::Program(unit, index) => &unit.program.functions[*index],
        }
    }
}

impl Function {
    pub(super) fn new(id: FunctionId, source: Source) -> Function {
        Function {
            id,
            parameters: source.ir().parameters as usize,
            has_captures: source.ir().captures > 0,
            countdown: 0.into(),
            compiled: 0.into(),
            source,
            bytecode: OnceCell::new(),
        }
    }

    pub fn name(&self) -> &str {
        &self.ir().name
    }

    pub(crate) fn ir(&self) -> &ir::Function {
        self.source.ir()
    }

    /// `None` for the library.
    pub(crate) fn unit(&self) -> Option<&Unit> {
        match &self.source {
            Source::Library(_) => None,
            Source::Program(unit, _) => Some(unit),
        }
    }

    /// How many values a call passes.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.parameters + usize::from(self.has_captures)
    }

    /// Counts a call, and says whether to offer it to the JIT.
    #[inline]
    pub(crate) fn count_call(&self) -> bool {
        self.countdown.replace(self.countdown.get().saturating_sub(1)) == 0
    }

    /// There is none until it has been called.
    #[inline]
    pub fn bytecode(&self) -> Option<&Bytecode> {
        self.bytecode.get()
    }
}
