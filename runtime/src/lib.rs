//! PatLang's values, worlds, interpreter and host functions.
//!
//! A [`World`] runs IR from `pat_compiler`. It turns each function into [`bytecode`] when it is first called, and
//! interprets that until a [`jit::Jit`], if it was given one, takes over.

mod budget;
pub mod bytecode;
pub mod code;
pub mod compiling;
pub mod error;
pub mod hosts;
pub mod interpreter;
pub mod jit;
pub mod number;
pub mod value;
pub mod world;

pub use budget::Metered;
pub use error::{Error, Fault, Result};
pub use jit::JitFactory;
pub use value::Value;
pub use world::{Capability, Grant, Remains, Setup, Streams, World, with_stack};
