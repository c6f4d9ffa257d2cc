//! One normalised, brace-free glob.

use std::ops::Range;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

use super::automaton::{self, Token};
use super::{StepBudget, Undecided, brackets, split_last};

/// The characters that start a wildcard.
const WILDCARDS: [char; 3] = ['*', '?', '['];

#[derive(Debug)]
pub struct Glob {
    text: String,
    /// The brackets in `text[..literal_end]` are part of a name. It ends where a segment does.
    literal_end: usize,
    /// Every path that matches starts with `text[..prefix_end]` and ends with `text[suffix_start..]`.
    prefix_end: usize,
    suffix_start: usize,
    tokens: OnceLock<Vec<Token>>,
    matcher: OnceLock<Option<Box<GlobMatcher>>>,
}

impl Glob {
    pub fn new(text: String) -> Self {
        Self::with_literal_start(text, 0)
    }

    /// A glob whose first segments, up to `literal_end`, are names and hold no class.
    pub(super) fn with_literal_start(text: String, literal_end: usize) -> Self {
        let mut prefix_end = text.len();
        let mut suffix_start = 0;
        let mut segment_start = 0;

        for segment in text.split('/') {
            if segment_start >= literal_end
                && let Some(wildcards) = wildcard_range(segment)
            {
                // `**/` may match nothing, so its slash is no part of the suffix.
                let slash = usize::from(segment == "**");
                prefix_end = prefix_end.min(segment_start + wildcards.start);
                suffix_start = text.len().min(segment_start + wildcards.end + slash);
            }
            segment_start += segment.len() + 1;
        }

        Self {
            text,
            literal_end,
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
            literal_end: start.len(),
            prefix_end: start.len(),
            suffix_start,
            tokens: tokens.into(),
            matcher: None.into(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text that every match starts with.
    pub fn prefix(&self) -> &str {
        &self.text[..self.prefix_end]
    }

    /// The text that every match ends with.
    pub fn suffix(&self) -> &str {
        &self.text[self.suffix_start..]
    }

    /// The deepest folder that holds every match. The root is empty.
    pub fn folder(&self) -> &str {
        split_last(self.prefix()).0
    }

    /// The path that it spells out: all of it if it has no wildcard, and else its [`Self::folder`].
    pub fn named_path(&self) -> &str {
        if self.is_literal() {
            &self.text
        } else {
            self.folder()
        }
    }

    /// Whether it has no wildcard, and so matches one path.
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
        Self::with_literal_start(format!("{}/**", self.text), self.literal_end)
    }

    pub fn lowercase(&self) -> Self {
        let (start, rest) = self.text.split_at(self.literal_end);
        let mut text: String = start.chars().flat_map(char::to_lowercase).collect();
        let literal_end = text.len();

        text.extend(rest.chars().flat_map(char::to_lowercase));
        Self::with_literal_start(text, literal_end)
    }

    /// The first class, with its brackets, that reads more like part of a route's name.
    pub fn doubtful_class(&self) -> Option<&str> {
        let mut segments = self.text[self.literal_end..].split('/');
        segments.find_map(brackets::doubtful_class)
    }

    /// A path that matches, if one can be had without a search.
    pub(super) fn example(&self) -> Option<String> {
        if self.is_literal() || self.text.contains('[') {
            return None;
        }

        let shallow = self.text.replace("**/", "").replace("**", "*");
        Some(shallow.replace(['*', '?'], "x"))
    }

    /// False only if no path matches both.
    pub fn may_meet(&self, other: &Self) -> bool {
        let mut starts = self.prefix().bytes().zip(other.prefix().bytes());
        let mut ends = self
            .suffix()
            .bytes()
            .rev()
            .zip(other.suffix().bytes().rev());
        starts.all(|(a, b)| a == b) && ends.all(|(a, b)| a == b)
    }

    /// Whether the two have different plain names at one depth, as `*/api/**` and `*/web/**` do.
    pub(super) fn diverges_from(&self, other: &Self) -> bool {
        let names = self.text.split('/').zip(other.text.split('/'));
        names
            .take_while(|&(a, b)| a != "**" && b != "**")
            .any(|(a, b)| a != b && !a.contains(WILDCARDS) && !b.contains(WILDCARDS))
    }

    /// Whether a normalised path, relative to the root, matches.
    pub fn matches(&self, path: &str) -> bool {
        if let Some(answer) = self.match_by_affixes(path) {
            return answer;
        }

        match self.matcher() {
            Some(matcher) => matcher.is_match(path),
            None => automaton::accepts(self.tokens(), path),
        }
    }

    /// [`Self::matches`] for comparisons, which try many globs once each: nothing is compiled, and the work is paid for.
    pub(super) fn accepts(&self, path: &str, budget: &StepBudget) -> Result<bool, Undecided> {
        if let Some(answer) = self.match_by_affixes(path) {
            return Ok(answer);
        }

        budget.spend(path.len() * (1 + self.text.len() / 32))?;
        Ok(automaton::accepts(self.tokens(), path))
    }

    /// The answer, where the literal start and end are enough to give it.
    fn match_by_affixes(&self, path: &str) -> Option<bool> {
        if self.is_literal() {
            return Some(path == self.text);
        }

        let has_affixes = path.starts_with(self.prefix()) && path.ends_with(self.suffix());
        (!has_affixes || self.is_tree()).then_some(has_affixes)
    }

    pub(super) fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| {
            let (start, rest) = self.text.split_at(self.literal_end);
            let mut tokens = automaton::compile(rest);
            tokens.splice(..0, start.chars().map(Token::Char));
            tokens
        })
    }

    /// globset's matcher, which is quicker than the automaton. `None` for a glob with `?` or `[`:
    /// globset reads those as bytes, lets `[!a]` match `/`, and knows no routes.
    fn matcher(&self) -> Option<&GlobMatcher> {
        self.matcher
            .get_or_init(|| compile_matcher(&self.text))
            .as_deref()
    }
}

/// The part of a segment from its first wildcard to the end of its last.
fn wildcard_range(segment: &str) -> Option<Range<usize>> {
    let route = automaton::route_length(segment);
    let first = segment[route..].find(WILDCARDS)?;
    let last = segment[route..].rfind(['*', '?', ']'])?;
    Some(route + first..route + last + 1)
}

fn compile_matcher(text: &str) -> Option<Box<GlobMatcher>> {
    if text.contains(['?', '[']) {
        return None;
    }

    let glob = GlobBuilder::new(text)
        .literal_separator(true)
        .backslash_escape(false)
        .build()
        .ok()?;
    Some(Box::new(glob.compile_matcher()))
}
