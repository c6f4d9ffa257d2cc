//! Keeps the open documents, and hands each message to what answers it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeAction, CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, PublishDiagnosticsParams, TextDocumentPositionParams, Uri,
};
use serde::Serialize;
use serde_json::{Value, from_value};

use super::assist::Cursor;
use super::document::Document;
use super::editor::Editor;
use super::findings;
use crate::check::project::Options;

pub struct Server<'a> {
    options: &'a Options,
    editor: Editor,
    documents: BTreeMap<Uri, Document>,
    /// The documents whose findings the editor has yet to get.
    stale: BTreeSet<Uri>,
    is_shut_down: bool,
}

/// Why a request gets no result.
struct Refusal {
    code: ErrorCode,
    message: String,
}

impl Refusal {
    fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(cause: serde_json::Error) -> Self {
        Self::new(ErrorCode::InvalidParams, cause.to_string())
    }
}

impl<'a> Server<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            editor: Editor::default(),
            documents: BTreeMap::new(),
            stale: BTreeSet::new(),
            is_shut_down: false,
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.is_shut_down
    }

    /// A panic fails the one request, and the server goes on.
    pub fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let params = with_valid_uri(params);
        let answer = panic::catch_unwind(AssertUnwindSafe(|| self.answer(&method, params)));

        match answer {
            Ok(Ok(result)) => Response::new_ok(id, result),
            Ok(Err(refusal)) => Response::new_err(id, refusal.code as i32, refusal.message),
            Err(_) => {
                let message = format!("`{method}` failed unexpectedly");
                Response::new_err(id, ErrorCode::InternalError as i32, message)
            }
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        if self.is_shut_down {
            return Err(Refusal::new(
                ErrorCode::InvalidRequest,
                "the server is shut down",
            ));
        }

        match method {
            "initialize" => {
                self.editor = Editor::new(&params["capabilities"]);
                result(self.editor.introduction())
            }
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/codeAction" => result(self.code_actions(from_value(params)?)),
            "textDocument/completion" => result(self.cursor(params)?.and_then(Cursor::complete)),
            "textDocument/hover" => result(self.cursor(params)?.and_then(Cursor::hover)),
            "textDocument/definition" => result(self.cursor(params)?.and_then(Cursor::definition)),
            _ => Err(Refusal::new(
                ErrorCode::MethodNotFound,
                format!("there is no method `{method}`"),
            )),
        }
    }

    /// `None` in a document that is not open.
    fn code_actions(&self, params: CodeActionParams) -> Option<Vec<CodeAction>> {
        let document = self.documents.get(&params.text_document.uri)?;
        let only = params.context.only.as_deref();
        Some(findings::actions(
            document,
            self.options,
            params.range,
            only,
        ))
    }

    /// The place that a request is about. `None` in a document that is not open.
    fn cursor(&self, params: Value) -> serde_json::Result<Option<Cursor<'_>>> {
        let params: TextDocumentPositionParams = from_value(params)?;
        let Some(document) = self.documents.get(&params.text_document.uri) else {
            return Ok(None);
        };

        Ok(Some(Cursor {
            document,
            offset: document.offset(params.position),
            options: self.options,
            editor: &self.editor,
        }))
    }

    pub fn take_note(&mut self, notification: Notification) -> serde_json::Result<()> {
        let params = with_valid_uri(notification.params);
        match notification.method.as_str() {
            "textDocument/didOpen" => self.open(from_value(params)?),
            "textDocument/didChange" => self.change(from_value(params)?),
            "textDocument/didClose" => self.close(from_value(params)?),
            // The config, a pattern or the repository may have changed.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.stale.extend(self.documents.keys().cloned());
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, params: DidOpenTextDocumentParams) {
        let opened = params.text_document;
        self.keep(Document::new(opened.uri, opened.version, &opened.text));
    }

    /// The server asks for the whole text with each change, so only the last counts.
    fn change(&mut self, params: DidChangeTextDocumentParams) {
        let changed = params.text_document;
        if let Some(change) = params.content_changes.last() {
            self.keep(Document::new(changed.uri, changed.version, &change.text));
        }
    }

    fn close(&mut self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.documents.remove(&uri);
        self.stale.insert(uri);
    }

    fn keep(&mut self, document: Document) {
        self.stale.insert(document.uri.clone());
        self.documents.insert(document.uri.clone(), document);
    }

    /// Sends the findings of each document that has changed. One that was closed gets an empty list.
    pub fn publish(&mut self, output: &mut impl Write) -> io::Result<()> {
        while let Some(uri) = self.stale.pop_first() {
            let document = self.documents.get(&uri);
            let diagnostics = document.map(|open| findings::diagnostics(open, self.options));
            let params = PublishDiagnosticsParams {
                uri,
                version: document.map(|open| open.version),
                diagnostics: diagnostics.unwrap_or_default(),
            };

            let method = "textDocument/publishDiagnostics".to_owned();
            Message::from(Notification::new(method, params)).write(output)?;
        }
        Ok(())
    }
}

fn result(value: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(value)
        .map_err(|cause| Refusal::new(ErrorCode::InternalError, cause.to_string()))
}

/// Some editors leave brackets bare, as in `app/[id]/`, which no URI may.
fn with_valid_uri(mut params: Value) -> Value {
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri") {
        *uri = uri.replace('[', "%5B").replace(']', "%5D");
    }
    params
}
