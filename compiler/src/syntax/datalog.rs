//! What the rule grammar needs around it: its keywords, its actions, its errors, and a lexer for Datalog text.
//!
//! Datalog text differs from a script's `rule` only in its tokens: `%` starts a comment there, and Prolog's `\+`, `\=`
//! and `=<` are read too.

use std::cell::Cell;
use std::iter;

use lalrpop_util::ParseError;
use logos::Logos;

use super::ast::Tree;
use super::builder::Builder;
use super::token::{Lexeme, Token};
use super::{grammar, mistake};
use crate::MAX_SOURCE_BYTES;
use crate::error::{Fault, Outcome, Problem};
use crate::ir::{BinaryOperator, Span};
use crate::rules::{Atom, Clause, Expression, Literal, MAX_DEPTH, Term};

const FOLDS: [&str; 3] = ["sum", "min", "max"];

/// What a lexeme is within a rule, where no word is reserved and these few are keywords by their neighbours.
pub fn classify(previous: Token, lexeme: Lexeme, next: Token) -> Token {
    use Token::*;
    let ends_term = matches!(next, Comma | Dot | ParenClose | BraceClose | EndOfFile);
    match lexeme.text {
        _ if !lexeme.is_word() => lexeme.token,
        "not" if !ends_term => Not,
        "mod" if matches!(previous, Name | Number | ParenClose) => Product(BinaryOperator::Remainder),
        "count" if previous == Assign && !ends_term => Count,
        word if previous == Assign
            && !ends_term
            && let Some(fold) = FOLDS.iter().find(|&&fold| fold == word) =>
        {
            Fold(fold)
        }
        _ => Name,
    }
}

/// Whether a constant needs no quotes, wherever it stands.
pub fn is_bare_constant(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !["not", "mod", "count"].iter().chain(&FOLDS).any(|&keyword| keyword == text)
}

pub fn parse_clauses(text: &str) -> Outcome<Vec<Clause>> {
    parse(text, 0, |builder, tokens| grammar::ClausesParser::new().parse(builder, tokens))
}

pub fn parse_goal(text: &str) -> Outcome<Vec<Literal>> {
    let start = text.trim_start().strip_prefix("?-").map_or(0, |rest| text.len() - rest.len());
    parse(text, start, |builder, tokens| grammar::QueryParser::new().parse(builder, tokens))
}

type Tokens<'a> = &'a mut dyn Iterator<Item = Outcome<(u32, Token, u32)>>;

fn parse<T>(
    text: &str,
    start: usize,
    parser: impl FnOnce(&mut Builder, Tokens) -> Result<T, ParseError<u32, Token, Fault>>,
) -> Outcome<T> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Problem::TooLarge.at(Span(0, 0)));
    }
    let end = Lexeme { token: Token::EndOfFile, text: "", start: text.trim_end().len() as u32 };
    let last = Cell::new(end);
    let mut code = Token::lexer(text);
    code.bump(start);
    let mut lexemes = iter::from_fn(|| next_lexeme(&mut code)).chain([Ok(end)]).peekable();
    let mut tokens = iter::from_fn(|| {
        Some(lexemes.next()?.map(|lexeme| {
            let next = lexemes.peek().and_then(|next| next.as_ref().ok()).unwrap_or(&end).token;
            last.set(Lexeme { token: classify(last.get().token, lexeme, next), ..lexeme });
            (lexeme.start, last.get().token, lexeme.end())
        }))
    });
    parser(&mut Builder { tree: &mut Tree::default(), text, base: 0 }, &mut tokens).map_err(|error| match error {
        ParseError::User { error } => error,
        ParseError::UnrecognizedToken { expected, .. } => mistake::explain_in_rule(last.get(), &expected),
        _ => unreachable!("the tokens end with one end of file, or with a fault"),
    })
}

fn next_lexeme<'text>(code: &mut logos::Lexer<'text, Token>) -> Option<Outcome<Lexeme<'text>>> {
    loop {
        let lexed = code.next()?;
        let start = code.span().start;
        let (token, extra) = match (lexed, &code.source().as_bytes()[start..]) {
            (Ok(Token::Newline), _) => continue,
            (_, [b'%', ..]) => {
                code.bump(code.remainder().find('\n').unwrap_or(code.remainder().len()));
                continue;
            }
            (_, [b'\\', b'+', ..]) => (Token::Not, 1),
            (_, [b'\\', b'=', ..]) => (Token::Equality(BinaryOperator::NotEqual), 1),
            (_, [b'=', b'<', ..]) => (Token::Ordering(BinaryOperator::LessOrEqual), 1),
            (Ok(token), _) => (token, 0),
            (Err(()), _) => {
                let character = code.source()[start..].chars().next().unwrap_or_default();
                let problem =
                    if character == '"' { Problem::UnterminatedString } else { Problem::StrayCharacter(character) };
                return Some(Err(problem.at(Span(start as u32, (start + character.len_utf8()) as u32))));
            }
        };
        code.bump(extra);
        return Some(Ok(Lexeme { token, text: code.slice(), start: start as u32 }));
    }
}

/// An expression, and how many levels it has.
pub type Measured = (Expression, usize);

pub fn binary(left: Measured, operator: &'static str, right: Measured, span: Span) -> Outcome<Measured> {
    let depth = left.1.max(right.1) + 1;
    if depth > MAX_DEPTH {
        return Err(Problem::ArithmeticTooDeep.at(span));
    }
    Ok((Expression::Binary(left.0.into(), operator, right.0.into()), depth))
}

/// How a rule spells one of the operators that it shares with expressions.
pub fn symbol(operator: BinaryOperator) -> &'static str {
    use BinaryOperator::*;
    match operator {
        Multiply => "*",
        Divide => "/",
        Remainder => "mod",
        Equal => "=",
        NotEqual => "!=",
        Less => "<",
        LessOrEqual => "<=",
        Greater => ">",
        GreaterOrEqual => ">=",
        other => unreachable!("no token of the rule grammar carries {other:?}"),
    }
}

impl Builder<'_> {
    pub fn integer(&self, sign: &str, digits: Span) -> Outcome<Term> {
        let text = [sign, self.source(digits)].concat();
        text.parse().map(Term::Integer).map_err(|_| Problem::NotAConstant(text).at(digits))
    }

    /// An atom with no parentheses.
    pub fn proposition(&self, span: Span) -> Outcome<Atom> {
        match Term::word(self.source(span)) {
            Term::Text(predicate) => Ok(Atom { predicate, terms: Vec::new(), span }),
            _ => Err(Problem::LoneVariable(self.source(span).to_owned()).at(span)),
        }
    }
}
