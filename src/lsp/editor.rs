//! What the editor says that it can take, and what the server offers in return.

use lsp_types::{CodeActionKind, MarkupContent, MarkupKind, TextDocumentSyncKind};
use serde_json::{Value, json};

use super::findings::FIX_ALL;

#[derive(Default)]
pub struct Editor {
    pub has_markdown_hover: bool,
    pub has_markdown_completion: bool,
    pub has_action_literals: bool,
    pub has_preferred_actions: bool,
    pub has_related_information: bool,
    pub has_diagnostic_versions: bool,
}

impl Editor {
    /// The capabilities are read loosely, so that one which we do not know or use cannot fail `initialize`.
    pub fn new(capabilities: &Value) -> Self {
        let text = &capabilities["textDocument"];
        let completion_item = &text["completion"]["completionItem"];
        Self {
            has_markdown_hover: lists_markdown(&text["hover"]["contentFormat"]),
            has_markdown_completion: lists_markdown(&completion_item["documentationFormat"]),
            has_action_literals: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            has_preferred_actions: text["codeAction"]["isPreferredSupport"] == true,
            has_related_information: text["publishDiagnostics"]["relatedInformation"] == true,
            has_diagnostic_versions: text["publishDiagnostics"]["versionSupport"] == true,
        }
    }

    /// The answer to `initialize`.
    pub fn introduction(&self) -> Value {
        let code_actions = if self.has_action_literals {
            json!({"codeActionKinds": [CodeActionKind::QUICKFIX, FIX_ALL]})
        } else {
            json!(true)
        };

        json!({
            "capabilities": {
                "textDocumentSync": {"openClose": true, "change": TextDocumentSyncKind::FULL, "save": true},
                "hoverProvider": true,
                "completionProvider": {"triggerCharacters": [" ", "["]},
                "definitionProvider": true,
                "codeActionProvider": code_actions,
            },
            "serverInfo": {"name": "teamplan", "version": env!("CARGO_PKG_VERSION")},
        })
    }
}

fn lists_markdown(formats: &Value) -> bool {
    let mut formats = formats.as_array().into_iter().flatten();
    formats.any(|format| format == "markdown")
}

pub fn markup(text: &str, as_markdown: bool) -> MarkupContent {
    let kind = if as_markdown {
        MarkupKind::Markdown
    } else {
        MarkupKind::PlainText
    };
    MarkupContent {
        kind,
        value: text.to_owned(),
    }
}
