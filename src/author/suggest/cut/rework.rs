//! Tells work that changes what exists from work that adds to it, by the way its description begins.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

/// A verb in any form, or the type of a conventional commit. Before it may stand labels, such as `[api]`, `parser:` or
/// `SHOP-12`, and signs.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) ^ (?: \[[^\]]*\] | [\w./-]+ (?: \([^)]*\) )? : | [a-z]*-?[0-9]+ | \W )*?
          (?: (?<type> \w+ (?: \([^)]*\) )? ! : )
            | (?<verb> (?: break | bump | chang | chore | clean(?:up)? | convert | correct | delet | deprecat | dropp?
                | extract | (?:bug|hot)?fix | merg | migrat | moderniz | mov | perf | refactor | remov | renam | replac
                | restructur | revert | rework | rewrit | simplif[iy] | splitt? | styl | switch | unif[iy] | updat
                | upgrad ) (?: e?s | ed? | ing )? ) (?: [^\w-] | $ ) )",
    )
});

/// The word by which a description asks for existing behaviour to change. A wrong guess only makes tasks larger.
pub fn word_in(description: &str) -> Option<&str> {
    let found = OPENING.captures(description)?;
    Some(found.name("type").or(found.name("verb"))?.as_str())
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
            ("SHOP-12 Refactoring the cart", Some("Refactoring")),
            ("🐛 #12: fixed rounding", Some("fixed")),
            ("BREAKING CHANGE: options", Some("BREAKING")),
            ("Drop-down menu", None),
            ("Fixtures for gift cards", None),
        ] {
            assert_eq!(word_in(description), expected, "{description}");
        }
    }
}
