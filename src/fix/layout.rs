//! Edits that follow the way in which a plan is laid out: block or flow, its quotes, indentation and line ends.

use crate::base::finding::Edit;
use crate::base::source::{Source, Span};
use crate::base::yaml::{self, Node, Pair, Value};
use crate::paths::split_list;

#[derive(Clone, Copy)]
pub struct Layout<'a>(pub &'a Source);

impl<'a> Layout<'a> {
    /// Writes another text in place of a key or value.
    pub fn replace_value(self, node: &Node, text: &str) -> Option<Edit> {
        if !self.is_block_scalar(node) {
            return Some((node.span, yaml::scalar_like(self.written(node.span), text)));
        }
        // Below `|` or `>`, quotes would be part of the text.
        (!text.contains(char::is_control)).then(|| (self.trimmed(node.span), text.to_owned()))
    }

    /// Adds items to a list, or to the single value or comma-separated string that stands for one.
    pub fn append(self, list: &Node, added: &[String]) -> Option<Vec<Edit>> {
        let Value::List(items) = &list.value else {
            return self.append_to_text(list, added).map(|edit| vec![edit]);
        };
        let start = list.span.start();
        // An alias has the span of its anchor, so it does not tell where the list's own lines are.
        let last = items
            .iter()
            .filter(|item| item.span.start() > start)
            .max_by_key(|item| item.span);
        let model = last.map_or("", |item| self.written(item.span));
        let added: Vec<String> = added
            .iter()
            .map(|text| yaml::scalar_like(model, text))
            .collect();
        if self.is_flow(list) {
            return Some(match last {
                Some(last) => {
                    self.after_flow_item(last.span.start(), last.span.range().end, &added)
                }
                None => vec![insert(start + 1, format!("{}, ", added.join(", ")))],
            });
        }
        let (line_end, indent) = (self.line_end(), self.indent(start));
        Some(vec![
            match last.filter(|last| !self.is_block_scalar(last)) {
                Some(last) => {
                    let lines = added
                        .iter()
                        .map(|item| format!("{line_end}{indent}- {item}"));
                    insert(
                        self.0.line_around(last.span.range().end).end,
                        lines.collect(),
                    )
                }
                None => {
                    let lines = added
                        .iter()
                        .map(|item| format!("{indent}- {item}{line_end}"));
                    insert(self.0.line_around(start).start, lines.collect())
                }
            },
        ])
    }

    fn append_to_text(self, node: &Node, added: &[String]) -> Option<Edit> {
        let (text, written) = (node.text()?, self.written(node.span));
        let items: Vec<&str> = split_list(text).into_iter().map(|(_, item)| item).collect();
        let more = format!(
            "{} {}",
            if text.trim_end().ends_with(',') {
                ""
            } else {
                ","
            },
            added.join(", ")
        );
        let is_quoted = written.starts_with(['"', '\'']);
        let can_be_plain = !more.contains([':', '#']);
        if self.is_block_scalar(node) || (items.len() > 1 && !is_quoted && can_be_plain) {
            return Some(insert(self.trimmed(node.span).range().end, more));
        }
        if items.len() > 1 {
            return self.replace_value(node, &format!("{}{more}", text.trim_end()));
        }
        let items = items.into_iter().chain(added.iter().map(String::as_str));
        Some((
            node.span,
            format!(
                "[{}]",
                items
                    .map(|item| yaml::scalar_like(written, item))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        ))
    }

    /// Gives a key a value of one line: in place of its alias or empty list, or as a new pair.
    pub fn set(self, mapping: &Node, key: &str, value: &str) -> Option<Vec<Edit>> {
        let Some(pair) = mapping
            .field(key)
            .filter(|pair| pair.mapping == mapping.span.start())
        else {
            return self.add_pair(mapping, &format!("{}: {value}", self.word_in(mapping, key)));
        };
        Some(vec![match pair.value.value {
            _ if let Some(alias) = self.alias(pair) => (alias, value.to_owned()),
            Value::Empty => insert(self.after_colon(pair)?, format!(" {value}")),
            _ if pair.value.items().is_empty() => (pair.value.span, value.to_owned()),
            _ => return None,
        }])
    }

    /// Like [`Self::set`], with a line for each item where the mapping has a line for each key.
    pub fn set_list(self, mapping: &Node, key: &str, items: &[String]) -> Option<Vec<Edit>> {
        if self.is_flow(mapping) || mapping.field(key).is_some() {
            return self.set(mapping, key, &format!("[{}]", items.join(", ")));
        }
        let (line_end, indent) = (
            self.line_end(),
            self.indent(self.last_simple_pair(mapping)?.key.span.start()),
        );
        let lines: String = items
            .iter()
            .map(|item| format!("{line_end}{indent}  - {item}"))
            .collect();
        self.add_pair(mapping, &format!("{key}:{lines}"))
    }

    /// A key or a name, in quotes if the mapping's keys are.
    pub fn word_in(self, mapping: &Node, word: &str) -> String {
        yaml::scalar_like(
            mapping
                .pairs()
                .first()
                .map_or("", |pair| self.written(pair.key.span)),
            word,
        )
    }

    /// The `*name` that a pair has as its value.
    pub fn alias(self, pair: &Pair) -> Option<Span> {
        let text = self.0.text();
        let mut rest = text[self.after_colon(pair)?..].trim_start();
        while rest.starts_with('#') {
            rest = rest[rest.find(['\n', '\r'])?..].trim_start();
        }
        let start = text.len() - rest.len();
        let length = rest
            .find([' ', '\t', '\n', '\r', ',', ']', '}'])
            .unwrap_or(rest.len());
        (rest.starts_with('*') && pair.value.span.start() < pair.key.span.start())
            .then(|| Span::new(start..start + length))
    }

    fn add_pair(self, mapping: &Node, pair: &str) -> Option<Vec<Edit>> {
        let last = self.last_simple_pair(mapping)?;
        let (start, end) = (last.key.span.start(), last.value.span.range().end);
        if self.is_flow(mapping) {
            return Some(self.after_flow_item(start, end, &[pair.to_owned()]));
        }
        Some(vec![insert(
            self.0.line_around(end).end,
            format!("{}{}{pair}", self.line_end(), self.indent(start)),
        )])
    }

    /// The last pair of a mapping's own whose end is plain to see.
    fn last_simple_pair(self, mapping: &Node) -> Option<&Pair> {
        mapping.pairs().iter().rfind(
            |Pair {
                 key,
                 value,
                 mapping: start,
             }| {
                let is_in_place = *start == mapping.span.start()
                    && key.span.start() >= *start
                    && value.span > key.span;
                is_in_place
                    && (self.is_flow(value)
                        || (value.text().is_some() && !self.is_block_scalar(value)))
            },
        )
    }

    /// Adds items inside `[…]` or `{…}`: on lines of their own if the item that they follow has one.
    fn after_flow_item(self, start: usize, end: usize, added: &[String]) -> Vec<Edit> {
        let (text, line) = (self.0.text(), self.0.line_around(end));
        let rest = text[end..line.end].trim_start();
        let after_comma = rest.strip_prefix(',').map(str::trim_start);
        let ends_line = after_comma
            .unwrap_or(rest)
            .chars()
            .next()
            .is_none_or(|next| next == '#');
        if !ends_line
            || !text[self.0.line_around(start).start..start]
                .trim()
                .is_empty()
        {
            return vec![insert(end, format!(", {}", added.join(", ")))];
        }
        let lines: Vec<String> = added
            .iter()
            .map(|item| format!("{}{}{item}", self.line_end(), self.indent(start)))
            .collect();
        let (comma, last_comma) = if after_comma.is_some() {
            ("", ",")
        } else {
            (",", "")
        };
        vec![(
            Span::new(end..line.end),
            format!(
                "{comma}{}{}{last_comma}",
                &text[end..line.end],
                lines.join(",")
            ),
        )]
    }

    fn after_colon(self, pair: &Pair) -> Option<usize> {
        let text = self.0.text();
        text[pair.key.span.range().end..]
            .trim_start()
            .strip_prefix(':')
            .map(|rest| text.len() - rest.len())
    }

    /// White space as wide as what stands before an offset on its line.
    fn indent(self, offset: usize) -> String {
        let before = &self.0.text()[self.0.line_around(offset).start..offset];
        before
            .chars()
            .map(|c| if c == '\t' { c } else { ' ' })
            .collect()
    }

    fn line_end(self) -> &'static str {
        let rest = &self.0.text()[self.0.line_around(0).end..];
        ["\r\n", "\r"]
            .into_iter()
            .find(|end| rest.starts_with(end))
            .unwrap_or("\n")
    }

    fn is_flow(self, node: &Node) -> bool {
        matches!(node.value, Value::List(_) | Value::Map(_))
            && self.written(node.span).starts_with(['[', '{'])
    }

    /// Whether the value stands below `|` or `>`. Its span then holds its lines, and no quotes around them.
    fn is_block_scalar(self, node: &Node) -> bool {
        let Value::Text { text, plain: false } = &node.value else {
            return false;
        };
        let written = self.written(node.span);
        !written.starts_with(['"', '\'']) || written.split_whitespace().eq(text.split_whitespace())
    }

    fn trimmed(self, span: Span) -> Span {
        let written = self.written(span);
        let start = span.range().end - written.trim_start().len();
        Span::new(start..start + written.trim().len())
    }

    fn written(self, span: Span) -> &'a str {
        &self.0.text()[span.range()]
    }
}

fn insert(offset: usize, text: String) -> Edit {
    (Span::new(offset..offset), text)
}
