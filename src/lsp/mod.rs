//! The language server. It has one thread, and answers each message before it reads the next.

mod assist;
mod document;
mod editor;
mod findings;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::panic::{self, AssertUnwindSafe};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, TextDocumentPositionParams, Uri,
};
use serde_json::{Value, from_value, json};

use crate::check::project::Options;
use document::Document;
use editor::Editor;

type Refusal = (ErrorCode, String);

struct Server<'a> {
    options: &'a Options,
    editor: Editor,
    documents: BTreeMap<Uri, Document>,
    /// The documents whose findings the editor has yet to get.
    stale: BTreeSet<Uri>,
    is_shut_down: bool,
}

/// Serves one editor until it leaves, and says whether it asked for a shutdown first.
pub fn serve(input: impl Read, mut output: impl Write, options: &Options) -> io::Result<bool> {
    let mut input = BufReader::with_capacity(1 << 20, input);
    let mut server = Server {
        options,
        editor: Editor::default(),
        documents: BTreeMap::new(),
        stale: BTreeSet::new(),
        is_shut_down: false,
    };
    loop {
        let message = Message::read(&mut input);
        let is_request = matches!(message, Ok(Some(Message::Request(_))));
        match message {
            Ok(Some(Message::Request(request))) => {
                server.publish(&mut output)?;
                Message::from(server.respond(request)).write(&mut output)?;
            }
            Ok(Some(Message::Notification(notice))) if notice.method != "exit" => {
                server.note(notice).unwrap_or_else(|cause| skip(&cause));
            }
            Ok(Some(Message::Response(_))) => {}
            Ok(_) => return Ok(server.is_shut_down),
            Err(cause) if cause.kind() == ErrorKind::InvalidData => skip(&cause),
            Err(cause) => return Err(cause),
        }
        // While further keystrokes are waiting, a check would be out of date before it was shown.
        if !is_request && input.buffer().is_empty() {
            server.publish(&mut output)?;
        }
    }
}

/// Some editors leave brackets bare, as in `app/[id]/`, which no URI may.
fn with_valid_uri(mut params: Value) -> Value {
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri") {
        *uri = uri.replace('[', "%5B").replace(']', "%5D");
    }
    params
}

/// Editors keep a server's standard error as its log.
fn skip(cause: &impl ToString) {
    let cause = cause.to_string();
    writeln!(
        io::stderr(),
        "skipped a message: {}",
        crate::base::escape::printable(&crate::base::text::shorten(&cause, 200))
    )
    .ok();
}

impl Server<'_> {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = panic::catch_unwind(AssertUnwindSafe(|| {
            self.answer(&method, with_valid_uri(params))
        }));
        match answer.unwrap_or_else(|_| {
            Err((
                ErrorCode::InternalError,
                format!("`{method}` failed unexpectedly"),
            ))
        }) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let invalid = |cause: serde_json::Error| (ErrorCode::InvalidParams, cause.to_string());
        let assist = match method {
            _ if self.is_shut_down => {
                return Err((
                    ErrorCode::InvalidRequest,
                    "the server is shut down".to_owned(),
                ));
            }
            "initialize" => {
                self.editor = Editor::new(&params["capabilities"]);
                return Ok(self.editor.introduction());
            }
            "shutdown" => {
                self.is_shut_down = true;
                return Ok(Value::Null);
            }
            "textDocument/codeAction" => {
                let CodeActionParams {
                    text_document,
                    range,
                    context,
                    ..
                } = from_value(params).map_err(invalid)?;
                let document = self.documents.get(&text_document.uri);
                return Ok(json!(document.map(|open| findings::actions(
                    open,
                    self.options,
                    range,
                    context.only.as_deref()
                ))));
            }
            "textDocument/completion" => assist::complete,
            "textDocument/hover" => assist::hover,
            "textDocument/definition" => assist::definition,
            _ => {
                return Err((
                    ErrorCode::MethodNotFound,
                    format!("there is no method `{method}`"),
                ));
            }
        };
        let TextDocumentPositionParams {
            text_document,
            position,
        } = from_value(params).map_err(invalid)?;
        let document = self.documents.get(&text_document.uri);
        Ok(json!(document.and_then(|open| assist(
            open,
            self.options,
            open.offset(position),
            &self.editor
        ))))
    }

    fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        let params = with_valid_uri(params);
        match method.as_str() {
            "textDocument/didOpen" => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.keep(Document::new(opened.uri, opened.version, &opened.text));
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams {
                    text_document,
                    content_changes,
                } = from_value(params)?;
                if let Some(change) = content_changes.last() {
                    self.keep(Document::new(
                        text_document.uri,
                        text_document.version,
                        &change.text,
                    ));
                }
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?
                    .text_document
                    .uri;
                self.documents.remove(&uri);
                self.stale.insert(uri);
            }
            // The config, a pattern or the repository may have changed.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.stale.extend(self.documents.keys().cloned())
            }
            _ => {}
        }
        Ok(())
    }

    fn keep(&mut self, document: Document) {
        self.stale.insert(document.uri.clone());
        self.documents.insert(document.uri.clone(), document);
    }

    fn publish(&mut self, output: &mut impl Write) -> io::Result<()> {
        while let Some(uri) = self.stale.pop_first() {
            let params = match self.documents.get(&uri) {
                Some(open) => {
                    json!({"uri": uri, "version": open.version, "diagnostics": findings::of(open, self.options)})
                }
                None => json!({"uri": uri, "diagnostics": []}),
            };
            Message::from(Notification::new(
                "textDocument/publishDiagnostics".to_owned(),
                params,
            ))
            .write(output)?;
        }
        Ok(())
    }
}
