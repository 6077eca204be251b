//! Text to syntax tree: the lexer, then the filter, then the generated parser.

pub mod ast;
mod builder;
mod datalog;
mod filter;
mod format;
mod habit;
mod lexer;
mod literal;
mod lookahead;
mod mistake;
pub mod outline;
pub mod survey;
mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/grammar.rs"
);

use std::iter;

use lalrpop_util::ParseError;

use crate::MAX_SOURCE_BYTES;
use crate::error::{Fault, Outcome, Problem};
use crate::ir::Span;
use ast::{Block, Tree};
use builder::Builder;
pub use datalog::{is_bare_constant, parse_clauses, parse_goal};
use filter::Filtered;
pub use format::format;
pub use literal::escape;
use token::Token;

/// Parses one file, whose text starts at offset `base`, into `tree`. Of several mistakes, it reports the first.
pub fn parse(text: &str, base: u32, tree: &mut Tree) -> Outcome<Block> {
    if base as usize + text.len() > MAX_SOURCE_BYTES {
        return Err(Problem::TooLarge.at(Span(base, base)));
    }
    let (lexemes, lexical_fault) = lexer::lex(text, base);
    let (tokens, nesting_fault) = filter::filter(&lexemes);
    let fault = nesting_fault.or(lexical_fault);

    let is_cut_short = fault.is_some();
    let mut read = 0;
    let input = tokens
        .iter()
        .map(|filtered| filtered.lexeme)
        .take_while(|lexeme| !(is_cut_short && lexeme.token == Token::EndOfFile))
        .inspect(|_| read += 1)
        .map(|lexeme| Ok((lexeme.start, lexeme.token, lexeme.end())))
        .chain(fault.map(Err));

    grammar::FileParser::new().parse(&mut Builder { tree, text, base }, input).map_err(|error| match error {
        ParseError::User { error } => error,
        ParseError::UnrecognizedToken { .. } => {
            mistake::explain(&tokens[..read], &expected_after(&tokens[..read - 1], text, base), text, base)
        }
        _ => unreachable!("the tokens end with one end of file, or with a fault"),
    })
}

/// The first mistake in `text`, and then the first after each later line that starts a definition.
pub fn faults(text: &str) -> impl Iterator<Item = Fault> {
    const DEFINITIONS: [&str; 6] = ["make ", "private ", "fn ", "function ", "class ", "when "];
    let from = |start: usize| parse(&text[start..], start as u32, &mut Tree::default()).err();
    iter::successors(from(0), move |last| {
        let at = last.span().0 as usize;
        let mut lines = text.get(at..)?.match_indices('\n').map(|(offset, _)| at + offset + 1);
        from(lines.find(|&line| DEFINITIONS.iter().any(|start| text[line..].starts_with(start)))?)
    })
}

/// The terminals that may follow `tokens`. The parser's own list falls short if it has reduced on the wrong token, so
/// it is asked again with a token that the grammar lacks.
fn expected_after(tokens: &[Filtered], text: &str, base: u32) -> Vec<String> {
    let known = tokens.iter().map(|filtered| (filtered.lexeme.start, filtered.lexeme.token, filtered.lexeme.end()));
    let input = known.chain([(base, Token::Newline, base)]).map(Ok);
    match grammar::FileParser::new().parse(&mut Builder { tree: &mut Tree::default(), text, base }, input) {
        Err(ParseError::UnrecognizedToken { expected, .. }) => expected,
        _ => unreachable!("the parser has accepted these tokens before, and never accepts a raw line end"),
    }
}
