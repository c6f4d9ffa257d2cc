//! What the user tells their agent in files that no commit has: instructions, settings, and a task list with its spec.
//!
//! An agent is handed them, no check sees them, and they never land.

use std::collections::BTreeSet;
use std::path::Path;

use super::worktree::Worktree;
use super::{Repository, ignored};
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::paths::split_last;
use crate::repo::kinds;

/// How the names of a task list and of the parts of a spec end.
const SPEC_ENDINGS: [&str; 5] = ["md", "json", "yaml", "yml", "txt"];

/// The files of the checkout that `HEAD` lacks, from its top.
pub fn find(repository: &Repository, plan: &ResolvedPlan) -> Result<BTreeSet<String>> {
    let git = &repository.git;
    let lists = task_lists(plan);
    let is_of_spec = |path: &str| {
        let is_beside = |list: &String| {
            list.rfind('/')
                .is_some_and(|end| path.starts_with(&list[..=end]))
        };
        let has_ending = Path::new(path)
            .extension()
            .is_some_and(|ending| SPEC_ENDINGS.iter().any(|it| ending == *it));
        lists.contains(path) || has_ending && lists.iter().any(is_beside) && !kinds::is_junk(path)
    };

    let mut paths = git.fields(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let head = git.commit("HEAD")?;
    paths.extend(match head {
        Some(head) => git.fields(&[
            "diff-index",
            "--cached",
            "-z",
            "--name-only",
            "--diff-filter=A",
            &head,
            "--",
        ])?,
        None => git.fields(&["ls-files", "-z"])?,
    });

    // Only an agent's folder and that of a list are opened, since most that git ignores whole are very large.
    for entry in ignored::entries(git)? {
        let is_wanted = kinds::is_control(&format!("{entry}x"))
            || entry.ends_with(".agents/")
            || is_of_spec(&format!("{entry}x.md"));
        if entry.ends_with('/') && (is_wanted || lists.iter().any(|list| list.starts_with(&entry)))
        {
            paths.extend(git.fields(&[
                "--literal-pathspecs",
                "ls-files",
                "-z",
                "--others",
                "--",
                &entry,
            ])?);
        }
        paths.push(entry);
    }

    paths.retain(|path| !path.ends_with('/') && (kinds::is_instruction(path) || is_of_spec(path)));
    Ok(BTreeSet::from_iter(paths))
}

/// The documents that the plan's descriptions name in backticks, as `import` names a task list.
fn task_lists(plan: &ResolvedPlan) -> BTreeSet<String> {
    let of_tasks = plan.team.tasks.iter().map(|task| &task.details.description);
    let descriptions = of_tasks.chain([&plan.team.settings.description]).flatten();

    let quoted = descriptions.flat_map(|text| text.split('`'));
    let documents =
        quoted.filter(|text| text.ends_with(".md") || split_last(text).1 == "tasks.json");
    documents
        .map(|path| plan.project.repo.path_from_top(path))
        .collect()
}

/// Copies each file that the worktree's work lacks, as one that nobody has changed.
pub fn hand_out(paths: &BTreeSet<String>, worktree: &Worktree<'_>) -> Result<()> {
    let (checkout, top) = (&worktree.repository.checkout, worktree.path());

    let mut handed_out = Vec::new();
    for path in paths {
        let is_free = top.join(path).symlink_metadata().is_err()
            && files::non_folder_above(top, path).is_none();
        if is_free && checkout.join(path).symlink_metadata().is_ok() {
            files::copy(&checkout.join(path), &top.join(path))?;
            handed_out.push(path);
        }
    }
    worktree.folder.git.stage_files(handed_out)
}
