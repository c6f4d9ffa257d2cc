//! Runs git, and reads what it prints.

mod caller;
mod changes;
mod environment;
mod error;
mod hidden;
mod ids;
mod layout;
pub mod tree;

use std::path::Path;
use std::process::{Command, Stdio};

pub use caller::Git;
pub use changes::{changed_paths, fork_point, staged_diff, staged_paths, status_paths};
pub use environment::forget_inherited_repository;
pub use error::GitError;
pub use ids::{CommitId, Revision, TreeId};
pub use layout::{common_folder, is_checkout, own_folder};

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

/// The fields that a git command has printed under `-z`.
pub fn split_fields(printed: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(printed);
    text.split_terminator('\0').map(str::to_owned).collect()
}
