//! Runs git.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};

/// The standard output of a git command that succeeds. One that fails gives its own message.
pub fn run(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    output(command(folder), arguments)
}

pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).stdin(Stdio::null());
    git
}

/// [`run`], for a [`command`] that the caller has adjusted.
pub fn output(mut git: Command, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = git
        .args(arguments)
        .output()
        .map_err(|cause| Error::new(format!("cannot run git: {cause}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let command = arguments
        .iter()
        .find(|argument| !argument.starts_with('-') && !argument.contains('='))
        .unwrap_or(&"");
    Err(Error::new(format!(
        "`git {command}` failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    )))
}

/// The one line that a git command prints.
pub fn line(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(folder, arguments)?)
        .trim_end_matches(['\r', '\n'])
        .to_owned())
}

/// The fields that a git command prints under `-z`.
pub fn fields(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(String::from_utf8_lossy(&run(folder, arguments)?)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect())
}

/// The fields of a diff, with both ends of a rename, and undoing any setting that would hide or shorten a path.
pub fn diff(checkout: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    // Without the refresh, a file that was only touched counts as changed.
    let settings = ["-c", "diff.autoRefreshIndex=true", "--no-optional-locks"];
    let plain = [
        "diff",
        "-z",
        "--no-renames",
        "--no-relative",
        "--ignore-submodules=none",
    ];
    fields(
        checkout,
        &[&settings[..], &plain, arguments, &["--"]].concat(),
    )
}

/// The id of the commit that a revision names.
pub fn commit(folder: &Path, revision: &str) -> Result<String> {
    let found = line(
        folder,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ],
    );
    let hint = if revision.contains("..") {
        "; name one revision, and not a range"
    } else {
        ""
    };
    found.map_err(|_| {
        Error::new(format!(
            "git knows no commit called {}{hint}",
            crate::words::code(revision)
        ))
    })
}
