//! Tells what has been typed at a prompt so far: which notation it is in, and whether there is more to come.

use super::ast::Tree;
use super::token::Token;
use super::{filter, lexer, parse};
use crate::error::Problem;
use crate::sources::normalise;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Script,
    /// A line that starts with a colon.
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// It is right, or no further line could put it right.
    Whole,
    /// It stops where the grammar needs more.
    Unfinished,
    /// It stops inside a string, bracket or block. A mistake there does not end it, or else the rest of the block
    /// would be run as if it were the top level.
    Enclosed,
}

pub fn survey(text: &str) -> (Notation, Progress) {
    let text = normalise(text);
    let text = text.trim();
    if text.starts_with(':') {
        return (Notation::Command, Progress::Whole);
    }
    (Notation::Script, progress_of_script(text))
}

fn progress_of_script(text: &str) -> Progress {
    let (lexemes, lexical_fault) = lexer::lex(text, 0);
    let (tokens, nesting_fault) = filter::filter(&lexemes);
    let fails_at = |offset| parse(text, 0, &mut Tree::default()).is_err_and(|fault| fault.span().0 >= offset);
    match (lexical_fault, nesting_fault, tokens.last()) {
        (Some(fault), ..) if *fault.problem() == Problem::UnterminatedString => Progress::Enclosed,
        (None, None, Some(end)) if end.opener.is_some() => Progress::Enclosed,
        (None, None, Some(end)) if fails_at(end.lexeme.start) => Progress::Unfinished,
        _ => Progress::Whole,
    }
}

/// Whether this line could close a string, bracket, block or rule that an earlier one opened.
pub fn could_close(line: &str) -> bool {
    let (lexemes, fault) = lexer::lex(line, 0);
    let mut depth = 0;
    let closes = lexemes.windows(2).any(|pair| {
        match (pair[0].token, pair[1].token) {
            (Token::ParenOpen | Token::BracketOpen | Token::BraceOpen, _) => depth += 1,
            (Token::ParenClose | Token::BracketClose | Token::BraceClose, _) => depth -= 1,
            (Token::Dot, Token::Newline | Token::EndOfFile) => return true,
            _ => {}
        }
        depth < 0 || pair[0].is_name("end")
    });
    closes || fault.is_some()
}
