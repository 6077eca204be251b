//! The folder of `--facts`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Arg, ArgAction, ArgMatches};
use pat_runtime::world::logic::{Format, Goal, Logic, TableFile, predicate_for_file};

use super::Stop;
use crate::failure::Failure;

const HEADER_OPTIONS: [&str; 2] = ["header", "no-header"];

/// `--header` or `--no-header`.
pub(super) fn header_option(name: &'static str, help: &'static str) -> Arg {
    let tables = Arg::new(name).long(name).value_name("PREDICATE").value_delimiter(',');
    tables.num_args(0..=1).require_equals(true).action(ArgAction::Append).requires("facts").help(help)
}

/// What the options say of the first row of a predicate's table. One that names the predicate counts for more.
fn has_header(matches: &ArgMatches, predicate: &str, format: Format) -> Result<Option<bool>, Failure> {
    let [yes, no] = HEADER_OPTIONS.map(|option| {
        let mut named = matches.get_many::<String>(option)?;
        let is_general = named.len() == 0 && format != Format::Facts;
        named.any(|name| name == predicate).then_some(2).or(is_general.then_some(1))
    });
    if yes.is_some() && yes == no {
        return Err(Failure::new(format!("both --header and --no-header are given for `{predicate}`")));
    }
    Ok(yes.or(no).map(|_| yes > no))
}

/// Loads each table that is named for a predicate of the program or the goal. Gives the names of the others.
pub(super) fn load(logic: &mut Logic, goal: &Goal, folder: &Path, matches: &ArgMatches) -> Result<Vec<String>, Stop> {
    let (predicates, mut loaded, mut unused) = (logic.mentioned(goal), Vec::new(), Vec::new());
    let mut named = HEADER_OPTIONS.into_iter().filter_map(|option| matches.get_many::<String>(option)).flatten();
    if let Some(name) = named.find(|name| !predicates.contains(*name)) {
        return Err(Failure::new(format!("neither the program nor the goal has a predicate `{name}`")).into());
    }
    for path in files(folder).map_err(|error| unreadable(folder, &error))? {
        let (Some(format), Some(stem)) = (Format::of_file(&path), path.file_stem()) else { continue };
        let (stem, name) = (stem.to_string_lossy(), &path.to_string_lossy());
        let Some(predicate) =
            predicate_for_file(&stem, predicates.iter().map(String::as_str)).filter(|_| !is_hidden(&stem))
        else {
            unused.push(stem.into_owned());
            continue;
        };
        let bytes = &fs::read(&path).map_err(|error| unreadable(&path, &error))?;
        let header = has_header(matches, predicate, format)?;
        logic.load_table(predicate, &TableFile { name, bytes, format, header })?;
        loaded.push(predicate);
    }
    for stem in &unused {
        let meant = predicate_for_file(before_any_copy_mark(stem), predicates.iter().map(String::as_str));
        if let Some(predicate) = meant.filter(|predicate| !loaded.contains(predicate) && !is_hidden(stem)) {
            let message =
                format!("cannot tell whether the table `{stem}` is for `{predicate}`; rename it or move it away");
            return Err(Failure::new(message).into());
        }
    }
    Ok(unused)
}

/// Editors and archivers leave such files beside the real ones.
fn is_hidden(stem: &str) -> bool {
    stem.starts_with(['.', '~'])
}

/// Browsers, file managers and spreadsheets add to a name, as in `staff (1)`, `staff copy` and `staff - Sheet1`.
fn before_any_copy_mark(stem: &str) -> &str {
    ["(", " copy", " - "].iter().filter_map(|mark| stem.find(mark)).min().map_or(stem, |end| &stem[..end])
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
