//! Runs git.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use std::collections::BTreeSet;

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
            crate::base::text::backticked(revision)
        ))
    })
}

/// Every path that differs from `base` in a commit, in the index or in the working tree, from the top of the checkout.
///
/// Without `base`, the changes are those that are not committed.
pub fn changed_paths(checkout: &Path, base: Option<&str>) -> Result<BTreeSet<String>> {
    let names = |arguments: &[&str]| diff(checkout, &[&["--name-only"], arguments].concat());
    let mut paths = [names(&["--cached"])?, names(&[])?].concat();
    paths.extend(fields(
        checkout,
        &["ls-files", "--others", "--exclude-standard", "-z"],
    )?);
    paths.extend(
        base.map(|base| committed_paths(checkout, base))
            .transpose()?
            .into_iter()
            .flatten(),
    );
    Ok(paths.into_iter().collect())
}

/// What the commits since `base` have changed. What the base gained after the two parted is not this checkout's doing.
pub fn committed_paths(checkout: &Path, base: &str) -> Result<Vec<String>> {
    let tip = commit(checkout, base)?;
    let fork = match line(checkout, &["merge-base", &tip, "HEAD"]) {
        Err(_) if line(checkout, &["rev-parse", "--is-shallow-repository"])? == "true" => {
            let cause = format!(
                "this clone is too shallow to show where it left {}",
                backticked(base)
            );
            return Err(Error::new(format!(
                "{cause}; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
            )));
        }
        fork => fork.unwrap_or(tip),
    };
    diff(checkout, &["--name-only", &fork, "HEAD"])
}

/// Every path that the next commit changes. In a merge, what comes unchanged from another side is not its doing.
pub fn staged_paths(checkout: &Path) -> Result<BTreeSet<String>> {
    let staged = |against: &[&str]| -> Result<BTreeSet<String>> {
        Ok(
            diff(checkout, &[&["--name-only", "--cached"], against].concat())?
                .into_iter()
                .collect(),
        )
    };
    let merge_head = checkout.join(line(checkout, &["rev-parse", "--git-path", "MERGE_HEAD"])?);
    let other_sides = std::fs::read_to_string(merge_head).unwrap_or_default();
    other_sides
        .lines()
        .try_fold(staged(&[])?, |paths, side| Ok(&paths & &staged(&[side])?))
}
