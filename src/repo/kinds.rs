//! What a file is for, going by its path alone.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

/// Each field is a list of globs in `kinds.toml`, which says what it means.
#[derive(Deserialize)]
struct Table {
    tests: Globs,
    test_runners: Globs,
    manifests: Globs,
    docs: Globs,
    junk: Globs,
    installed: Globs,
    controls: Globs,
    instructions: Globs,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("kinds.toml")).expect("a test reads the table"));

#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Globs(GlobSet);

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(globs: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            let anywhere = format!("**/{glob}");
            set.add(
                GlobBuilder::new(&anywhere)
                    .literal_separator(true)
                    .build()?,
            );
        }
        set.build().map(Self)
    }
}

/// Whether a path is that of a test, a fixture or a snapshot.
pub fn is_test(path: &str) -> bool {
    TABLE.tests.0.is_match(path) && !is_manifest(path)
}

pub fn is_test_runner(path: &str) -> bool {
    TABLE.test_runners.0.is_match(path)
}

pub fn is_manifest(path: &str) -> bool {
    TABLE.manifests.0.is_match(path)
}

pub fn is_docs(path: &str) -> bool {
    TABLE.docs.0.is_match(path)
}

/// Whether a change to a path could make a test fail, and is not itself a test.
pub fn is_code(path: &str) -> bool {
    !is_test(path) && !is_docs(path)
}

/// Whether a path is that of a log, a cache or a key.
pub fn is_junk(path: &str) -> bool {
    TABLE.junk.0.is_match(path) || is_installed(path)
}

/// Whether a path lies in a folder of dependencies or in a cache.
pub fn is_installed(path: &str) -> bool {
    TABLE.installed.0.is_match(path)
}

/// The outermost folder of dependencies or cache that a path lies in, with its slash.
pub fn installed_folder(path: &str) -> Option<&str> {
    let mut folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
    folders.find(|folder| is_installed(folder))
}

/// Whether a path tells CI, git or an agent what to run.
pub fn is_control(path: &str) -> bool {
    TABLE.controls.0.is_match(path)
}

/// Whether a path holds instructions or settings for an agent program.
pub fn is_instruction(path: &str) -> bool {
    TABLE.instructions.0.is_match(path) && !is_installed(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_told_apart_by_their_paths() {
        type Kind = fn(&str) -> bool;
        let kinds: [(Kind, &str, &str); 4] = [
            (
                is_test,
                "test/a.js pkg/a_test.go src/a.spec.tsx a/testdata/x.json src/__snapshots__/a.snap App.Tests/A.cs",
                "src/contest.py src/latest/a.go tests/Cargo.toml specs/001/spec.md src/attest.rs",
            ),
            (
                is_junk,
                "npm-debug.log a/__pycache__/a.pyc dev.pem .env.local",
                "src/log.rs src/core/a.rs .env.example",
            ),
            (
                is_control,
                ".github/workflows/ci.yml .husky/pre-commit .claude/settings.json",
                ".github/CODEOWNERS .prettierrc",
            ),
            (
                is_manifest,
                "web/package.json uv.lock requirements/dev.txt",
                "src/package.rs notes.txt",
            ),
        ];

        for (is_of_kind, yes, no) in kinds {
            assert_eq!(yes.split(' ').find(|path| !is_of_kind(path)), None);
            assert_eq!(no.split(' ').find(|path| is_of_kind(path)), None);
        }
    }
}
