//! Answers about a schema or a feature, from the library's `editor_serve`.
//!
//! Loading a schema works out its constants, which may take for ever. So each question goes to a child world that has
//! budgets, and can open only ordinary files. The open documents are its virtual files.

use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use pat_compiler::Library;
use pat_runtime::{Capability, Grant, Setup, Streams, World};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::answers::{Completions, Diagnostic, Place, Service, Severity};
use super::documents::{Document, Documents, Language};
use super::page::Point;
use crate::reference;
use crate::runner::Runner;
use crate::saving::BYTE_ORDER_MARK;

/// An `include` would look in the working folder first, and could run a file of the user's.
const PROGRAM: &str = r#"apply("editor_serve")"#;

const MAX_TIME: Duration = Duration::from_secs(3);
const MAX_MEMORY: usize = 512 << 20;

pub struct Bundled {
    world: RefCell<Box<World>>,
    library: Arc<Library>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Hover {
    Text(String),
    /// The name of the host function that stands behind a built-in one.
    Host(String),
}

impl Bundled {
    pub fn new(runner: &Runner) -> Bundled {
        // The process's own streams are the editor's.
        let streams =
            Streams { input: Box::new(io::empty()), output: Box::new(io::sink()), errors: Box::new(io::sink()) };
        Bundled { world: runner.world(Setup { streams, ..Setup::default() }).into(), library: runner.library.clone() }
    }

    /// The library's answer, or why there is none.
    fn ask<T: DeserializeOwned>(
        &self,
        question: &str,
        documents: &Documents,
        document: &Document,
        at: Option<Point>,
    ) -> Result<T, String> {
        let path = |document: &Document| document.path.to_string_lossy().into_owned();
        let text = |document: &Document| document.text.trim_start_matches(BYTE_ORDER_MARK).to_owned();
        let files = documents.iter().filter(|open| open.language == Language::Schema || open.uri == document.uri);
        let grant = Grant {
            capabilities: vec![Capability::Files],
            timeout: Some(MAX_TIME),
            max_memory: Some(MAX_MEMORY),
            input: json!({"question": question, "language": document.language, "path": path(document), "at": at})
                .to_string(),
            virtual_files: files.map(|open| (path(open), text(open))).collect(),
            ..Grant::default()
        };
        let remains = self.world.borrow_mut().run_isolated(PROGRAM, grant).map_err(|error| error.to_string())?;
        if !remains.succeeded {
            let report = String::from_utf8_lossy(&remains.errors);
            return Err(report.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned());
        }
        serde_json::from_slice(&remains.output).map_err(|error| error.to_string())
    }
}

impl Service for Bundled {
    /// A check that did not finish must not look like one that found nothing.
    fn diagnostics(&self, documents: &Documents, document: &Document) -> Vec<Diagnostic> {
        self.ask("diagnostics", documents, document, None).unwrap_or_else(|reason| {
            vec![Diagnostic {
                place: Place { path: document.path.clone(), line: 1, start: 0, stop: usize::MAX },
                severity: Severity::Warning,
                message: format!("this file is not checked: {reason}\nIs a constant of the schema very large?"),
                related: Vec::new(),
            }]
        })
    }

    fn completions(&self, documents: &Documents, document: &Document, at: Point) -> Completions {
        self.ask("completions", documents, document, Some(at)).unwrap_or_default()
    }

    fn hover(&self, documents: &Documents, document: &Document, at: Point) -> Option<String> {
        match self.ask("hover", documents, document, Some(at)).unwrap_or(None)? {
            Hover::Text(text) => Some(text),
            Hover::Host(name) => reference::entry(&self.library, &name),
        }
    }

    fn definitions(&self, documents: &Documents, document: &Document, at: Point) -> Vec<Place> {
        self.ask("definitions", documents, document, Some(at)).unwrap_or_default()
    }

    fn layout(&self, documents: &Documents, document: &Document) -> Option<String> {
        self.ask("layout", documents, document, None).unwrap_or_default()
    }
}
