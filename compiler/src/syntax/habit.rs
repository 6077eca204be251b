//! Recognises, at a syntax error, a misspelt keyword or a spelling from another language.

use super::filter::Filtered;
use super::token::{Lexeme, Token};
use crate::error::Habit;
use crate::nearest;

/// The keywords that start a statement, other than those so short that most short names are near them.
const KEYWORDS: [&str; 19] = [
    "assert", "case", "class", "elif", "else", "ensure", "field", "for", "function", "include", "let", "make", "match",
    "print", "private", "require", "return", "when", "while",
];

/// `found` is the token that the parser refused, and `before` all those that it took.
pub fn habit(before: &[Filtered], found: Lexeme, expected: &[&str]) -> Option<Habit> {
    let mut recent = before.iter().rev().map(|filtered| filtered.lexeme);
    let Some(previous) = recent.next() else { return (found.text == "/").then_some(Habit::SlashComment) };
    match (previous.token, found.token) {
        (Token::Plus | Token::Minus | Token::Product(_), Token::Assign) => Some(Habit::CompoundAssignment),
        (_, Token::Assign) if expected.contains(&"|>") => Some(Habit::SingleEquals),
        (_, Token::Bar) if expected.contains(&"|>") => Some(Habit::BarForOr),
        (_, Token::Not) if expected.contains(&"bnot") => Some(Habit::BareNot),
        (Token::BraceElse, Token::If) => Some(Habit::ElseIf),
        (Token::BraceClose, Token::Elif) => Some(Habit::MixedBranches),
        (_, Token::BraceElif) if expected.contains(&"elif") => Some(Habit::MixedBranches),
        (_, Token::If) if expected.contains(&"bnot") => Some(Habit::IfAsValue),
        (Token::Bar, Token::BracketOpen) if expected.contains(&"|") => Some(Habit::PatternAsParameter),
        (_, Token::Comma) if expected.contains(&"in") => Some(Habit::BarePair),
        (_, Token::Product(_)) => match (previous.text, found.text) {
            ("*", "*") => Some(Habit::Power),
            ("/", "/" | "*") => Some(Habit::SlashComment),
            (_, "/") if expected.contains(&"let") => Some(Habit::SlashComment),
            _ => None,
        },
        (Token::Name, _) if recent.next().is_none_or(precedes_statement) => {
            keyword_for(previous.text).map(Habit::Keyword)
        }
        _ => None,
    }
}

fn precedes_statement(lexeme: Lexeme) -> bool {
    matches!(lexeme.token, Token::Separator | Token::BraceOpen | Token::Do | Token::Then | Token::Else)
}

fn keyword_for(word: &str) -> Option<&'static str> {
    match word {
        "var" | "const" | "local" => Some("let"),
        "def" | "func" | "fun" => Some("fn"),
        "import" | "use" => Some("include"),
        "elseif" | "elsif" => Some("elif"),
        "If" | "IF" => Some("if"),
        _ => nearest(word, KEYWORDS),
    }
}
