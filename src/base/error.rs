//! Failures of the call, as opposed to findings about a plan.

use std::fmt;
use std::path::Path;

/// Something other than the plan is at fault: an option, the config, a pattern file, git, or a file that cannot be read.
#[derive(Debug)]
pub struct Error(String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// "cannot `verb` `path`: cause".
    pub(crate) fn file(verb: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self(format!("cannot {verb} `{}`: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
