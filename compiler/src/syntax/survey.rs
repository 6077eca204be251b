//! Tells what has been typed at a prompt so far: which notation it is in, and whether there is more to come.

use super::ast::Tree;
use super::token::Token;
use super::{filter, lexer, parse, parse_clauses, parse_goal};
use crate::error::{Fault, Problem};
use crate::sources::normalise;

/// How many characters that are no part of the language are passed over, to find where their block ends.
const MAX_STRAYS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Script,
    /// Facts and rules, as in a `.dl` file.
    Clauses,
    /// It starts with `?-`.
    Goal,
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
    let progress = |fault: Option<Fault>| match fault {
        Some(fault) if *fault.problem() == Problem::UnterminatedString => Progress::Enclosed,
        Some(fault) if fault.span().0 as usize >= text.len() => Progress::Unfinished,
        _ => Progress::Whole,
    };
    if text.starts_with(':') {
        return (Notation::Command, Progress::Whole);
    }
    if text.starts_with("?-") {
        return (Notation::Goal, progress(parse_goal(text).err()));
    }
    let Err(script_fault) = parse(text, 0, &mut Tree::default()) else { return (Notation::Script, Progress::Whole) };
    let clause_fault = parse_clauses(text).err();
    if clause_fault.as_ref().is_none_or(|fault| is_meant_as_clauses(text, fault, &script_fault)) {
        return (Notation::Clauses, progress(clause_fault));
    }
    let progress = progress(Some(script_fault));
    let may_go_on = progress != Progress::Whole || looks_open(text);
    (Notation::Script, if may_go_on && is_enclosed(text) { Progress::Enclosed } else { progress })
}

/// After a mistake the filter may hold a block open for ever, as after `let class = 1`, so the layout must agree.
fn looks_open(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap_or_default();
    line.starts_with([' ', '\t'])
        || ["make ", "private ", "else"].iter().any(|start| line.starts_with(start))
        || [" then", " do", " begin", "{", "[", "(", ","].iter().any(|end| line.ends_with(end))
}

/// For text that neither grammar accepts.
fn is_meant_as_clauses(text: &str, as_clauses: &Fault, as_script: &Fault) -> bool {
    let reads_further = as_clauses.span().0 > as_script.span().0;
    // A script always reads to a final `.`, and there awaits a member's name.
    let is_lone_fact = !text.contains(['\n', '{']) && !text.starts_with("rule");
    let has_stop = text.ends_with('.') && *as_script.problem() != Problem::UnterminatedString;
    reads_further && text.contains(":-") || has_stop && (reads_further || is_lone_fact)
}

fn is_enclosed(text: &str) -> bool {
    let mut text = text.to_owned();
    for _ in 0..MAX_STRAYS {
        let (lexemes, fault) = lexer::lex(&text, 0);
        let stray = match fault {
            Some(fault) if matches!(fault.problem(), Problem::StrayCharacter(_)) => fault.span(),
            Some(fault) => return *fault.problem() == Problem::UnterminatedString,
            None => {
                return matches!(filter::filter(&lexemes), (tokens, None) if tokens[tokens.len() - 1].opener.is_some());
            }
        };
        text.replace_range(stray.0 as usize..stray.1 as usize, " ");
    }
    false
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
