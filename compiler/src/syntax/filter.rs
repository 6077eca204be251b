//! Settles everything that depends on context, so that the grammar has no conflicts.
//!
//! Three things cannot be told from a token alone: whether a newline ends a statement, whether a word such as `end`
//! is a keyword or a name, and whether a `{` opens a block or a record. The filter answers from two pieces of state:
//! a stack of what is open, and the [`Position`] that the last token left it in.
//!
//! It never rejects a program, except for nesting too deeply. After a mistake its stack may be wrong, but by then
//! the parser has stopped.

use super::datalog;
use super::lookahead::Ahead;
use super::token::{Lexeme, Token};
use crate::error::{Fault, Outcome, Problem};
use crate::ir::{ContractKind, MAX_NESTING, Span};

/// A lexeme as the parser sees it.
#[derive(Clone, Copy, Debug)]
pub struct Filtered<'text> {
    pub lexeme: Lexeme<'text>,
    /// The innermost bracket or block open before it.
    pub opener: Option<Span>,
}

/// Filters `lexemes` up to the first fault. The result ends with [`Token::EndOfFile`] unless there is one.
pub fn filter<'text>(lexemes: &[Lexeme<'text>]) -> (Vec<Filtered<'text>>, Option<Fault>) {
    let mut filter = Filter {
        ahead: Ahead(lexemes),
        position: Position::StatementStart,
        frames: Vec::new(),
        output: Vec::with_capacity(lexemes.len()),
    };
    let fault = filter.run().err();
    (filter.output, fault)
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    StatementStart,
    /// After `return`, where the statement may end or an operand follow.
    AfterReturn,
    BeforeOperand,
    /// Where a word is being declared, and so is no contextual keyword.
    BeforeName,
    /// After `.`, where even a reserved word is a name.
    BeforeMember,
    AfterOperand,
    /// After a statement that no operator can continue.
    AfterStatement,
    /// After the `}` of an `if` or `elif`.
    AfterBranch,
}

#[derive(Clone, Copy)]
struct Frame {
    kind: Open,
    opener: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    /// `(`, `[` or a template's `{`.
    Bracket,
    Record,
    Parameters,
    Rule,
    /// A construct that is waiting for its block.
    Header(Construct),
    BraceBlock(Construct),
    /// A block that `end` closes.
    WordBlock(Construct),
}

#[derive(Clone, Copy, PartialEq)]
enum Construct {
    If,
    /// An `elif` at this index of the output. Only its block shows whether it continues `if ... {` or `if ... then`.
    Elif(usize),
    For,
    Match,
    Case,
    Class,
    Goal,
    /// A closure or `budgeted`, which an operator may follow.
    Operand,
    Other,
}

struct Filter<'a, 'text> {
    ahead: Ahead<'a, 'text>,
    position: Position,
    frames: Vec<Frame>,
    output: Vec<Filtered<'text>>,
}

impl<'text> Filter<'_, 'text> {
    fn run(&mut self) -> Outcome<()> {
        while self.ahead.token() != Token::EndOfFile {
            self.step();
            if let Some(frame) = self.frames.get(MAX_NESTING) {
                return Err(Problem::TooDeep.at(frame.opener));
            }
        }
        self.emit(Token::EndOfFile, Position::AfterStatement);
        Ok(())
    }

    fn step(&mut self) {
        use Position::*;
        if self.top() == Some(Open::Rule) {
            return self.rule_step();
        }
        let token = self.ahead.token();
        let next = self.ahead.skip(1).token();
        let is_key = self.top() == Some(Open::Record) && next == Token::Colon;
        if self.ahead.first().is_word() && (self.position == BeforeMember || is_key) {
            return self.emit(Token::Name, AfterOperand);
        }
        match token {
            Token::Newline => self.newline(),
            Token::Separator if self.position == StatementStart => self.ahead = self.ahead.skip(1),
            Token::Separator => self.emit(token, StatementStart),
            Token::Name => self.word(),
            Token::Number | Token::Text | Token::Bool(_) | Token::TemplateClose => self.emit(token, AfterOperand),

            Token::Return => self.emit(token, AfterReturn),
            Token::Let => self.let_keywords(),
            Token::If => self.open(token, Open::Header(Construct::If), BeforeOperand),
            Token::Elif => self.open(token, Open::Header(Construct::Elif(self.output.len())), BeforeOperand),
            Token::Else => self.else_keyword(),
            Token::While => self.open(token, Open::Header(Construct::Other), BeforeOperand),
            Token::Fn => self.open(token, Open::Header(Construct::Other), BeforeName),
            Token::Class => self.open(token, Open::Header(Construct::Class), BeforeName),
            Token::Goal if next == Token::ParenOpen => self.emit(Token::Name, AfterOperand),
            Token::Goal => self.open(token, Open::Header(Construct::Goal), BeforeName),
            Token::Rule => self.open(token, Open::Rule, BeforeName),
            Token::Dot => self.emit(token, BeforeMember),

            Token::ParenOpen | Token::BracketOpen | Token::HoleOpen => self.open(token, Open::Bracket, BeforeOperand),
            Token::BraceOpen => self.open_brace(),
            Token::ParenClose | Token::BracketClose | Token::BraceClose | Token::HoleClose => self.close(token),
            Token::Bar if self.top() == Some(Open::Parameters) => {
                self.emit(token, AfterOperand);
                self.replace_top(Open::Header(Construct::Operand));
            }
            Token::Comma if self.top() == Some(Open::Parameters) => self.emit(token, BeforeName),
            Token::Bar => self.open(token, Open::Parameters, BeforeName),
            _ => self.emit(token, BeforeOperand),
        }
    }

    /// Up to its `.`, a rule has no statements or blocks to keep track of.
    fn rule_step(&mut self) {
        let previous = self.output.last().map_or(Token::Rule, |last| last.lexeme.token);
        match self.ahead.token() {
            Token::Newline => self.ahead = self.ahead.past_newlines(),
            Token::Dot => self.close(Token::Dot),
            _ => {
                let next = self.ahead.skip(1).past_newlines().token();
                self.emit(datalog::classify(previous, self.ahead.first(), next), Position::BeforeOperand);
            }
        }
    }

    fn newline(&mut self) {
        let next = self.ahead.past_newlines();
        let continues = match self.top() {
            Some(Open::Bracket | Open::Record | Open::Parameters) => true,
            Some(Open::BraceBlock(Construct::Goal)) => true,
            Some(Open::Header(_)) if next.opens_block() || next.first().is_name("then") => true,
            _ => match self.position {
                Position::AfterOperand => next.token().is_binary_operator(),
                Position::AfterBranch => matches!(next.token(), Token::Elif | Token::Else),
                Position::AfterReturn | Position::AfterStatement => false,
                _ => true,
            },
        };
        if !continues {
            self.emit(Token::Separator, Position::StatementStart);
        }
        self.ahead = next;
    }

    fn word(&mut self) {
        use Position::*;
        match self.position {
            BeforeName | BeforeMember => self.emit(Token::Name, AfterOperand),
            _ if self.block() == Some(Construct::Goal) => self.emit(Token::Name, AfterOperand),
            BeforeOperand => self.operand_word(),
            _ if self.is_closing_end() => self.close(Token::End),
            _ if self.is_case() => self.open(Token::Case, Open::Header(Construct::Case), BeforeOperand),
            StatementStart => self.statement_word(),
            AfterReturn => self.operand_word(),
            AfterOperand | AfterStatement | AfterBranch => self.header_word(),
        }
    }

    fn is_closing_end(&self) -> bool {
        let Some(Open::WordBlock(construct)) = self.top() else { return false };
        let next = self.ahead.skip(1).token();
        let could_be_operand = matches!(self.position, Position::StatementStart | Position::AfterReturn);
        let continues = next.is_binary_operator() || matches!(next, Token::Dot | Token::BracketOpen);
        let is_variable = next == Token::Assign || (continues && construct != Construct::Operand);
        self.ahead.first().text == "end" && !(could_be_operand && is_variable)
    }

    fn is_case(&self) -> bool {
        self.block() == Some(Construct::Match)
            && self.ahead.first().text == "case"
            && (self.ahead.takes_operand() || self.ahead.skip(1).reaches("then"))
    }

    /// A word at the start of a statement.
    fn statement_word(&mut self) {
        use Position::*;
        let (ahead, next) = (self.ahead, self.ahead.skip(1));
        let in_class = self.block() == Some(Construct::Class);
        let is_condition = || ahead.takes_operand() || next.is_one_parenthesised_expression();
        match ahead.first().text {
            "print" if next.token() == Token::Name || ahead.takes_operand() => self.emit(Token::Print, BeforeOperand),
            "require" if is_condition() => self.emit(Token::Contract(ContractKind::Require), BeforeOperand),
            "ensure" if is_condition() => self.emit(Token::Contract(ContractKind::Ensure), BeforeOperand),
            "assert" if is_condition() => self.emit(Token::Contract(ContractKind::Assert), BeforeOperand),
            "break" if next.ends_statement() => self.emit(Token::Break, AfterStatement),
            "continue" if next.ends_statement() => self.emit(Token::Continue, AfterStatement),
            "for" if next.is_operand_name() || next.reaches("in") => {
                self.open(Token::For, Open::Header(Construct::For), BeforeName);
            }
            "match" if ahead.takes_operand() || next.reaches("do") => {
                self.open(Token::Match, Open::Header(Construct::Match), BeforeOperand);
            }
            "when" if next.is_operand_name() => self.open(Token::When, Open::Header(Construct::Other), BeforeName),
            "function" if next.is_operand_name() => self.open(Token::Fn, Open::Header(Construct::Other), BeforeName),
            "make" if next.is_operand_name() => self.make_header(),
            "private" if next.is_operand_name() || next.token() == Token::Fn => {
                self.emit(Token::Private, StatementStart);
            }
            "include" if next.token() == Token::Text => self.emit(Token::Include, BeforeOperand),
            "field" if in_class => self.emit(Token::Field, BeforeName),
            "traits" if in_class => self.emit(Token::Traits, BeforeName),
            _ => self.operand_word(),
        }
    }

    /// A word where an operand may start.
    fn operand_word(&mut self) {
        let next = self.ahead.skip(1);
        let ends_header =
            matches!(self.top(), Some(Open::Header(_))) && (next.opens_block() || next.first().is_name("then"));
        match self.ahead.first().text {
            "pursue" if next.is_operand_name() && !ends_header => self.emit(Token::Pursue, Position::BeforeName),
            "activate" if self.ahead.takes_operand() && !ends_header => {
                self.emit(Token::Activate, Position::BeforeOperand);
            }
            "budgeted" if next.is_arguments_then_block() => {
                self.open(Token::Budgeted, Open::Header(Construct::Operand), Position::BeforeOperand);
            }
            _ => self.emit(Token::Name, Position::AfterOperand),
        }
    }

    /// A word after an operand, which only a header has a use for.
    fn header_word(&mut self) {
        use Construct::*;
        match (self.ahead.first().text, self.top()) {
            ("then", Some(Open::Header(If))) => self.open_block(Token::Then, Open::WordBlock(If)),
            ("then", Some(Open::Header(Elif(_) | Case))) => {
                self.emit(Token::Then, Position::StatementStart);
                self.frames.pop();
            }
            ("do" | "begin", Some(Open::Header(construct))) => self.open_block(Token::Do, Open::WordBlock(construct)),
            ("in", Some(Open::Header(For))) => self.emit(Token::In, Position::BeforeOperand),
            ("inherits", Some(Open::Header(Class))) => self.emit(Token::Inherits, Position::BeforeName),
            _ => self.emit(Token::Name, Position::AfterOperand),
        }
    }

    fn let_keywords(&mut self) {
        self.emit(Token::Let, Position::BeforeName);
        if self.ahead.first().is_name("mut") && (self.ahead.skip(1).first().is_word() || self.ahead.takes_operand()) {
            self.emit(Token::Mut, Position::BeforeName);
        }
    }

    fn else_keyword(&mut self) {
        let before_brace = self.ahead.skip(1).past_newlines().token() == Token::BraceOpen;
        let in_word_if = self.top() == Some(Open::WordBlock(Construct::If));
        if self.position == Position::AfterBranch && (before_brace || !in_word_if) {
            self.open(Token::BraceElse, Open::Header(Construct::Other), Position::AfterOperand);
        } else {
            self.emit(Token::Else, Position::StatementStart);
        }
    }

    /// Reads `make [a] function [called] NAME [takes ...] [returns NAME]`, dropping the words that mean nothing.
    fn make_header(&mut self) {
        let spelling = self.ahead.skip(if self.ahead.skip(1).first().is_name("a") { 2 } else { 1 });
        if !spelling.first().is_name("function") {
            return self.emit(Token::Name, Position::AfterOperand);
        }
        self.open(Token::Make, Open::WordBlock(Construct::Other), Position::AfterStatement);
        self.ahead = spelling.skip(1);
        if self.ahead.first().is_name("called") {
            self.ahead = self.ahead.skip(1);
        }
        self.header_name();
        if self.ahead.first().is_name("takes") {
            self.emit(Token::Takes, Position::AfterStatement);
            self.header_parameters();
        }
        let returns = self.ahead.first().is_name("returns");
        if returns {
            self.emit(Token::Returns, Position::AfterStatement);
            self.header_name();
        }
        // The body may share the header's line where it cannot be mistaken for more header.
        let first = self.ahead.first();
        let starts_body = matches!(first.token, Token::Return | Token::Let | Token::If | Token::While);
        let is_complete =
            self.output.last().is_some_and(|last| matches!(last.lexeme.token, Token::Name | Token::Takes));
        if is_complete && (starts_body || first.is_name("end") || returns && first.token == Token::Name) {
            self.push(Lexeme { token: Token::Separator, text: "", ..first });
            self.position = Position::StatementStart;
        }
    }

    fn header_parameters(&mut self) {
        if self.ahead.first().is_name("none") && self.ahead.skip(1).token() != Token::Comma {
            self.ahead = self.ahead.skip(1);
            return;
        }
        while !(self.ahead.first().is_name("returns") && self.ahead.skip(1).token() == Token::Name) {
            self.header_name();
            if self.ahead.token() != Token::Comma {
                break;
            }
            self.emit(Token::Comma, Position::AfterStatement);
        }
    }

    fn header_name(&mut self) {
        if self.ahead.token() == Token::Name {
            self.emit(Token::Name, Position::AfterStatement);
        }
    }

    fn open_brace(&mut self) {
        match (self.position, self.top()) {
            (Position::AfterOperand, Some(Open::Header(Construct::Elif(index)))) => {
                self.output[index].lexeme.token = Token::BraceElif;
                self.open_block(Token::BraceOpen, Open::BraceBlock(Construct::If));
            }
            (Position::AfterOperand, Some(Open::Header(construct))) => {
                self.open_block(Token::BraceOpen, Open::BraceBlock(construct));
            }
            _ => self.open(Token::RecordOpen, Open::Record, Position::BeforeOperand),
        }
    }

    /// Turns the header on top of the stack into its block.
    fn open_block(&mut self, token: Token, block: Open) {
        self.emit(token, Position::StatementStart);
        self.replace_top(block);
    }

    fn open(&mut self, token: Token, kind: Open, position: Position) {
        let opener = self.ahead.first().span();
        self.emit(token, position);
        self.frames.push(Frame { kind, opener });
    }

    fn close(&mut self, token: Token) {
        let position = match self.top() {
            Some(Open::BraceBlock(Construct::If)) => Position::AfterBranch,
            Some(Open::BraceBlock(Construct::Operand) | Open::WordBlock(Construct::Operand)) => Position::AfterOperand,
            Some(Open::BraceBlock(_) | Open::WordBlock(_) | Open::Rule) => Position::AfterStatement,
            _ => Position::AfterOperand,
        };
        self.emit(token, position);
        self.frames.pop();
    }

    /// Passes the next lexeme on as `token`.
    fn emit(&mut self, token: Token, position: Position) {
        self.push(Lexeme { token, ..self.ahead.first() });
        self.ahead = self.ahead.skip(1);
        self.position = position;
    }

    fn top(&self) -> Option<Open> {
        self.frames.last().map(|frame| frame.kind)
    }

    fn replace_top(&mut self, kind: Open) {
        if let Some(frame) = self.frames.last_mut() {
            frame.kind = kind;
        }
    }

    /// The construct whose statements are being read.
    fn block(&self) -> Option<Construct> {
        match self.top()? {
            Open::BraceBlock(construct) | Open::WordBlock(construct) => Some(construct),
            _ => None,
        }
    }

    fn push(&mut self, lexeme: Lexeme<'text>) {
        self.output.push(Filtered { lexeme, opener: self.frames.last().map(|frame| frame.opener) });
    }
}
