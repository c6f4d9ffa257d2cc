//! Runs git, and reads what it prints.

mod changes;
mod error;

use std::path::Path;
use std::process::{Command, Stdio};

pub use changes::{changed_paths, committed_paths, diff, staged_paths};
pub use error::GitError;

use crate::base::error::{Error, Result};
use crate::base::text::backticked;

/// git, set to work in a folder. Every git process that we start is built here.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).stdin(Stdio::null());
    git
}

/// Runs a [`command`] to its end, and gives its standard output or the cause of its failure.
pub fn output(mut git: Command, arguments: &[&str]) -> std::result::Result<Vec<u8>, GitError> {
    let output = git.args(arguments).output().map_err(GitError::NotStarted)?;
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
    let bytes = run(folder, arguments)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

/// The fields that a git command prints under `-z`.
pub fn fields(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let bytes = run(folder, arguments)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.split_terminator('\0').map(str::to_owned).collect())
}

/// The id of the commit that a revision names.
pub fn commit(folder: &Path, revision: &str) -> Result<String> {
    let as_commit = format!("{revision}^{{commit}}");
    let arguments = [
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        &as_commit,
    ];
    line(folder, &arguments).map_err(|_| unknown_revision(revision))
}

fn unknown_revision(revision: &str) -> Error {
    let mut message = format!("git knows no commit called {}", backticked(revision));
    if revision.contains("..") {
        message.push_str("; name one revision, and not a range");
    }
    Error::new(message)
}
