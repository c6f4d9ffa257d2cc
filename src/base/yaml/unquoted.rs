//! Finds the values that their writer meant as text and YAML reads as something else.
//!
//! It runs only on a file that has already failed to parse, and follows just enough YAML to tell where values start.

use rustc_hash::FxHashSet;

use crate::base::source::Span;

/// No glob is longer, so the search for a closing bracket stops here.
const LONGEST_GROUP: usize = 1024;

/// The values that need quotes, in order.
pub fn find(text: &str) -> Vec<Span> {
    let mut scanner = Scanner {
        text,
        bytes: text.as_bytes(),
        ..Scanner::default()
    };
    while scanner.at < text.len() {
        scanner.token();
    }
    scanner.found
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    line_start: usize,
    /// The column of the last key or dash. Lines indented further continue its value.
    parent_column: usize,
    after_key: bool,
    flow_depth: usize,
    anchors: FxHashSet<&'a str>,
    found: Vec<Span>,
}

impl Scanner<'_> {
    fn token(&mut self) {
        let start = self.at;
        match self.bytes[start] {
            b'\n' | b'\r' => {
                self.at += 1;
                (self.line_start, self.after_key) = (self.at, false);
            }
            b' ' | b'\t' | b',' | b':' => self.at += 1,
            b'#' => self.at = self.line_end(start),
            b'%' if start == self.line_start => self.at = self.line_end(start),
            b'-' if self.is_blank(start + 1) => {
                (self.parent_column, self.at) = (start - self.line_start, start + 1)
            }
            b'-' if start == self.line_start && self.text[start..].starts_with("---") => {
                self.at += 3
            }
            quote @ (b'"' | b'\'') => self.quoted(quote),
            b'|' | b'>' if self.flow_depth == 0 => self.skip_continuation(),
            b'&' => {
                self.at = self.word_end(start);
                self.anchors.insert(&self.text[start + 1..self.at]);
            }
            b'*' if self.is_alias(start) => self.at = self.word_end(start),
            b'!' if self.text[start..].starts_with("!!") => self.at = self.word_end(start),
            b'[' | b'{' if !self.opens_text(start) => {
                (self.flow_depth, self.at) = (self.flow_depth + 1, start + 1)
            }
            b']' | b'}' => {
                (self.flow_depth, self.at) = (self.flow_depth.saturating_sub(1), start + 1)
            }
            _ => self.plain(),
        }
    }

    fn plain(&mut self) {
        let (start, in_flow) = (self.at, self.flow_depth > 0);
        let (mut end, mut depth) = (start, 0_usize);
        while !self.ends_value(end) {
            match self.bytes[end] {
                b':' if self.is_blank(end + 1) && (!self.after_key || in_flow) && depth == 0 => {
                    self.at = end + 1;
                    return self.key(start);
                }
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth > 0 => depth -= 1,
                b']' | b'}' | b',' if in_flow && depth == 0 => break,
                _ => {}
            }
            end += 1;
        }
        let value = self.text[start..end].trim_end_matches([' ', '\t']);
        let misread = if in_flow {
            value.contains(['[', '{'])
        } else {
            value.contains(": ") || value.ends_with(':')
        };
        if misread || value.starts_with(['*', '!', '[', '{', '@', '`', '%']) {
            self.found.push(Span::new(start..start + value.len()));
        }
        self.at = end.max(start + 1);
        if !in_flow {
            self.skip_continuation();
        }
    }

    fn key(&mut self, start: usize) {
        if self.flow_depth == 0 {
            (self.parent_column, self.after_key) = (start.saturating_sub(self.line_start), true);
        }
    }

    fn quoted(&mut self, quote: u8) {
        let start = self.at;
        self.at += 1;
        while self.at < self.bytes.len() && self.bytes[self.at] != quote {
            self.at += if quote == b'"' && self.bytes[self.at] == b'\\' {
                2
            } else {
                1
            };
        }
        self.at += 1;
        if self.bytes.get(self.at) == Some(&b':') {
            self.key(start);
        }
    }

    /// Skips the rest of a block value: this line, and the blank or further indented lines below.
    fn skip_continuation(&mut self) {
        self.at = self.line_end(self.at);
        while self.at < self.bytes.len() {
            let end = self.line_end(self.at + 1);
            let line = &self.bytes[self.at + 1..end];
            if line
                .iter()
                .position(|&byte| byte != b' ')
                .is_some_and(|indent| indent <= self.parent_column)
            {
                return;
            }
            self.at = end;
        }
    }

    /// A known anchor, or a name that is more likely a misspelt anchor than a glob.
    fn is_alias(&self, start: usize) -> bool {
        let end = self.word_end(start);
        let name = &self.text[start + 1..end];
        let is_name = name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c));
        self.anchors.contains(name)
            || (is_name && !matches!(self.bytes.get(end), Some(b'[' | b'{')))
    }

    /// Whether text goes on after the bracket that closes this one, as in `{a,b}/**` or `[WIP] Add login`.
    fn opens_text(&self, start: usize) -> bool {
        let mut depth = 0;
        for at in (start..start + LONGEST_GROUP).take_while(|&at| !self.ends_value(at)) {
            match self.bytes[at] {
                b'"' | b'\'' => return false,
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth > 1 => depth -= 1,
                b']' | b'}' => {
                    let next = (at + 1..)
                        .find(|&next| self.bytes.get(next) != Some(&b' '))
                        .unwrap_or(at);
                    return !self.ends_value(next)
                        && !matches!(self.bytes[next], b',' | b']' | b'}' | b':');
                }
                _ => {}
            }
        }
        false
    }

    fn ends_value(&self, at: usize) -> bool {
        let is_comment = || self.bytes[at] == b'#' && at > 0 && self.is_blank(at - 1);
        matches!(self.bytes.get(at), None | Some(b'\n' | b'\r')) || is_comment()
    }

    fn is_blank(&self, at: usize) -> bool {
        self.bytes.get(at).is_none_or(u8::is_ascii_whitespace)
    }

    fn word_end(&self, start: usize) -> usize {
        self.end_of(start + 1, |byte| {
            byte.is_ascii_whitespace() || b",[]{}".contains(&byte)
        })
    }

    fn line_end(&self, start: usize) -> usize {
        self.end_of(start, |byte| matches!(byte, b'\n' | b'\r'))
    }

    fn end_of(&self, start: usize, ends: impl Fn(u8) -> bool) -> usize {
        (start..self.bytes.len())
            .find(|&at| ends(self.bytes[at]))
            .unwrap_or(self.bytes.len())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_exactly_the_values_that_need_quotes() {
        for (text, expected) in [
            (
                "a:\n  - **/*.ts # note\n  - !src/gen/**\n  - ok/**\n",
                &["**/*.ts", "!src/gen/**"][..],
            ),
            (
                "a:\n- {a,b}/**\n- {name: x}\n- [id]/page.tsx\n",
                &["{a,b}/**", "[id]/page.tsx"],
            ),
            (
                "a: [src/*.{ts,tsx}, ok, app/[id]/**, \"{q}\", *.md]\n",
                &["src/*.{ts,tsx}", "app/[id]/**", "*.md"],
            ),
            ("- {name: x, w: [\n    !a/**,\n    b ]}\n", &["!a/**"]),
            (
                "a: Fix: the bug\nb: [WIP] Add it\nc: @scope/**\n",
                &["Fix: the bug", "[WIP] Add it", "@scope/**"],
            ),
            ("x: &w {a: b}\ny: *w\nz: *typo\n", &[]),
            (
                "a: |\n  - *bold*: text\n\n  !x\nb: one\n  *two*\nc: *.é\r\n",
                &["*.é"],
            ),
        ] {
            let found: Vec<&str> = super::find(text)
                .iter()
                .map(|span| &text[span.range()])
                .collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
