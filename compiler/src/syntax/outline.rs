//! What a script declares, and where, for an editor. It is read from the tokens, so the text need not parse.

use std::ops::Range;

use super::ast::Tree;
use super::filter::{Filtered, filter};
use super::lexer::lex;
use super::literal::unescape;
use super::parse;
use super::token::{Lexeme, Token};
use crate::ir::Span;

/// Every word that has a meaning of its own somewhere, reserved or not.
pub const KEYWORDS: &str = "activate and assert band begin bnot bor break budgeted bxor called case class continue do \
    elif else end ensure false field fn for function goal if in include inherits let make match mut none not or \
    private pursue require return returns rule shl shr takes then traits true unit when while";

/// In text that does not parse, a line that starts like this is taken to be at the top level.
const FRESH_STARTS: [&str; 8] = ["make ", "private ", "fn ", "function ", "class ", "when ", "include ", "let "];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Function,
    Variable,
    Class,
    Method,
    Field,
    /// The head of a rule, or a goal.
    Predicate,
}

pub struct Declaration {
    pub kind: Kind,
    /// Where its name is written.
    pub name: Range<usize>,
    pub parameters: Vec<String>,
    pub is_private: bool,
    /// An index into [`Outline::bodies`], for a variable that is not the top level's.
    body: Option<usize>,
}

impl Declaration {
    pub fn is_member(&self) -> bool {
        matches!(self.kind, Kind::Method | Kind::Field)
    }

    pub fn is_local(&self) -> bool {
        self.body.is_some()
    }
}

/// Its ranges are bytes of the text that it was made from.
#[derive(Default)]
pub struct Outline {
    /// In the order written, with one for each binding of a variable.
    pub declarations: Vec<Declaration>,
    /// Each `include`'s string, and the path that it spells.
    pub includes: Vec<(Range<usize>, String)>,
    /// The extents of functions, closures, methods and handlers, each before those inside it.
    bodies: Vec<Range<usize>>,
    tokens: Vec<(Token, Range<usize>)>,
}

/// A bracket or block that is open.
struct Frame {
    opener: Span,
    token: Token,
    /// The innermost body, which may be this one.
    body: Option<usize>,
}

impl Outline {
    /// `text` is [normalised](crate::normalise).
    pub fn of(text: &str) -> Outline {
        let mut starts = vec![0];
        if parse(text, 0, &mut Tree::default()).is_err() {
            let lines = text.match_indices('\n').map(|(at, _)| at + 1);
            starts.extend(lines.filter(|&at| FRESH_STARTS.iter().any(|start| text[at..].starts_with(start))));
        }
        starts.push(text.len());
        let mut outline = Outline::default();
        for part in starts.windows(2) {
            outline.read(&filter(&readable_lexemes(&text[..part[1]], part[0])).0, part[1]);
        }
        outline
    }

    /// The declarations that code at `offset` can see, innermost first.
    pub fn visible_at(&self, offset: usize) -> Vec<&Declaration> {
        let holds = |body: usize| (self.bodies[body].start..=self.bodies[body].end).contains(&offset);
        let mut visible = Vec::from_iter(self.declarations.iter().filter(|declared| declared.body.is_none_or(holds)));
        visible.sort_by_key(|declared| std::cmp::Reverse(declared.body));
        visible
    }

    /// The name that `offset` is in or just after, unless it is a record's key.
    pub fn name_at(&self, offset: usize) -> Option<Range<usize>> {
        let before = self.tokens.partition_point(|(_, range)| range.start <= offset);
        let is_here = |&index: &usize| self.tokens[index].0 == Token::Name && offset <= self.tokens[index].1.end;
        let index = (before.saturating_sub(2)..before).rfind(is_here)?;
        let is_key = self.tokens.get(index + 1).is_some_and(|(next, _)| *next == Token::Colon);
        (!is_key).then(|| self.tokens[index].1.clone())
    }

    /// Whether `offset` is outside every string and comment of `text`.
    pub fn is_code(&self, text: &str, offset: usize) -> bool {
        let before = self.tokens.partition_point(|(_, range)| range.start < offset);
        let gap = match self.tokens[..before].last() {
            Some((Token::TemplateOpen | Token::TemplateText | Token::HoleClose, _)) => return false,
            Some((token, range)) if offset < range.end => return *token != Token::Text,
            Some((_, range)) => &text[range.end..offset],
            None => &text[..offset],
        };
        !gap.rsplit('\n').next().unwrap_or_default().contains(['#', '"'])
    }

    /// Whatever is left open lasts until `end`.
    fn read(&mut self, tokens: &[Filtered], end: usize) {
        let lexemes = Vec::from_iter(tokens.iter().map(|filtered| filtered.lexeme));
        let mut frames: Vec<Frame> = Vec::new();
        for (index, pair) in tokens.windows(2).enumerate() {
            let (lexeme, inside) = (pair[0].lexeme, pair[1].opener);
            self.tokens.push((lexeme.token, bytes(&lexeme)));
            let is_in_class = frames.last().is_some_and(|frame| frame.token == Token::Class);
            let mut body = frames.last().and_then(|frame| frame.body);
            let opens = inside == Some(lexeme.span());
            if opens {
                if matches!(lexeme.token, Token::Make | Token::Fn | Token::Bar | Token::When | Token::Budgeted) {
                    body = Some(self.bodies.len());
                    self.bodies.push(lexeme.start as usize..end);
                }
                frames.push(Frame { opener: lexeme.span(), token: lexeme.token, body });
            }
            while let Some(closed) = frames.pop_if(|frame| Some(frame.opener) != inside) {
                if let Some(own) = closed.body.filter(|&own| self.bodies[own].start == closed.opener.0 as usize) {
                    self.bodies[own].end = lexeme.start as usize;
                }
            }
            if opens || lexeme.token != Token::Bar {
                let previous = lexemes[..index].last().map_or(Token::Separator, |before| before.token);
                self.declare(previous, &lexemes[index..], body, is_in_class);
            }
        }
    }

    /// Notes whatever the first of `lexemes` introduces.
    fn declare(&mut self, previous: Token, lexemes: &[Lexeme], body: Option<usize>, is_in_class: bool) {
        use Token::*;
        let [first, next, after @ ..] = lexemes else { return };
        let declared = |kind, name: &Lexeme| Declaration {
            kind,
            name: bytes(name),
            parameters: Vec::new(),
            is_private: previous == Private,
            body: body.filter(|_| kind == Kind::Variable),
        };
        let mut variables = Vec::new();
        match (first.token, next.token) {
            (Make | Fn, Name) => {
                let parameters = names_among(after, |token| matches!(token, Takes | ParenOpen | Comma));
                variables = names_among(after, |token| matches!(token, Takes | ParenOpen | Comma | Returns));
                self.declarations.push(Declaration {
                    parameters: parameters.iter().map(|name| name.text.to_owned()).collect(),
                    ..declared(if is_in_class { Kind::Method } else { Kind::Function }, next)
                });
            }
            (Bar, _) => variables = names_among(&lexemes[1..], |token| token == Comma),
            (Let | Mut | For | Case, Name) => variables.push(next),
            (Let | Mut | For | Case, BracketOpen) => {
                let is_pattern =
                    |token| matches!(token, BracketOpen | BracketClose | Comma | Number | Text | Bool(_) | Minus);
                variables = names_among(after, is_pattern);
            }
            (Name, Assign) if matches!(previous, Separator | BraceOpen | Do | Then | Else) => variables.push(first),
            (Class, Name) => self.declarations.push(declared(Kind::Class, next)),
            (Field, Name) => self.declarations.push(declared(Kind::Field, next)),
            (Rule | Goal, Name) => self.declarations.push(declared(Kind::Predicate, next)),
            (Include, Text) => self.includes.push((bytes(next), unescape(&next.text[1..next.text.len() - 1]))),
            _ => {}
        }
        variables.retain(|name| name.text != "_" && (first.token, name.text) != (Case, "unit"));
        self.declarations.extend(variables.into_iter().map(|name| declared(Kind::Variable, name)));
    }
}

/// The lexemes from `start` on, less the rest of each line that has a fault.
fn readable_lexemes(text: &str, mut start: usize) -> Vec<Lexeme<'_>> {
    let mut lexemes = Vec::new();
    loop {
        let (mut more, fault) = lex(&text[start..], start as u32);
        let end_of_file = more.pop();
        lexemes.append(&mut more);
        let read = lexemes.last().map_or(0, Lexeme::end);
        let stop = fault.map(|fault| fault.span().1.max(read) as usize);
        match stop.and_then(|stop| Some(stop + text[stop..].find('\n')?)) {
            Some(line_end) => start = line_end,
            None => {
                lexemes.extend(end_of_file);
                return lexemes;
            }
        }
    }
}

/// The names in the run of names and `others` that `lexemes` starts with.
fn names_among<'a, 'text>(lexemes: &'a [Lexeme<'text>], others: impl Fn(Token) -> bool) -> Vec<&'a Lexeme<'text>> {
    let run = lexemes.iter().take_while(|lexeme| lexeme.token == Token::Name || others(lexeme.token));
    run.filter(|lexeme| lexeme.token == Token::Name).collect()
}

fn bytes(lexeme: &Lexeme) -> Range<usize> {
    lexeme.start as usize..lexeme.end() as usize
}
