//! Paths as lists write them: with line numbers, notes, placeholders and punctuation around them.

use std::sync::LazyLock;

use regex::Regex;

use super::{is_among, pattern};
use crate::base::limits::ENTRY_CHARACTERS;
use crate::paths::{is_known_file, nfc, split_last, with_single_stars};

/// A name with no folder is a file only with one of these extensions: `settings.keep` is none.
const EXTENSIONS: &str = "adoc astro bash bat c cc cfg cjs clj cmake conf cpp cs cshtml csproj css \
    csv cts dart ex exs erb erl fs fsproj gd gemspec go gql gradle graphql h hcl hpp hs htm html ini \
    ipynb java jinja js json jsonc jsx kt kts less lock lua md mdx mjs ml mts nix php pl plist png \
    prisma properties proto ps1 py pyi razor rb rs rst sass scala scss sh sln sql svelte svg swift \
    tf toml ts tsx txt vue xaml xml yaml yml zig";
/// Products whose names look like files.
const PRODUCTS: &str = "alpine.js angular.js chart.js d3.js ember.js express.js nest.js next.js \
    node.js nuxt.js pdf.js react.js three.js vue.js";

/// A line, a range of lines or a symbol after a file's name.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\.[A-Za-z0-9]+|file)(?::|#)[^/]*$"));

/// What stands for a part of a name that is not known yet.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) <[^<>/]*>? | \$?\{[^{},./]*\} | \#{2,} | (?-u:\b)(?:X{3,}|x{3,}|N{3,}|YYYY[-_MDHS]*[MDHS])
          | \[(?:timestamp|date|version|number|next)\]",
    )
});

/// The path in an entry of a list of files, such as "`src/a.py:10-20` (NEW)".
pub fn of_entry(entry: &str) -> String {
    let entry = entry.trim().trim_start_matches(['`', '"', '\'']);
    let ends = ["`", " (", " #", " - ", " — ", " – "].map(|mark| entry.find(mark));
    let end = ends.into_iter().flatten().min();
    clean(&entry[..end.unwrap_or(entry.len())])
}

/// A word without the punctuation and the line numbers around it, and with `*` for a placeholder.
pub fn clean(word: &str) -> String {
    // No entry is this long, and taking its brackets off one by one would be slow.
    if word.len() > ENTRY_CHARACTERS {
        return word.to_owned();
    }

    let path = nfc(without_punctuation(word)).replace("\\_", "_");
    let path = path.replace('\\', "/").replace('…', "...");
    let path = LOCATION.replace(&path, "$1");

    let mut segments = Vec::new();
    for segment in path.trim_start_matches("./").split('/') {
        let segment = PLACEHOLDER.replace_all(segment, "*");
        segments.push(match segment.as_ref() {
            "..." | "**" => "**".to_owned(),
            name => with_single_stars(name),
        });
    }
    segments.join("/")
}

/// Whether a cleaned word names a file, by its shape alone.
pub fn is_file(path: &str) -> bool {
    let (folder, name) = split_last(path);
    if is_address(path) || is_among(name, PRODUCTS) {
        return false;
    }
    if is_whole_name(name) {
        return true;
    }

    let Some((stem, extension)) = name.rsplit_once('.') else {
        return false;
    };
    if stem.is_empty() {
        return false;
    }
    if let Some(choices) = extension.strip_prefix('{') {
        return choices.ends_with('}');
    }

    let is_plain = extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension
            .chars()
            .all(|c| matches!(c, 'a'..='z' | '0'..='9'));
    is_plain && (!folder.is_empty() || is_among(extension, EXTENSIONS))
}

/// Whether a word is a URL, a package or a module's address, and so no path in the project.
pub fn is_address(path: &str) -> bool {
    let Some((first, _)) = path.split_once('/') else {
        return false;
    };
    let domain = first.rsplit_once('.').filter(|(name, _)| !name.is_empty());
    let is_host = domain.is_some_and(|(_, domain)| is_among(domain, "com dev in io net org"));
    is_host || path.contains("://") || path.starts_with('@')
}

/// Whether a word spells the whole name of a known file. "README" is short for `README.md`, "makefile" for
/// `Makefile`, and "TODO" is no file at all.
fn is_whole_name(name: &str) -> bool {
    let is_exact = if name.starts_with(char::is_uppercase) {
        name.ends_with("file") || name == "LICENSE"
    } else {
        name.contains('.')
    };
    is_exact && is_known_file(name)
}

/// Brackets stay where they pair up inside the word, as in `app/(shop)/[id]/page.tsx`.
fn without_punctuation(mut word: &str) -> &str {
    loop {
        let mut inner = word
            .trim()
            .trim_matches(['"', '\'', '`', ',', ';', '!', '?']);
        inner = inner.trim_end_matches([':', '.']).trim_end_matches("'s");

        // Two stars are emphasis, unless a slash makes them a glob.
        if !inner.starts_with("**/") {
            inner = inner.trim_start_matches("**");
        }
        if !inner.ends_with("/**") {
            inner = inner.trim_end_matches("**");
        }

        // So is an underscore behind an extension, as in `_Files: src/a.py_`, with the one that may open the word.
        if let Some(rest) = inner.strip_suffix('_').filter(|rest| rest.contains('.')) {
            let opened = rest.strip_prefix('_').filter(|path| !path.starts_with('_'));
            inner = opened.unwrap_or(rest);
        }

        for [open, close] in [['(', ')'], ['[', ']']] {
            let opened = inner.matches(open).count();
            let closed = inner.matches(close).count();
            let is_wrapped = inner.starts_with(open) && inner.ends_with(close);
            if opened > closed || is_wrapped {
                inner = inner.strip_prefix(open).unwrap_or(inner);
            }
            if closed > opened || is_wrapped {
                inner = inner.strip_suffix(close).unwrap_or(inner);
            }
        }

        if inner == word {
            return word;
        }
        word = inner;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_loses_all_but_its_path() {
        for (written, path) in [
            ("`src/a.py:10-20` (add the total)", "src/a.py"),
            ("src/a.py (NEW)", "src/a.py"),
            ("./src/a.py::test_total", "src/a.py"),
            ("src/a.py#L3", "src/a.py"),
            (r"src\cart\a.py", "src/cart/a.py"),
            ("(src/a.py).", "src/a.py"),
            ("**src/a.py**:", "src/a.py"),
            ("_src/a.py_", "src/a.py"),
            ("__tests__/a.ts_", "__tests__/a.ts"),
            ("_posts/a.md", "_posts/a.md"),
            ("app/(shop)/[id]/page.tsx,", "app/(shop)/[id]/page.tsx"),
            ("db/<timestamp>_add/up.sql", "db/*_add/up.sql"),
            ("db/XXXX_add.sql", "db/*_add.sql"),
            ("db/<year><month><day>_add.sql", "db/*_add.sql"),
            ("specs/###-name/**", "specs/*-name/**"),
            ("src/.../Cart.java", "src/**/Cart.java"),
            ("src/{a,b}.py", "src/{a,b}.py"),
            ("docs/User Guide.md", "docs/User Guide.md"),
        ] {
            assert_eq!(of_entry(written), path, "{written}");
        }
    }
}
