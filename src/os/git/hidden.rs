//! Finds changes to the files that git was told not to look at, by `assume-unchanged` or `skip-worktree`.

use std::io::{self};
use std::path::Path;

use super::changes::diff;
use super::environment::INDEX_VARIABLE;
use super::{Git, command};
use crate::base::error::{Error, Result};

/// The marked files that differ from the index. The user's index and its marks stay as they are.
pub(super) fn changed_paths(checkout: &Path) -> Result<Vec<String>> {
    let entries = marked_entries(checkout)?;
    if entries.is_empty() {
        return Ok(Vec::new());
    }

    // git compares an index of only those entries, without their marks, so its filters and line ends apply.
    let folder = tempfile::tempdir().map_err(cannot_copy)?;
    let index = folder.path().join("index");

    let writer = Git::new(checkout).with_index(&index);
    writer.feed(&["update-index", "-z", "--index-info"], &entries)?;

    let mut reader = command(checkout);
    reader.env(INDEX_VARIABLE, &index);
    diff(reader, checkout, &["--name-only"])
}

/// Each is `MODE ID STAGE`, a tab and a path, as `git update-index --index-info` reads it.
fn marked_entries(checkout: &Path) -> Result<Vec<String>> {
    let mut entries = Vec::new();
    for record in Git::new(checkout).fields(&["ls-files", "-z", "-v", "--stage"])? {
        let Some((tag, entry)) = record.split_once(' ') else {
            continue;
        };
        let is_marked = match tag {
            "h" => true,
            // A sparse checkout gives this mark to each file that it leaves out, which is no deletion.
            "S" | "s" => is_on_disk(checkout, entry),
            _ => false,
        };
        if is_marked {
            entries.push(entry.to_owned());
        }
    }
    Ok(entries)
}

fn is_on_disk(checkout: &Path, entry: &str) -> bool {
    entry
        .split_once('\t')
        .is_some_and(|(_, path)| checkout.join(path).symlink_metadata().is_ok())
}

fn cannot_copy(cause: io::Error) -> Error {
    Error::new(format!("cannot copy git's index: {cause}"))
}
