//! One normalised, brace-free glob.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

use super::automaton::{self, Token};
use super::{Budget, Undecided, split_last};

#[derive(Debug)]
pub struct Glob {
    text: String,
    /// Every path that matches starts with `text[..prefix_end]` and ends with `text[suffix_start..]`.
    prefix_end: usize,
    suffix_start: usize,
    tokens: OnceLock<Vec<Token>>,
    matcher: OnceLock<Option<Box<GlobMatcher>>>,
}

impl Glob {
    pub fn new(text: String) -> Self {
        let (mut prefix_end, mut suffix_start, mut offset) = (text.len(), 0, 0);
        for segment in text.split('/') {
            let route = automaton::route_length(segment);
            let rest = &segment[route..];
            if let (Some(first), Some(last)) =
                (rest.find(['*', '?', '[']), rest.rfind(['*', '?', ']']))
            {
                prefix_end = prefix_end.min(offset + route + first);
                // `**/` may match nothing, slash included.
                suffix_start = text
                    .len()
                    .min(offset + route + last + 1 + usize::from(segment == "**"));
            }
            offset += segment.len() + 1;
        }
        Self {
            text,
            prefix_end,
            suffix_start,
            tokens: OnceLock::new(),
            matcher: OnceLock::new(),
        }
    }

    /// Matches one path, whatever characters it holds.
    pub fn literal(path: &str) -> Self {
        Self::starting(path, "")
    }

    /// Matches the text `start`, whatever characters it holds, and then the glob `rest`, which opens with a wildcard.
    pub fn starting(start: &str, rest: &str) -> Self {
        let tokens: Vec<Token> = start
            .chars()
            .map(Token::Char)
            .chain(automaton::compile(rest))
            .collect();
        let text = format!("{start}{rest}");
        let suffix_start = if rest.is_empty() { 0 } else { text.len() };
        Self {
            text,
            prefix_end: start.len(),
            suffix_start,
            tokens: tokens.into(),
            matcher: None.into(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn prefix(&self) -> &str {
        &self.text[..self.prefix_end]
    }

    pub fn suffix(&self) -> &str {
        &self.text[self.suffix_start..]
    }

    /// The deepest folder that holds every match. The root is empty.
    pub fn folder(&self) -> &str {
        split_last(self.prefix()).0
    }

    pub fn is_literal(&self) -> bool {
        self.prefix_end == self.text.len()
    }

    /// Whether it is `some/folder/**`.
    pub fn is_tree(&self) -> bool {
        &self.text[self.prefix_end..] == "**"
    }

    /// The last segment, unless that has a wildcard.
    pub fn plain_name(&self) -> Option<&str> {
        let name = split_last(&self.text).1;
        (self.suffix().len() >= name.len()).then_some(name)
    }

    /// Everything under the folders that this glob names.
    pub fn below(&self) -> Self {
        Self::new(format!("{}/**", self.text))
    }

    /// A gitignore pattern that matches at least what this does: whatever a reader might take for syntax is a `?`.
    pub fn widened(&self) -> String {
        let piece = |token: &Token| match token {
            Token::Char(c) if c.is_alphanumeric() || !c.is_ascii() || "/._-@".contains(*c) => {
                c.to_string()
            }
            Token::Char(_) | Token::Class { .. } => "?".to_owned(),
            Token::Star => "*".to_owned(),
            Token::Folders => "**/".to_owned(),
            Token::Rest => "**".to_owned(),
            Token::InFolder | Token::End => String::new(),
        };
        self.tokens().iter().map(piece).collect()
    }

    pub fn lowercase(&self) -> Self {
        Self::new(self.text.chars().flat_map(char::to_lowercase).collect())
    }

    /// A path that matches, if one can be had without a search.
    pub(super) fn example(&self) -> Option<String> {
        let is_simple = !self.is_literal() && !self.text.contains('[');
        is_simple.then(|| {
            self.text
                .replace("**/", "")
                .replace("**", "x")
                .replace(['*', '?'], "x")
        })
    }

    /// False only if no path matches both.
    pub fn may_meet(&self, other: &Self) -> bool {
        let same = |(a, b): (u8, u8)| a == b;
        self.prefix().bytes().zip(other.prefix().bytes()).all(same)
            && self
                .suffix()
                .bytes()
                .rev()
                .zip(other.suffix().bytes().rev())
                .all(same)
    }

    /// Whether the two have different plain names at one depth, as `*/api/**` and `*/web/**` do.
    pub(super) fn parts_from(&self, other: &Self) -> bool {
        let names = self.text.split('/').zip(other.text.split('/'));
        let is_plain = |name: &str| !name.contains(['*', '?', '[']);
        names
            .take_while(|&(a, b)| a != "**" && b != "**")
            .any(|(a, b)| a != b && is_plain(a) && is_plain(b))
    }

    /// Whether a normalised path, relative to the root, matches.
    pub fn matches(&self, path: &str) -> bool {
        self.settle(path).unwrap_or_else(|| match self.matcher() {
            Some(matcher) => matcher.is_match(path),
            None => automaton::accepts(self.tokens(), path),
        })
    }

    /// [`Self::matches`] for comparisons, which try many globs once each: nothing is compiled, and the work is paid for.
    pub(super) fn accepts(&self, path: &str, budget: &Budget) -> Result<bool, Undecided> {
        if let Some(answer) = self.settle(path) {
            return Ok(answer);
        }
        budget.spend(path.len() * (1 + self.text.len() / 32))?;
        Ok(automaton::accepts(self.tokens(), path))
    }

    /// The answer, where the literal start and end are enough to give it.
    fn settle(&self, path: &str) -> Option<bool> {
        if self.is_literal() {
            return Some(path == self.text);
        }
        let has_affixes = path.starts_with(self.prefix()) && path.ends_with(self.suffix());
        (!has_affixes || self.is_tree()).then_some(has_affixes)
    }

    pub(super) fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| automaton::compile(&self.text))
    }

    /// globset reads `?` and classes as bytes, lets `[!a]` match `/`, and knows no routes. Those go to the automaton.
    fn matcher(&self) -> Option<&GlobMatcher> {
        let build = || {
            let mut builder = GlobBuilder::new(&self.text);
            let glob = builder
                .literal_separator(true)
                .backslash_escape(false)
                .build()
                .ok()?;
            Some(Box::new(glob.compile_matcher()))
        };
        self.matcher
            .get_or_init(|| {
                if self.text.contains(['?', '[']) {
                    None
                } else {
                    build()
                }
            })
            .as_deref()
    }
}
