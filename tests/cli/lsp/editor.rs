//! An editor, as far as `pat lsp` can tell.

use std::fs;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::pat;

/// Stands for the cursor in a text.
pub const CURSOR: char = '‸';

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: TempDir,
    server: Child,
    messages: Receiver<Message>,
    /// Numbers both requests and versions.
    count: i32,
    open: Vec<String>,
}

impl Editor {
    /// In a folder whose name needs escaping in a URI.
    pub fn new() -> Editor {
        let folder = TempDir::with_prefix("thé à 5 ").unwrap();
        let mut server = pat(folder.path()).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        thread::spawn(
            move || while Message::read(&mut output).unwrap().is_some_and(|read| sender.send(read).is_ok()) {},
        );
        let mut editor = Editor { folder, server, messages, count: 0, open: Vec::new() };
        let capabilities = json!({"textDocument": {"completion": {"completionItem": {"snippetSupport": true}}}});
        editor.request("initialize", json!({"capabilities": capabilities})).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path().canonicalize().unwrap().join(name);
        format!("file://{}", utf8_percent_encode(path.to_str().unwrap(), &const { CONTROLS.add(b' ') }))
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// Opens or changes a file, without saving it.
    pub fn edit(&mut self, name: &str, text: &str) {
        self.count += 1;
        let (uri, version) = (self.uri(name), self.count);
        if self.open.contains(&uri) {
            let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
            self.notify("textDocument/didChange", params);
        } else {
            let document = json!({"uri": uri, "version": version, "languageId": "text", "text": text});
            self.notify("textDocument/didOpen", json!({"textDocument": document}));
            self.open.push(uri);
        }
    }

    /// The diagnostics for this text.
    pub fn check(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.edit(name, text);
        let version = self.count;
        self.await_diagnostics(name, |published| published["version"] == version)
    }

    /// Those in the first report on the file that is `wanted`.
    pub fn await_diagnostics(&self, name: &str, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        loop {
            if let Message::Notification(Notification { params, .. }) = self.receive()
                && params["uri"] == self.uri(name)
                && wanted(&params)
            {
                return params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    /// The answer to `textDocument/QUESTION` at the cursor, or at the end of a text that has none.
    pub fn ask(&mut self, question: &str, name: &str, text: &str) -> Value {
        self.edit(name, &text.replace(CURSOR, ""));
        let lines = Vec::from_iter(text.split(CURSOR).next().unwrap().split('\n'));
        let position = json!({"line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count()});
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position});
        self.request(&format!("textDocument/{question}"), params).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.count += 1;
        self.send(Request::new(self.count.into(), method.to_owned(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.count.into());
                return response.response_result;
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    /// Gives the server's exit code.
    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&self) -> Message {
        self.messages.recv_timeout(PATIENCE).expect("the server answers")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
