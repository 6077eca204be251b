//! Cuts a text into the pieces that a layout moves about but never looks into.
//!
//! Most are one token. A template is one piece, and so is a contract's condition, whose text is part of the program:
//! it is quoted in the error, and in the fact `contract_holds`.

use crate::syntax::filter::{Filtered, filter};
use crate::syntax::lexer::lex;
use crate::syntax::token::Token;

pub struct Piece<'text> {
    /// As the parser sees it. A template or a condition counts as a string.
    pub token: Token,
    pub role: Role,
    pub text: &'text str,
    pub start: u32,
    /// The white space and comments before it.
    pub gap: &'text str,
    /// Whether a statement ends in the gap.
    pub follows_statement: bool,
    /// The token that opened the innermost bracket, block or header around it.
    pub within: Option<Token>,
    /// Where that starts.
    pub opener: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A bracket, a record's brace, or a bar beside a closure's parameters.
    Open,
    Close,
    /// The `{`, `do` or `then` that ends a header and opens its block.
    Block,
    /// Opens a block that has no header before it.
    OwnBlock,
    EndBlock,
    /// The `elif` or `else` of an `if ... then`.
    Branch,
    Case,
    /// Touches what follows it: a sign, a `!`, or the `.` before a member.
    Prefix,
    Other,
}

impl Piece<'_> {
    pub fn ends_operand(&self) -> bool {
        use Token::*;
        matches!(self.token, Name | Number | Text | Bool(_) | ParenClose | BracketClose | BraceClose | End)
    }

    /// Whether it means the same, and follows the same comments.
    pub fn is_like(&self, other: &Piece) -> bool {
        (self.token, self.text) == (other.token, other.text)
            && (self.follows_statement == other.follows_statement || self.token == Token::EndOfFile)
            && self.gap.split_whitespace().eq(other.gap.split_whitespace())
    }
}

/// The last piece is the end of the file.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let tokens = tokens(text);
    let token_at = |start| tokens[tokens.partition_point(|token| token.lexeme.start < start)].lexeme.token;
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut rest, mut stop, mut follows_statement, mut bars) = (&tokens[..], 0, false, 0);
    while let [Filtered { lexeme, opener }, ..] = *rest {
        let previous = pieces.last();
        let is_condition = previous.is_some_and(|previous| matches!(previous.token, Token::Contract(_)));
        if lexeme.token == Token::Separator && lexeme.text != ";" {
            follows_statement = true;
            rest = &rest[1..];
            continue;
        }
        let (token, count) = match lexeme.token {
            _ if is_condition => (Token::Text, condition_length(rest)),
            Token::TemplateOpen => (Token::Text, template_length(rest)),
            token => (token, 1),
        };
        let within = opener.map(|span| token_at(span.0));
        let follows_operand = !follows_statement && previous.is_some_and(Piece::ends_operand);
        let follows_colon = previous.is_some_and(|previous| previous.token == Token::Colon);
        bars += usize::from(token == Token::Bar);
        let role = match token {
            // Only names stand between a closure's bars, so bars open and close by turns.
            Token::Bar if bars % 2 == 1 => Role::Open,
            Token::Minus if follows_colon && within == Some(Token::Rule) => Role::Other,
            Token::Minus if !follows_operand => Role::Prefix,
            Token::Not if lexeme.text == "!" => Role::Prefix,
            _ => role(token, within),
        };
        let (start, gap) = (lexeme.start, &text[stop..lexeme.start as usize]);
        stop = rest[count - 1].lexeme.end() as usize;
        let (text, opener) = (&text[start as usize..stop], opener.map_or(0, |span| span.0));
        pieces.push(Piece { token, role, text, start, gap, follows_statement, within, opener });
        (rest, follows_statement) = (&rest[count..], false);
    }
    pieces
}

/// What the parser sees, and also the words and semicolons that the filter drops.
fn tokens(text: &str) -> Vec<Filtered<'_>> {
    let (lexemes, _) = lex(text, 0);
    let mut kept = filter(&lexemes).0.into_iter().filter(|token| !token.lexeme.text.is_empty()).peekable();
    let mut tokens = Vec::with_capacity(lexemes.len());
    for lexeme in lexemes {
        match kept.next_if(|token| token.lexeme.start == lexeme.start && lexeme.token != Token::EndOfFile) {
            Some(token) => tokens.push(token),
            None if lexeme.token == Token::Newline => {}
            None => tokens.push(Filtered { lexeme, opener: kept.peek().and_then(|next| next.opener) }),
        }
    }
    tokens
}

fn role(token: Token, within: Option<Token>) -> Role {
    use Token::*;
    match (token, within) {
        (ParenOpen | BracketOpen | RecordOpen, _) => Role::Open,
        (ParenClose | BracketClose | Bar, _) | (BraceClose, Some(RecordOpen)) => Role::Close,
        (Make | Rule, _) | (BraceOpen, Some(Rule)) => Role::OwnBlock,
        (BraceOpen | Do, _) | (Then, Some(If)) => Role::Block,
        (BraceClose | End, _) | (Dot, Some(Rule)) => Role::EndBlock,
        (Elif | Else, _) => Role::Branch,
        (Case, _) => Role::Case,
        (Dot, _) => Role::Prefix,
        _ => Role::Other,
    }
}

/// How many tokens come before the end of the statement that the first is in.
fn condition_length(tokens: &[Filtered]) -> usize {
    use Token::*;
    let ends = |token: &Filtered| match token.lexeme.token {
        EndOfFile => true,
        Separator | End | BraceClose | Elif | Else | Case => token.opener == tokens[0].opener,
        _ => false,
    };
    tokens.iter().take_while(|token| !ends(token)).count().max(1)
}

fn template_length(tokens: &[Filtered]) -> usize {
    let mut depth = 0;
    let closer = tokens.iter().position(|token| {
        depth += i32::from(token.lexeme.token == Token::TemplateOpen);
        depth -= i32::from(token.lexeme.token == Token::TemplateClose);
        depth == 0
    });
    closer.map_or(1, |position| position + 1)
}
