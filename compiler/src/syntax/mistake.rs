//! Turns the parser's list of acceptable tokens into an explanation of a syntax error.

use super::filter::Filtered;
use super::habit::habit;
use super::token::{Lexeme, Token};
use crate::error::{Fault, Habit, Problem};
use crate::ir::Span;

const CLOSERS: [&str; 5] = [")", "]", "}", "end", "end of hole"];

/// These may come next, but naming them would not help.
const UNMENTIONED: [&str; 5] = ["end of file", "elif", "else", "} elif", "} else"];

/// The terminals worth naming even where a whole expression or statement could also stand.
const PUNCTUATION: [&str; 16] = [
    ",",
    ":",
    "=",
    "in",
    "then",
    "do",
    "{",
    ")",
    "]",
    "}",
    "end of hole",
    "case",
    "end",
    "takes",
    "returns",
    "end of line",
];

/// Explains why the last of `tokens` cannot come next. `expected` holds the grammar's terminals, quoted.
pub fn explain(tokens: &[Filtered], expected: &[String], text: &str, base: u32) -> Fault {
    let quoted = expected;
    let expected = unquote(quoted);
    let (&Filtered { lexeme: found, opener }, before) = tokens.split_last().expect("the parser read a token");
    let previous = before.last().map(|filtered| filtered.lexeme);
    let lines = Lines { text, base };

    if let Some(word) = misused_reserved_word(found, previous, &expected) {
        return Problem::ReservedWord(word.text.to_owned()).at(word.span());
    }

    if opener.is_some_and(|opener| &text[(opener.0 - base) as usize..(opener.1 - base) as usize] == "rule") {
        return explain_in_rule(found, quoted);
    }

    let closer = CLOSERS.into_iter().find(|closer| expected.contains(closer));
    let is_ending =
        matches!(found.token, Token::EndOfFile | Token::BraceClose | Token::ParenClose | Token::BracketClose);
    if let (Some(closer), Some(opener), true) = (closer, opener, is_ending) {
        let (closer, culprit) = match closer {
            "end" => (describe(closer), lines.outdented_block(before, opener).unwrap_or(opener)),
            _ => (describe(closer), opener),
        };
        let problem = match holds_else_if(before, opener) {
            true => {
                Problem::Unexpected { expected: vec![closer], found: describe_found(found), habit: Some(Habit::ElseIf) }
            }
            false => Problem::Unclosed { closer, found: describe_found(found) },
        };
        return problem.at(found.span()).see(culprit);
    }

    let problem = Problem::Unexpected {
        expected: summarise(&expected),
        found: describe_found(found),
        habit: habit(before, found, &expected),
    };
    let in_brackets = closer.is_some() && !expected.contains(&"end of line") && !expected.contains(&"let");
    match opener.filter(|opener| in_brackets && lines.start(opener.0) != lines.start(found.start)) {
        Some(opener) => problem.at(found.span()).see(opener),
        None => problem.at(found.span()),
    }
}

/// Explains why `found` cannot come next in a rule or goal.
pub fn explain_in_rule(found: Lexeme, expected: &[String]) -> Fault {
    let expected = unquote(expected);
    let has = |terminal: &&str| expected.contains(terminal);
    let whole = match () {
        () if has(&"not") => Some("a condition"),
        () if expected == ["number"] => Some("a number"),
        () if has(&"number") => Some("a variable or a constant"),
        () if has(&"name") => Some("the name of a predicate"),
        () if has(&"<") => Some("a comparison"),
        () if has(&"+") => Some("an operator"),
        () if expected == ["-"] => Some("the `-` of `:-`"),
        () => None,
    };
    let marks = [",", ")", "{", "}", ".", ":"].into_iter().filter(has);
    let marks = marks.map(|mark| describe(if mark == ":" && has(&".") { ":-" } else { mark }));
    let mut expected: Vec<_> = whole.map(str::to_owned).into_iter().chain(marks).collect();
    if expected.is_empty() {
        expected.push("nothing more".to_owned());
    }
    Problem::Unexpected { expected, found: describe_found(found), habit: None }.at(found.span())
}

fn unquote(terminals: &[String]) -> Vec<&str> {
    terminals.iter().map(|quoted| &quoted[1..quoted.len() - 1]).collect()
}

/// Whether the block at `opener` has `else if` on one line, which opens a second `if` that needs its own `end`.
fn holds_else_if(tokens: &[Filtered], opener: Span) -> bool {
    tokens.windows(2).any(|pair| {
        let (first, second) = (pair[0].lexeme, pair[1].lexeme);
        (first.token, second.token) == (Token::Else, Token::If)
            && first.start > opener.0
            && second.start == first.end() + 1
    })
}

fn misused_reserved_word<'text>(
    found: Lexeme<'text>,
    previous: Option<Lexeme<'text>>,
    expected: &[&str],
) -> Option<Lexeme<'text>> {
    let is_reserved = found.is_word() && super::lexer::lex(found.text, 0).0[0].token != Token::Name;
    let wants_name = expected.contains(&"name") && !expected.contains(&"number");
    let is_common_noun = matches!(found.token, Token::Goal | Token::Rule | Token::Class);
    if is_reserved && (wants_name || is_common_noun && expected.contains(&"name")) {
        return Some(found);
    }
    previous
        .filter(|word| found.token == Token::Assign && matches!(word.token, Token::Goal | Token::Rule | Token::Class))
}

fn summarise(expected: &[&str]) -> Vec<String> {
    let has = |terminal| expected.contains(&terminal);
    let whole = match () {
        () if has("let") => "a statement",
        () if has("not") || has("bnot") => "an expression",
        () if has("true") && has("[") => "a pattern",
        () if has("true") => "a variable or a constant",
        () if has("|>") => "an operator",
        () if has("=") => return vec![describe("=")],
        () => {
            let named = expected.iter().filter(|terminal| !UNMENTIONED.contains(terminal));
            return named.map(|terminal| describe(terminal)).collect();
        }
    };
    // Any expression could be the target of an assignment, but saying so would not help.
    let is_helpful = |terminal: &&'static str| has(terminal) && *terminal != "=";
    [whole.to_owned()].into_iter().chain(PUNCTUATION.into_iter().filter(is_helpful).map(describe)).collect()
}

fn describe(terminal: &str) -> String {
    match terminal {
        "name" | "number" | "string" => format!("a {terminal}"),
        "end of line" => "the end of the line".to_owned(),
        "end of hole" => "`}`".to_owned(),
        _ => format!("`{terminal}`"),
    }
}

fn describe_found(found: Lexeme) -> String {
    match found.token {
        Token::EndOfFile => "the end of the file".to_owned(),
        Token::Separator if found.text != ";" => describe("end of line"),
        Token::Text | Token::TemplateOpen => describe("string"),
        Token::Number => describe("number"),
        _ => format!("`{}`", found.text),
    }
}

struct Lines<'text> {
    text: &'text str,
    base: u32,
}

impl Lines<'_> {
    /// Where in the text the line that holds `offset` starts.
    fn start(&self, offset: u32) -> usize {
        self.text[..(offset - self.base) as usize].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn indentation(&self, offset: u32) -> usize {
        self.text[self.start(offset)..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// A block that lacks its `end` takes that of the block around it, which is then the one left open.
    /// Indentation gives the culprit away: it is the first block inside `outer` whose `end` sits to its left.
    fn outdented_block(&self, tokens: &[Filtered], outer: Span) -> Option<Span> {
        tokens.windows(2).find_map(|pair| {
            let (end, opener) = (pair[1].lexeme, pair[1].opener?);
            let is_candidate = end.token == Token::End && pair[0].lexeme.text == "\n" && opener.0 > outer.0;
            (is_candidate && self.indentation(end.start) < self.indentation(opener.0)).then_some(opener)
        })
    }
}
