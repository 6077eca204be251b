//! The values that number and string literals spell.

use crate::ir::Literal;

/// `text` is a number token, after an optional `-`.
pub fn number(text: &str) -> Literal {
    if text.contains(['.', 'e', 'E']) {
        return Literal::Float(text.parse().expect("the lexer's pattern admits only valid floats"));
    }
    text.parse().map_or_else(|_| Literal::BigInt(text.to_owned()), Literal::Int)
}

pub fn negative_number(digits: &str) -> Literal {
    number(&format!("-{digits}"))
}

/// Replaces escapes in the text between a string's quotes. An unknown escape stands for itself.
pub fn unescape(text: &str) -> String {
    let mut value = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            value.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('r') => value.push('\r'),
            Some(quoted @ ('"' | '\\')) => value.push(quoted),
            other => value.extend(['\\'].into_iter().chain(other)),
        }
    }
    value
}

/// The inverse of [`unescape`].
pub fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\t', r"\t").replace('\r', r"\r")
}

/// The value of a template's text, in which a doubled brace is one brace.
pub fn template_text(text: &str) -> Literal {
    Literal::Text(unescape(text).replace("{{", "{").replace("}}", "}"))
}
