//! Tells brackets that are part of a longer name, as in `teams-[group]`, from a class.

use super::automaton::route_length;

/// Says whether the repository has a path.
pub type Exists<'a> = &'a dyn Fn(&str) -> bool;

/// How much of a glob is names that the repository has, as far as the last one with brackets that would be a class.
pub fn literal_end(glob: &str, exists: Exists<'_>) -> usize {
    let mut literal_end = 0;
    let mut start = 0;

    for segment in glob.split('/') {
        let end = start + segment.len();
        start = end + 1;

        if segment.contains(['*', '?']) {
            break;
        }
        if segment[route_length(segment)..].contains(['[', ']']) {
            if !exists(&glob[..end]) {
                break;
            }
            literal_end = end;
        }
    }
    literal_end
}

/// The first class of a segment, with its brackets, that reads as a route's parameter or as an escape.
pub fn doubtful_class(segment: &str) -> Option<&str> {
    let mut from = route_length(segment);

    loop {
        let open = from + segment[from..].find('[')?;
        let close = open + segment[open..].find(']')?;
        let is_extension = segment[..open].ends_with("*.");

        if !is_extension && reads_as_name(&segment[open + 1..close]) {
            return Some(&segment[open..=close]);
        }
        from = close + 1;
    }
}

/// Whether what stands between brackets is something that nobody would write as a set of characters.
fn reads_as_name(inside: &str) -> bool {
    if inside.starts_with(['!', '^']) {
        return false;
    }

    // Remix writes `[.]` for a dot that parts no routes.
    matches!(inside, "." | "_" | "$" | "id" | "pk")
        || inside.starts_with("...")
        || inside.split(|c: char| !c.is_alphabetic()).any(is_word)
}

/// `lang` and `userId`, but not `ch`, `abc`, `aeiou`, `mMcC` or the `zA` of `a-zA-Z`.
fn is_word(letters: &str) -> bool {
    let lowercase = letters.to_lowercase();
    let is_alphabet_run = "abcdefghijklmnopqrstuvwxyz".contains(&lowercase);
    let is_case_pairs = lowercase
        .as_bytes()
        .chunks(2)
        .all(|pair| matches!(pair, [a, b] if a == b));

    letters.chars().count() >= 3 && !is_alphabet_run && !is_case_pairs && lowercase != "aeiou"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_from_classes() {
        for (segment, expected) in [
            ("teams-[group]", Some("[group]")),
            ("[lang]-[edition]", Some("[lang]")),
            ("[slug].[format].tsx", Some("[format]")),
            ("feed[.]xml.tsx", Some("[.]")),
            ("user[id]*", Some("[id]")),
            ("docs-[...path]", Some("[...path]")),
            ("[id].tsx", None),
            ("*.[cho]", None),
            ("00[0-4]*.sql", None),
            ("[a-zA-Z_]*", None),
            ("[Rr]eadme.[jt]s", None),
            ("part-[abc]", None),
            ("[!test]*", None),
        ] {
            assert_eq!(doubtful_class(segment), expected, "{segment}");
        }
    }
}
