//! Runs git, and reads what it prints.

mod caller;
mod changes;
mod environment;
mod error;
mod hidden;
mod layout;
pub mod tree;

use std::path::Path;
use std::process::{Command, Stdio};

pub use caller::Git;
pub use changes::{changed_paths, fork_point, staged_diff, staged_paths, status_paths};
pub use environment::forget_inherited_repository;
pub use error::GitError;
pub use layout::{common_folder, is_checkout, own_folder};

use crate::base::error::{Error, Result};
use crate::base::text::backticked;

const SHORT_ID_LENGTH: usize = 10;

/// git, set to work in a folder. Every git process that we start is built here.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).stdin(Stdio::null());
    forget_inherited_repository(&mut git);
    git
}

/// A [`command`] that reads the index which the next commit is made from, also inside a hook.
pub fn staged_command(checkout: &Path) -> Command {
    let mut git = command(checkout);
    if let Some(index) = environment::inherited_index(checkout) {
        git.env(environment::INDEX_VARIABLE, index);
    }
    git
}

/// Runs a [`command`] to its end, and gives its standard output or the cause of its failure.
pub fn output(mut git: Command, arguments: &[&str]) -> std::result::Result<Vec<u8>, GitError> {
    let output = git.args(arguments).output().map_err(GitError::NotStarted)?;
    if output.status.code().is_none() {
        return Err(GitError::Killed(output.status));
    }
    if !output.status.success() {
        return Err(GitError::from_stderr(arguments, &output.stderr));
    }
    Ok(output.stdout)
}

/// The standard output of a git command, for a caller to whom all failures are alike.
pub fn run(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    Ok(output(command(folder), arguments)?)
}

/// The one line that a git command prints.
pub fn line(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(as_line(&run(folder, arguments)?))
}

fn as_line(printed: &[u8]) -> String {
    let text = String::from_utf8_lossy(printed);
    text.trim_end_matches(['\r', '\n']).to_owned()
}

/// The fields that a git command prints under `-z`.
pub fn fields(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(split_fields(&run(folder, arguments)?))
}

pub fn split_fields(printed: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(printed);
    text.split_terminator('\0').map(str::to_owned).collect()
}

/// The id of the commit that a revision names.
pub fn commit(folder: &Path, revision: &str) -> Result<String> {
    // git would take it for an option, and `rev-parse` has `--end-of-options` only from 2.30.
    if revision.starts_with('-') {
        return Err(unknown_revision(revision));
    }

    let as_commit = format!("{revision}^{{commit}}");
    line(folder, &["rev-parse", "--verify", "--quiet", &as_commit]).or_else(|_| {
        ensure_usable(folder)?;
        Err(unknown_revision(revision))
    })
}

/// As much of a commit's id as a message or the name of a ref shows.
pub fn short_id(commit: &str) -> &str {
    commit.get(..SHORT_ID_LENGTH).unwrap_or(commit)
}

/// Fails with the cause if git will not work in a folder at all. Some commands hide that behind another error.
fn ensure_usable(folder: &Path) -> Result<()> {
    run(folder, &["rev-parse", "--git-dir"]).map(drop)
}

fn unknown_revision(revision: &str) -> Error {
    let mut message = format!("git knows no commit called {}", backticked(revision));
    if revision.contains("..") {
        message.push_str("; name one revision, and not a range");
    }
    Error::new(message)
}
