//! Completion, hover and go to definition, each for the word at the cursor.

use lsp_types::{CompletionItem, CompletionItemKind, Documentation, Hover, HoverContents};

use super::document::Document;
use super::editor::{Editor, markup};
use super::protocol::Location;
use super::vocabulary::{Choice, Vocabulary, rule_help};
use crate::base::source::Span;
use crate::base::text::same_name;
use crate::base::yaml;
use crate::base::yaml::outline::{self, Role, Word};
use crate::check::project::Options;
use crate::check::rules::Rule;

/// Typed in at the cursor, so that there is a word to complete even where nothing is written yet.
const PLACEHOLDER: &str = "_";

/// The place in a document that a request is about.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub document: &'a Document,
    pub offset: usize,
    pub options: &'a Options,
    pub editor: &'a Editor,
}

impl Cursor<'_> {
    pub fn complete(self) -> Option<Vec<CompletionItem>> {
        let (before, after) = self.document.source.text().split_at(self.offset);
        let text = [before, PLACEHOLDER, after].concat();
        let words = outline::words(&text);
        let word = words
            .iter()
            .find(|word| word.span.range().contains(&self.offset))?;

        let other_keys = other_keys_of_mapping(word, &words);
        let replaced = Span::new(word.span.start()..word.span.range().end - PLACEHOLDER.len());
        let is_quoted = text[..word.span.start()].ends_with(['"', '\'']);

        let mut items = Vec::new();
        for choice in self.choices(word, &words) {
            if choice.is_key && other_keys.iter().any(|key| same_name(key, &choice.name)) {
                continue;
            }
            let new_text = spelling(&choice, word, is_quoted);
            items.push(self.completion_item(choice, replaced, &new_text));
        }
        Some(items)
    }

    fn completion_item(self, choice: Choice, replaced: Span, new_text: &str) -> CompletionItem {
        let kind = if choice.is_key {
            CompletionItemKind::PROPERTY
        } else {
            CompletionItemKind::VALUE
        };
        let help = markup(&choice.about, self.editor.has_markdown_completion);
        CompletionItem {
            label: choice.name,
            kind: Some(kind),
            documentation: Some(Documentation::MarkupContent(help)),
            text_edit: Some(self.document.edit(replaced, new_text).into()),
            ..CompletionItem::default()
        }
    }

    /// What the word means, and why each rule that marks it matters.
    pub fn hover(self) -> Option<Hover> {
        let mut parts = Vec::new();
        parts.extend(self.meaning().map(|choice| choice.about));
        parts.extend(self.rules_that_mark_it().into_iter().map(rule_help));
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        if parts.is_empty() {
            return None;
        }

        let help = markup(&parts.join("\n\n---\n\n"), self.editor.has_markdown_hover);
        Some(Hover {
            contents: HoverContents::Markup(help),
            range: None,
        })
    }

    pub fn definition(self) -> Option<Location> {
        let origin = self.meaning()?.origin?;
        Some(self.document.location(origin))
    }

    fn rules_that_mark_it(self) -> Vec<&'static Rule> {
        let Ok(project) = self.document.project(self.options) else {
            return Vec::new();
        };

        let report = project.check(self.document.source.clone());
        let findings = report.diagnostics().iter();
        let here = findings.filter(|finding| self.touches(finding.place.span));
        here.filter_map(|finding| Rule::find(finding.rule))
            .collect()
    }

    /// The choice that the word spells. An exact spelling wins over a loose one.
    fn meaning(self) -> Option<Choice> {
        let words = outline::words(self.document.source.text());
        let word = words.iter().find(|word| self.touches(word.span))?;

        self.choices(word, &words)
            .into_iter()
            .filter(|choice| same_name(&choice.name, word.text))
            .min_by_key(|choice| choice.name != word.text)
    }

    fn choices(self, word: &Word<'_>, words: &[Word<'_>]) -> Vec<Choice> {
        let project = self.document.project(self.options).ok();
        let vocabulary = Vocabulary {
            project: project.as_ref(),
            words,
        };
        vocabulary.choices(word)
    }

    fn touches(self, span: Span) -> bool {
        (span.start()..=span.range().end).contains(&self.offset)
    }
}

fn other_keys_of_mapping<'a>(word: &Word<'_>, words: &[Word<'a>]) -> Vec<&'a str> {
    words
        .iter()
        .filter(|other| other.role == Role::Key && other.mapping == word.mapping)
        .filter(|key| key.span != word.span)
        .map(|key| key.text)
        .collect()
}

/// The text that takes the word's place. A key that has no colon yet gets one.
fn spelling(choice: &Choice, word: &Word<'_>, is_quoted: bool) -> String {
    if is_quoted {
        return choice.name.clone();
    }

    let mut text = yaml::scalar(&choice.name);
    if choice.is_key && word.role != Role::Key {
        text.push_str(": ");
    }
    text
}
