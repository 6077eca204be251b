//! Gathers lines into entries, from a terminal or from anything else.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use pat_compiler::session::{Notation, Progress, could_close, survey};
use pat_compiler::{MAX_SOURCE_BYTES, Problem, decode};
use pat_runtime::World;
use rustyline::error::ReadlineError;

use super::terminal::Terminal;
use super::vocabulary::Vocabulary;
use crate::failure::Failure;

const PROMPT: &str = "pat> ";
const CONTINUATION: &str = "...> ";

/// From this many lines on, an entry is surveyed again only after a line that could close it, to spare quadratic work.
const LONG_ENTRY: usize = 100;

pub struct Typed {
    /// What errors call it: `<line N>`, after the line of the session on which it starts.
    pub name: PathBuf,
    pub text: String,
    pub notation: Notation,
}

pub struct Input {
    terminal: Option<Terminal>,
    /// Lines that came together with an earlier one.
    ahead: VecDeque<Vec<u8>>,
    lines_read: usize,
}

impl Input {
    pub fn open() -> Result<Input, Failure> {
        let terminal = io::stdin().is_terminal().then(Terminal::open).transpose().map_err(unreadable)?;
        Ok(Input { terminal, ahead: VecDeque::new(), lines_read: 0 })
    }

    pub fn is_terminal(&self) -> bool {
        self.terminal.is_some()
    }

    /// Gives the words that Tab completes. Only a terminal asks for them.
    pub fn offer(&mut self, vocabulary: impl FnOnce() -> Vocabulary) {
        if let Some(terminal) = &mut self.terminal {
            terminal.offer(vocabulary());
        }
    }

    /// The next entry, which is unfinished only if the input ends inside it. The inner failure spoils just this one.
    pub fn next(&mut self, world: &mut World) -> Result<Option<Result<Typed, Failure>>, Failure> {
        // Ctrl-C stops the rest of a paste too.
        if self.is_terminal() && world.interrupter().is_raised() {
            self.ahead.clear();
        }
        let (mut bytes, mut lines) = (Vec::new(), 0);
        let (mut notation, mut progress) = (Notation::Script, Progress::Unfinished);
        while progress != Progress::Whole {
            let line = match self.line(if lines == 0 { PROMPT } else { CONTINUATION }, world) {
                Ok(line) => line,
                Err(ReadlineError::Eof) if lines == 0 => return Ok(None),
                Err(ReadlineError::Eof) => break,
                Err(ReadlineError::Interrupted) => {
                    (bytes, lines) = (Vec::new(), 0);
                    continue;
                }
                Err(error) => return Err(unreadable(error)),
            };
            bytes.extend(&line);
            if bytes.len() > MAX_SOURCE_BYTES {
                return Err(Failure::new(Problem::TooLarge.to_string()));
            }
            lines += line.split_inclusive(|&byte| byte == b'\n').count();
            if lines < LONG_ENTRY || progress != Progress::Enclosed || could_close(&String::from_utf8_lossy(&line)) {
                (notation, progress) = survey(&String::from_utf8_lossy(&bytes));
            }
        }
        let name = PathBuf::from(format!("<line {}>", self.lines_read + 1));
        self.lines_read += lines;
        let text = decode(&name, bytes);
        if let (Some(terminal), Ok(text)) = (&mut self.terminal, &text) {
            terminal.remember(text.trim_end());
        }
        Ok(Some(text.map(|text| Typed { name, text, notation }).map_err(Failure::from)))
    }

    /// With its ending. A paste, or an entry recalled from the history, may give several at once.
    fn line(&mut self, prompt: &str, world: &mut World) -> Result<Vec<u8>, ReadlineError> {
        if self.ahead.is_empty() {
            self.ahead = match &mut self.terminal {
                Some(terminal) => split_paste(terminal.read(prompt)? + "\n"),
                // It is the world's stream, so that `read_line()` gives the line after its entry.
                None => read_lines(&mut world.streams.input)?,
            };
        }
        self.ahead.pop_front().ok_or(ReadlineError::Eof)
    }
}

/// A pasted script stays whole, since a line of it may continue the one before.
fn split_paste(text: String) -> VecDeque<Vec<u8>> {
    match text.lines().all(|line| survey(line).0 == Notation::Script) {
        true => [text.into_bytes()].into(),
        false => text.split_inclusive('\n').map(Vec::from).collect(),
    }
}

/// Reads up to an LF. As in a script, a lone CR ends a line too.
fn read_lines(input: impl BufRead) -> io::Result<VecDeque<Vec<u8>>> {
    let mut bytes = Vec::new();
    input.take(MAX_SOURCE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)?;
    Ok(bytes.chunk_by(|&byte, &next| byte != b'\r' || next == b'\n').map(Vec::from).collect())
}

fn unreadable(error: ReadlineError) -> Failure {
    Failure::new(format!("cannot read the input: {error}"))
}
