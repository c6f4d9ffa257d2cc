//! What the editor says that it can take, and what the server offers in return.

use lsp_types::TextDocumentSyncKind;
use serde_json::{Value, json};

use super::findings::{FIX_ALL, QUICK_FIX};

#[derive(Default)]
pub struct Editor {
    has_markdown_hover: bool,
    has_markdown_completion: bool,
    has_action_kinds: bool,
}

impl Editor {
    pub fn new(capabilities: &Value) -> Self {
        let can = &capabilities["textDocument"];
        let has_markdown = |formats: &Value| {
            formats
                .as_array()
                .is_some_and(|list| list.contains(&json!("markdown")))
        };
        Self {
            has_markdown_hover: has_markdown(&can["hover"]["contentFormat"]),
            has_markdown_completion: has_markdown(
                &can["completion"]["completionItem"]["documentationFormat"],
            ),
            has_action_kinds: can["codeAction"]["codeActionLiteralSupport"].is_object(),
        }
    }

    /// The answer to `initialize`.
    pub fn introduction(&self) -> Value {
        let actions = if self.has_action_kinds {
            json!({"codeActionKinds": [QUICK_FIX, FIX_ALL]})
        } else {
            json!(true)
        };
        json!({
            "serverInfo": {"name": "teamplan", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "textDocumentSync": {"openClose": true, "change": TextDocumentSyncKind::FULL, "save": true},
                "codeActionProvider": actions,
                "completionProvider": {"triggerCharacters": [" ", "["]},
                "hoverProvider": true,
                "definitionProvider": true,
            },
        })
    }

    pub fn hover_help(&self, markdown: &str) -> Value {
        markup(markdown, self.has_markdown_hover)
    }

    pub fn completion_help(&self, markdown: &str) -> Value {
        markup(markdown, self.has_markdown_completion)
    }
}

fn markup(text: &str, as_markdown: bool) -> Value {
    json!({"kind": if as_markdown { "markdown" } else { "plaintext" }, "value": text})
}
