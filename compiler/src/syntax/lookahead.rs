//! Questions about the lexemes ahead, whose answers tell a keyword from a name.

use super::token::{Lexeme, Token};

/// The lexemes from some point on. The last is always [`Token::EndOfFile`], and nothing moves past it.
#[derive(Clone, Copy)]
pub struct Ahead<'a, 'text>(pub &'a [Lexeme<'text>]);

impl<'text> Ahead<'_, 'text> {
    pub fn first(self) -> Lexeme<'text> {
        self.0[0]
    }

    pub fn token(self) -> Token {
        self.first().token
    }

    pub fn skip(self, count: usize) -> Self {
        Ahead(&self.0[count.min(self.0.len() - 1)..])
    }

    pub fn past_newlines(self) -> Self {
        self.skip(self.0.iter().take_while(|lexeme| lexeme.token == Token::Newline).count())
    }

    pub fn opens_block(self) -> bool {
        self.token() == Token::BraceOpen || self.first().is_name("do") || self.first().is_name("begin")
    }

    pub fn ends_statement(self) -> bool {
        self.token().ends_line()
            || matches!(self.token(), Token::BraceClose | Token::Elif | Token::Else)
            || self.first().is_name("end")
            || self.first().is_name("case")
    }

    /// Whether this is a name, other than an `end` with nothing more to its statement.
    pub fn is_operand_name(self) -> bool {
        let next = self.skip(1);
        let closes = self.first().text == "end" && (next.ends_statement() || next.token() == Token::ParenClose);
        self.token() == Token::Name && !closes
    }

    /// Whether what comes after this word is its operand, as in `assert x`, and not the rest of an expression.
    /// Where both readings fit, spacing decides: `case [x]` and `case -1`, but `case[x]` and `case - 1`.
    pub fn takes_operand(self) -> bool {
        let next = self.skip(1);
        match next.token() {
            Token::Name => next.is_operand_name(),
            Token::Number | Token::Text | Token::TemplateOpen | Token::Bool(_) => true,
            Token::Not | Token::BitNot | Token::Bar | Token::BraceOpen => true,
            Token::BracketOpen => !self.touches_next(),
            Token::ParenOpen => !self.touches_next() && next.is_one_parenthesised_expression(),
            Token::Minus => !self.touches_next() && next.touches_next(),
            _ => false,
        }
    }

    /// Whether this is `(x)`, as opposed to the argument lists `()` and `(x, y)`.
    pub fn is_one_parenthesised_expression(self) -> bool {
        self.token() == Token::ParenOpen
            && self.skip(1).token() != Token::ParenClose
            && self.skip(1).level().all(|ahead| ahead.token() != Token::Comma)
    }

    /// Whether this is `(...)` and then a block.
    pub fn is_arguments_then_block(self) -> bool {
        self.token() == Token::ParenOpen && self.level().nth(1).is_some_and(|ahead| ahead.past_newlines().opens_block())
    }

    /// Whether `word` comes before the statement ends or a closure starts.
    pub fn reaches(self, word: &str) -> bool {
        self.level()
            .take_while(|ahead| !ahead.ends_statement() && ahead.token() != Token::Bar)
            .any(|ahead| ahead.first().is_name(word))
    }

    fn touches_next(self) -> bool {
        self.first().end() == self.skip(1).first().start
    }

    /// Each position up to the bracket that encloses this one, stepping over bracketed groups.
    fn level(self) -> impl Iterator<Item = Self> {
        let mut depth = 0_usize;
        (0..self.0.len())
            .map_while(move |index| {
                let outside = depth == 0;
                match self.0[index].token {
                    Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => depth += 1,
                    Token::ParenClose | Token::BracketClose | Token::BraceClose => depth = depth.checked_sub(1)?,
                    _ => {}
                }
                Some(outside.then(|| self.skip(index)))
            })
            .flatten()
    }
}
