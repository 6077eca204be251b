//! What the library's source says about a public function.

use super::{Library, base_name, needs_no_include};

pub struct Description<'a> {
    pub parameters: Vec<String>,
    /// The lines of the comment above it, without their `#`.
    pub comment: Vec<&'a str>,
    /// The file that a program must include to call it, if any.
    pub include: Option<&'a str>,
}

impl Library {
    pub fn describe(&self, name: &str) -> Option<Description<'_>> {
        let export = self.export(name)?;
        let file = self.file(export.file);
        let text = str::from_utf8(&self.contents[file.text]).ok()?;
        let above = text.split_once(&format!("make a function called {name} ")).map_or("", |(above, _)| above);
        let comment = comment_above(above);
        let mut parameters = self.function(export.index).variables;
        parameters.truncate(export.parameters as usize);
        Some(Description { parameters, comment, include: (!needs_no_include(file.name)).then(|| base_name(file.name)) })
    }
}

/// The lines of the comment that `above` ends with, without their `#`.
pub fn comment_above(above: &str) -> Vec<&str> {
    let lines = above.lines().rev().map_while(|line| line.trim_start().strip_prefix('#'));
    let mut comment: Vec<_> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    comment.reverse();
    comment
}
