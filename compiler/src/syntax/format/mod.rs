//! Lays out a script's text, and changes nothing but white space.
//!
//! The author's line breaks stay. `pieces` cuts the text into what must be copied as it is, and `nesting` says how far
//! each line is indented. This file writes the lines, with their comments.

mod nesting;
mod pieces;

use std::path::Path;

use super::ast::Tree;
use super::parse;
use super::token::Token;
use crate::error::{CompileError, Outcome, Problem};
use crate::ir::Span;
use crate::sources::Sources;
use nesting::Nesting;
use pieces::{Piece, Role, pieces};

const INDENT: &str = "  ";

/// The text as `pat fmt` lays it out, with LF line ends and no byte-order mark. It must parse, but need not compile.
pub fn format(path: &Path, text: &str) -> Result<String, CompileError> {
    let mut sources = Sources::default();
    let file = sources.add(path.display().to_string(), text);
    checked_layout(&sources.files[file].text).map_err(|fault| fault.locate(&sources))
}

/// White space tells `print -x` from `print - x`, so the result is read back. The same pieces make the same tree.
fn checked_layout(text: &str) -> Outcome<String> {
    parse(text, 0, &mut Tree::default())?;
    let before = pieces(text);
    let laid_out = layout(&before);
    // Both lists end at the end of the file, so if one is shorter then some pair differs.
    match before.iter().zip(pieces(&laid_out)).find(|(piece, copy)| !piece.is_like(copy)) {
        Some((piece, _)) => Err(Problem::LayoutMatters.at(Span(piece.start, piece.start))),
        None => Ok(laid_out),
    }
}

fn layout(pieces: &[Piece]) -> String {
    let (mut page, mut nesting) = (Page::default(), Nesting::default());
    let mut previous = None;
    for piece in pieces {
        match previous.replace(piece) {
            Some(previous) if !piece.gap.contains('\n') && piece.token != Token::EndOfFile => {
                page.text += if is_spaced(previous, piece) { " " } else { "" };
                page.text += piece.text;
            }
            _ => {
                let level = nesting.start_line(piece);
                page.comments_before(piece, level, nesting.body_level());
                page.line(level, piece.text);
            }
        }
        nesting.pass(piece);
    }
    if page.text.is_empty() { page.text } else { page.text + "\n" }
}

/// Whether a space stands between two neighbours on a line.
fn is_spaced(left: &Piece, right: &Piece) -> bool {
    use Token::*;
    match (left.token, right.token) {
        // `assert(x)` may be a call, and `- -x` is clearer than `--x`.
        (Contract(_), _) if right.text.starts_with('(') => !right.gap.is_empty(),
        (Minus, Minus) if left.role == Role::Prefix => !right.gap.is_empty(),
        (_, Comma | Separator | Dot) => false,
        (Budgeted, _) => false,
        (_, ParenOpen | BracketOpen) if left.ends_operand() => false,
        (_, Colon) => right.within == Some(Rule),
        (Colon, Minus) => left.within != Some(Rule),
        _ => !matches!(left.role, Role::Open | Role::Prefix) && right.role != Role::Close,
    }
}

#[derive(Default)]
struct Page {
    /// Its last line has no line end yet.
    text: String,
    owes_blank_line: bool,
}

impl Page {
    /// Writes the comments in the gap before a piece that will start a line at `level`, below a body at `body`.
    fn comments_before(&mut self, piece: &Piece, level: usize, body: usize) {
        let margin = |line: &str| line.len() - line.trim_start().len();
        let own_line = piece.gap.rsplit('\n').next().unwrap_or_default();
        let mut lines = piece.gap.split_inclusive('\n');
        if !self.text.is_empty()
            && let Some(trailing) = lines.next().filter(|line| line.contains('#'))
        {
            // The author's distance stays, since it may line the comment up with others.
            self.text += &" ".repeat(margin(trailing).max(1));
            self.text += trailing.trim();
        }
        for line in lines {
            if !line.contains('#') {
                self.owes_blank_line |= line.ends_with('\n');
                continue;
            }
            let is_in_body = match piece.role {
                Role::Close | Role::EndBlock => true,
                // It may end the branch above or head the one below, and only its place says which.
                Role::Branch | Role::Case => margin(line) > own_line.len(),
                _ => false,
            };
            self.line(if is_in_body { body } else { level }, line.trim());
        }
    }

    fn line(&mut self, level: usize, text: &str) {
        if !self.text.is_empty() && !text.is_empty() {
            self.text += if self.owes_blank_line { "\n\n" } else { "\n" };
        }
        self.owes_blank_line = false;
        self.text.extend(std::iter::repeat_n(INDENT, level).chain([text]));
    }
}
