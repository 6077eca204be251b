//! The language server. It answers one message at a time, and checks documents while none is waiting.
//!
//! `scripts` asks the compiler about a script, and `bundled` asks the library about a schema or a feature. Both give
//! the [`answers`] that `protocol` writes as JSON. Nothing here runs a script or explores a schema.

mod answers;
mod bundled;
mod diagnostics;
mod documents;
mod page;
mod program;
mod protocol;
mod scripts;

use std::collections::VecDeque;
use std::error::Error;
use std::time::{Duration, Instant};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::runner::Runner;
use crate::saving::saved_like;
use answers::Service;
use bundled::Bundled;
use documents::{Documents, Language};
use protocol::Writer;
use scripts::Scripts;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// How long a message that the editor has already sent may take to arrive.
const LEAST_PAUSE: Duration = Duration::from_micros(500);

/// Serves the editor on stdin and stdout, and gives the exit code: 0 if it asked for a shutdown before it left.
pub fn serve(runner: &Runner) -> Outcome<i32> {
    let (connection, threads) = Connection::stdio();
    let code = Server::start(connection, runner)?.run()?;
    // A message that cannot be read looks like the end of the input, until the reader says why it stopped.
    threads.join()?;
    Ok(code)
}

struct Server<'a> {
    connection: Connection,
    documents: Documents,
    scripts: Scripts<'a>,
    bundled: Bundled,
    /// The URIs of the documents whose diagnostics may be out of date, the most urgent first.
    stale: VecDeque<String>,
    takes_snippets: bool,
    is_shut_down: bool,
}

impl Server<'_> {
    fn start(connection: Connection, runner: &Runner) -> Outcome<Server<'_>> {
        let (id, client) = connection.initialize_start()?;
        connection.initialize_finish(id, protocol::introduction())?;
        Ok(Server {
            connection,
            documents: Documents::default(),
            scripts: Scripts(&runner.library),
            bundled: Bundled::new(runner),
            stale: VecDeque::new(),
            takes_snippets: client["capabilities"]["textDocument"]["completion"]["completionItem"]["snippetSupport"]
                == true,
            is_shut_down: false,
        })
    }

    fn run(mut self) -> Outcome<i32> {
        let mut pause = LEAST_PAUSE;
        loop {
            let wait = if self.stale.is_empty() { Duration::MAX } else { pause };
            match self.connection.receiver.recv_timeout(wait) {
                Ok(Message::Request(request)) => {
                    let response = self.respond(request);
                    self.connection.sender.send(response.into())?;
                }
                Ok(Message::Notification(notice)) if notice.method == "exit" => break,
                Ok(Message::Notification(notice)) => self.note(&notice)?,
                Ok(Message::Response(_)) => {}
                Err(error) if error.is_disconnected() => break,
                Err(_) => {
                    // Edits pile up behind a slow check, and only the last of them is worth another.
                    let start = Instant::now();
                    self.check_next()?;
                    pause = LEAST_PAUSE.max(start.elapsed() / 10);
                }
            }
        }
        Ok((!self.is_shut_down).into())
    }

    fn note(&mut self, Notification { method, params }: &Notification) -> Outcome<()> {
        let about = &params["textDocument"];
        let (uri, version) = (about["uri"].as_str().unwrap_or_default(), about["version"].as_i64());
        let changes = params["contentChanges"].as_array();
        let text = changes.and_then(|changes| changes.last()).unwrap_or(about)["text"].as_str();
        let language = self.documents.get(uri).map(|document| document.language);
        match (method.as_str(), text) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                let Some(language) = language.or_else(|| Language::of(uri, about["languageId"].as_str())) else {
                    return Ok(());
                };
                self.documents.put(uri, language, version, text);
                self.suspect(|other| other.may_read(language));
                self.stale.retain(|other| other != uri);
                self.stale.push_front(uri.to_owned());
            }
            ("textDocument/didClose", _) => {
                let Some(language) = language else { return Ok(()) };
                self.documents.remove(uri);
                self.suspect(|other| other.may_read(language));
                self.publish(json!({"uri": uri, "diagnostics": []}))?;
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => self.suspect(|_| true),
            _ => {}
        }
        Ok(())
    }

    /// Queues the open documents in these languages to be checked again.
    fn suspect(&mut self, is_affected: impl Fn(Language) -> bool) {
        for document in self.documents.iter().filter(|document| is_affected(document.language)) {
            if !self.stale.contains(&document.uri) {
                self.stale.push_back(document.uri.clone());
            }
        }
    }

    fn check_next(&mut self) -> Outcome<()> {
        let Some(document) = self.stale.pop_front().and_then(|uri| self.documents.get(&uri)) else { return Ok(()) };
        let found = self.service(document.language).diagnostics(&self.documents, document);
        self.publish(Writer { documents: &self.documents, document }.diagnostics(found))
    }

    fn publish(&self, diagnostics: Value) -> Outcome<()> {
        let notice = Notification::new("textDocument/publishDiagnostics".to_owned(), diagnostics);
        Ok(self.connection.sender.send(notice.into())?)
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        if self.is_shut_down {
            return Response::new_err(id, ErrorCode::InvalidRequest as i32, "the server has shut down".to_owned());
        }
        let answer = match method.as_str() {
            "shutdown" => {
                self.is_shut_down = true;
                self.stale.clear();
                Ok(Value::Null)
            }
            _ => self.answer(&method, &params),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn answer(&self, method: &str, params: &Value) -> Result<Value, (ErrorCode, String)> {
        let Some(question @ ("completion" | "hover" | "definition" | "formatting")) =
            method.strip_prefix("textDocument/")
        else {
            return Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`")));
        };
        let documents = &self.documents;
        let Some(document) = params["textDocument"]["uri"].as_str().and_then(|uri| documents.get(uri)) else {
            return Ok(Value::Null);
        };
        let (service, writer) = (self.service(document.language), Writer { documents, document });
        if question == "formatting" {
            let laid_out = service.layout(documents, document).map(|text| saved_like(&document.text, text));
            return Ok(laid_out.map(|text| writer.replacement(&text)).into());
        }
        let at = protocol::point(&document.page, &params["position"])
            .ok_or_else(|| (ErrorCode::InvalidParams, format!("`{method}` needs a position")))?;
        Ok(match question {
            "completion" => writer.completions(service.completions(documents, document, at), at, self.takes_snippets),
            "hover" => service.hover(documents, document, at).map(protocol::hover).into(),
            _ => service.definitions(documents, document, at).iter().map(|place| writer.location(place)).collect(),
        })
    }

    fn service(&self, language: Language) -> &dyn Service {
        if language == Language::Script { &self.scripts } else { &self.bundled }
    }
}
