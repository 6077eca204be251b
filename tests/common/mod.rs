//! Runs the built `pat`.

// Each test program uses only some of this.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use walkdir::WalkDir;

/// The flags for each way of running code. All must give the same result.
pub const TIERS: [&[&str]; 4] = [&["--no-jit"], &[], &["--jit-mode", "eager"], &["--jit-mode", "force-exits"]];

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
}

/// `pat`, to be run in `folder` with no input.
pub fn pat(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pat"));
    command.current_dir(folder).env_remove("PAT_JIT_MODE").stdin(Stdio::null());
    command
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { stdout: text(output.stdout), stderr: text(output.stderr), code: output.status.code() }
}

/// Runs `pat` on every tier, and gives the outcome if they agree on it.
pub fn on_every_tier(folder: &Path, arguments: &[&str]) -> Result<Outcome, String> {
    let [interpreted, others @ ..] = TIERS.map(|flags| outcome(pat(folder).args(flags).args(arguments)));
    match others.iter().zip(&TIERS[1..]).find(|(other, _)| **other != interpreted) {
        Some((other, flags)) => {
            Err(format!("the interpreter gives\n{interpreted:#?}\nbut {flags:?} gives\n{other:#?}"))
        }
        None => Ok(interpreted),
    }
}

/// A scratch folder that holds `main.patlang`.
pub fn folder_with(script: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("main.patlang"), script).unwrap();
    folder
}

/// The files with this extension, at most `depth` levels below a folder of the project, in order.
pub fn project_files(folder: &str, depth: usize, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).max_depth(depth).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// The path and text of each of the project's scripts that is UTF-8, and in no folder with one of these names.
pub fn scripts_outside(folders: &[&str]) -> Vec<(PathBuf, String)> {
    let is_left_out = |name| ["target", ".git", "node_modules"].iter().chain(folders).any(|folder| name == *folder);
    let entries = WalkDir::new(env!("CARGO_MANIFEST_DIR")).min_depth(1).sort_by_file_name().into_iter();
    let paths = entries
        .filter_entry(|entry| !is_left_out(entry.file_name().to_owned()))
        .map(|entry| entry.unwrap().into_path());
    let scripts = paths.filter(|path| path.extension().is_some_and(|extension| extension == "patlang"));
    scripts.filter_map(|path| Some((path.clone(), String::from_utf8(fs::read(path).unwrap()).ok()?))).collect()
}
