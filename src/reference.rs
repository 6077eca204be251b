//! What `pat doc` and the REPL's `:help` say of a host or library function.

use std::collections::BTreeSet;

use pat_compiler::{Library, nearest};
use pat_runtime::hosts;

/// The hosts that source can name. The others stand for syntax.
pub fn host_names<'a>() -> impl Iterator<Item = &'a str> {
    hosts::signatures().iter().map(|host| host.name).filter(|name| !name.starts_with('$'))
}

/// Every function that has an entry, in order.
pub fn names(library: &Library) -> BTreeSet<&str> {
    library.public_names().chain(host_names()).collect()
}

/// How to call the function, and then what it does and what it needs.
pub fn entry(library: &Library, name: &str) -> Option<String> {
    if host_names().any(|host| host == name) {
        let host = hosts::find(name)?.host();
        let needs = host.capability.map(|needed| format!("It needs the capability `{}`.", needed.name()));
        return Some(under(host.usage(), [host.summary].into_iter().chain(needs.as_deref())));
    }
    let function = library.describe(name)?;
    let include = function.include.map(|file| format!("It needs `include \"{file}\"`."));
    Some(under(call(name, &function.parameters), function.comment.into_iter().chain(include.as_deref())))
}

/// For a word that names nothing: the everyday functions that have it in their names, or else the nearest name.
pub fn suggestion<'a>(library: &'a Library, word: &str, own: impl Iterator<Item = &'a str>) -> Option<String> {
    let everyday = BTreeSet::from_iter(host_names().chain(library.names_seen_with(&[])));
    let related = Vec::from_iter(everyday.into_iter().filter(|name| name.split('_').any(|part| part == word)));
    match related.is_empty() {
        true => nearest(word, own.chain(names(library))).map(|meant| format!("did you mean `{meant}`?")),
        false => Some(format!("see `{}`", related.join("`, `"))),
    }
}

pub fn call(name: &str, parameters: &[String]) -> String {
    format!("{name}({})", parameters.join(", "))
}

pub fn under<'a>(heading: String, lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().fold(heading, |text, line| text + "\n  " + line)
}
