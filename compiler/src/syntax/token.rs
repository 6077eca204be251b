//! The tokens, and the patterns of those that the text alone decides.

use logos::Logos;

use crate::ir::{BinaryOperator, ContractKind, Span};

/// A token's kind. Names and literals are read back from the source, by their span.
#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\f]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_?]*")]
    Name,
    #[regex(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Text,
    #[token("$\"")]
    TemplateOpen,

    #[token("let")]
    Let,
    #[token("fn")]
    Fn,
    #[token("return")]
    Return,
    #[token("if")]
    If,
    #[token("elif")]
    Elif,
    #[token("else")]
    Else,
    #[token("while")]
    While,
    #[token("class")]
    Class,
    #[token("rule")]
    Rule,
    #[token("goal")]
    Goal,
    #[token("true", |_| true)]
    #[token("false", |_| false)]
    Bool(bool),

    #[token("|>")]
    Pipe,
    #[token("or")]
    Or,
    #[token("and")]
    And,
    #[token("not")]
    #[token("!")]
    Not,
    #[token("==", |_| BinaryOperator::Equal)]
    #[token("!=", |_| BinaryOperator::NotEqual)]
    Equality(BinaryOperator),
    #[token("<", |_| BinaryOperator::Less)]
    #[token("<=", |_| BinaryOperator::LessOrEqual)]
    #[token(">", |_| BinaryOperator::Greater)]
    #[token(">=", |_| BinaryOperator::GreaterOrEqual)]
    Ordering(BinaryOperator),
    #[token("band", |_| BinaryOperator::BitAnd)]
    #[token("bor", |_| BinaryOperator::BitOr)]
    #[token("bxor", |_| BinaryOperator::BitXor)]
    Bitwise(BinaryOperator),
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("shl", |_| BinaryOperator::ShiftLeft)]
    #[token("shr", |_| BinaryOperator::ShiftRight)]
    Shift(BinaryOperator),
    #[token("*", |_| BinaryOperator::Multiply)]
    #[token("/", |_| BinaryOperator::Divide)]
    #[token("%", |_| BinaryOperator::Remainder)]
    Product(BinaryOperator),
    #[token("bnot")]
    BitNot,

    #[token("(")]
    ParenOpen,
    #[token(")")]
    ParenClose,
    #[token("[")]
    BracketOpen,
    #[token("]")]
    BracketClose,
    #[token("{")]
    BraceOpen,
    #[token("}")]
    BraceClose,
    #[token("|")]
    Bar,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token(":")]
    Colon,
    #[token("=")]
    Assign,
    #[token(";")]
    Separator,
    #[token("\n")]
    Newline,

    // The lexer makes these from the inside of `$"..."`.
    TemplateText,
    HoleOpen,
    HoleClose,
    TemplateClose,
    EndOfFile,

    // The filter makes these from braces, `elif` and `else`.
    RecordOpen,
    BraceElif,
    BraceElse,

    // The filter makes these from names.
    Activate,
    Break,
    Budgeted,
    Case,
    Continue,
    Contract(ContractKind),
    Count,
    Do,
    End,
    Field,
    /// `sum`, `min` or `max`.
    Fold(&'static str),
    For,
    In,
    Include,
    Inherits,
    Make,
    Match,
    Mut,
    Print,
    Private,
    Pursue,
    Returns,
    Takes,
    Then,
    Traits,
    When,
}

impl Token {
    pub fn is_binary_operator(self) -> bool {
        use Token::*;
        matches!(self, Pipe | Or | And | Equality(_) | Ordering(_) | Bitwise(_) | Plus | Minus | Shift(_) | Product(_))
    }

    pub fn ends_line(self) -> bool {
        matches!(self, Token::Newline | Token::Separator | Token::EndOfFile)
    }
}

/// A token with its text and the offset at which that starts.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'text> {
    pub token: Token,
    pub text: &'text str,
    pub start: u32,
}

impl Lexeme<'_> {
    pub fn end(&self) -> u32 {
        self.start + self.text.len() as u32
    }

    pub fn span(&self) -> Span {
        Span(self.start, self.end())
    }

    /// Whether this is a name or a keyword, reserved or not.
    pub fn is_word(&self) -> bool {
        self.token != Token::TemplateText && self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    pub fn is_name(&self, name: &str) -> bool {
        self.token == Token::Name && self.text == name
    }
}
