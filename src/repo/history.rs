//! Which files changed together, from git's history. It shows coupling in any language.

use super::Repo;
use crate::os::git::Git;
use crate::paths::nfc;

const MOST_COMMITS: &str = "--max-count=1000";
/// A larger commit is a sweep, such as a reformat or a first import, and says nothing of coupling.
const MOST_FILES_IN_A_COMMIT: usize = 50;
/// The field that starts a commit. No path starts with a slash.
const COMMIT_MARK: char = '/';

/// The files that each commit changed, from the root, newest first. Empty where there is no git, no checkout or no commit.
pub fn commits(repo: &Repo) -> Vec<Vec<String>> {
    if !repo.visible || Repo::checkout_above(repo.root()).is_none() {
        return Vec::new();
    }

    // A commit with no parent, such as the oldest of a shallow clone, seems to add every file.
    let arguments = [
        "log",
        MOST_COMMITS,
        "--min-parents=1",
        "--max-parents=1",
        "--format=format:%x00/%x00",
        "--name-only",
        "--relative",
        "--no-renames",
        "--no-show-signature",
        "-z",
        "HEAD",
        "--",
    ];
    let fields = Git::new(repo.root()).fields(&arguments).unwrap_or_default();

    let mut commits = Vec::new();
    for commit in fields.split(|field| field.starts_with(COMMIT_MARK)) {
        let files = changed_files(commit);
        if (1..=MOST_FILES_IN_A_COMMIT).contains(&files.len()) {
            commits.push(files);
        }
    }
    commits
}

/// git parts a commit's header from its first file with a line break, and commits with an empty field.
fn changed_files(fields: &[String]) -> Vec<String> {
    let names = fields.iter().map(|field| field.trim_start_matches('\n'));
    names
        .filter(|name| !name.is_empty())
        .map(|name| nfc(name).into_owned())
        .collect()
}
