//! Replaces a file whole or not at all: a draft is written in its folder, and then takes its name.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The name at the end of a chain of links, which need not exist. `None` if it stands for something already open,
/// as `/dev/stdout` does: to replace the file behind that would cut off whoever is writing to it.
pub(super) fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = folder_of(&path);
        if folder.canonicalize().is_ok_and(|folder| folder.starts_with("/proc") || folder == Path::new("/dev/fd")) {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&path) else { return Ok(Some(path)) };
        path = folder.join(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Writes all of `contents` or, on failure, leaves the file as it was.
///
/// A file that is not there yet gets `fresh_permissions`, or else the usual ones.
pub fn replace(path: &Path, mut contents: impl Read, fresh_permissions: Option<Permissions>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Opening it also refuses a read-only file, which a rename would replace regardless.
    let open = || File::options().append(true).open(path);
    let Some(path) = destination(path)?.filter(|_| existing.as_ref().is_none_or(Metadata::is_file)) else {
        return io::copy(&mut contents, &mut open()?).map(drop);
    };
    existing.as_ref().map(|_| open()).transpose()?;
    fs::create_dir_all(folder_of(&path))?;
    let draft = draft_in(folder_of(&path), |mut file| {
        #[cfg(unix)]
        existing.as_ref().inspect(|existing| keep_owners(file, existing));
        let permissions = existing.as_ref().map(Metadata::permissions).or(fresh_permissions);
        // WASI has none to set.
        if let Some(permissions) = permissions.filter(|_| cfg!(not(target_os = "wasi"))) {
            file.set_permissions(permissions)?;
        }
        io::copy(&mut contents, &mut file).map(drop)
    })?;
    draft.persist(path).map_err(|failure| failure.error)
}

/// As far as this user may. Only root can give a file away, but anyone can give it to a group of theirs.
#[cfg(unix)]
fn keep_owners(file: &File, existing: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = [Some(existing.uid()), None].into_iter().find(|&user| fchown(file, user, Some(existing.gid())).is_ok());
}

/// Where it can, the draft has no name until it is full, so that a process which is killed leaves nothing behind.
fn draft_in(folder: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<TempPath> {
    #[cfg(all(target_os = "linux", feature = "native"))]
    if let Some((file, alias)) = nameless_file_in(folder) {
        use rustix::fs::{AtFlags, CWD, linkat};
        fill(&file)?;
        let link = |name: &Path| Ok(linkat(CWD, &alias, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        return Ok(Builder::new().make_in(folder, link)?.into_temp_path());
    }
    let draft = Builder::new().make_in(folder, |name| File::create_new(name))?;
    fill(draft.as_file()).map(|()| draft.into_temp_path())
}

/// The file, and the path by which to link it. Not every file system has such files, nor every container a `/proc`.
#[cfg(all(target_os = "linux", feature = "native"))]
fn nameless_file_in(folder: &Path) -> Option<(File, PathBuf)> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{Mode, OFlags, open};
    let file = open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from(0o666)).ok()?;
    let alias = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    alias.exists().then_some((file.into(), alias))
}
