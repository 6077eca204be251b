//! The REPL as a user meets it, on piped input and in a terminal.

#[path = "../common/mod.rs"]
mod common;

mod definitions;
mod input;
mod logic;
mod oracle;
#[cfg(unix)]
mod terminal;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use common::{Outcome, TIERS, outcome, pat};
use tempfile::TempDir;

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn file_of(input: impl AsRef<[u8]>) -> File {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.reopen().unwrap()
}

/// Pipes the input to the REPL on every tier, which must agree.
#[track_caller]
fn session_in(folder: &Path, input: impl AsRef<[u8]>) -> Outcome {
    let [first, others @ ..] = TIERS.map(|flags| outcome(pat(folder).args(flags).stdin(file_of(&input))));
    others.iter().zip(&TIERS[1..]).for_each(|(other, flags)| assert_eq!(*other, first, "{flags:?} differs"));
    first
}

#[track_caller]
fn session(input: impl AsRef<[u8]>) -> Outcome {
    session_in(folder_of(&[]).path(), input)
}

impl Outcome {
    /// It printed just these lines, and gave one error for each phrase, in order.
    #[track_caller]
    fn shows(&self, lines: &[&str], errors: &[&str]) {
        assert_eq!(Vec::from_iter(self.stdout.lines()), lines, "{}", self.stderr);
        let reports = Vec::from_iter(self.stderr.split("error: ").skip(1));
        let fits = reports.len() == errors.len() && reports.iter().zip(errors).all(|(all, part)| all.contains(part));
        assert!(fits && errors.is_empty() == self.stderr.is_empty(), "wanted {errors:#?}, got\n{}", self.stderr);
        assert_eq!(self.code, Some(i32::from(!errors.is_empty())));
    }
}

/// In a `repl` block, the lines with a prompt are the input, and the rest is what it gives on stdout and stderr.
#[test]
fn the_manual_shows_what_happens() {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/repl.md")).unwrap();
    let blocks = Vec::from_iter(page.split("```repl\n").skip(1).map(|rest| rest.split_once("```").unwrap().0));
    assert!(!blocks.is_empty());
    for block in blocks {
        let (typed, shown): (Vec<_>, Vec<_>) =
            block.lines().partition(|line| matches!(line.get(..5), Some("pat> " | "...> ")));
        let input: String = typed.iter().map(|line| format!("{}\n", &line[5..])).collect();
        let (folder, both) = (folder_of(&[]), tempfile::NamedTempFile::new().unwrap());
        let stream = || both.as_file().try_clone().unwrap();
        pat(folder.path()).stdin(file_of(input)).stdout(stream()).stderr(stream()).status().unwrap();
        assert_eq!(Vec::from_iter(fs::read_to_string(both.path()).unwrap().lines()), shown);
    }
}
