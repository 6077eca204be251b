//! Answers as the protocol's JSON.

use serde_json::{Value, json};

use super::answers::{Completions, Diagnostic, Item, Place};
use super::documents::{Document, Documents};
use super::page::{Page, Point};

/// The editor sends the whole text at each change.
const FULL_SYNC: u8 = 1;
const PLAIN_TEXT: u8 = 1;
const SNIPPET: u8 = 2;

/// The result of `initialize`.
pub fn introduction() -> Value {
    json!({
        "serverInfo": {"name": "pat", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": FULL_SYNC, "save": true},
            "completionProvider": {"triggerCharacters": ["."]},
            "hoverProvider": true,
            "definitionProvider": true,
            "documentFormattingProvider": true,
        },
    })
}

pub fn point(page: &Page, position: &Value) -> Option<Point> {
    let number = |name| usize::try_from(position[name].as_u64()?).ok();
    Some(page.point_at_position(number("line")?, number("character")?))
}

pub fn hover(text: String) -> Value {
    json!({"contents": plain(&text)})
}

/// Writes answers about one document.
pub struct Writer<'a> {
    pub documents: &'a Documents,
    pub document: &'a Document,
}

impl Writer<'_> {
    pub fn diagnostics(&self, found: Vec<Diagnostic>) -> Value {
        let diagnostic = |Diagnostic { place, severity, message, related }| {
            let related = related.iter().map(|(at, what)| json!({"location": self.location(at), "message": what}));
            json!({
                "range": range(&self.document.page, &place),
                "severity": severity as u8,
                "source": "pat",
                "message": message,
                "relatedInformation": Value::from_iter(related),
            })
        };
        let Document { uri, version, .. } = self.document;
        json!({"uri": uri, "version": version, "diagnostics": Value::from_iter(found.into_iter().map(diagnostic))})
    }

    pub fn location(&self, place: &Place) -> Value {
        let range = match self.documents.page(&place.path) {
            Ok(page) => range(&page, place),
            Err(_) => range(&Page::new(""), place),
        };
        json!({"uri": self.documents.uri(&place.path), "range": range})
    }

    pub fn completions(&self, Completions { start, items }: Completions, at: Point, takes_snippets: bool) -> Value {
        let page = &self.document.page;
        let range = json!({"start": position(page, Point { column: start, ..at }), "end": position(page, at)});
        let item = |Item { label, kind, about, snippet }| {
            let snippet = snippet.filter(|_| takes_snippets);
            let mut item = json!({
                "label": label,
                "kind": kind as u8,
                "insertTextFormat": if snippet.is_some() { SNIPPET } else { PLAIN_TEXT },
                "textEdit": {"range": range, "newText": snippet.as_ref().unwrap_or(&label)},
            });
            if let Some(about) = about {
                item["detail"] = about.lines().next().into();
                item["documentation"] = plain(&about);
            }
            item
        };
        items.into_iter().map(item).collect()
    }

    /// The edits that leave the document with this text.
    pub fn replacement(&self, text: &str) -> Value {
        if text == self.document.text {
            return json!([]);
        }
        let page = &self.document.page;
        json!([{"range": {"start": {"line": 0, "character": 0}, "end": position(page, page.end())}, "newText": text}])
    }
}

/// Not Markdown, in which a comment's text could be taken for a link or an image.
fn plain(text: &str) -> Value {
    json!({"kind": "plaintext", "value": text})
}

fn position(page: &Page, point: Point) -> Value {
    let (line, character) = page.position(point);
    json!({"line": line, "character": character})
}

fn range(page: &Page, place: &Place) -> Value {
    let at = |column| position(page, Point { line: place.line, column });
    json!({"start": at(place.start), "end": at(place.stop)})
}
