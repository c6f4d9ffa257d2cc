//! The keys and values of a text that need not be YAML yet, each with the keys that it stands under.

use crate::base::limits;
use crate::base::source::Span;

pub struct Word<'a> {
    /// Without its quotes.
    pub text: &'a str,
    pub span: Span,
    pub role: Role,
    pub path: Vec<&'a str>,
    /// Where the mapping that holds it starts.
    pub mapping: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Key,
    Value,
    /// An item of a list, or a key that has no colon yet.
    Bare,
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut scanner = Scanner {
        text,
        ..Scanner::default()
    };
    while scanner.at < text.len()
        && scanner.open.len() <= limits::NESTING
        && scanner.words.len() < limits::NODES
    {
        scanner.token();
    }
    scanner.words
}

/// A mapping or flow list that has not ended.
struct Open<'a> {
    start: usize,
    /// The column of a block mapping's keys. `None` inside brackets.
    column: Option<usize>,
    key: Option<&'a str>,
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    line_start: usize,
    /// Whether a key of a block mapping came earlier on this line.
    after_key: bool,
    open: Vec<Open<'a>>,
    words: Vec<Word<'a>>,
}

impl<'a> Scanner<'a> {
    fn token(&mut self) {
        let (start, in_flow) = (self.at, self.in_flow());
        self.at += 1;
        match self.text.as_bytes()[start] {
            b'\n' | b'\r' => self.start_line(),
            b' ' | b'\t' | b':' => {}
            b'#' => self.at = self.find(start, &['\n', '\r']),
            b'&' => self.at = self.find(start, &[' ', '\n', '\r']),
            b'-' if self.is_blank(start + 1) && !self.after_key => {
                self.close_from(start - self.line_start + 1)
            }
            b'|' | b'>' if !in_flow => self.skip_block_scalar(),
            b'[' | b'{' => self.open.push(Open {
                start,
                column: None,
                key: None,
            }),
            b']' | b'}' => drop(self.open.pop_if(|open| open.column.is_none())),
            b',' => self
                .open
                .last_mut()
                .filter(|_| in_flow)
                .into_iter()
                .for_each(|open| open.key = None),
            quote @ (b'"' | b'\'') => {
                let end = self.find(start + 1, &[quote.into(), '\n', '\r']);
                self.at = end + usize::from(self.text.as_bytes().get(end) == Some(&quote));
                self.word(
                    start,
                    Span::new(start + 1..end),
                    self.text[self.at..].starts_with(':'),
                );
            }
            _ => {
                let ends = |(at, c): &(usize, char)| match c {
                    ':' => self.is_blank(start + at + 1),
                    '#' => self.is_blank(start + at - 1),
                    ']' | '}' => in_flow,
                    _ => matches!(c, ',' | '\n' | '\r'),
                };
                let length = self.text[start..]
                    .char_indices()
                    .find(ends)
                    .map_or(self.text.len() - start, |(at, _)| at);
                self.at = start + length;
                let span = Span::new(start..start + self.text[start..self.at].trim_end().len());
                self.word(start, span, self.text[self.at..].starts_with(':'));
            }
        }
    }

    fn word(&mut self, start: usize, span: Span, has_colon: bool) {
        let is_value = if self.in_flow() {
            self.open.last().is_some_and(|open| open.key.is_some())
        } else {
            self.after_key
        };
        if !is_value && !self.in_flow() {
            let column = start - self.line_start;
            self.close_from(column + 1);
            match self.open.last_mut() {
                Some(open) if open.column == Some(column) => open.key = None,
                _ => self.open.push(Open {
                    start,
                    column: Some(column),
                    key: None,
                }),
            }
            self.after_key = has_colon;
        }
        let (text, path) = (
            &self.text[span.range()],
            self.open.iter().filter_map(|open| open.key).collect(),
        );
        let role = match (is_value, has_colon) {
            (true, _) => Role::Value,
            (false, true) => Role::Key,
            (false, false) => Role::Bare,
        };
        self.words.push(Word {
            text,
            span,
            role,
            path,
            mapping: self.open.last().map_or(0, |open| open.start),
        });
        if let Some(open) = self.open.last_mut().filter(|_| role == Role::Key) {
            open.key = Some(text);
        }
    }

    fn start_line(&mut self) {
        (self.line_start, self.after_key) = (self.at, false);
        let rest = self.text[self.at..].trim_start_matches(' ');
        let is_outside = self
            .block_column()
            .is_some_and(|column| self.text.len() - rest.len() - self.at <= column);
        // A bracket that is not closed yet ends where the block around it goes on.
        if rest.starts_with("- ") || (is_outside && !rest.starts_with([']', '}', '#', '\n', '\r']))
        {
            while self.open.pop_if(|open| open.column.is_none()).is_some() {}
        }
    }

    fn skip_block_scalar(&mut self) {
        self.at = self.find(self.at, &['\n', '\r']);
        while self.at < self.text.len() {
            let end = self.find(self.at + 1, &['\n', '\r']);
            if self.text[self.at + 1..end]
                .find(|c| c != ' ')
                .is_some_and(|indent| Some(indent) <= self.block_column())
            {
                return;
            }
            self.at = end;
        }
    }

    /// Ends the block mappings whose keys are at a column or further in.
    fn close_from(&mut self, column: usize) {
        while self
            .open
            .pop_if(|open| open.column >= Some(column))
            .is_some()
        {}
    }

    fn block_column(&self) -> Option<usize> {
        self.open.iter().rev().find_map(|open| open.column)
    }

    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|open| open.column.is_none())
    }

    fn is_blank(&self, at: usize) -> bool {
        self.text
            .as_bytes()
            .get(at)
            .is_none_or(u8::is_ascii_whitespace)
    }

    fn find(&self, from: usize, ends: &[char]) -> usize {
        self.text[from..]
            .find(ends)
            .map_or(self.text.len(), |at| from + at)
    }
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn any_text_has_an_outline(text in r#"[a: \n\r\t\-\[\]{},"'#&|>é😀]{0,60}"#) {
            for word in super::words(&text) {
                assert_eq!(word.text, &text[word.span.range()]);
            }
        }
    }
}
