//! The options of `world_run`: a list of `[name, value]` pairs, or a record.

use crate::error::{Result, fail, suggestion};
use crate::hosts::options::{named, pairs, read};
use crate::value::{List, Text, Value};
use crate::world::{Capability, Grant};

const NAMES: [&str; 9] =
    ["allow", "base_dir", "max_depth", "max_memory", "max_steps", "stdin", "timeout_ms", "vfs_in", "vfs_out_prefix"];

#[derive(Default)]
pub struct Options {
    pub grant: Grant,
    pub vfs_out_prefix: Option<Text>,
}

impl Options {
    pub fn read(given: Value) -> Result<Options> {
        let mut options = Options::default();
        for (name, value) in named("a world's options", &given)? {
            options.set(&name, value)?;
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, value: Value) -> Result<()> {
        let grant = &mut self.grant;
        match name {
            "allow" => grant.capabilities = read::<List>(name, value)?.iter().map(capability).collect::<Result<_>>()?,
            "base_dir" => grant.base_dir = read::<Text>(name, value)?.as_str().into(),
            "max_depth" => grant.max_depth = Some(read(name, value)?),
            "max_memory" => grant.max_memory = Some(read(name, value)?),
            "max_steps" => grant.max_steps = Some(read::<usize>(name, value)? as u64),
            "stdin" => grant.input = read::<Text>(name, value)?.to_string(),
            "timeout_ms" => grant.timeout = Some(read(name, value)?),
            "vfs_in" => {
                let file = |(path, text): (Text, Value)| Ok((path.to_string(), read::<Text>(name, text)?.to_string()));
                grant.virtual_files = pairs("`vfs_in`", &value)?.into_iter().map(file).collect::<Result<_>>()?;
            }
            "vfs_out_prefix" => self.vfs_out_prefix = Some(read(name, value)?),
            _ => fail!("a world has no option `{name}`{}", choices(name, &NAMES)),
        }
        Ok(())
    }
}

fn capability(name: Value) -> Result<Capability> {
    let name = read::<Text>("allow", name)?;
    match Capability::ALL.into_iter().find(|capability| capability.name() == name.as_str()) {
        Some(capability) => Ok(capability),
        None => fail!("there is no capability `{name}`{}", choices(&name, &Capability::ALL.map(Capability::name))),
    }
}

fn choices(wrong: &str, names: &[&str]) -> String {
    let near = suggestion(wrong, names.iter().copied());
    if near.is_empty() { format!("; the choices are {}", names.join(", ")) } else { near }
}
