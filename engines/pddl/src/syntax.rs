//! Text to a tree of words and parenthesised lists.

use crate::error::{Error, File, Location, Mistake};
use std::borrow::Cow;

/// The deepest nesting of parentheses. It bounds every recursion over a formula.
pub const MAX_DEPTH: usize = 200;

pub type Read<T> = Result<T, Error>;

pub struct Node<'s> {
    pub location: Location,
    content: Content<'s>,
}

enum Content<'s> {
    /// In lower case.
    Word(Cow<'s, str>),
    List(Vec<Node<'s>>),
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{feff}'
}

/// Gives one list of everything in the file.
pub fn parse(text: &str, file: File) -> Read<Node<'_>> {
    let at = |span| Location { file, span };
    let mut items = Vec::new();
    // For each open list: where it starts, and the items so far of the list around it.
    let mut open = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let mut end = start + first.len_utf8();
        let up_to = |stop: fn(char) -> bool| text[end..].find(stop).map_or(text.len(), |length| end + length);
        match first {
            ';' => end = up_to(|c| c == '\n' || c == '\r'),
            '(' if open.len() == MAX_DEPTH => return Err(at(start..end).error(Mistake::TooDeep)),
            '(' => open.push((start, std::mem::take(&mut items))),
            ')' => {
                let (opened, outer) = open.pop().ok_or_else(|| at(start..end).error(Mistake::Unopened))?;
                let content = Content::List(std::mem::replace(&mut items, outer));
                items.push(Node { location: at(opened..end), content });
            }
            _ if is_blank(first) => {}
            _ => {
                end = up_to(|c| is_blank(c) || matches!(c, '(' | ')' | ';' | '?'));
                let word = &text[start..end];
                let word = if word.contains(char::is_uppercase) { word.to_lowercase().into() } else { word.into() };
                items.push(Node { location: at(start..end), content: Content::Word(word) });
            }
        }
        start = end;
    }
    match open.last() {
        Some(&(opened, _)) => Err(at(opened..opened + 1).error(Mistake::Unclosed)),
        None => Ok(Node { location: at(0..0), content: Content::List(items) }),
    }
}

/// A list that starts with a word.
#[derive(Clone, Copy)]
pub struct Form<'n> {
    pub whole: &'n Node<'n>,
    pub head: &'n Node<'n>,
    pub keyword: &'n str,
    pub rest: &'n [Node<'n>],
}

impl<'s> Node<'s> {
    pub fn error(&self, mistake: Mistake) -> Error {
        self.location.clone().error(mistake)
    }

    pub fn expected(&self, what: &'static str) -> Error {
        self.error(Mistake::Expected(what))
    }

    pub fn as_word(&self) -> Option<&str> {
        match &self.content {
            Content::Word(word) => Some(word),
            Content::List(_) => None,
        }
    }

    pub fn as_form(&self) -> Option<Form<'_>> {
        let Content::List(items) = &self.content else { return None };
        let (head, rest) = items.split_first()?;
        Some(Form { whole: self, head, keyword: head.as_word()?, rest })
    }

    pub fn is_empty_list(&self) -> bool {
        matches!(&self.content, Content::List(items) if items.is_empty())
    }

    /// A word that is neither a variable nor a keyword.
    pub fn name(&self, what: &'static str) -> Read<&str> {
        self.as_word().filter(|word| !word.starts_with(['?', ':'])).ok_or_else(|| self.expected(what))
    }

    pub fn list(&self, what: &'static str) -> Read<&[Node<'s>]> {
        match &self.content {
            Content::List(items) => Ok(items),
            Content::Word(_) => Err(self.expected(what)),
        }
    }

    pub fn form(&self, what: &'static str) -> Read<Form<'_>> {
        self.as_form().ok_or_else(|| self.expected(what))
    }
}

impl<'n> Form<'n> {
    /// The items after the keyword, which must be as many as in `shape`.
    pub fn operands<const N: usize>(self, shape: &'static str) -> Read<&'n [Node<'n>; N]> {
        self.rest.try_into().map_err(|_| self.whole.expected(shape))
    }

    pub fn unsupported(self, feature: &'static str) -> Error {
        self.head.error(Mistake::Unsupported { keyword: self.keyword.into(), feature })
    }
}

/// A type's name, and where it is written.
pub type TypeName<'n> = (&'n str, &'n Node<'n>);

/// Reads `a b - t c - (either u v) d`, giving each item with its types. An untyped item has none.
pub fn typed_list<'n>(nodes: &'n [Node<'n>]) -> Read<Vec<(&'n Node<'n>, Vec<TypeName<'n>>)>> {
    let named = |node: &'n Node<'n>| Ok((node.name("a type")?, node));
    let mut items = Vec::new();
    let mut typed = 0;
    let mut nodes = nodes.iter();
    while let Some(node) = nodes.next() {
        let types = match node.as_word().and_then(|word| word.strip_prefix('-')) {
            None => {
                items.push((node, Vec::new()));
                continue;
            }
            Some("") => {
                let kind = nodes.next().ok_or_else(|| node.expected("a type after this `-`"))?;
                match kind.as_form() {
                    Some(Form { keyword: "either", rest: rest @ [_, ..], .. }) => {
                        rest.iter().map(named).collect::<Read<_>>()?
                    }
                    _ => vec![named(kind)?],
                }
            }
            Some(joined) => vec![(joined, node)],
        };
        items[typed..].iter_mut().for_each(|item| item.1.clone_from(&types));
        typed = items.len();
    }
    Ok(items)
}
