//! Reads single values, as people type them. A method that returns nothing has reported why.

use std::time::Duration;

use strum::VariantArray;

use super::Text;
use super::reader::Reader;
use super::runtimes::RuntimeId;
use crate::base::finding::ReadError;
use crate::base::source::{Origin, Span, Spanned};
use crate::base::text::{backticked, backticked_list, nearest, same_name};
use crate::base::yaml::{Node, Value};
use crate::paths::split_list;

/// Ten years. Sums of durations then cannot overflow.
const LONGEST_DURATION: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

impl Reader {
    /// Text without the white space around it.
    pub fn text(&mut self, node: &Node) -> Option<Text> {
        if let (Some(key), Value::Text { plain: true, .. }) = (self.key, &node.value)
            && (key.holds_prose() || key.holds_a_command())
        {
            self.unquoted.push((key, node.span));
        }

        if let Some(text) = node.text() {
            return Some(node.span.holding(text.trim().to_owned()));
        }

        let expectation = format!("`{}` takes text", self.key_name());
        let help = "if it is text with `: `, braces or brackets in it, put it in quotes";
        self.mismatch(node, &expectation, Some(help.to_owned()))
    }

    /// Text whose place is not needed. Empty text is the same as none.
    pub fn string(&mut self, node: &Node) -> Option<String> {
        let text = self.text(node)?.value;
        (!text.is_empty()).then_some(text)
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
        let expected = "a duration with its unit, above 0 and up to ten years, such as `20m`";
        self.parse(node, expected, usable_duration)
    }

    /// One variant of an enum, by its name.
    pub fn choice<T: Copy + VariantArray + Into<&'static str>>(
        &mut self,
        node: &Node,
    ) -> Option<Spanned<T>> {
        let typed = self.text(node)?;
        for &variant in T::VARIANTS {
            if same_name(variant.into(), &typed) {
                return Some(node.span.holding(variant));
            }
        }

        let names: Vec<&str> = T::VARIANTS.iter().map(|&variant| variant.into()).collect();
        let meant = nearest(&typed, names.iter().copied());
        let message = format!(
            "{} is not a value of `{}`",
            backticked(&typed.value),
            self.key_name()
        );
        let finding = ReadError::Shape
            .at(node.span, message)
            .suggest(meant, || format!("write {}", backticked_list(&names, "or")));
        self.refuse(finding)
    }

    /// Like [`Self::choice`], for a value whose place is not needed.
    pub fn bare_choice<T: Copy + VariantArray + Into<&'static str>>(
        &mut self,
        node: &Node,
    ) -> Option<T> {
        self.choice(node).map(|choice| choice.value)
    }

    pub fn runtime(&mut self, node: &Node) -> Option<Spanned<RuntimeId>> {
        let typed = self.text(node)?;
        if let Some(runtime) = RuntimeId::find(&typed) {
            return Some(node.span.holding(runtime));
        }

        let message = format!("there is no runtime {}", backticked(&typed.value));
        let finding = ReadError::Shape
            .at(node.span, message)
            .suggest(RuntimeId::nearest(&typed), || {
                format!("write {}", RuntimeId::choices())
            });
        self.refuse(finding)
    }

    /// Names, several of which may share one comma-separated string.
    pub fn names(&mut self, node: &Node) -> Vec<Text> {
        if node.is_null() {
            return Vec::new();
        }

        let mut names = self.split(node);
        names.retain(|name| !name.is_empty());
        names
    }

    /// The items of a comma-separated string, each with the nearest place that can be known.
    pub fn split(&mut self, node: &Node) -> Vec<Text> {
        let Value::Text { text, plain } = &node.value else {
            return self.text(node).into_iter().collect();
        };
        let items = split_list(text);

        // An offset in the text is one in the file only if no escape or folded line lies between.
        let quote_length = usize::from(!plain);
        let is_verbatim = node.span.range().len() == text.len() + 2 * quote_length;

        let mut texts = Vec::with_capacity(items.len());
        for &(offset, item) in &items {
            let start = node.span.start() + quote_length + offset;
            let span = if items.len() == 1 {
                node.span
            } else if is_verbatim {
                Span::new(start..start + item.len()).with_origin(Origin::Nearby)
            } else {
                node.span.with_origin(Origin::Nearby)
            };
            texts.push(span.holding(item.to_owned()));
        }
        texts
    }

    /// Converts a node's text with `parse`, or reports that the key takes `expected`.
    fn parse<T>(
        &mut self,
        node: &Node,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        if let Some(value) = node.text().map(str::trim).and_then(parse) {
            return Some(value);
        }

        let expectation = format!("`{}` takes {expected}", self.key_name());
        self.mismatch(node, &expectation, None)
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn usable_duration(text: &str) -> Option<Duration> {
    // humantime reads `M` as months, which nobody means.
    let duration = humantime::parse_duration(&text.to_ascii_lowercase()).ok()?;
    (!duration.is_zero() && duration <= LONGEST_DURATION).then_some(duration)
}
