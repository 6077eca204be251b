//! Runs a file of source in the caller's own world.

use std::path::Path;
use std::sync::Arc;

use pat_compiler::compile_including;

use crate::compiling::with_environment;
use crate::error::{Fault, Result};
use crate::value::Text;
use crate::world::World;

pub fn run_source(world: &mut World, path: Text, text: Text, bundled: Text) -> Result<Option<String>> {
    world.check_writable("load code")?;
    let compiled = with_environment(&world.code.library, world.disk(), |environment| {
        compile_including(Path::new(path.as_str()), &text, Some(&bundled), environment)
    });
    let program = match compiled {
        Ok(program) => program,
        Err(error) => return Ok(Some(error.render(false))),
    };
    match world.run(Arc::new(program)) {
        Ok(_) => Ok(None),
        Err(error) if matches!(error.fault(), Fault::Raised(_) | Fault::Exit(_)) => {
            Ok(Some(world.describe_error(&error, false)))
        }
        Err(error) => Err(error),
    }
}
