//! What the editor says that it can take, and what the server offers in return.

use lsp_types::{
    CodeActionKind, CodeActionOptions, CodeActionProviderCapability, CompletionOptions,
    InitializeResult, MarkupContent, MarkupKind, OneOf, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde_json::Value;

use super::findings::FIX_ALL;

#[derive(Default)]
pub struct Editor {
    has_markdown_hover: bool,
    has_markdown_completion: bool,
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
    pub fn introduction(&self) -> InitializeResult {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::FULL),
            save: Some(true.into()),
            ..TextDocumentSyncOptions::default()
        };
        let completion = CompletionOptions {
            trigger_characters: Some(vec![" ".to_owned(), "[".to_owned()]),
            ..CompletionOptions::default()
        };

        InitializeResult {
            capabilities: ServerCapabilities {
                text_document_sync: Some(sync.into()),
                code_action_provider: Some(self.code_action_provider()),
                completion_provider: Some(completion),
                hover_provider: Some(true.into()),
                definition_provider: Some(OneOf::Left(true)),
                ..ServerCapabilities::default()
            },
            server_info: Some(ServerInfo {
                name: "teamplan".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        }
    }

    fn code_action_provider(&self) -> CodeActionProviderCapability {
        if !self.has_action_literals {
            return CodeActionProviderCapability::Simple(true);
        }
        CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]),
            ..CodeActionOptions::default()
        })
    }

    pub fn hover_help(&self, markdown: &str) -> MarkupContent {
        markup(markdown, self.has_markdown_hover)
    }

    pub fn completion_help(&self, markdown: &str) -> MarkupContent {
        markup(markdown, self.has_markdown_completion)
    }
}

fn lists_markdown(formats: &Value) -> bool {
    let mut formats = formats.as_array().into_iter().flatten();
    formats.any(|format| format == "markdown")
}

fn markup(text: &str, as_markdown: bool) -> MarkupContent {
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
