//! Tells work that changes what exists from work that adds to it, by the way its description begins.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

/// A verb, or the type of a conventional commit, at the start or after a label such as `[api]` or `parser:`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) ^\s* (?: \[[^\]]*\] :? \s* | [\w./-]+ (?: \([^)]*\) )? : \s+ )??
          (?<word> \w+ (?: \([^)]*\) )? ! :
            | (?: bump | change | chore | clean(?:up)? | convert | correct | delete | deprecate | drop | extract
                | (?:bug|hot)?fix(?:es)? | merge | migrate | modernize | move | perf | refactor | remove | rename
                | replace | restructure | revert | rework | rewrite | simplify | split | style | switch | unify
                | update | upgrade ) \b )",
    )
});

/// The word by which a description asks for existing behaviour to change. A wrong guess only makes tasks larger.
pub fn word_in(description: &str) -> Option<&str> {
    Some(OPENING.captures(description)?.name("word")?.as_str())
}

#[cfg(test)]
mod tests {
    use super::word_in;

    #[test]
    fn only_the_opening_of_a_description_counts() {
        for (description, expected) in [
            ("Rename Order to Purchase", Some("Rename")),
            ("fix(cart): round down", Some("fix")),
            ("[api] Drop the v1 routes", Some("Drop")),
            ("parser: replace the lexer", Some("replace")),
            ("feat(api): remove a route", Some("remove")),
            ("feat(api)!: take options", Some("feat(api)!:")),
            ("feat(cart): gift cards", None),
            ("Add a button to delete a card", None),
            ("Fixtures for gift cards", None),
        ] {
            assert_eq!(word_in(description), expected, "{description}");
        }
    }
}
