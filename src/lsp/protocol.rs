//! The protocol's structures that hold a URI.
//!
//! `lsp_types` refuses a URI that an editor left unescaped, and an editor knows a document only by its own spelling.
//! So here a URI is the string that the editor sent.

use lsp_types::{
    CodeActionKind, DiagnosticSeverity, Position, Range, TextDocumentContentChangeEvent,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The parameters of a message about a document, with those that only its method has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct About<Document, Rest = ()> {
    pub text_document: Document,
    #[serde(flatten)]
    pub rest: Rest,
}

#[derive(Deserialize)]
pub struct Named {
    pub uri: String,
}

#[derive(Deserialize)]
pub struct Versioned {
    pub uri: String,
    pub version: i32,
}

#[derive(Deserialize)]
pub struct Opened {
    pub uri: String,
    pub version: i32,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub content_changes: Vec<TextDocumentContentChangeEvent>,
}

#[derive(Deserialize)]
pub struct AtPosition {
    pub position: Position,
}

#[derive(Deserialize)]
pub struct ActionsWanted {
    pub range: Range,
    pub context: ActionContext,
}

#[derive(Deserialize)]
pub struct ActionContext {
    pub only: Option<Vec<CodeActionKind>>,
}

#[derive(Serialize)]
pub struct Location {
    pub uri: String,
    pub range: Range,
}

#[derive(Serialize)]
pub struct PublishedDiagnostics {
    pub uri: String,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub range: Range,
    pub severity: DiagnosticSeverity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    pub source: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related_information: Option<Vec<RelatedInformation>>,
}

#[derive(Serialize)]
pub struct RelatedInformation {
    pub location: Location,
    pub message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeAction {
    pub title: String,
    pub kind: CodeActionKind,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_preferred: Option<bool>,
    pub edit: Value,
}
