//! The state of reading one plan: the mistakes so far, and how near the limits are.
//!
//! `values.rs`, `entries.rs` and `metadata.rs` add the methods that read each type of value.

use super::entries::EntryTotals;
use super::keys::Key;
use crate::base::finding::{Finding, ReadError};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::base::yaml::{Node, Value};

/// Says whether the repository has a path.
pub type PathExists = Box<dyn Fn(&str) -> bool>;

#[derive(Default)]
pub struct Reader {
    pub findings: Vec<Finding>,
    /// The key whose value is being read.
    pub key: Option<Key>,
    pub errors: ErrorCounts,
    pub entry_totals: EntryTotals,
    /// Whether a limit was passed, which ends the reading.
    pub is_over_limit: bool,
    /// Without it, the repository is taken to be empty.
    pub path_exists: Option<PathExists>,
    /// Each text that has no quotes, and the key that it belongs to.
    pub unquoted: Vec<(Key, Span)>,
}

/// How many values could not be read.
#[derive(Clone, Copy, Default)]
pub struct ErrorCounts {
    pub values: usize,
    /// How many of the values were, or may have been, `!` entries.
    pub exclusions: usize,
}

impl Reader {
    /// The key whose value is being read, for messages.
    pub fn key_name(&self) -> &'static str {
        self.key.map_or("", Key::name)
    }

    /// Records a mistake, unless the reading has ended.
    pub fn report(&mut self, finding: Finding) {
        if self.is_over_limit {
            return;
        }

        if self.findings.len() == limits::MISTAKES {
            self.findings.push(Finding::too_many_mistakes(finding.span));
            self.is_over_limit = true;
        } else {
            self.findings.push(finding);
        }
    }

    /// Records a mistake that makes the value unusable.
    pub fn refuse<T>(&mut self, finding: Finding) -> Option<T> {
        self.report(finding);
        self.skip_value()
    }

    /// Counts the value as unusable, for a mistake that has been reported already.
    pub fn skip_value<T>(&mut self) -> Option<T> {
        self.errors.values += 1;
        None
    }

    /// Reports a limit and ends the reading, since nothing after it is worth reporting.
    pub fn exceed(&mut self, span: Span, limit: usize, things: &str) {
        let finding = ReadError::Limit
            .at(span, format!("the plan has more than {limit} {things}"))
            .help("split it into several plans");
        self.report(finding);
        self.is_over_limit = true;
    }

    /// Refuses a node that is not what `expectation` says.
    pub fn mismatch<T>(
        &mut self,
        node: &Node,
        expectation: &str,
        help: Option<String>,
    ) -> Option<T> {
        let found = match &node.value {
            Value::Broken | Value::Unquoted(_) => return self.skip_value(),
            Value::Empty => "nothing".to_owned(),
            Value::Text { text, .. } => backticked(text),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        };

        let finding = ReadError::Shape.at(node.span, format!("{expectation}, and this is {found}"));
        self.refuse(Finding { help, ..finding })
    }
}
