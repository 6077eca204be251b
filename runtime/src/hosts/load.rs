//! Hosts that turn IR or source into code, and code back into IR.

pub(super) mod reader;
mod reflect;
mod source;

use std::sync::Arc;

use pat_compiler::Library;
use pat_compiler::ir::Program;

use super::{Host, host, signatures};
use crate::code::Target;
use crate::error::{Result, fail};
use crate::value::{Closure, Value};
use crate::world::{COMPILER_STACK, Capability, World};
use reflect::code_of;
use source::run_source;

pub const HOSTS: &[Host] = &[
    host!(load(ir), "Verifies a program given as IR, and gives its first function."),
    host!(
        code_of(f),
        "A function's `{parameters, body, captures, file}`, with its body as IR; unit for a host function."
    ),
    host!(
        run_source(path, text, bundled),
        "Runs a file's text in this world, as if it included that library file. Gives unit, or else the error as drawn."
    )
    .needs(Capability::Files),
];

fn load(world: &mut World, ir: Value) -> Result<Closure> {
    world.check_writable("load code")?;
    world.with_room(COMPILER_STACK, |world| {
        let program = verified(ir, &world.code.library).or_else(|flaw| fail!("load was given malformed IR: {flaw}"))?;
        Ok(Closure::of(Target::Function(world.code.load(Arc::new(program), false))))
    })
}

/// The program, or what is wrong with it. It needs [`COMPILER_STACK`].
pub(super) fn verified(ir: Value, library: &Library) -> std::result::Result<Program, String> {
    let program = reader::read(ir).map_err(|flaw| flaw.to_string())?;
    pat_compiler::verify(&program, signatures(), library).map_err(|flaw| flaw.to_string())?;
    Ok(program)
}
