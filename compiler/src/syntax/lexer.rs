//! Splits text into lexemes, switching between code and the text of `$"..."` templates.

use logos::Logos;

use super::token::{Lexeme, Token};
use crate::error::{Fault, Outcome, Problem};
use crate::ir::Span;

/// The lexemes of `text`, which starts at offset `base`. They stop at the first fault, and always end with
/// [`Token::EndOfFile`], so that the parser can report an earlier mistake first.
pub fn lex(text: &str, base: u32) -> (Vec<Lexeme<'_>>, Option<Fault>) {
    let mut lexer = Lexer { code: Token::lexer(text), base, templates: Vec::new(), lexemes: Vec::new() };
    let fault = lexer.run().err();
    let end = fault.as_ref().map_or(base + text.trim_end().len() as u32, |fault| fault.span().0);
    lexer.lexemes.push(Lexeme { token: Token::EndOfFile, text: "", start: end });
    (lexer.lexemes, fault)
}

struct Lexer<'text> {
    code: logos::Lexer<'text, Token>,
    base: u32,
    /// The templates with a hole open, outermost first.
    templates: Vec<Template>,
    lexemes: Vec<Lexeme<'text>>,
}

struct Template {
    opener: Span,
    /// Braces open inside the hole, which the next `}` closes instead of the hole.
    braces: usize,
}

impl<'text> Lexer<'text> {
    fn run(&mut self) -> Outcome<()> {
        while let Some(token) = self.code.next() {
            let start = self.base + self.code.span().start as u32;
            let Ok(token) = token else { return Err(self.unreadable(start)) };
            let lexeme = Lexeme { token, text: self.code.slice(), start };
            self.lexemes.push(lexeme);
            match (token, self.templates.last_mut()) {
                (Token::TemplateOpen, _) => self.template_text(lexeme.span())?,
                (Token::BraceOpen, Some(template)) => template.braces += 1,
                (Token::BraceClose, Some(template)) if template.braces > 0 => template.braces -= 1,
                (Token::BraceClose, Some(&mut Template { opener, .. })) => {
                    self.templates.pop();
                    self.lexemes.pop();
                    self.lexemes.push(Lexeme { token: Token::HoleClose, ..lexeme });
                    self.template_text(opener)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads a template's text up to and including its next `{` or its closing quote.
    fn template_text(&mut self, opener: Span) -> Outcome<()> {
        let rest = self.code.remainder().as_bytes();
        let mut length = 0;
        let delimiter = loop {
            match rest[length..] {
                [] => return Err(Problem::UnterminatedString.at(opener)),
                [b'\\', b'\\' | b'"', ..] | [b'{', b'{', ..] => length += 2,
                [b'{', ..] => break Token::HoleOpen,
                [b'"', ..] => break Token::TemplateClose,
                _ => length += 1,
            }
        };
        if length > 0 {
            self.take(Token::TemplateText, length);
        }
        self.take(delimiter, 1);
        if delimiter == Token::HoleOpen {
            self.templates.push(Template { opener, braces: 0 });
        }
        Ok(())
    }

    fn take(&mut self, token: Token, length: usize) {
        let start = self.base + self.code.span().end as u32;
        self.lexemes.push(Lexeme { token, text: &self.code.remainder()[..length], start });
        self.code.bump(length);
    }

    fn unreadable(&self, start: u32) -> Fault {
        let character = self.code.source()[self.code.span().start..].chars().next().unwrap_or_default();
        let span = Span(start, start + character.len_utf8() as u32);
        match (character, self.templates.last()) {
            ('"', Some(template)) => Problem::UnterminatedHole.at(template.opener),
            ('"', None) => Problem::UnterminatedString.at(span),
            _ => Problem::StrayCharacter(character).at(span),
        }
    }
}
