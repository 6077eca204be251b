//! `pat --self-hosted FILE`: compiles with the front end in `stdlib/compiler/`.

use std::path::Path;

use pat_compiler::ir::Program;
use pat_compiler::self_hosted::Verdict;
use pat_runtime::hosts::front_end;
use pat_runtime::{Capability, Setup};

use crate::failure::{Failure, wants_colour};
use crate::runner::Runner;

/// The front end has a world of its own, so the program finds no trace of it.
pub fn compile(path: &Path, text: &str, capabilities: &[Capability], runner: &Runner) -> Result<Program, Failure> {
    let mut world = runner.world(Setup { capabilities: capabilities.to_vec(), ..Setup::default() });
    match front_end::compile(&mut world, &path.to_string_lossy(), text) {
        Ok(Verdict::Ok(program)) => Ok(program),
        Ok(Verdict::Error(refusal)) => Err(Failure::Drawn(refusal.render(wants_colour()))),
        Err(error) => Err(Failure::Drawn(world.describe_error(&error, wants_colour()))),
    }
}
