//! Reads `grammar.txt`, whose opening comment explains its notation.

use std::collections::HashMap;
use std::sync::LazyLock;

pub static RULES: LazyLock<HashMap<&str, Rule>> = LazyLock::new(|| parse(include_str!("grammar.txt")));

pub struct Rule {
    pub simplest: &'static str,
    pub templates: Vec<Template>,
}

pub struct Template {
    pub weight: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Text(&'static str),
    /// `@name`
    Hole(&'static str),
    /// `$name`
    Variable(&'static str),
    /// `?name`
    Condition(&'static str),
}

fn parse(text: &'static str) -> HashMap<&'static str, Rule> {
    let rule = |section: &'static str| {
        let mut lines = section.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let (name, simplest) = lines.next().and_then(|heading| heading.split_once(']')).expect("a heading ends in `]`");
        (name, Rule { simplest: simplest.trim(), templates: lines.map(template).collect() })
    };
    text.split("\n[").skip(1).map(rule).collect()
}

fn template(line: &'static str) -> Template {
    let (weight, mut rest) = line.split_once(' ').expect("a template follows its weight");
    let mut pieces = Vec::new();
    while let Some(at) = rest.find(['@', '$', '?']) {
        let length = rest[at + 1..].bytes().take_while(|&byte| byte.is_ascii_lowercase() || byte == b'_').count();
        let (marked, after) = rest[at..].split_at(1 + length);
        let piece = match marked.split_at(1) {
            (_, "") => Piece::Text(marked),
            ("@", name) => Piece::Hole(name),
            ("$", name) => Piece::Variable(name),
            (_, name) => Piece::Condition(name),
        };
        pieces.extend([Piece::Text(&rest[..at]), piece]);
        rest = if matches!(piece, Piece::Condition(_)) { after.trim_start() } else { after };
    }
    pieces.push(Piece::Text(rest));
    Template { weight: weight.parse().expect("a weight is a number"), pieces }
}
