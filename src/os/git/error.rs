//! Why a git command gave no answer.

use std::process::ExitStatus;
use std::{fmt, io};

use crate::base::error::Error;

#[derive(Debug)]
pub enum GitError {
    /// git could not be started.
    NotStarted(io::Error),
    /// A signal ended git before it could answer.
    Killed(ExitStatus),
    /// Another git holds the lock on the index, so the same command may work in a moment.
    IndexLocked(String),
    /// Another user owns the checkout. It holds the command that git offers for trusting it.
    NotTrusted(String),
    /// git ended with an error of any other kind.
    Failed(String),
}

impl GitError {
    /// Sorts a failure by its cause. git ends with the same status for most causes, so only its message tells them
    /// apart. That message is translated, but the names in it are not.
    pub(super) fn from_stderr(arguments: &[&str], stderr: &[u8]) -> Self {
        let message = String::from_utf8_lossy(stderr);
        let failure = format!("`git {}` failed: {}", subcommand(arguments), message.trim());

        let mut lines = message.lines().map(str::trim);
        if let Some(cure) = lines.find(|line| line.contains("--add safe.directory")) {
            Self::NotTrusted(cure.to_owned())
        } else if message.contains("index.lock") {
            Self::IndexLocked(failure)
        } else {
            Self::Failed(failure)
        }
    }
}

/// The first argument that is neither an option nor the `name=value` after a `-c`.
fn subcommand<'a>(arguments: &[&'a str]) -> &'a str {
    arguments
        .iter()
        .find(|argument| !argument.starts_with('-') && !argument.contains('='))
        .unwrap_or(&"")
}

impl fmt::Display for GitError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStarted(cause) => write!(out, "cannot run git: {cause}"),
            Self::Killed(status) => write!(out, "git was killed ({status})"),
            Self::NotTrusted(cure) => write!(
                out,
                "git refuses this checkout, because another user owns it; if you trust it, run `{cure}`"
            ),
            Self::IndexLocked(failure) | Self::Failed(failure) => out.write_str(failure),
        }
    }
}

impl std::error::Error for GitError {}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        Self::new(error.to_string())
    }
}
