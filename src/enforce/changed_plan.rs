//! What an audit makes of a change to the plan itself, which no teammate may write.

use std::path::Path;

use crate::base::error::Result;
use crate::os::git::{self, Git};

/// The advice for a change that is in the commit that is being judged.
pub const STAGED_ADVICE: &str = "commit it alone, with `--no-verify`, if the change is yours";

/// What to do so that the audit passes, if the user made the change. `path` starts at the top of the checkout, and differs
/// from `base` or is not committed.
///
/// `None` if one commit of the branch brought the plan in, and nothing has touched it since. That is no fault.
pub fn advice(checkout: &Path, base: Option<&str>, path: &str) -> Result<Option<String>> {
    let base = match base {
        Some(base) if !git::changed_paths(checkout, None)?.contains(path) => base,
        _ => return Ok(Some("commit it if the change is yours".to_owned())),
    };

    let fork = git::fork_point(checkout, base)?;
    let git = Git::new(checkout);
    let is_new = !git.succeeds(&["cat-file", "-e", &format!("{fork}:{path}")])?;

    let range = format!("{fork}..HEAD");
    let mut arguments = vec!["--literal-pathspecs", "rev-list", "--abbrev-commit"];
    arguments.extend([range.as_str(), "--", path]);
    let listed = git.line(&arguments)?;

    let mut newest_first = listed.lines();
    let commit = newest_first.next().unwrap_or("HEAD");
    let is_only_added = is_new && newest_first.next().is_none();
    Ok((!is_only_added).then(|| format!("audit with `--base {commit}` if that commit is yours")))
}
