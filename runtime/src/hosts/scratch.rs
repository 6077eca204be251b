//! Hosts for folders that a program makes for a while.

use std::fs;

use tempfile::TempDir;

use super::handles::{HandleTo, State};
use super::{Host, host};
use crate::error::{Result, fail};
use crate::value::{Handle, Text};
use crate::world::Capability::Files;
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(scratch_new(), "Makes an empty temporary folder, which is removed once nothing holds the handle.")
        .needs(Files),
    host!(scratch_path(scratch), "Its absolute path.").needs(Files),
    host!(scratch_remove(scratch), "Removes it now, with all that is in it.").needs(Files),
    host!(make_dir(p), "Makes a folder, and any above it.").needs(Files),
];

struct Scratch(Option<TempDir>);

impl State for Scratch {
    const KIND: &'static str = "scratch";
    const DESCRIPTION: &'static str = "a temporary folder";
}

fn scratch_new(world: &mut World) -> Result<Handle> {
    let folder = TempDir::with_prefix("pat-").or_else(|error| fail!("cannot make a temporary folder: {error}"))?;
    Ok(Scratch(Some(folder)).into_handle(world))
}

fn scratch_path(scratch: HandleTo<Scratch>) -> Result<String> {
    let path = scratch.read().0.as_ref().map(|folder| folder.path().display().to_string());
    path.map_or_else(|| fail!("this temporary folder has been removed"), Ok)
}

fn scratch_remove(world: &mut World, scratch: HandleTo<Scratch>) -> Result<()> {
    scratch.change(world).map(|mut scratch| scratch.0 = None)
}

fn make_dir(path: Text) -> Result<()> {
    fs::create_dir_all(path.as_str()).or_else(|error| fail!("cannot make the folder `{path}`: {error}"))
}
