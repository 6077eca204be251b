//! The host that turns IR, given as a value, into code.

mod reader;

use std::sync::Arc;

use pat_compiler::ir::Program;

use super::{Host, host, signatures};
use crate::code::Target;
use crate::error::{Error, Result};
use crate::value::{Closure, Value};
use crate::world::{COMPILER_STACK, World};

pub const HOSTS: &[Host] = &[host!(load(ir), "Verifies a program given as IR, and gives its first function.")];

fn load(world: &mut World, ir: Value) -> Result<Closure> {
    world.check_writable("load code")?;
    world.with_room(COMPILER_STACK, |world| {
        let program: Program = reader::read(ir).map_err(malformed)?;
        pat_compiler::verify(&program, signatures(), &world.code.library).map_err(malformed)?;
        Ok(Closure::of(Target::Function(world.code.load(Arc::new(program), false))))
    })
}

fn malformed(flaw: impl std::error::Error) -> Error {
    Error::raised(format!("load was given malformed IR: {flaw}"))
}
