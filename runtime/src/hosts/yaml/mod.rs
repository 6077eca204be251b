//! The host for YAML. `granit-parser` does the syntax; this builds the values, by the rules of YAML 1.1.

mod scalars;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Tag};
use hashbrown::HashMap;
use indexmap::IndexMap;

use super::json::in_order;
use super::text::without_byte_order_mark;
use super::{Host, host};
use crate::value::{List, Map, Text, Value};

pub const HOSTS: &[Host] = &[host!(
    yaml_parse(text),
    "Reads a YAML 1.1 document: `[\"ok\", {value, keys}]` or `[\"error\", [line, message]]`. A mapping is \
     `{dict: [[key, value], ...]}`, in order, and `!name x` is `{tag, value, line}`. `keys` has `[key, line]` for \
     each key of the outermost mapping, repeats too."
)];

/// These bound a document as if its aliases were written out, since that is what whoever walks it meets.
const MAX_NESTING: usize = 200;
const MAX_SIZE: usize = 1 << 26;

#[derive(Clone)]
struct Node {
    value: Value,
    height: usize,
    /// About how many characters it would take.
    size: usize,
    /// Whether it is the key `<<`.
    merges: bool,
    line: usize,
}

/// A collection whose end is still to come.
struct Open {
    /// For a mapping, keys and values in turn.
    children: Vec<Node>,
    anchor: usize,
    tag: Option<Tag>,
    line: usize,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchored: HashMap<usize, Node>,
    outermost_keys: List,
    document: Option<Value>,
}

fn too_deep() -> String {
    format!("values nest more than {MAX_NESTING} deep")
}

fn yaml_parse(text: Text) -> [Value; 2] {
    let options = granit_parser::options! { block_scalar_eof_without_line_feed: true };
    let mut builder = Builder::default();
    let outcome = Parser::new_from_str_with_options(without_byte_order_mark(&text), options).try_for_each(|event| {
        let (event, span) = event.map_err(|error| match error.kind() {
            ErrorKind::RecursionLimitExceeded => (error.marker().line(), too_deep()),
            _ => (error.marker().line(), error.info()),
        })?;
        builder.take(event, span.start.line()).map_err(|message| (span.start.line(), message))
    });
    match outcome {
        Ok(()) => [
            "ok".into(),
            Map::from_iter([("value", Value::from(builder.document)), ("keys", builder.outermost_keys.into())]).into(),
        ],
        Err((line, message)) => ["error".into(), [Value::from(line), message.into()].into()],
    }
}

impl Builder {
    fn take(&mut self, event: Event<'_>, line: usize) -> Result<(), String> {
        let node = match event {
            Event::DocumentStart { .. } if self.document.is_some() => return Err("a second document starts".into()),
            Event::SequenceStart { anchor_id, tag, .. } | Event::MappingStart { anchor_id, tag, .. } => {
                self.open.push(Open { children: Vec::new(), anchor: anchor_id, tag: tag.as_deref().cloned(), line });
                return Ok(());
            }
            Event::SequenceEnd { .. } => self.close(false)?,
            Event::MappingEnd { .. } => self.close(true)?,
            Event::Alias { anchor_id, .. } => {
                Node { line, ..self.anchored.get(&anchor_id).ok_or("an alias stands inside its own anchor")?.clone() }
            }
            Event::Scalar { value: text, style, anchor_id, tag, .. } => {
                let is_bare = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none();
                let value = match tag.as_deref() {
                    None if is_bare => scalars::resolve(&text),
                    None => text.as_ref().into(),
                    Some(tag) if let Some(kind) = tag.core_suffix() => scalars::read_as(kind, &text)?,
                    Some(tag) => tagged(tag, text.as_ref().into(), line),
                };
                let node = Node { value, height: 0, size: text.len() + 2, merges: is_bare && text == "<<", line };
                self.remember(anchor_id, node)
            }
            _ => return Ok(()),
        };
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => self.document = Some(node.value),
        }
        Ok(())
    }

    fn close(&mut self, is_mapping: bool) -> Result<Node, String> {
        let Open { children, anchor, tag, line } = self.open.pop().expect("the parser balances its events");
        let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
        let size = 2 + children.iter().map(|child| child.size).sum::<usize>();
        if height > MAX_NESTING {
            return Err(too_deep());
        }
        if size > MAX_SIZE {
            return Err(format!("with its aliases written out, the document has over {MAX_SIZE} characters"));
        }
        if is_mapping && self.open.is_empty() {
            self.outermost_keys = children.iter().step_by(2).map(|key| [key.value.clone(), key.line.into()]).collect();
        }
        let (value, own_tag) = match is_mapping {
            true => (mapping(&children)?, "map"),
            false => (List::from_iter(children.into_iter().map(|child| child.value)).into(), "seq"),
        };
        let value = match tag.filter(|tag| !tag.is_yaml_core_schema_tag(own_tag)) {
            Some(tag) => tagged(&tag, value, line),
            None => value,
        };
        Ok(self.remember(anchor, Node { value, height, size, merges: false, line }))
    }

    /// The anchor 0 stands for none.
    fn remember(&mut self, anchor: usize, node: Node) -> Node {
        if anchor != 0 {
            self.anchored.insert(anchor, node.clone());
        }
        node
    }
}

fn tagged(tag: &Tag, value: Value, line: usize) -> Value {
    Map::from_iter([("tag", tag.original().into()), ("value", value), ("line", line.into())]).into()
}

/// A mapping's own keys outrank those that `<<` brings in, and in a list of mappings the earlier outrank the later.
fn mapping(children: &[Node]) -> Result<Value, String> {
    let (pairs, _) = children.as_chunks();
    let mut entries = IndexMap::new();
    for [_, Node { value, .. }] in pairs.iter().filter(|[key, _]| key.merges) {
        let sources = value.view::<List>().map_or_else(|| vec![value.clone()], |list| list.iter().rev().collect());
        for source in sources {
            let merged = source.view::<Map>().and_then(|source| source.get(&"dict".into())?.view::<List>());
            let merged = merged.ok_or("`<<` needs a mapping, or a list of mappings")?.iter();
            entries.extend(merged.filter_map(|pair| pair.view::<List>().and_then(|pair| pair.get(0).zip(pair.get(1)))));
        }
    }
    entries.extend(pairs.iter().filter(|[key, _]| !key.merges).map(|[k, v]| (k.value.clone(), v.value.clone())));
    Ok(in_order(entries))
}
