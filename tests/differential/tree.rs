//! A program as the tree of the choices that made it, which is the form in which it can be shrunk.

use std::fmt;

#[derive(Clone)]
pub enum Node {
    Text(String),
    /// Any derivation of a rule can stand in for any other, and so can the text `simplest`.
    Derived {
        rule: &'static str,
        simplest: &'static str,
        parts: Vec<Node>,
    },
    /// Statements, one to a line.
    Block(Vec<Node>),
    Sequence(Vec<Node>),
}

impl<T: Into<String>> From<T> for Node {
    fn from(text: T) -> Node {
        Node::Text(text.into())
    }
}

impl Node {
    /// Replaces parts with simpler ones, for as long as `still_fails` is true of the source that results.
    pub fn shrink(&mut self, mut still_fails: impl FnMut(&str) -> bool) {
        while self.shrink_below(&mut Vec::new(), &mut still_fails) {}
    }

    /// Works outside in, from the node at `path`, and last child first so that uses go before their definitions.
    fn shrink_below(&mut self, path: &mut Vec<usize>, still_fails: &mut impl FnMut(&str) -> bool) -> bool {
        let mut has_shrunk = false;
        for replacement in self.at(path).replacements() {
            let original = std::mem::replace(self.at(path), replacement);
            has_shrunk = still_fails(&self.to_string());
            if has_shrunk {
                break;
            }
            *self.at(path) = original;
        }
        for index in (0..self.at(path).children().len()).rev() {
            path.push(index);
            has_shrunk |= self.shrink_below(path, still_fails);
            path.pop();
        }
        has_shrunk
    }

    fn at(&mut self, path: &[usize]) -> &mut Node {
        path.iter().fold(self, |node, &index| &mut node.children()[index])
    }

    fn children(&mut self) -> &mut [Node] {
        match self {
            Node::Text(_) => &mut [],
            Node::Derived { parts, .. } | Node::Block(parts) | Node::Sequence(parts) => parts,
        }
    }

    fn replacements(&mut self) -> Vec<Node> {
        let &mut Node::Derived { rule, simplest, .. } = self else { return Vec::new() };
        let mut found = vec![Node::from(simplest)];
        self.gather_nearest(rule, &mut found);
        found
    }

    fn gather_nearest(&mut self, wanted: &str, found: &mut Vec<Node>) {
        for child in self.children() {
            match child {
                Node::Derived { rule, .. } if *rule == wanted => found.push(child.clone()),
                _ => child.gather_nearest(wanted, found),
            }
        }
    }

    fn write(&self, out: &mut String, depth: usize) {
        match self {
            Node::Text(text) => out.push_str(&text.replace('\n', &line_break(depth))),
            Node::Derived { parts, .. } | Node::Sequence(parts) => parts.iter().for_each(|part| part.write(out, depth)),
            Node::Block(statements) => {
                for statement in statements {
                    out.push_str(&line_break(depth + 1));
                    statement.write(out, depth + 1);
                }
                out.push_str(&line_break(depth));
                // The space that follows a block in its template would spoil the margin.
                out.push(BLOCK_END);
            }
        }
    }
}

const BLOCK_END: char = '\0';

fn line_break(depth: usize) -> String {
    format!("\n{}", "  ".repeat(depth))
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text, 0);
        let text = text.replace(&format!("{BLOCK_END} "), "").replace(BLOCK_END, "");
        text.lines().map(str::trim_end).filter(|line| !line.is_empty()).try_for_each(|line| writeln!(out, "{line}"))
    }
}
