//! The git commands that change something. None discards anything.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::escape::printable;
use crate::base::ids::TaskId;
use crate::base::text::{one_line, shorten};
use crate::check::Checked;
use crate::enforce::audit::Audit;
use crate::os::git;
use crate::os::supervisor::Supervisor;

/// A teammate's `git status` holds the index for a moment.
const LOCK_WAITS: u32 = 10;
const LOCK_WAIT: Duration = Duration::from_millis(200);
const PATHS_PER_CALL: usize = 200;
const LONGEST_SUBJECT: usize = 72;

/// Runs git to its end, whatever becomes of the run meanwhile.
pub fn change(children: &Supervisor, folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut waits = 0..LOCK_WAITS;
    loop {
        let mut command = git::command(folder);
        children
            .run_uninterrupted(&mut command)
            .map_err(|cause| Error::new(format!("cannot run git: {cause}")))?;
        match git::output(command, arguments) {
            Err(git::GitError::IndexLocked(_)) if waits.next().is_some() => {
                thread::sleep(LOCK_WAIT)
            }
            ended => return Ok(ended.map(drop)?),
        }
    }
}

/// Never stashes, and never overwrites an ignored file.
pub fn merge(children: &Supervisor, folder: &Path, arguments: &[&str]) -> Result<()> {
    change(
        children,
        folder,
        &[
            &[
                "merge",
                "--no-verify",
                "--no-verify-signatures",
                "--no-autostash",
                "--no-overwrite-ignore",
            ],
            arguments,
        ]
        .concat(),
    )
}

/// Commits the changes that belong to a task's owner, and the generated ones.
///
/// Commit hooks are skipped: common ones stash the rest of the checkout, which is other teammates' work.
pub fn commit(
    children: &Supervisor,
    checked: &Checked,
    task: TaskId,
    checkout: &Path,
    changes: &BTreeSet<String>,
) -> Result<()> {
    let (plan, owner) = (&checked.plan, checked.plan.team.owner_of(task));
    let (audit, root) = (
        Audit::new(plan, checkout, changes, Some(owner.into())),
        plan.project.repo.root_in(checkout),
    );
    // A file that became a folder goes when the folder's files are added.
    let is_plain_folder =
        |path: &Path| path.symlink_metadata().is_ok_and(|it| it.is_dir()) && !is_repository(path);
    let paths: Vec<&str> = audit
        .allowed()
        .filter(|path| !is_plain_folder(&root.join(path)))
        .collect();
    for chunk in paths.chunks(PATHS_PER_CALL) {
        change(
            children,
            &root,
            &[
                &["update-index", "--add", "--remove", "--replace", "--"],
                chunk,
            ]
            .concat(),
        )?;
    }
    let staged = git::fields(
        &root,
        &[
            "diff",
            "--cached",
            "--name-only",
            "-z",
            "--no-renames",
            "--relative",
        ],
    )?;
    let staged: BTreeSet<&str> = staged.iter().map(String::as_str).collect();
    let paths: Vec<&str> = paths
        .into_iter()
        .filter(|path| staged.contains(path))
        .collect();
    if paths.is_empty() {
        return Ok(());
    }
    let list = tempfile::NamedTempFile::new().and_then(|mut list| {
        list.write_all(paths.join("\0").as_bytes())?;
        Ok(list)
    });
    let list =
        list.map_err(|cause| Error::new(format!("cannot list the files to commit: {cause}")))?;
    let (task, name) = (
        &plan.team.tasks[task],
        &plan.team.teammates[owner].name.value,
    );
    let subject = one_line(&task.subject);
    let message = format!(
        "--message={}\n\nTeam: {}\nTeammate: {name}\n{}",
        shorten(&printable(&subject), LONGEST_SUBJECT),
        plan.team.name.value,
        task.signature()
    );
    let only = format!("--pathspec-from-file={}", list.path().display());
    let commit = [
        "--literal-pathspecs",
        "commit",
        "--no-verify",
        "--cleanup=whitespace",
        "--pathspec-file-nul",
    ];
    change(children, &root, &[&commit[..], &[&only, &message]].concat())
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Whether a folder is a repository of its own, such as a submodule, with commits that none of its remotes has.
pub fn has_private_commits(folder: &Path) -> bool {
    let listed = || {
        git::line(
            folder,
            &[
                "rev-list",
                "--max-count=1",
                "--all",
                "--not",
                "--remotes",
                "--tags",
            ],
        )
    };
    is_repository(folder) && !listed().is_ok_and(|commit| commit.is_empty())
}

pub fn has_branch(folder: &Path, name: &str) -> bool {
    git::commit(folder, &format!("refs/heads/{name}")).is_ok()
}

/// Whether `HEAD` holds a commit.
pub fn holds(folder: &Path, commit: &str) -> bool {
    git::run(folder, &["merge-base", "--is-ancestor", commit, "HEAD"]).is_ok()
}
