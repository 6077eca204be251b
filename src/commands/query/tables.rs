//! The folder of `--facts`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use pat_runtime::world::logic::{Format, Goal, Logic};

use super::Stop;
use crate::failure::{Failure, write_to_stderr};

/// Loads each table that is named for a predicate of the program or the goal. Gives the names of the others.
pub(super) fn load(logic: &mut Logic, goal: &Goal, folder: &Path) -> Result<Vec<String>, Stop> {
    let (predicates, mut unused) = (logic.mentioned(goal), Vec::new());
    for path in files(folder).map_err(|error| unreadable(folder, &error))? {
        let (Some(format), Some(stem)) = (Format::of_file(&path), path.file_stem()) else { continue };
        let stem = stem.to_string_lossy();
        let in_any_case = || predicates.iter().find(|name| name.eq_ignore_ascii_case(&stem));
        let Some(predicate) = predicates.get(&*stem).or_else(in_any_case) else {
            unused.push(stem.into_owned());
            continue;
        };
        let (bytes, file) = (fs::read(&path).map_err(|error| unreadable(&path, &error))?, path.to_string_lossy());
        let added = logic.load_table(predicate, &file, &bytes, format)?;
        logic.table_warning(predicate, &file, added).inspect(|warning| write_to_stderr(warning));
    }
    Ok(unused)
}

/// Sorted by name, so that facts are stored in the same order on every system.
fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.is_dir());
    paths.sort();
    Ok(paths)
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(format!("cannot read `{}`: {error}", path.display()))
}
