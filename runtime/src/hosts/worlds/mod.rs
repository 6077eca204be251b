//! Hosts that run a program in a child world.

mod options;

use pat_compiler::render_error;

use super::system::decode;
use super::{Host, host, load};
use crate::compiling;
use crate::error::Result;
use crate::value::{List, Value};
use crate::world::{Prepared, World};
use options::Options;

pub const HOSTS: &[Host] = &[
    host!(
        world_run(program, options),
        "Runs source text or IR in a [fresh world](worlds.md), and gives `[stdout, stderr, ok, vfs_out]`."
    ),
    host!(interp_run(source, options), "The same, without `vfs_out`."),
];

fn world_run(world: &mut World, program: Value, options: Option<Value>) -> Result<[Value; 4]> {
    let Options { grant, vfs_out_prefix } = Options::read(options.unwrap_or_default())?;
    let remains = if let Some(text) = program.as_str() {
        world.run_isolated(text, grant)?
    } else {
        // The value is the caller's, so the child's alarm must not cut short any work on it.
        let prepared = from_ir(world, program);
        world.run_child(grant, |_| prepared)?
    };
    let wanted = vfs_out_prefix.iter().flat_map(|prefix| remains.virtual_files.under(prefix));
    let files: List = wanted.map(|(path, text)| Value::from([path.as_str(), text.as_str()])).collect();
    Ok([decode(&remains.output)?.into(), decode(&remains.errors)?.into(), remains.succeeded.into(), files.into()])
}

fn interp_run(world: &mut World, program: Value, options: Option<Value>) -> Result<[Value; 3]> {
    world_run(world, program, options).map(|[output, errors, succeeded, _]| [output, errors, succeeded])
}

fn from_ir(world: &World, ir: Value) -> Prepared {
    let refuse = |flaw: &str| render_error(&format!("world_run was given malformed IR: {flaw}"), None, &[], false);
    let program = compiling::on_deep_stack(|| load::verified(ir, &world.code.library)).map_err(|flaw| refuse(&flaw))?;
    match program.functions.first() {
        Some(main) if main.parameters == 0 && main.captures == 0 => Ok(program),
        _ => Err(refuse("its first function must have no parameters or captures")),
    }
}
