//! The `pat` command as a user meets it: arguments, files, exit codes and pipes.

#[path = "../common/mod.rs"]
mod common;

mod arguments;
#[cfg(target_os = "linux")]
mod build;
mod errors;
#[cfg(target_os = "linux")]
mod exhaustion;
mod files;
mod fmt;
mod induce;
mod inspection;
mod lsp;
#[cfg(unix)]
mod models;
mod plan;
mod query;
mod sandbox;
#[cfg(unix)]
mod searches;
mod sizes;
#[cfg(unix)]
mod spec;
mod tools;

use common::{Outcome, folder_with, on_every_tier, outcome, pat};

/// Runs `pat` with these arguments, beside a `main.patlang` that holds the script.
fn run(script: impl AsRef<[u8]>, arguments: &[&str]) -> Outcome {
    outcome(pat(folder_with(script).path()).args(arguments))
}

fn run_on_every_tier(script: &str) -> Outcome {
    on_every_tier(folder_with(script).path(), &["main.patlang"]).unwrap_or_else(|difference| panic!("{difference}"))
}

#[track_caller]
fn assert_prints(outcome: Outcome, stdout: &str) {
    assert_eq!(outcome, Outcome { stdout: stdout.to_owned(), stderr: String::new(), code: Some(0) });
}

/// Nothing ran, and the message holds each of `phrases`.
#[track_caller]
fn assert_refused(outcome: Outcome, phrases: &[&str]) {
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{outcome:#?}");
    assert!(phrases.iter().all(|phrase| outcome.stderr.contains(phrase)), "{}", outcome.stderr);
}
