//! What a front end written in PatLang cannot find out for itself, and the way to take its result.

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use pat_compiler::self_hosted::{Outline, Verdict};
use pat_compiler::{decode, verify};

use super::load::reader;
use super::{Host, host, signatures};
use crate::error::{Error, Result};
use crate::value::{Map, Text, Value};
use crate::world::Capability::Files;
use crate::world::{COMPILER_STACK, World};

pub const HOSTS: &[Host] = &[
    host!(
        host_signatures(),
        "`[name, least, most]` for each host that IR may call. `most` is unit if it has no limit."
    ),
    host!(library_outline(), "`{name, needs_include, reaches, functions}` for each bundled file."),
    host!(real_path(p), "The one spelling of a file's path, or `p` if there is no such file.").needs(Files),
    host!(read_source(p), "Reads as `include` does: `[\"ok\", text]`, `[\"missing\"]` or `[\"error\", reason]`.")
        .needs(Files),
];

fn host_signatures() -> Vec<[Value; 3]> {
    signatures().iter().map(|host| [host.name.into(), host.min.into(), host.max.into()]).collect()
}

fn library_outline(world: &mut World) -> Vec<Map> {
    let record = |Outline { name, needs_include, reaches, functions }| {
        let functions = functions.into_iter().map(|(name, count)| [Value::from(name), i64::from(count).into()]);
        let mut record = Map::new();
        record.insert("name".into(), name.into());
        record.insert("needs_include".into(), needs_include.into());
        record.insert("reaches".into(), reaches.into());
        record.insert("functions".into(), Vec::from_iter(functions).into());
        record
    };
    world.code.library.outline().into_iter().map(record).collect()
}

fn real_path(path: Text) -> Text {
    fs::canonicalize(path.as_str()).map_or(path, |real| Text::from(&*real.to_string_lossy()))
}

fn read_source(world: &mut World, path: Text) -> Vec<Value> {
    let path = Path::new(path.as_str());
    let bytes = world.disk().map_or(Err(ErrorKind::NotFound.into()), |read| read(path));
    match bytes.and_then(|bytes| decode(path, bytes).map_err(io::Error::other)) {
        Ok(text) => vec!["ok".into(), text.into()],
        Err(error) if error.kind() == ErrorKind::NotFound => vec!["missing".into()],
        Err(error) => vec!["error".into(), error.to_string().into()],
    }
}

/// Calls the function `compile_program`, and verifies any IR that it gives.
pub fn compile(world: &mut World, path: &str, text: &str) -> Result<Verdict> {
    let result = world.call_named("compile_program", vec![path.into(), text.into()])?;
    let malformed = |flaw: &dyn Display| Error::raised(format!("compile_program gave malformed IR: {flaw}"));
    world.with_room(COMPILER_STACK, |world| {
        let verdict = reader::read(result).map_err(|flaw| malformed(&flaw))?;
        if let Verdict::Ok(program) = &verdict {
            verify(program, signatures(), &world.code.library).map_err(|flaw| malformed(&flaw))?;
        }
        Ok(verdict)
    })
}
