//! How a project's commits begin their subjects.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;
use crate::os::git::Git;
use crate::plan::enums::Kind;

/// `feat(api)!: `, `[api] ` or `SHOP-12 `.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:(?<type>[a-z]+)(?:\([^)]*\))?!?: |\[[^\]]+\]:? |[A-Z][A-Z0-9]+-[0-9]+:? )")
});

pub struct CommitStyle {
    /// How many of the latest subjects have each prefix, without its scope.
    prefixes: BTreeMap<String, usize>,
    latest_prefix: Option<String>,
    /// How many go on in lower case after it.
    in_lower_case: usize,
    /// The latest subjects, the newest first.
    pub subjects: Vec<String>,
}

impl CommitStyle {
    pub fn of(git: &Git) -> Self {
        let log = [
            "log",
            "--max-count=100",
            "--no-merges",
            "--no-show-signature",
            "--format=%s",
            "HEAD",
            "--",
        ];
        let mut style = Self {
            prefixes: BTreeMap::new(),
            latest_prefix: None,
            in_lower_case: 0,
            subjects: git.lines(&log).unwrap_or_default(),
        };

        for subject in &style.subjects {
            if let Some(found) = PREFIX.captures(subject) {
                let prefix = found
                    .name("type")
                    .map_or(found[0].to_owned(), |it| format!("{}: ", it.as_str()));
                style.in_lower_case +=
                    usize::from(!subject[found[0].len()..].starts_with(char::is_uppercase));
                style.latest_prefix.get_or_insert(prefix.clone());
                *style.prefixes.entry(prefix).or_default() += 1;
            }
        }
        style
    }

    fn is_conventional(&self) -> bool {
        let mut types = ["feat: ", "fix: ", "chore: "].into_iter();
        types.any(|it| self.prefixes.contains_key(it))
    }

    /// A subject as most of the project's commits would have it. One that has a prefix already is left alone.
    pub fn styled(&self, subject: &str, kind: Kind) -> String {
        let is_usual = self.prefixes.values().sum::<usize>() * 2 > self.subjects.len();
        if self.is_conventional() && is_usual && !PREFIX.is_match(subject) {
            return self.prefixed(subject, kind);
        }
        subject.to_owned()
    }

    /// A subject with the prefix that the project would give it. With no history to go by, that is a conventional one.
    pub fn prefixed(&self, subject: &str, kind: Kind) -> String {
        let conventional = match kind {
            Kind::Test => "test: ",
            Kind::Docs => "docs: ",
            _ => "feat: ",
        };
        let prefix = self
            .latest_prefix
            .as_deref()
            .filter(|_| !self.is_conventional())
            .unwrap_or(conventional);

        let mut rest = PREFIX
            .replace(subject.trim_end_matches('.'), "")
            .into_owned();
        // A name such as `API` or `GraphQL` keeps its capitals.
        let first_word = rest.chars().take_while(|c| c.is_alphanumeric());
        let is_name = first_word.skip(1).any(char::is_uppercase);
        if self.in_lower_case * 2 >= self.prefixes.values().sum::<usize>()
            && !is_name
            && let Some(first) = rest.get_mut(..1)
        {
            first.make_ascii_lowercase();
        }
        format!("{prefix}{rest}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_loses_its_capital_unless_it_opens_with_a_name() {
        let folder = tempfile::tempdir().unwrap();
        let style = CommitStyle::of(&Git::new(folder.path()));
        for (subject, prefixed) in [
            ("Add API keys", "feat: add API keys"),
            ("API keys expire", "feat: API keys expire"),
            ("GraphQL for carts", "feat: GraphQL for carts"),
        ] {
            assert_eq!(style.prefixed(subject, Kind::Implement), prefixed);
        }
    }
}
