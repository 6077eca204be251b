//! Hosts for folders that a program makes for a while.
//!
//! The world owns each folder. A program goes on using the path after its last use of the handle, which frees that.

use std::collections::BTreeMap;
use std::fs;

use tempfile::TempDir;

use super::handles::{HandleTo, State};
use super::{Host, host};
use crate::error::{Result, fail};
use crate::value::{Handle, Text};
use crate::world::Capability::Files;
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(scratch_new(), "Makes an empty temporary folder, which is removed when its world ends.").needs(Files),
    host!(scratch_path(scratch), "Its absolute path.").needs(Files),
    host!(scratch_remove(scratch), "Removes it now, with all that is in it.").needs(Files),
    host!(make_dir(p), "Makes a folder, and any above it.").needs(Files),
];

/// By path.
pub(super) type Folders = BTreeMap<String, TempDir>;

/// The folder's path, until it is removed.
struct Scratch(Option<String>);

impl State for Scratch {
    const KIND: &'static str = "scratch";
    const DESCRIPTION: &'static str = "a temporary folder";
}

fn scratch_new(world: &mut World) -> Result<Handle> {
    let folder = TempDir::with_prefix("pat-").or_else(|error| fail!("cannot make a temporary folder: {error}"))?;
    let path = folder.path().display().to_string();
    world.resources.folders.insert(path.clone(), folder);
    Ok(Scratch(Some(path)).into_handle(world))
}

fn scratch_path(scratch: HandleTo<Scratch>) -> Result<String> {
    scratch.read().0.clone().map_or_else(|| fail!("this temporary folder has been removed"), Ok)
}

fn scratch_remove(world: &mut World, scratch: HandleTo<Scratch>) -> Result<()> {
    if let Some(path) = scratch.change(world)?.0.take() {
        world.resources.folders.remove(&path);
    }
    Ok(())
}

fn make_dir(path: Text) -> Result<()> {
    fs::create_dir_all(path.as_str()).or_else(|error| fail!("cannot make the folder `{path}`: {error}"))
}
