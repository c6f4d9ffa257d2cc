//! Reads single values, as people type them. A reader that returns nothing has said why.

use std::time::Duration;

use serde_json::Map;
use strum::VariantArray;

use super::{Entries, Text};
use crate::base::finding::{Finding, ReadError};
use crate::base::limits;
use crate::base::source::{Origin, Span, Spanned};
use crate::base::text::{backticked, backticked_list, nearest, same_name};
use crate::base::yaml::{Node, Value};
use crate::paths::{BadEntry, PathEntry, split_list};

/// Ten years. Sums of durations then cannot overflow.
const LONGEST_DURATION: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

#[derive(Default)]
pub struct Reader {
    pub findings: Vec<Finding>,
    /// The key whose value is being read.
    pub key: &'static str,
    pub losses: ErrorCounts,
    pub is_over_limit: bool,
    entries: usize,
    alternatives: usize,
    alternative_bytes: usize,
}

/// How many values could not be read.
#[derive(Clone, Copy, Default)]
pub struct ErrorCounts {
    pub values: usize,
    pub carve_outs: usize,
}

impl Reader {
    pub fn report(&mut self, finding: Finding) {
        if self.findings.len() == limits::MISTAKES && !self.is_over_limit {
            self.findings.push(Finding::too_many_mistakes(finding.span));
            self.is_over_limit = true;
        } else if !self.is_over_limit {
            self.findings.push(finding);
        }
    }

    pub fn refuse<T>(&mut self, finding: Finding) -> Option<T> {
        self.report(finding);
        self.lose()
    }

    pub fn lose<T>(&mut self) -> Option<T> {
        self.losses.values += 1;
        None
    }

    /// Ends the reading: nothing after this is worth reporting.
    pub fn exceed(&mut self, span: Span, limit: usize, things: &str) {
        let finding = ReadError::Limit.at(span, format!("the plan has more than {limit} {things}"));
        self.report(finding.help("split it into several plans"));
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
            Value::Broken | Value::Unquoted(_) => return self.lose(),
            Value::Empty => "nothing".to_owned(),
            Value::Text { text, .. } => backticked(text),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        };
        self.refuse(Finding {
            help,
            ..ReadError::Shape.at(node.span, format!("{expectation}, and this is {found}"))
        })
    }

    fn parse<T>(
        &mut self,
        node: &Node,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        node.text()
            .map(str::trim)
            .and_then(parse)
            .or_else(|| self.mismatch(node, &format!("`{}` takes {expected}", self.key), None))
    }

    pub fn text(&mut self, node: &Node) -> Option<Text> {
        let help = "if it is text with `: `, braces or brackets in it, put it in quotes";
        let text = node
            .text()
            .map(|text| node.span.holding(text.trim().to_owned()));
        text.or_else(|| {
            self.mismatch(
                node,
                &format!("`{}` takes text", self.key),
                Some(help.to_owned()),
            )
        })
    }

    pub fn string(&mut self, node: &Node) -> Option<String> {
        self.text(node)
            .map(|text| text.value)
            .filter(|text| !text.is_empty())
    }

    pub fn flag(&mut self, node: &Node) -> Option<bool> {
        self.parse(node, "`true` or `false`", |text| {
            match text.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true),
                "false" | "no" | "off" => Some(false),
                _ => None,
            }
        })
    }

    pub fn count(&mut self, node: &Node) -> Option<usize> {
        self.parse(node, "a whole number", |text| {
            text.parse::<u32>().ok()?.try_into().ok()
        })
    }

    pub fn version(&mut self, node: &Node) -> Option<()> {
        self.parse(
            node,
            "1, the only version that this teamplan reads",
            |text| (number(text)? == 1.0).then_some(()),
        )
    }

    pub fn dollars(&mut self, node: &Node) -> Option<f64> {
        self.parse(node, "dollars, such as `5` or `2.50`", |text| {
            number(text.trim_start_matches('$')).filter(|&sum| sum > 0.0)
        })
    }

    pub fn weight(&mut self, node: &Node) -> Option<f64> {
        self.parse(node, "a number above 0", |text| {
            number(text).filter(|&weight| weight > 0.0)
        })
    }

    pub fn fraction(&mut self, node: &Node) -> Option<f64> {
        self.parse(node, "a number from 0 to 1", |text| {
            number(text).filter(|fraction| (0.0..=1.0).contains(fraction))
        })
    }

    pub fn duration(&mut self, node: &Node) -> Option<Duration> {
        // humantime reads `M` as months, which nobody means.
        let parse = |text: &str| humantime::parse_duration(&text.to_ascii_lowercase()).ok();
        let is_usable = |duration: &Duration| !duration.is_zero() && *duration <= LONGEST_DURATION;
        self.parse(
            node,
            "a duration with its unit, above 0 and up to ten years, such as `20m`",
            |text| parse(text).filter(is_usable),
        )
    }

    pub fn choice<T: Copy + VariantArray + Into<&'static str>>(
        &mut self,
        node: &Node,
    ) -> Option<Spanned<T>> {
        let typed = self.text(node)?;
        let names = || T::VARIANTS.iter().map(|&variant| variant.into());
        if let Some(at) = names().position(|name| same_name(name, &typed)) {
            return Some(node.span.holding(T::VARIANTS[at]));
        }
        let finding = ReadError::Shape.at(
            node.span,
            format!(
                "{} is not a value of `{}`",
                backticked(&typed.value),
                self.key
            ),
        );
        self.refuse(finding.suggest(nearest(&typed, names()), || {
            format!("write {}", backticked_list(names(), "or"))
        }))
    }

    /// Names, several of which may share one comma-separated string.
    pub fn names(&mut self, node: &Node) -> Vec<Text> {
        let mut names = if node.is_null() {
            Vec::new()
        } else {
            self.split(node)
        };
        names.retain(|name| !name.is_empty());
        names
    }

    fn split(&mut self, node: &Node) -> Vec<Text> {
        let Value::Text { text, plain } = &node.value else {
            return self.text(node).into_iter().collect();
        };
        let items = split_list(text);
        let quote = usize::from(!plain);
        let is_verbatim = node.span.range().len() == text.len() + 2 * quote;
        let place = |offset: usize, item: &str| {
            let start = node.span.start() + quote + offset;
            match items.len() {
                1 => node.span,
                _ if is_verbatim => {
                    Span::new(start..start + item.len()).with_origin(Origin::Nearby)
                }
                _ => node.span.with_origin(Origin::Nearby),
            }
        };
        items
            .iter()
            .map(|&(offset, item)| place(offset, item).holding(item.to_owned()))
            .collect()
    }

    /// Path entries, several of which may share one comma-separated string.
    pub fn entries(&mut self, node: &Node) -> Entries {
        if matches!(node.value, Value::Broken | Value::Unquoted(_)) {
            self.losses.carve_outs +=
                usize::from(node.text().is_none_or(|text| text.contains('!')));
            return self.lose().unwrap_or_default();
        }
        let texts = if node.is_null() {
            vec![node.span.holding(node.text().unwrap_or("").to_owned())]
        } else {
            self.split(node)
        };
        texts
            .into_iter()
            .filter_map(|text| self.entry(&text))
            .collect()
    }

    /// Like [`Self::entries`], for a list that nothing can be taken out of.
    pub fn plain_entries(&mut self, node: &Node) -> Entries {
        let (negated, plain): (Entries, Entries) = self
            .entries(node)
            .into_iter()
            .partition(|entry| entry.negated);
        for entry in negated {
            let finding = ReadError::BadPath.at(
                entry.span,
                format!("`{}` cannot hold a `!` entry", self.key),
            );
            self.refuse::<()>(finding.help("list narrower paths instead"));
        }
        plain
    }

    fn entry(&mut self, text: &Text) -> Option<Spanned<PathEntry>> {
        self.entries += 1;
        if self.entries > limits::PATH_ENTRIES {
            self.exceed(text.span, limits::PATH_ENTRIES, "path entries");
        }
        if self.is_over_limit {
            return None;
        }
        let parsed = PathEntry::parse(text);
        // A refused entry may have been expanded as far as its limit first.
        let refused = if text.contains('{') {
            limits::ENTRY_ALTERNATIVES / 10
        } else {
            1
        };
        self.alternatives += parsed.as_ref().map_or(refused, |entry| entry.globs.len());
        self.alternative_bytes += parsed
            .iter()
            .flat_map(|entry| &entry.globs)
            .map(|glob| glob.text().len())
            .sum::<usize>();
        if self.alternatives > limits::PLAN_ALTERNATIVES {
            self.exceed(
                text.span,
                limits::PLAN_ALTERNATIVES,
                "paths once its braces are written out",
            );
        } else if self.alternative_bytes > limits::PLAN_ALTERNATIVE_BYTES {
            self.exceed(
                text.span,
                limits::PLAN_ALTERNATIVE_BYTES,
                "bytes of paths once its braces are written out",
            );
        }
        parsed
            .map(|entry| text.span.holding(entry))
            .map_or_else(|bad| self.bad_entry(text, bad), Some)
    }

    fn bad_entry<T>(&mut self, text: &Text, bad: BadEntry) -> Option<T> {
        self.losses.carve_outs += usize::from(text.starts_with('!'));
        let fault = if bad.over_limit {
            ReadError::Limit
        } else {
            ReadError::BadPath
        };
        let subject = if text.is_empty() {
            "this entry".to_owned()
        } else {
            backticked(&text.value)
        };
        let finding = Finding {
            help: bad.help,
            ..fault.at(text.span, format!("{subject} {}", bad.problem))
        };
        self.refuse(match bad.corrected {
            Some(corrected) => finding.unsafe_fix(corrected),
            None => finding,
        })
    }

    pub fn metadata(&mut self, node: &Node) -> Option<Box<Map<String, serde_json::Value>>> {
        match self.json(node) {
            serde_json::Value::Object(object) => Some(Box::new(object)),
            _ => self.mismatch(node, "`metadata` is a mapping", None),
        }
    }

    fn json(&mut self, node: &Node) -> serde_json::Value {
        match &node.value {
            _ if node.is_null() => serde_json::Value::Null,
            // Only what JSON writes back the same is a number, so `01` and `1.10` stay as typed.
            Value::Text { text, plain } => serde_json::from_str(text)
                .ok()
                .filter(|value: &serde_json::Value| {
                    *plain && (value.is_boolean() || value.is_number())
                })
                .filter(|value| serde_json::to_string(value).is_ok_and(|written| written == **text))
                .unwrap_or_else(|| (**text).into()),
            Value::List(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Map(pairs) => {
                let (mut object, mut written) = (Map::new(), rustc_hash::FxHashMap::default());
                for pair in pairs.iter() {
                    let Some(key) = self.text(&pair.key) else {
                        continue;
                    };
                    if written
                        .insert((key.value.clone(), pair.mapping), key.span)
                        .is_some_and(|first| first != key.span)
                    {
                        self.report(
                            ReadError::Shape
                                .at(
                                    key.span,
                                    format!("{} is given twice", backticked(&key.value)),
                                )
                                .help("remove one"),
                        );
                    }
                    let value = self.json(&pair.value);
                    object.entry(key.value).or_insert(value);
                }
                object.into()
            }
            Value::Empty | Value::Broken | Value::Unquoted(_) => serde_json::Value::Null,
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
