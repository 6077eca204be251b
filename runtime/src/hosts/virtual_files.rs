//! Hosts for the files that a world keeps in its memory. A path is only a name: there are no folders.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use super::text::{check_size, printed};
use super::{Host, host};
use crate::error::{Result, fail};
use crate::value::{List, Text, Value};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(vfs_write(p, text), "Stores the printed form of `text` in the world's memory. Gives `true`."),
    host!(vfs_append(p, text), "Adds to a virtual file, making it if need be. Gives `true`."),
    host!(vfs_read(p), "A virtual file's text."),
    host!(vfs_exists(p), "Whether there is such a virtual file."),
    host!(vfs_delete(p), "Removes a virtual file, and says whether there was one."),
    host!(vfs_list(prefix), "The paths that start with `prefix`, sorted."),
];

/// Copying it is free, and a copy may go to another thread.
#[derive(Clone, Default)]
pub struct VirtualFiles(Arc<BTreeMap<String, String>>);

impl VirtualFiles {
    /// Paths and texts, in order.
    pub fn under(&self, prefix: &str) -> impl Iterator<Item = (&String, &String)> {
        let onwards = self.0.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        onwards.take_while(move |(path, _)| path.starts_with(prefix))
    }
}

impl FromIterator<(String, String)> for VirtualFiles {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(files: I) -> VirtualFiles {
        VirtualFiles(Arc::new(files.into_iter().collect()))
    }
}

fn change(world: &mut World) -> Result<&mut BTreeMap<String, String>> {
    world.check_writable("change a virtual file")?;
    Ok(Arc::make_mut(&mut world.resources.virtual_files.0))
}

fn vfs_write(world: &mut World, path: Text, text: Value) -> Result<bool> {
    change(world)?.insert(path.to_string(), printed(text)?.to_string());
    Ok(true)
}

fn vfs_append(world: &mut World, path: Text, text: Value) -> Result<bool> {
    let (more, file) = (printed(text)?, change(world)?.entry(path.to_string()).or_default());
    check_size(file.len() + more.as_str().len())?;
    file.push_str(&more);
    Ok(true)
}

fn vfs_read(world: &mut World, path: Text) -> Result<Text> {
    match world.resources.virtual_files.0.get(path.as_str()) {
        Some(text) => Ok(text.as_str().into()),
        None => fail!("there is no virtual file `{path}`"),
    }
}

fn vfs_exists(world: &mut World, path: Text) -> bool {
    world.resources.virtual_files.0.contains_key(path.as_str())
}

fn vfs_delete(world: &mut World, path: Text) -> Result<bool> {
    Ok(change(world)?.remove(path.as_str()).is_some())
}

fn vfs_list(world: &mut World, prefix: Text) -> List {
    world.resources.virtual_files.under(&prefix).map(|(path, _)| path.as_str()).collect()
}
