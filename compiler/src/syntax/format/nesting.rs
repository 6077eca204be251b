//! How far each line is indented.
//!
//! A bracket or block indents its lines one level from the line where it starts, however many others start there too.
//! A line that continues a statement or an element is one level in from the line where that starts.

use super::pieces::{Piece, Role};
use crate::syntax::token::Token;

#[derive(Default)]
pub struct Nesting {
    innermost: Frame,
    outer: Vec<Frame>,
    /// Where each line so far starts, and its level.
    lines: Vec<(u32, usize)>,
    /// Whether the last piece leaves a statement or an element unfinished.
    is_within_item: bool,
}

/// The levels of an open bracket or block.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// Of the line where it starts.
    own: usize,
    /// Of a line that starts a statement or an element.
    body: usize,
    /// Of the line where the latest statement or element starts.
    item: usize,
}

impl Nesting {
    /// Gives the level of the line that `piece` starts.
    pub fn start_line(&mut self, piece: &Piece) -> usize {
        let Frame { own, body, item } = self.innermost;
        let level = match (piece.role, piece.token) {
            (_, Token::EndOfFile) => 0,
            (Role::EndBlock, Token::Dot) => body,
            (Role::Close | Role::EndBlock | Role::Branch, _) => own,
            (Role::Case, _) => own + 1,
            (Role::Block, _) | (_, Token::Then) => self.level_at(piece.opener),
            (_, Token::BraceElif | Token::BraceElse) => item,
            _ if self.starts_item(piece) => body,
            _ => item + 1,
        };
        self.lines.push((piece.start, level));
        level
    }

    pub fn body_level(&self) -> usize {
        self.innermost.body
    }

    pub fn pass(&mut self, piece: &Piece) {
        let level = self.lines.last().map_or(0, |&(_, level)| level);
        if self.starts_item(piece) || matches!(piece.role, Role::Branch | Role::Case) {
            self.innermost.item = level;
        }
        match piece.role {
            Role::Open | Role::OwnBlock => self.open(level),
            Role::Block => self.open(self.level_at(piece.opener)),
            Role::Close | Role::EndBlock => self.innermost = self.outer.pop().unwrap_or_default(),
            Role::Case => self.innermost.body = level + 1,
            Role::Branch | Role::Prefix | Role::Other => {}
        }
        self.is_within_item = !matches!(piece.role, Role::Open | Role::Block | Role::OwnBlock)
            && !matches!(piece.token, Token::Comma | Token::Separator | Token::Then | Token::Else);
    }

    /// A goal's atoms need no commas between them.
    fn starts_item(&self, piece: &Piece) -> bool {
        !self.is_within_item || piece.follows_statement || piece.within == Some(Token::Goal)
    }

    fn open(&mut self, own: usize) {
        self.outer.push(self.innermost);
        self.innermost = Frame { own, body: own + 1, item: own };
    }

    fn level_at(&self, offset: u32) -> usize {
        self.lines[..self.lines.partition_point(|&(start, _)| start <= offset)].last().map_or(0, |&(_, level)| level)
    }
}
