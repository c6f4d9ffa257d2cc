//! Reads lists of path entries, and holds them to the limits of a plan.

use super::reader::Reader;
use super::{Entries, Text};
use crate::base::finding::{Finding, ReadError};
use crate::base::limits;
use crate::base::source::{Span, Spanned};
use crate::base::text::backticked;
use crate::base::yaml::{Node, Value};
use crate::paths::{BadEntry, PathEntry};

/// How many alternatives a refused entry with braces counts for. It may have been expanded as far
/// as its own limit before it was refused, and that work has to be bounded too.
const REFUSED_ALTERNATIVES: usize = limits::ENTRY_ALTERNATIVES / 10;

/// The size of all the entries read so far.
#[derive(Default)]
pub struct EntryTotals {
    entries: usize,
    /// The globs that they stand for once their braces are written out.
    alternatives: usize,
    alternative_bytes: usize,
}

impl Reader {
    /// Path entries, several of which may share one comma-separated string.
    pub fn entries(&mut self, node: &Node) -> Entries {
        if matches!(node.value, Value::Broken | Value::Unquoted(_)) {
            if node.text().is_none_or(|text| text.contains('!')) {
                self.errors.exclusions += 1;
            }
            return self.skip_value().unwrap_or_default();
        }

        let texts = if node.is_null() {
            vec![node.span.holding(node.text().unwrap_or("").to_owned())]
        } else {
            self.split(node)
        };
        texts.iter().filter_map(|text| self.entry(text)).collect()
    }

    /// Like [`Self::entries`], for a list that cannot hold a `!` entry.
    pub fn positive_entries(&mut self, node: &Node) -> Entries {
        let mut positive = Entries::new();

        for entry in self.entries(node) {
            if !entry.negated {
                positive.push(entry);
                continue;
            }

            let message = format!("`{}` cannot hold a `!` entry", self.key_name());
            let finding = ReadError::BadPath.at(entry.span, message);
            self.refuse::<()>(finding.help("list narrower paths instead"));
        }

        positive
    }

    fn entry(&mut self, text: &Text) -> Option<Spanned<PathEntry>> {
        self.entry_totals.entries += 1;
        if self.entry_totals.entries > limits::PATH_ENTRIES {
            self.exceed(text.span, limits::PATH_ENTRIES, "path entries");
        }
        if self.is_over_limit {
            return None;
        }

        let parsed = match &self.path_exists {
            Some(exists) => PathEntry::parse_in(text, exists),
            None => PathEntry::parse(text),
        };
        match parsed {
            Ok(entry) => {
                let bytes = entry.globs.iter().map(|glob| glob.text().len()).sum();
                self.count_alternatives(text.span, entry.globs.len(), bytes);
                Some(text.span.holding(entry))
            }
            Err(bad) => {
                let alternatives = if text.contains('{') {
                    REFUSED_ALTERNATIVES
                } else {
                    1
                };
                self.count_alternatives(text.span, alternatives, 0);

                if text.starts_with('!') {
                    self.errors.exclusions += 1;
                }
                self.refuse(bad_entry_finding(text, bad))
            }
        }
    }

    /// Adds the entry at `span` to the totals, and ends the reading if it passes a limit.
    fn count_alternatives(&mut self, span: Span, alternatives: usize, bytes: usize) {
        let totals = &mut self.entry_totals;
        totals.alternatives += alternatives;
        totals.alternative_bytes += bytes;

        if totals.alternatives > limits::PLAN_ALTERNATIVES {
            let things = "paths once its braces are written out";
            self.exceed(span, limits::PLAN_ALTERNATIVES, things);
        } else if totals.alternative_bytes > limits::PLAN_ALTERNATIVE_BYTES {
            let things = "bytes of paths once its braces are written out";
            self.exceed(span, limits::PLAN_ALTERNATIVE_BYTES, things);
        }
    }
}

fn bad_entry_finding(text: &Text, bad: BadEntry) -> Finding {
    let error = if bad.over_limit {
        ReadError::Limit
    } else {
        ReadError::BadPath
    };
    let subject = if text.is_empty() {
        "this entry".to_owned()
    } else {
        backticked(&text.value)
    };

    let mut finding = error.at(text.span, format!("{subject} {}", bad.problem));
    finding.help = bad.help;
    finding.maybe_unsafe_fix(bad.corrected)
}
