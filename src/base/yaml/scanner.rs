//! Splits a text that need not be valid YAML into tokens, as its writer probably meant them.
//!
//! The parser stops at the first error. This scanner never fails, and follows just enough YAML to
//! tell where keys and values are. It serves error messages, fixes and the editor.

use rustc_hash::FxHashSet;

use crate::base::source::Span;

/// No glob is longer, so the search for a closing bracket stops here.
const LONGEST_GROUP: usize = 1024;

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// The token's text, without quotes and without the colon of a key.
    pub span: Span,
    /// Where the token starts on its line, in bytes, with its opening quote.
    pub column: usize,
    pub context: Context,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Key,
    /// The first line of a value without quotes.
    Plain,
    Quoted,
    Alias,
    /// The `-` before an item of a block list.
    Dash,
    OpenBracket,
    CloseBracket,
    Comma,
}

/// What comes before a token.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// No key on its line.
    Block,
    /// A key of a block mapping on its line.
    AfterKey,
    /// A `[` or `{` that is still open.
    Flow,
}

/// Whether the writer is done with a text.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    #[default]
    Saved,
    /// A quote or a bracket may not be closed yet, and must not swallow the lines below.
    BeingTyped,
}

#[derive(Default)]
pub struct Scanner<'a> {
    text: &'a str,
    stage: Stage,
    at: usize,
    line_start: usize,
    /// The column of the last block key or dash. Lines indented further continue its value.
    parent_column: Option<usize>,
    is_after_key: bool,
    flow_depth: usize,
    anchors: FxHashSet<&'a str>,
}

/// The `*name` that comes next after an offset, past any colon, white space and comments.
pub fn alias_after(text: &str, offset: usize) -> Option<Span> {
    let mut scanner = Scanner::new(text, Stage::Saved);
    scanner.at = offset;

    let start = scanner.next()?.span.start();
    let is_alias = text[start..].starts_with('*');
    is_alias.then(|| Span::new(start..scanner.word_end(start)))
}

impl Iterator for Scanner<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        while let Some(byte) = self.byte(self.at) {
            if let Some(token) = self.step(byte) {
                return Some(token);
            }
        }

        None
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, stage: Stage) -> Self {
        Self {
            text,
            stage,
            ..Self::default()
        }
    }

    /// Moves past whatever starts with `byte`. White space, comments and the like are no token.
    fn step(&mut self, byte: u8) -> Option<Token> {
        let start = self.at;
        let rest = &self.text[start..];
        let starts_line = start == self.line_start;

        match byte {
            b'\n' | b'\r' => self.start_line(),
            b' ' | b'\t' | b':' => self.at += 1,
            b'#' => self.at = self.line_end(start),
            b'%' if starts_line => self.at = self.line_end(start),
            b'-' if starts_line && rest.starts_with("---") => self.at += "---".len(),
            b'!' if rest.starts_with("!!") => self.at = self.word_end(start),
            b'|' | b'>' if self.flow_depth == 0 => self.skip_continuation(),
            b'&' => {
                self.at = self.word_end(start);
                self.anchors.insert(&self.text[start + 1..self.at]);
            }
            _ => return Some(self.token(byte)),
        }

        None
    }

    fn token(&mut self, byte: u8) -> Token {
        let start = self.at;
        let column = start - self.line_start;
        let context = self.context();

        let (kind, span) = match byte {
            b',' => (Kind::Comma, self.take_until(start + 1)),
            b'-' if self.is_blank(start + 1) => (Kind::Dash, self.take_until(start + 1)),
            b'[' | b'{' if !self.opens_text(start) => {
                (Kind::OpenBracket, self.take_until(start + 1))
            }
            b']' | b'}' => (Kind::CloseBracket, self.take_until(start + 1)),
            b'*' if self.is_alias(start) => (Kind::Alias, self.take_until(self.word_end(start))),
            b'"' | b'\'' => self.quoted(byte),
            _ => self.plain(context),
        };

        match kind {
            Kind::OpenBracket => self.flow_depth += 1,
            Kind::CloseBracket => self.flow_depth = self.flow_depth.saturating_sub(1),
            Kind::Dash => self.parent_column = Some(column),
            Kind::Key if context != Context::Flow => {
                self.parent_column = Some(column);
                self.is_after_key = true;
            }
            Kind::Plain if context != Context::Flow && self.stage == Stage::Saved => {
                self.skip_continuation();
            }
            _ => {}
        }

        Token {
            kind,
            span,
            column,
            context,
        }
    }

    fn context(&self) -> Context {
        if self.flow_depth > 0 {
            Context::Flow
        } else if self.is_after_key {
            Context::AfterKey
        } else {
            Context::Block
        }
    }

    fn take_until(&mut self, end: usize) -> Span {
        let span = Span::new(self.at..end);
        self.at = end;
        span
    }

    /// Reads a key or a value without quotes. Brackets that open inside it are part of it.
    fn plain(&mut self, context: Context) -> (Kind, Span) {
        let start = self.at;
        let mut kind = Kind::Plain;
        let mut depth = 0_usize;

        while !self.ends_value(self.at) {
            match self.text.as_bytes()[self.at] {
                b':' if depth == 0
                    && context != Context::AfterKey
                    && self.is_blank(self.at + 1) =>
                {
                    kind = Kind::Key;
                    break;
                }
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth > 0 => depth -= 1,
                b']' | b'}' | b',' if depth == 0 && context == Context::Flow => break,
                _ => {}
            }
            self.at += 1;
        }

        let word = self.text[start..self.at].trim_end_matches([' ', '\t']);
        (kind, Span::new(start..start + word.len()))
    }

    /// Reads a key or a value in quotes.
    fn quoted(&mut self, quote: u8) -> (Kind, Span) {
        let start = self.at + 1;
        let mut end = start;
        let mut is_escaped = false;

        while let Some(byte) = self.byte(end) {
            let is_left_open = self.stage == Stage::BeingTyped && matches!(byte, b'\n' | b'\r');
            if is_left_open || (byte == quote && !is_escaped) {
                break;
            }
            is_escaped = quote == b'"' && byte == b'\\' && !is_escaped;
            end += 1;
        }
        self.at = end + usize::from(self.byte(end) == Some(quote));

        let kind = match self.byte(self.at) {
            Some(b':') => Kind::Key,
            _ => Kind::Quoted,
        };
        (kind, Span::new(start..end))
    }

    fn start_line(&mut self) {
        self.at += 1;
        self.line_start = self.at;
        self.is_after_key = false;

        if self.stage == Stage::BeingTyped && self.resumes_block() {
            self.flow_depth = 0;
        }
    }

    /// Whether the line that starts here belongs to the block around any open brackets.
    fn resumes_block(&self) -> bool {
        let line = &self.text[self.at..];
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();

        let is_outdented = self.parent_column.is_some_and(|column| indent <= column);
        content.starts_with("- ")
            || (is_outdented && !content.starts_with([']', '}', '#', '\n', '\r']))
    }

    /// Skips the rest of a block value: this line, and the blank or further indented lines below.
    fn skip_continuation(&mut self) {
        let parent_column = self.parent_column.unwrap_or(0);
        self.at = self.line_end(self.at);

        while self.at < self.text.len() {
            let end = self.line_end(self.at + 1);
            let indent = self.text[self.at + 1..end].find(|c| c != ' ');
            if indent.is_some_and(|indent| indent <= parent_column) {
                return;
            }
            self.at = end;
        }
    }

    /// Whether a `*` starts a known anchor, or a name that is more likely a misspelt anchor than a glob.
    fn is_alias(&self, start: usize) -> bool {
        let end = self.word_end(start);
        let name = &self.text[start + 1..end];

        let is_name = name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c));
        let goes_on = matches!(self.byte(end), Some(b'[' | b'{'));
        self.anchors.contains(name) || (is_name && !goes_on)
    }

    /// Whether text goes on after the bracket that closes this one, as in `{a,b}/**` or `[WIP] Add login`.
    fn opens_text(&self, start: usize) -> bool {
        let Some(close) = self.closing_bracket(start) else {
            return false;
        };

        let next = self.find_byte(close + 1, |byte| byte != b' ');
        !self.ends_value(next) && !matches!(self.byte(next), Some(b',' | b']' | b'}' | b':'))
    }

    /// The bracket that closes this one on the same line, if no quote comes first.
    fn closing_bracket(&self, start: usize) -> Option<usize> {
        let mut depth = 0;

        for at in start..start + LONGEST_GROUP {
            match self.byte(at)? {
                _ if self.ends_value(at) => break,
                b'"' | b'\'' => break,
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth > 1 => depth -= 1,
                b']' | b'}' => return Some(at),
                _ => {}
            }
        }

        None
    }

    /// Whether the text or a line ends here, or a comment starts.
    fn ends_value(&self, at: usize) -> bool {
        match self.byte(at) {
            None | Some(b'\n' | b'\r') => true,
            Some(b'#') => at > 0 && self.is_blank(at - 1),
            Some(_) => false,
        }
    }

    fn is_blank(&self, at: usize) -> bool {
        self.byte(at).is_none_or(|byte| byte.is_ascii_whitespace())
    }

    /// The end of the anchor, alias or tag that starts here.
    fn word_end(&self, start: usize) -> usize {
        self.find_byte(start + 1, |byte| {
            byte.is_ascii_whitespace() || b",[]{}".contains(&byte)
        })
    }

    fn line_end(&self, start: usize) -> usize {
        self.find_byte(start, |byte| matches!(byte, b'\n' | b'\r'))
    }

    /// The first wanted byte from `start` on, or else the end of the text.
    fn find_byte(&self, start: usize, is_wanted: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        (start..bytes.len())
            .find(|&at| is_wanted(bytes[at]))
            .unwrap_or(bytes.len())
    }

    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }
}
