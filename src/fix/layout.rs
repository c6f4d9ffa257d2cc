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
        let span = self.trimmed(node.span);
        let keeps_lines = self.written(span).lines().count() == node.text()?.trim().lines().count();
        let can_hold = |c: char| !c.is_control() || (c == '\n' && keeps_lines);

        let line_break = format!("{}{}", self.line_end(), self.indent(span.start()));
        text.chars()
            .all(can_hold)
            .then(|| (span, text.replace('\n', &line_break)))
    }

    /// Adds items to a list, or to the single value or comma-separated string that stands for one.
    pub fn append(self, list: &Node, added: &[String]) -> Option<Vec<Edit>> {
        let Value::List(items) = &list.value else {
            return self.append_to_text(list, added).map(|edit| vec![edit]);
        };

        // An alias has the span of its anchor, so it does not tell where the list's own lines are.
        let start = list.span.start();
        let own_items = items.iter().filter(|item| item.span.start() > start);
        let last = own_items.max_by_key(|item| item.span);

        let model = last.map_or("", |item| self.written(item.span));
        let added: Vec<String> = added
            .iter()
            .map(|text| yaml::scalar_like(model, text))
            .collect();

        let edit = match last {
            _ if !self.is_flow(list) => self.append_to_block_list(start, last, &added),
            Some(last) => self.after_flow_item(last.span, &added),
            None => insert(start + 1, format!("{}, ", added.join(", "))),
        };
        Some(vec![edit])
    }

    /// Adds lines below the `last` item if its end is plain to see, and else above the first dash.
    fn append_to_block_list(
        self,
        first_dash: usize,
        last: Option<&Node>,
        added: &[String],
    ) -> Edit {
        let line_end = self.line_end();
        let indent = self.indent(first_dash);
        let lines: Vec<String> = added
            .iter()
            .map(|item| format!("{indent}- {item}"))
            .collect();
        let lines = lines.join(line_end);

        match last {
            Some(last) if !self.is_block_scalar(last) => {
                let line = self.0.line_around(last.span.range().end);
                insert(line.end, format!("{line_end}{lines}"))
            }
            _ => {
                let line = self.0.line_around(first_dash);
                insert(line.start, format!("{lines}{line_end}"))
            }
        }
    }

    /// A comma-separated string grows, and a single value becomes a list.
    fn append_to_text(self, node: &Node, added: &[String]) -> Option<Edit> {
        let text = node.text()?;
        let written = self.written(node.span);
        let items: Vec<&str> = split_list(text).into_iter().map(|(_, item)| item).collect();

        let comma = if text.trim_end().ends_with(',') {
            ""
        } else {
            ","
        };
        let more = format!("{comma} {}", added.join(", "));

        // A bracket that is left open would take in all that follows it.
        let grown = format!("{}{more}", text.trim_end());
        if split_list(&grown).len() != items.len() + added.len() {
            return None;
        }

        let can_stay_plain = !written.starts_with(['"', '\'']) && !more.contains([':', '#']);
        if self.is_block_scalar(node) || (items.len() > 1 && can_stay_plain) {
            return Some(insert(self.trimmed(node.span).range().end, more));
        }
        if items.len() > 1 {
            return self.replace_value(node, &grown);
        }

        let items = items.into_iter().chain(added.iter().map(String::as_str));
        let items: Vec<String> = items.map(|item| yaml::scalar_like(written, item)).collect();
        Some((node.span, format!("[{}]", items.join(", "))))
    }

    /// Gives a key a value of one line: in place of its alias or empty list, or as a new pair.
    pub fn set(self, mapping: &Node, key: &str, value: &str) -> Option<Vec<Edit>> {
        let Some(pair) = mapping
            .field(key)
            .filter(|pair| pair.mapping == mapping.span.start())
        else {
            return self.add_pair(mapping, &format!("{}: {value}", self.word_in(mapping, key)));
        };

        let edit = match pair.value.value {
            _ if let Some(alias) = self.alias(pair) => (alias, value.to_owned()),
            Value::Empty => insert(self.after_colon(pair)?, format!(" {value}")),
            _ if pair.value.items().is_empty() => (pair.value.span, value.to_owned()),
            _ => return None,
        };
        Some(vec![edit])
    }

    /// Like [`Self::set`], with a line for each item where the mapping has a line for each key.
    pub fn set_list(self, mapping: &Node, key: &str, items: &[String]) -> Option<Vec<Edit>> {
        if self.is_flow(mapping) || mapping.field(key).is_some() {
            return self.set(mapping, key, &format!("[{}]", items.join(", ")));
        }

        let last = self.last_simple_pair(mapping)?;
        let indent = self.indent(last.key.span.start());
        let line_end = self.line_end();
        let lines: String = items
            .iter()
            .map(|item| format!("{line_end}{indent}  - {item}"))
            .collect();
        self.add_pair(mapping, &format!("{key}:{lines}"))
    }

    /// A key or a name, in quotes if the mapping's keys are.
    pub fn word_in(self, mapping: &Node, word: &str) -> String {
        let first_key = mapping
            .pairs()
            .first()
            .map(|pair| self.written(pair.key.span));
        yaml::scalar_like(first_key.unwrap_or(""), word)
    }

    /// The `*name` that a pair has as its value.
    pub fn alias(self, pair: &Pair) -> Option<Span> {
        // An aliased value has the span of its anchor, which is written earlier.
        if pair.value.span.start() >= pair.key.span.start() {
            return None;
        }

        yaml::alias_after(self.0.text(), self.after_colon(pair)?)
    }

    /// Adds a `key: value` to a mapping.
    fn add_pair(self, mapping: &Node, pair: &str) -> Option<Vec<Edit>> {
        let last = self.last_simple_pair(mapping)?;
        let last = Span::new(last.key.span.start()..last.value.span.range().end);
        if self.is_flow(mapping) {
            return Some(vec![self.after_flow_item(last, &[pair.to_owned()])]);
        }

        let line = self.0.line_around(last.range().end);
        let indent = self.indent(last.start());
        Some(vec![insert(
            line.end,
            format!("{}{indent}{pair}", self.line_end()),
        )])
    }

    /// The last pair of a mapping's own whose end is plain to see.
    fn last_simple_pair(self, mapping: &Node) -> Option<&Pair> {
        let start = mapping.span.start();

        mapping.pairs().iter().rfind(|pair| {
            let is_own = pair.mapping == start;
            let has_no_alias = pair.key.span.start() >= start && pair.value.span > pair.key.span;
            is_own && has_no_alias && self.has_visible_end(&pair.value)
        })
    }

    fn has_visible_end(self, value: &Node) -> bool {
        self.is_flow(value) || (value.text().is_some() && !self.is_block_scalar(value))
    }

    /// Adds items inside `[…]` or `{…}`: on lines of their own if the item that they follow has one.
    fn after_flow_item(self, item: Span, added: &[String]) -> Edit {
        let text = self.0.text();
        let end = item.range().end;
        let line_rest = Span::new(end..self.0.line_around(end).end);

        let before = &text[self.0.line_around(item.start()).start..item.start()];
        let after = self.written(line_rest);
        let after_comma = after.trim_start().strip_prefix(',');
        let next = after_comma.unwrap_or(after).trim_start();

        let has_own_line = before.trim().is_empty() && (next.is_empty() || next.starts_with('#'));
        if !has_own_line {
            return insert(end, format!(", {}", added.join(", ")));
        }

        // The last item ends in a comma only if it did before.
        let line_start = format!("{}{}", self.line_end(), self.indent(item.start()));
        let lines = added.join(&format!(",{line_start}"));
        match after_comma {
            Some(_) => (line_rest, format!("{after}{line_start}{lines},")),
            None => (line_rest, format!(",{after}{line_start}{lines}")),
        }
    }

    /// The offset just after a pair's colon.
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

    /// The line end that the plan uses.
    fn line_end(self) -> &'static str {
        let rest = &self.0.text()[self.0.line_around(0).end..];
        ["\r\n", "\r"]
            .into_iter()
            .find(|end| rest.starts_with(end))
            .unwrap_or("\n")
    }

    /// Whether the node is written as `[…]` or `{…}`.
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

    /// A span without the white space at its ends.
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
