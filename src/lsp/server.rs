//! Keeps the open documents, and hands each message to what answers it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use serde_json::{Value, from_value, json};

use super::assist::Cursor;
use super::document::Document;
use super::editor::Editor;
use super::findings::Findings;
use super::protocol::{
    About, ActionsWanted, AtPosition, Changes, CodeAction, Named, Opened, PublishedDiagnostics,
    Versioned,
};
use super::transport::{
    self, INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, Refusal,
    SERVER_NOT_INITIALIZED,
};
use crate::check::project::Options;

pub struct Server<'a> {
    options: &'a Options,
    editor: Editor,
    /// By URI.
    documents: BTreeMap<String, Document>,
    /// The URIs of the documents whose findings the editor has yet to get.
    stale: BTreeSet<String>,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    AwaitingInitialize,
    Serving,
    ShutDown,
}

impl From<serde_json::Error> for Refusal {
    fn from(cause: serde_json::Error) -> Self {
        Self::new(INVALID_PARAMS, cause.to_string())
    }
}

impl<'a> Server<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            editor: Editor::default(),
            documents: BTreeMap::new(),
            stale: BTreeSet::new(),
            phase: Phase::AwaitingInitialize,
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    /// A panic fails the one request, and the server goes on.
    pub fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        self.ensure_in_turn(method)?;

        let answer = panic::catch_unwind(AssertUnwindSafe(|| self.dispatch(method, params)));
        answer.unwrap_or_else(|_| {
            let message = format!("`{method}` failed unexpectedly");
            Err(Refusal::new(INTERNAL_ERROR, message))
        })
    }

    /// `initialize` comes first and once, and nothing comes after `shutdown`.
    fn ensure_in_turn(&self, method: &str) -> Result<(), Refusal> {
        let is_initialize = method == "initialize";
        let (code, message) = match self.phase {
            Phase::AwaitingInitialize if !is_initialize => {
                (SERVER_NOT_INITIALIZED, "`initialize` must come first")
            }
            Phase::Serving if is_initialize => (INVALID_REQUEST, "`initialize` may come only once"),
            Phase::ShutDown => (INVALID_REQUEST, "the server is shut down"),
            _ => return Ok(()),
        };
        Err(Refusal::new(code, message))
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        match method {
            "initialize" => {
                self.editor = Editor::new(&params["capabilities"]);
                self.phase = Phase::Serving;
                Ok(self.editor.introduction())
            }
            "shutdown" => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            "textDocument/codeAction" => Ok(json!(self.code_actions(from_value(params)?))),
            "textDocument/completion" => self.at_cursor(params, |cursor| json!(cursor.complete())),
            "textDocument/hover" => self.at_cursor(params, |cursor| json!(cursor.hover())),
            "textDocument/definition" => {
                self.at_cursor(params, |cursor| json!(cursor.definition()))
            }
            _ => Err(Refusal::new(
                METHOD_NOT_FOUND,
                format!("there is no method `{method}`"),
            )),
        }
    }

    /// `None` in a document that is not open.
    fn code_actions(&self, params: About<Named, ActionsWanted>) -> Option<Vec<CodeAction>> {
        let findings = self.findings(self.documents.get(&params.text_document.uri)?);
        let wanted = params.rest;
        Some(findings.actions(wanted.range, wanted.context.only.as_deref()))
    }

    fn findings<'b>(&'b self, document: &'b Document) -> Findings<'b> {
        Findings {
            document,
            options: self.options,
            editor: &self.editor,
        }
    }

    /// Answers a request about a place. The answer is null in a document that is not open.
    fn at_cursor(&self, params: Value, answer: fn(Cursor<'_>) -> Value) -> Result<Value, Refusal> {
        let params: About<Named, AtPosition> = from_value(params)?;
        let Some(document) = self.documents.get(&params.text_document.uri) else {
            return Ok(Value::Null);
        };

        Ok(answer(Cursor {
            document,
            offset: document.offset(params.rest.position),
            options: self.options,
            editor: &self.editor,
        }))
    }

    /// A notification before `initialize` or after `shutdown` is dropped.
    pub fn take_note(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }

        match method {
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

    fn open(&mut self, params: About<Opened>) {
        let opened = params.text_document;
        self.keep(Document::new(opened.uri, opened.version, &opened.text));
    }

    /// The server asks for the whole text with each change, so only the last counts.
    fn change(&mut self, params: About<Versioned, Changes>) {
        let changed = params.text_document;
        if let Some(change) = params.rest.content_changes.last() {
            self.keep(Document::new(changed.uri, changed.version, &change.text));
        }
    }

    fn close(&mut self, params: About<Named>) {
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
            let diagnostics = document.map(|open| self.findings(open).diagnostics());
            let version = document.map(|open| open.version);

            let params = PublishedDiagnostics {
                uri,
                diagnostics: diagnostics.unwrap_or_default(),
                version: version.filter(|_| self.editor.has_diagnostic_versions),
            };
            transport::notify(output, "textDocument/publishDiagnostics", params)?;
        }
        Ok(())
    }
}
