//! Hosts for files on disk. A write either replaces the whole file or leaves it as it was.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::lists::gather;
use super::replacing::{folder_of, replace};
use super::text::{check_size, printed, without_byte_order_mark};
use super::{Host, host, ordinary};
use crate::budget;
use crate::error::{Error, Result, fail};
use crate::value::{List, MAX_LENGTH, Text, Value};
use crate::world::Capability::Files;
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(read_file(p), "The file's UTF-8 text, without any byte-order mark.").needs(Files),
    host!(try_read_file(p), "The same, but `\"\"` where `read_file` fails.").needs(Files),
    host!(read_file_b64(p), "The file's bytes in base64.").needs(Files),
    host!(read_file_bytes(p, offset, count), "Up to `count` bytes from `offset`, as integers.").needs(Files),
    host!(write_file(p, text), "Writes the printed form of `text`, making any folders. Gives `true`.").needs(Files),
    host!(write_file_bytes(p, ints), "The same for a list of integers from 0 to 255.").needs(Files),
    host!(rename_file(a, b), "Moves `a` to `b`, making any folders. Gives `true`.").needs(Files),
    host!(copy_file(a, b), "Copies `a` to `b`. Gives `\"OK PATH\"` or `\"ERR: reason\"`.").needs(Files),
    host!(remove_file(p), "Gives `\"OK\"` or `\"ERR: reason\"`.").needs(Files),
    host!(file_exists(p), "Whether there is such a file or folder.").needs(Files),
    host!(is_dir(p), "Whether there is such a folder.").needs(Files),
    host!(list_dir(p), "The names in a folder, sorted. Those of folders end in `/`.").needs(Files),
    host!(vfs_flush_to_disk(prefix, dir), "Writes virtual files, less `prefix`, under `dir`, and counts them.")
        .needs(Files),
];

fn cannot(action: &str, path: &str) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::raised(format!("cannot {action} `{path}`: {error}"))
}

fn reachable<'p>(world: &World, path: &'p (impl AsRef<Path> + ?Sized)) -> io::Result<&'p Path> {
    if world.watch.is_child() {
        ordinary::check(path.as_ref())?;
    }
    Ok(path.as_ref())
}

pub(super) fn read(world: &mut World, path: &str, offset: u64, count: u64) -> Result<Vec<u8>> {
    // It may be a pipe or a terminal, and so wait.
    world.streams.flush()?;
    let read = || {
        let too_large = || io::Error::other(format!("it has more than {MAX_LENGTH} bytes"));
        let mut file = File::open(reachable(world, path)?)?;
        let expected = file.metadata()?.len().saturating_sub(offset).min(count);
        if budget::ask(expected.try_into().unwrap_or(usize::MAX)).is_err() || expected > MAX_LENGTH as u64 {
            return Err(too_large());
        }
        if offset > 0 {
            file.seek(SeekFrom::Start(offset))?;
        }
        let mut bytes = Vec::with_capacity(expected as usize);
        file.take(count.min(MAX_LENGTH as u64 + 1)).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_LENGTH { Err(too_large()) } else { Ok(bytes) }
    };
    read().map_err(cannot("read", path))
}

fn read_file(world: &mut World, path: Text) -> Result<Text> {
    let bytes = read(world, &path, 0, u64::MAX)?;
    str::from_utf8(&bytes).map(|text| without_byte_order_mark(text).into()).or_else(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        fail!("cannot read `{path}`: line {line} is not UTF-8 text; save the file as UTF-8")
    })
}

fn try_read_file(world: &mut World, path: Text) -> Text {
    read_file(world, path).unwrap_or_default()
}

fn read_file_b64(world: &mut World, path: Text) -> Result<String> {
    let bytes = read(world, &path, 0, u64::MAX)?;
    check_size(bytes.len().div_ceil(3) * 4).map(|()| BASE64_STANDARD.encode(bytes))
}

fn read_file_bytes(world: &mut World, path: Text, offset: usize, count: usize) -> Result<List> {
    gather(read(world, &path, offset as u64, count as u64)?.into_iter().map(i64::from))
}

fn write(world: &mut World, path: &str, bytes: &[u8]) -> Result<bool> {
    world.streams.flush()?;
    // Opened afresh, a redirected stream would have a position of its own, and later output would overwrite this.
    let written = match path {
        "/dev/stdout" => world.streams.output.write_all(bytes),
        "/dev/stderr" => world.streams.errors.write_all(bytes),
        _ => reachable(world, path).and_then(|path| replace(path, bytes, None)),
    };
    written.map(|()| true).map_err(cannot("write", path))
}

fn write_file(world: &mut World, path: Text, text: Value) -> Result<bool> {
    write(world, &path, printed(text)?.as_bytes())
}

fn write_file_bytes(world: &mut World, path: Text, integers: List) -> Result<bool> {
    let byte = |value: Value| match <i64 as super::FromValue>::from_value(value.clone()).map(u8::try_from) {
        Ok(Ok(byte)) => Ok(byte),
        _ => fail!("write_file_bytes needs integers from 0 to 255, but got {}", value.describe()),
    };
    write(world, &path, &integers.iter().map(byte).collect::<Result<Vec<u8>>>()?)
}

fn rename_file(from: Text, to: Text) -> Result<bool> {
    fs::symlink_metadata(from.as_str())
        .and_then(|_| fs::create_dir_all(folder_of(to.as_str().as_ref())))
        .and_then(|()| fs::rename(from.as_str(), to.as_str()))
        .map(|()| true)
        .map_err(cannot(&format!("rename `{from}` to"), &to))
}

fn copy_file(world: &mut World, from: Text, to: Text) -> Result<String> {
    world.streams.flush()?;
    let copied = reachable(world, from.as_str())
        .and_then(File::open)
        .and_then(|source| replace(reachable(world, to.as_str())?, &source, Some(source.metadata()?.permissions())));
    Ok(copied.map_or_else(|error| format!("ERR: {error}"), |()| format!("OK {to}")))
}

fn remove_file(path: Text) -> String {
    fs::remove_file(path.as_str()).map_or_else(|error| format!("ERR: {error}"), |()| "OK".to_owned())
}

fn file_exists(path: Text) -> bool {
    Path::new(path.as_str()).exists()
}

fn is_dir(path: Text) -> bool {
    Path::new(path.as_str()).is_dir()
}

fn list_dir(path: Text) -> Result<Vec<String>> {
    let name = |entry: fs::DirEntry| {
        format!("{}{}", entry.file_name().display(), if entry.path().is_dir() { "/" } else { "" })
    };
    let names = fs::read_dir(path.as_str()).and_then(|entries| entries.map(|entry| entry.map(name)).collect());
    let mut names: Vec<String> = names.map_err(cannot("list", &path))?;
    names.sort_unstable();
    Ok(names)
}

/// Where a path really leads, if the part of it that does not exist yet only goes down.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let goes_down = rest.components().all(|step| matches!(step, Component::Normal(_)));
    goes_down.then_some(existing.canonicalize().ok()?.join(rest).components().collect())
}

/// Checks every path before it writes any.
fn vfs_flush_to_disk(world: &mut World, prefix: Text, folder: Text) -> Result<usize> {
    let within = |path: &Path, root: &Path| resolved(path).filter(|path| path.starts_with(root));
    let Some(root) = resolved(".".as_ref()).and_then(|here| within(folder.as_str().as_ref(), &here)) else {
        fail!("vfs_flush_to_disk writes only under the working folder, and `{folder}` is not there");
    };
    let mut files = Vec::new();
    for (name, text) in world.resources.virtual_files.under(&prefix) {
        match within(&root.join(name[prefix.as_str().len()..].trim_start_matches('/')), &root) {
            Some(path) if path != root => files.push((path, text)),
            _ => fail!("the virtual file `{name}` would not be written inside `{folder}`"),
        }
    }
    for (path, text) in &files {
        let written = reachable(world, path).and_then(|path| replace(path, text.as_bytes(), None));
        written.map_err(cannot("write", &path.to_string_lossy()))?;
    }
    Ok(files.len())
}
