//! The files that a child world may open.
//!
//! A device or a pipe could keep it waiting past its timeout, and the names under `/proc` and `/dev/fd` lead to its
//! caller's streams and environment.

use std::path::Path;
use std::{fs, io};

use super::replacing::destination;

/// A file that does not exist is ordinary.
pub(super) fn check(path: &Path) -> io::Result<()> {
    let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    if (is_special && path != Path::new("/dev/null")) || destination(path)?.is_none() {
        return Err(io::Error::other("a child world can open only ordinary files"));
    }
    Ok(())
}

pub(crate) fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    check(path).and_then(|()| crate::compiling::read_source(path))
}
