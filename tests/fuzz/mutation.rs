//! Slips in a file: of bytes, tokens, bracketed groups and lines, or of the nodes of JSON.
//!
//! A slip that keeps the kind of what it replaces is likely to get past the parser, and so test what lies behind it.

use std::mem::discriminant;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::bytes::Regex;
use serde_json::Value;

use crate::fuzzer::Input;

/// With `¦` between them.
const STRANGERS: &str = "\"¦$\"¦'¦\\¦\r¦\r\n¦\n¦\t¦\0¦\u{feff}¦\u{a0}¦\u{2028}¦é¦İ¦💥¦e\u{301}¦\
                         #¦%¦;¦:¦,¦.¦..¦-¦_¦?¦!¦*¦&¦@¦|¦=¦<¦>¦(¦)¦[¦]¦{¦}¦()¦[]¦{}¦\
                         \"\"¦\"\"\"¦  ¦ not ¦ end ¦ else ¦ true ¦ unit ¦ null ";
const NUMBERS: &str = "0 1 2 -1 007 63 64 255 256 65536 2147483648 4294967295 9223372036854775807 \
                       -9223372036854775808 99999999999999999999 0.0 1.5 1e 1e999 1/0 1/2";
/// No slip makes a file longer than this.
const MAX_BYTES: usize = 100_000;

/// One of the parent's files with a few slips, which may bring in parts of the donor's.
pub fn mutant(parent: &Input, donor: &Input, random: &mut Rng) -> Input {
    // The longer a file, the likelier.
    let name = parent.keys().max_by_key(|name| random.usize(..=parent[*name].len().isqrt())).unwrap();
    let mut bytes = parent[name].clone();
    for _ in 0..random.choice([1, 1, 1, 1, 2, 2, 3, 6]).unwrap() {
        let donor = if random.bool() { &donor[name] } else { &parent[name] };
        let slipped = (name.ends_with(".json") && random.u8(..8) > 0).then(|| json_slip(&bytes, donor, random));
        let slipped = slipped.flatten().or_else(|| (random.u8(..20) == 0).then(|| ruffled(&bytes, random)));
        let slipped = slipped.unwrap_or_else(|| text_slip(&bytes, donor, random));
        if slipped.len() <= MAX_BYTES {
            bytes = slipped;
        }
    }
    let mut mutant = parent.clone();
    mutant.insert(name.clone(), bytes);
    mutant
}

fn text_slip(text: &[u8], donor: &[u8], random: &mut Rng) -> Vec<u8> {
    static KINDS: LazyLock<[Regex; 8]> = LazyLock::new(|| {
        let (token, name, number, operator) = (r"\w+|\s+|.", r"[A-Za-z_]\w*", r"[0-9]+", r"[-+*/%<>=!|&.]+");
        let (string, line, lines) = (r#""[^"\n]*""#, r".*\n", r"(.*\n){1,5}");
        let group = r"\w*[(\[{]([^()\[\]{}]|[(\[{][^()\[\]{}]*[)\]}])*[)\]}]";
        [token, name, number, operator, string, line, lines, group].map(|it| Regex::new(&format!("(?-u){it}")).unwrap())
    });
    let pick = |kind: &Regex, text: &[u8], random: &mut Rng| -> Range<usize> {
        let found = kind.find_at(text, random.usize(..=text.len())).or_else(|| kind.find(text));
        // A search that starts inside a word or a line finds only its end.
        let whole = found.and_then(|part| kind.find_iter(text).find(|whole| whole.end() >= part.end()));
        whole.map_or(0..0, |whole| whole.range())
    };
    let [token, _, number, ..] = &*KINDS;
    let (kind, other_kind) = (random.choice(&*KINDS).unwrap(), random.choice(&*KINDS).unwrap());
    let one_of = |list: &str, separator, random: &mut Rng| {
        Vec::from(random.choice(Vec::from_iter(list.split(separator))).unwrap())
    };
    let at = pick(kind, text, random);
    let (range, new) = match random.u8(..40) {
        0..14 => (at, donor[pick(kind, donor, random)].to_vec()),
        14..17 => (at, donor[pick(other_kind, donor, random)].to_vec()),
        17..22 => (at.start..at.start, donor[pick(kind, donor, random)].to_vec()),
        22..28 => (at, Vec::new()),
        28..31 => (pick(number, text, random), one_of(NUMBERS, ' ', random)),
        31..34 => (at.end..at.end, one_of(STRANGERS, '¦', random)),
        34..36 => (pick(token, text, random), one_of(STRANGERS, '¦', random)),
        36 => (at.clone(), text[at].repeat(random.choice([2, 3, 30, 300, 3000]).unwrap())),
        37 => (at.start..text.len(), Vec::new()),
        38 => (at.start..text.len(), donor[pick(kind, donor, random).start..].to_vec()),
        _ => (at.start..at.start, vec![random.u8(..)]),
    };
    [&text[..range.start], &new, &text[range.end..]].concat()
}

/// Puts white space and comments between some of the words and marks, and takes some spaces away.
fn ruffled(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let ruffle = |&byte: &u8| match (byte, random.u8(..100)) {
        (b' ', 0) => Vec::new(),
        (b'\n', 0..20) => random.choice(["\n\n\n", " # note\n", "\n # note\n\t", "\r\n"]).unwrap().into(),
        (b',' | b'(' | b'[' | b'{' | b'+' | b'=' | b'.' | b'|', 0..3) => vec![byte, b'\n'],
        (b' ' | b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'-', 0..10) => vec![b' ', byte, b' '],
        _ => vec![byte],
    };
    text.iter().flat_map(ruffle).collect()
}

/// `None` unless both are JSON.
fn json_slip(text: &[u8], donor: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let (mut root, donor) = (serde_json::from_slice(text).ok()?, serde_json::from_slice(donor).ok()?);
    let (pointer, _) = random.choice(nodes(&root, String::new()))?;
    let node = root.pointer_mut(&pointer)?;
    let parts = Vec::from_iter(nodes(&donor, String::new()).into_iter().map(|(_, part)| part));
    let alike = Vec::from_iter(parts.iter().filter(|part| discriminant(**part) == discriminant(node)));
    match (random.u8(..8), node) {
        (0, Value::Array(items)) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        (1, Value::Array(items)) if !items.is_empty() => items.push(random.choice(&*items)?.clone()),
        (2, Value::Array(items)) => random.shuffle(items),
        (0..3, Value::Object(fields)) => drop(fields.remove(&random.choice(Vec::from_iter(fields.keys()))?.clone())),
        (0..3, Value::Number(number)) => *number = random.choice(Vec::from_iter(NUMBERS.split(' ')))?.parse().ok()?,
        (3, node) => *node = random.choice(parts)?.clone(),
        (_, node) => *node = (*random.choice(alike)?).clone(),
    }
    serde_json::to_vec(&root).ok()
}

/// Each node, with its JSON pointer.
fn nodes(node: &Value, pointer: String) -> Vec<(String, &Value)> {
    let mut found = match node {
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(it, at)| nodes(it, format!("{pointer}/{at}"))).collect()
        }
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| nodes(it, format!("{pointer}/{key}"))).collect(),
        _ => Vec::new(),
    };
    found.push((pointer, node));
    found
}
