//! Completion, hover and go to definition, each for the word at an offset.

use lsp_types::{CompletionItemKind, Location};
use serde_json::{Value, json};

use super::document::Document;
use super::editor::Editor;
use super::vocabulary::{Choice, Vocabulary, rule_help};
use crate::base::source::Span;
use crate::base::text::same_name;
use crate::base::yaml;
use crate::base::yaml::outline::{self, Role, Word};
use crate::check::project::Options;
use crate::check::rules::Rule;

/// Typed in at the cursor, so that there is a word even where nothing is written yet.
const CURSOR: &str = "_";

pub fn complete(
    document: &Document,
    options: &Options,
    offset: usize,
    editor: &Editor,
) -> Option<Value> {
    let (before, after) = document.source.text().split_at(offset);
    let text = [before, CURSOR, after].concat();
    let words = outline::words(&text);
    let word = words
        .iter()
        .find(|word| word.span.range().contains(&offset))?;
    let replaced = Span::new(word.span.start()..word.span.range().end - CURSOR.len());
    let is_quoted = text[..word.span.start()].ends_with(['"', '\'']);
    let siblings: Vec<&Word<'_>> = words
        .iter()
        .filter(|other| other.role == Role::Key && other.mapping == word.mapping)
        .collect();
    let is_given = |choice: &Choice| {
        choice.is_key
            && siblings
                .iter()
                .any(|key| key.span != word.span && same_name(key.text, &choice.name))
    };
    let item = |choice: &Choice| {
        let colon = if choice.is_key && word.role != Role::Key {
            ": "
        } else {
            ""
        };
        let new = if is_quoted {
            choice.name.clone()
        } else {
            yaml::scalar(&choice.name) + colon
        };
        json!({
            "label": choice.name,
            "kind": if choice.is_key { CompletionItemKind::PROPERTY } else { CompletionItemKind::VALUE },
            "documentation": editor.completion_help(&choice.about),
            "textEdit": document.edit(replaced, &new),
        })
    };
    let project = document.project(options).ok();
    let choices = Vocabulary {
        project: project.as_ref(),
        words: &words,
    }
    .choices(word);
    Some(
        choices
            .iter()
            .filter(|choice| !is_given(choice))
            .map(item)
            .collect(),
    )
}

/// What the word means, and why each rule that marks it matters.
pub fn hover(
    document: &Document,
    options: &Options,
    offset: usize,
    editor: &Editor,
) -> Option<Value> {
    let report = document
        .project(options)
        .ok()
        .map(|project| project.check(document.source.clone()));
    let marking = report
        .iter()
        .flat_map(|report| report.diagnostics())
        .filter(|found| touches(found.place.span, offset));
    let mut parts: Vec<String> = meaning(document, options, offset)
        .map(|choice| choice.about)
        .into_iter()
        .collect();
    parts.extend(
        marking
            .filter_map(|found| Rule::find(found.rule))
            .map(rule_help),
    );
    parts.retain(|part| !part.is_empty());
    parts.dedup();
    (!parts.is_empty()).then(|| json!({"contents": editor.hover_help(&parts.join("\n\n---\n\n"))}))
}

pub fn definition(
    document: &Document,
    options: &Options,
    offset: usize,
    _: &Editor,
) -> Option<Value> {
    let origin = meaning(document, options, offset)?.origin?;
    Some(json!(Location::new(
        document.uri.clone(),
        document.range(origin)
    )))
}

fn meaning(document: &Document, options: &Options, offset: usize) -> Option<Choice> {
    let (words, project) = (
        outline::words(document.source.text()),
        document.project(options).ok(),
    );
    let word = words.iter().find(|word| touches(word.span, offset))?;
    let choices = Vocabulary {
        project: project.as_ref(),
        words: &words,
    }
    .choices(word);
    choices
        .into_iter()
        .filter(|choice| same_name(&choice.name, word.text))
        .min_by_key(|choice| choice.name != word.text)
}

fn touches(span: Span, offset: usize) -> bool {
    (span.start()..=span.range().end).contains(&offset)
}
