//! What Tab completes.

use std::collections::BTreeSet;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

use super::commands::COMMANDS;

pub struct Vocabulary {
    /// Variables and functions.
    pub names: BTreeSet<String>,
    pub predicates: BTreeSet<String>,
}

impl Completer for Vocabulary {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..position];
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '?')).len();
        let (context, word) = (before[..start].trim_start(), &before[start..]);
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| context.starts_with(prefix));
        let words: BTreeSet<&str> = if starts_with(&[":load ", "include \""]) {
            return FilenameCompleter::new().complete_path(line, position);
        } else if context == ":" {
            COMMANDS.iter().map(|command| command.name).collect()
        } else if starts_with(&["?-", ":facts", ":why", ":retract", "rule "]) || context.contains(":-") {
            self.predicates.iter().map(String::as_str).collect()
        } else if word.is_empty() {
            // With nothing to go on, Tab indents.
            return Ok((position, vec![pair("  ")]));
        } else {
            self.names.iter().chain(&self.predicates).map(String::as_str).collect()
        };
        Ok((start, words.into_iter().filter(|candidate| candidate.starts_with(word)).map(pair).collect()))
    }
}

fn pair(word: &str) -> Pair {
    Pair { display: word.to_owned(), replacement: word.to_owned() }
}

impl Hinter for Vocabulary {
    type Hint = String;
}

impl Highlighter for Vocabulary {}

impl Validator for Vocabulary {}

impl Helper for Vocabulary {}
