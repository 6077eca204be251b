//! Hosts for regular expressions, in the syntax of the `regex` crate.

use hashbrown::HashMap;
use regex::{Captures, Regex};

use super::lists::check_length;
use super::text::Buffer;
use super::{Host, host};
use crate::error::{Result, fail};
use crate::value::{List, Text};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(regex_match(pattern, s), "The first match as `[whole, group 1, ...]`, or unit. An unused group is unit."),
    host!(regex_find_all(pattern, s), "The text of each match, from left to right."),
    host!(regex_replace(pattern, s, new), "With each match replaced. In `new`, `${1}` is a group and `$$` is `$`."),
    host!(regex_split(pattern, s), "The parts between the matches."),
];

const MAX_CACHED: usize = 256;

/// The patterns that a world has compiled lately.
#[derive(Default)]
pub(crate) struct Regexes(HashMap<Text, Regex>);

impl Regexes {
    fn compiled(&mut self, pattern: &Text) -> Result<&Regex> {
        if !self.0.contains_key(pattern) {
            let regex = Regex::new(pattern).or_else(|error| fail!("{error}"))?;
            if self.0.len() == MAX_CACHED {
                self.0.clear();
            }
            self.0.insert(pattern.clone(), regex);
        }
        Ok(&self.0[pattern])
    }
}

fn regex_match(world: &mut World, pattern: Text, text: Text) -> Result<Option<List>> {
    let groups = |found: Captures<'_>| found.iter().map(|group| group.map(|group| group.as_str())).collect();
    Ok(world.resources.regexes.compiled(&pattern)?.captures(&text).map(groups))
}

fn regex_find_all(world: &mut World, pattern: Text, text: Text) -> Result<List> {
    check_length(text.len() + 1)?;
    Ok(world.resources.regexes.compiled(&pattern)?.find_iter(&text).map(|found| found.as_str()).collect())
}

fn regex_replace(world: &mut World, pattern: Text, text: Text, new: Text) -> Result<String> {
    let (mut result, mut expanded, mut copied) = (Buffer::default(), String::new(), 0);
    for found in world.resources.regexes.compiled(&pattern)?.captures_iter(&text) {
        expanded.clear();
        found.expand(&new, &mut expanded);
        result.push(&text[copied..found.get_match().start()])?;
        result.push(&expanded)?;
        copied = found.get_match().end();
    }
    result.push(&text[copied..])?;
    Ok(result.0)
}

fn regex_split(world: &mut World, pattern: Text, text: Text) -> Result<List> {
    check_length(text.len() + 2)?;
    Ok(world.resources.regexes.compiled(&pattern)?.split(&text).collect())
}
