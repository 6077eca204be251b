//! Hosts for regular expressions, in the syntax of the `regex` crate.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use regex::{Captures, Regex};
use regex_automata::util::interpolate;

use super::lists::{check_length, gather};
use super::text::Buffer;
use super::{Host, host};
use crate::budget;
use crate::error::{Result, fail};
use crate::value::{List, Text};
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(regex_match(pattern, s), "The first match as `[whole, group 1, ...]`, or unit. An unused group is unit."),
    host!(regex_find_all(pattern, s), "The text of each match, from left to right."),
    host!(regex_replace(pattern, s, new), "With each match replaced. In `new`, `${1}` is a group and `$$` is `$`."),
    host!(regex_split(pattern, s), "The parts between the matches."),
];

const MAX_CACHED: usize = 1024;

/// The patterns that a world has compiled lately.
#[derive(Default)]
pub(crate) struct Regexes(IndexMap<Text, Regex, RandomState>);

impl Regexes {
    fn compiled(&mut self, pattern: &Text) -> Result<&Regex> {
        if let Some(index) = self.0.get_index_of(pattern) {
            return Ok(&self.0[index]);
        }
        let regex = Regex::new(pattern).or_else(|error| fail!("{error}"))?;
        if self.0.len() == MAX_CACHED {
            // Any but the oldest, which a loop over slightly too many patterns would want next.
            self.0.swap_remove_index(fastrand::usize(..MAX_CACHED));
        }
        Ok(self.0.entry(pattern.clone()).or_insert(regex))
    }
}

/// The pattern, ready to search `text` for its first `count` matches.
#[cfg_attr(not(feature = "native"), expect(unused_variables, reason = "there is no timeout without threads"))]
fn searcher<'w>(world: &'w mut World, pattern: &Text, text: &str, count: usize) -> Result<&'w Regex> {
    #[cfg(feature = "native")]
    if world.watch.is_child() && world.watch.is_interruptible && may_be_slow(pattern, text) {
        // A search cannot be interrupted, so it is first tried on a thread that can be left behind.
        let (regex, alarm) = (world.resources.regexes.compiled(pattern)?.clone(), world.watch.alarm.clone());
        let text = budget::unmetered(|| text.to_owned());
        let trial = move || regex.captures_iter(&text).take(count).take_while(|_| !alarm.is_ringing()).count();
        super::waiting::Wait::new(world, None).aside(trial).or_else(|error| fail!("cannot search: {error}"))?;
        world.poll()?;
    }
    world.resources.regexes.compiled(pattern)
}

/// At worst a search takes the size of the text times that of the pattern, which counted repeats multiply.
#[cfg(feature = "native")]
fn may_be_slow(pattern: &str, text: &str) -> bool {
    pattern.len().saturating_mul(text.len()) > if pattern.contains('{') { 1 << 12 } else { 1 << 22 }
}

fn regex_match(world: &mut World, pattern: Text, text: Text) -> Result<Option<List>> {
    let groups = |found: Captures<'_>| gather(found.iter().map(|group| group.map(|group| group.as_str())));
    searcher(world, &pattern, &text, 1)?.captures(&text).map(groups).transpose()
}

fn regex_find_all(world: &mut World, pattern: Text, text: Text) -> Result<List> {
    check_length(text.len() + 1)?;
    gather(searcher(world, &pattern, &text, usize::MAX)?.find_iter(&text).map(|found| found.as_str()))
}

/// The library would put nothing for a group that the pattern lacks, as in `$1st` or the price `$5`.
fn check_groups(regex: &Regex, new: &str) -> Result<()> {
    let (mut numbered, mut named) = (None, None);
    let by_number = |number: usize, _: &mut String| {
        if number >= regex.captures_len() {
            numbered = Some(number.to_string());
        }
    };
    let by_name = |name: &str| {
        if !regex.capture_names().any(|known| known == Some(name)) {
            named = Some(name.to_owned());
        }
        None
    };
    interpolate::string(new, by_number, by_name, &mut String::new());
    match numbered.or(named) {
        Some(group) => fail!("the pattern has no group `{group}`; write `${{1}}` for a group, and `$$` for `$`"),
        None => Ok(()),
    }
}

fn regex_replace(world: &mut World, pattern: Text, text: Text, new: Text) -> Result<String> {
    let (mut result, mut expanded, mut copied) = (Buffer::default(), String::new(), 0);
    let references = new.matches('$').count();
    let regex = searcher(world, &pattern, &text, usize::MAX)?;
    check_groups(regex, &new)?;
    for found in regex.captures_iter(&text) {
        budget::ask(references.saturating_mul(found.get_match().len()))?;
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
    gather(searcher(world, &pattern, &text, usize::MAX)?.split(&text))
}
