//! PatLang's x86-64 JIT.
//!
//! ```text
//! bytecode + feedback ──translate──▶ SSA ──allocate──▶ registers ──emit──▶ machine code
//! ```
//!
//! The code bets that the types, branches and callees that the interpreter saw are the only ones. Each bet has a
//! guard, and a guard that fails takes an [`exits::Exit`] back to the interpreter, which finishes the call and notes
//! what is new. The [`driver`] compiles again when exits are frequent.

#![cfg(all(target_arch = "x86_64", unix))]

mod abi;
mod allocate;
mod driver;
mod emit;
mod exits;
mod health;
mod helpers;
mod inspect;
mod schedule;
mod ssa;
mod statistics;
mod translate;
mod version;

use std::rc::Rc;
use std::sync::Arc;

use pat_runtime::JitFactory;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Compiles what is hot.
    Adaptive,
    /// For tests: compiles whatever runs twice.
    Eager,
    /// For tests: as `Eager`, and each exit is also taken on the 1st, 2nd, 4th, 8th ... time that it could be.
    ForceExits,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub mode: Mode,
    /// Whether to list each compilation on the world's stderr.
    pub dumps: bool,
    pub writes_perf_map: bool,
}

impl From<Mode> for Options {
    fn from(mode: Mode) -> Options {
        Options { mode, dumps: false, writes_perf_map: false }
    }
}

pub fn factory(options: impl Into<Options>) -> JitFactory {
    let options = options.into();
    Arc::new(move || Rc::new(driver::Driver::new(options)))
}
