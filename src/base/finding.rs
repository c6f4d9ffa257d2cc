//! What a stage or a rule has to say about a plan, before it has a level and a line number.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::ids::Owner;
use super::limits;
use super::source::{Origin, Span};
use super::text::backticked;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Fails nothing.
    Note,
    /// Fails `check --strict`.
    Warning,
    /// Fails `check` and stops `emit`.
    Error,
}

/// The ways in which reading a plan can go wrong. Each is reported under one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReadError {
    Syntax,
    Shape,
    Limit,
    BadPath,
    UnknownPattern,
    DuplicateName,
    UnknownOwner,
    UnknownTask,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Finding {
    pub message: String,
    pub help: Option<String>,
    pub span: Span,
    /// A few words beside the marked text.
    pub label: Option<String>,
    /// Other places to mark, each with its label.
    pub related: Vec<(Span, String)>,
    /// The teammates that it is about, which a waiver can name.
    pub teammates: Vec<String>,
    /// The tasks that it is about, which a waiver can name.
    pub tasks: Vec<String>,
    /// A path that shows the problem.
    pub witness: Option<String>,
    pub fix: Option<Fix>,
    /// If set, the finding is reported under the rule for this error, whichever code made it.
    pub fault: Option<ReadError>,
    /// The highest level that the evidence supports.
    pub ceiling: Option<Severity>,
    /// Whether it is an error though its rule is a warning. A level that the config gives the rule still holds.
    pub is_escalated: bool,
}

/// What would mend a finding. `fix` works out how to write it into the plan's text.
#[derive(Clone, Debug)]
pub(crate) enum Fix {
    /// Put the marked text in quotes.
    Quote,
    /// Write this in place of the marked key or value. It is `safe` if it means the same.
    Value { text: String, safe: bool },
    /// Replace text that is no value, such as indentation.
    Edits {
        title: &'static str,
        edits: Vec<Edit>,
    },
    /// Add `!` entries to an owner's `exclusive_write`.
    CarveOut { owner: Owner, added: Vec<String> },
    /// Add the task with this id to the `blocked_by` of the task whose id is marked.
    WaitOn(String),
}

/// The new text for a span.
pub(crate) type Edit = (Span, String);

impl ReadError {
    /// A finding of this kind.
    pub fn at(self, span: Span, message: impl Into<String>) -> Finding {
        Finding {
            fault: Some(self),
            ..Finding::new(span, message)
        }
    }
}

impl Finding {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn too_many_mistakes(span: Span) -> Self {
        let message = format!(
            "the plan has more than {} mistakes, so reading stops here",
            limits::MISTAKES
        );
        ReadError::Limit
            .at(span, message)
            .help("check that this file is a plan")
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn teammate(mut self, name: &str) -> Self {
        self.teammates.push(name.to_owned());
        self
    }

    pub fn task(mut self, id: &str) -> Self {
        self.tasks.push(id.to_owned());
        self
    }

    pub fn witness(mut self, path: impl Into<String>) -> Self {
        self.witness = Some(path.into());
        self
    }

    /// Caps the level, where the evidence is too weak for the level of the rule.
    pub fn at_most(mut self, ceiling: Severity) -> Self {
        self.ceiling = Some(ceiling);
        self
    }

    /// Makes it an error, where this case is graver than the others of its rule.
    pub fn error_if(mut self, is_grave: bool) -> Self {
        self.is_escalated = is_grave;
        self
    }

    pub fn fix(mut self, fix: Fix) -> Self {
        self.fix = Some(fix);
        self
    }

    /// Mends the finding by rewriting the marked value to something that means the same.
    pub fn safe_fix(self, replacement: impl Into<String>) -> Self {
        self.replacing(replacement.into(), true)
    }

    /// Mends the finding by rewriting the marked value to what was probably meant.
    pub fn unsafe_fix(self, replacement: impl Into<String>) -> Self {
        self.replacing(replacement.into(), false)
    }

    /// Like [`Self::unsafe_fix`], where what was meant is not always known.
    pub fn maybe_unsafe_fix(self, replacement: Option<String>) -> Self {
        match replacement {
            Some(text) => self.unsafe_fix(text),
            None => self,
        }
    }

    /// Offers the nearest known name, or else says `otherwise`.
    pub fn suggest(self, nearest: Option<&str>, otherwise: impl FnOnce() -> String) -> Self {
        match nearest {
            Some(name) => self
                .help(format!("did you mean {}?", backticked(name)))
                .unsafe_fix(name),
            None => self.help(otherwise()),
        }
    }

    /// A fix that replaces the marked text is possible only where that text is the value.
    fn replacing(self, text: String, safe: bool) -> Self {
        let fix = (self.span.origin == Origin::Written).then_some(Fix::Value { text, safe });
        Self { fix, ..self }
    }
}
