//! An isolated task's checkout, from its making to its merge.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::baseline::{Baseline, changed_paths};
use super::branch::Branch;
use super::commit::{change, has_branch, merge};
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::ids::TeammateId;
use crate::base::text::{self, backticked_list};
use crate::os::{files, git};
use crate::paths::nfc;
use crate::repo::WORKTREES;
use crate::run::RunContext;

pub struct Worktree<'a> {
    site: &'a RunContext<'a>,
    team_branch: &'a Branch,
    pub name: String,
    /// Where the client keeps its own. It lets no agent write under the git directory.
    pub folder: PathBuf,
    /// What `setup` changed. The file is there once `setup` has succeeded.
    baseline_file: PathBuf,
}

impl<'a> Worktree<'a> {
    pub fn named(site: &'a RunContext<'a>, team_branch: &'a Branch, name: String) -> Self {
        let folder = site.checkout.join(WORKTREES).join(&name);
        let baseline_file = site
            .launch
            .state
            .join("worktrees")
            .join(format!("{name}.json"));
        Self {
            site,
            team_branch,
            name,
            folder,
            baseline_file,
        }
    }

    /// One whose name is free, so that a worktree kept before a restart stays as it is.
    pub fn fresh(site: &'a RunContext<'a>, team_branch: &'a Branch, task_name: &str) -> Self {
        let name = |serial: usize| format!("{}.{task_name}.{serial}", site.plan().team.name.value);
        let mut candidates = (1..).map(|serial| Self::named(site, team_branch, name(serial)));
        candidates
            .find(|worktree| !worktree.exists() && !worktree.shelf().exists())
            .expect("some name is free")
    }

    fn branch(&self) -> String {
        format!("teamplan/{}", self.name)
    }

    pub fn exists(&self) -> bool {
        self.folder.exists() || has_branch(&self.site.checkout, &self.branch())
    }

    /// Makes the worktree at the head of the team's branch, unless an earlier try left it.
    pub fn open(&self) -> Result<()> {
        if self.folder.join(".git").exists() {
            return Ok(());
        }
        fs::remove_file(&self.baseline_file).ok();
        let (folder, branch, start) = (
            self.folder.to_string_lossy(),
            self.branch(),
            self.team_branch.reference(),
        );
        // `--force` lets git take back a worktree whose folder was deleted. It overwrites no file.
        let how: &[&str] = if has_branch(&self.site.checkout, &branch) {
            &["--force", &folder, &branch]
        } else {
            &["--no-track", "-b", &branch, &folder, &start]
        };
        change(
            &self.site.children,
            &self.site.checkout,
            &[&["worktree", "add"], how].concat(),
        )
    }

    /// Brings in what the team's branch has gained, and concludes a merge that was resolved or cut short.
    fn catch_up(&self) -> Result<()> {
        let (children, team_branch) = (&self.site.children, &self.team_branch.name);
        let message = format!("--message=Merge {team_branch} into {}", self.branch());
        let merge_in = || {
            if git::commit(&self.folder, "MERGE_HEAD").is_ok() {
                self.refuse_conflict_markers()?;
                change(children, &self.folder, &["commit", "--no-verify", &message])?;
            }
            merge(
                children,
                &self.folder,
                &[
                    "--ff",
                    "--commit",
                    "--no-squash",
                    &message,
                    &self.team_branch.reference(),
                ],
            )
        };
        merge_in().map_err(|cause| {
            let conflicts = git::fields(&self.folder, &["diff", "--name-only", "-z", "--diff-filter=U"]);
            let (conflicts, folder) = (conflicts.unwrap_or_default(), self.site.shown(&self.folder));
            Error::new(if conflicts.is_empty() {
                format!(
                    "`{team_branch}` cannot be merged into `{folder}`; put that right there, and run again\n{cause}"
                )
            } else {
                format!(
                    "its work conflicts with `{team_branch}` in {}; resolve that in `{folder}`, `git add` the files \
                     there, and run again",
                    backticked_list(conflicts, "and"),
                )
            })
        })
    }

    /// `git add` takes a file for resolved whatever it holds.
    fn refuse_conflict_markers(&self) -> Result<()> {
        let has_markers = |path: &String| {
            let staged = git::line(&self.folder, &["cat-file", "blob", &format!(":0:{path}")]);
            staged.is_ok_and(|text| text.lines().any(|line| line.starts_with("<<<<<<< ")))
        };
        let marked = crate::os::git::staged_paths(&self.folder)?
            .into_iter()
            .find(has_markers);
        marked.map_or(Ok(()), |path| {
            Err(Error::new(format!(
                "{} still has conflict markers",
                text::backticked(path)
            )))
        })
    }

    pub fn is_set_up(&self) -> bool {
        self.baseline_file.exists()
    }

    pub fn mark_set_up(&self) -> Result<()> {
        let baseline = Baseline::of(&self.folder, changed_paths(&self.folder, None)?);
        files::save(&self.baseline_file, &escape::json(&baseline))
    }

    /// What the teammate has changed, committed or not, that the team's branch lacks.
    pub fn changes(&self) -> Result<BTreeSet<String>> {
        let committed =
            crate::os::git::committed_paths(&self.folder, &self.team_branch.reference())?;
        Ok(self.uncommitted()?.into_iter().chain(committed).collect())
    }

    /// What `setup` made is left out.
    pub fn uncommitted(&self) -> Result<BTreeSet<String>> {
        let saved = fs::read(&self.baseline_file)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Baseline::changes(&saved.unwrap_or_default(), &self.folder, None)
    }

    /// Moves the team's branch to the worktree's head. A conflict stays in the worktree, and never reaches the checkout.
    pub fn merge(&self) -> Result<()> {
        self.catch_up()?;
        let merged = merge(
            &self.site.children,
            &self.site.checkout,
            &["--ff-only", &git::commit(&self.folder, "HEAD")?],
        );
        merged.map_err(|cause| {
            Error::new(format!("its work cannot enter the checkout; clear the way, and run again to merge it\n{cause}"))
        })
    }

    /// Removes a merged worktree. Returns where the files that git ignores went, if the task wrote any.
    pub fn remove(&self, owner: TeammateId) -> Result<Option<PathBuf>> {
        let (children, checkout) = (&self.site.children, &self.site.checkout);
        let mut rescued = None;
        if self.folder.join(".git").exists() {
            let unmerged = self.changes()?;
            if !unmerged.is_empty() {
                return Err(Error::new(format!(
                    "it holds changes that are not merged: {}",
                    backticked_list(unmerged, "and")
                )));
            }
            rescued = self.rescue_ignored(owner)?;
            // All that is left to force is what `setup` made.
            change(
                children,
                checkout,
                &[
                    "worktree",
                    "remove",
                    "--force",
                    &self.folder.to_string_lossy(),
                ],
            )?;
        }
        if has_branch(checkout, &self.branch()) {
            change(children, checkout, &["branch", "--delete", &self.branch()])?;
        }
        fs::remove_file(&self.baseline_file).ok();
        // These succeed only on an empty folder.
        self.folder
            .ancestors()
            .skip(1)
            .take(2)
            .for_each(|parent| drop(fs::remove_dir(parent)));
        Ok(rescued)
    }

    fn shelf(&self) -> PathBuf {
        self.site.launch.state.join("ignored").join(&self.name)
    }

    fn rescue_ignored(&self, owner: TeammateId) -> Result<Option<PathBuf>> {
        let plan = self.site.plan();
        let (root, shelf) = (plan.project.repo.root_in(&self.folder), self.shelf());
        // A file that was unpacked or copied may keep an old time of change.
        let written = |file: &Path| {
            file.symlink_metadata()
                .ok()
                .and_then(|it| it.modified().ok().max(it.created().ok()))
        };
        let set_up_at = written(&self.baseline_file);
        let ignored = |how: &[&str]| {
            git::fields(
                &root,
                &[
                    &[
                        "ls-files",
                        "--others",
                        "--ignored",
                        "--exclude-standard",
                        "-z",
                    ],
                    how,
                ]
                .concat(),
            )
        };
        // Outside the owner's paths, a folder that is ignored whole holds what a build made.
        let loose: BTreeSet<String> = ignored(&["--directory"])?.into_iter().collect();
        let is_its_work = |path: &String| {
            loose.contains(path) || plan.ownership.access(owner, &nfc(path)).is_allowed()
        };
        let mut files = ignored(&[])?;
        files.retain(|path| is_its_work(path) && written(&root.join(path)) >= set_up_at);
        let shelve = |path: &String| -> io::Result<()> {
            let target = shelf.join(path);
            fs::create_dir_all(target.parent().unwrap_or(&shelf))?;
            fs::rename(root.join(path), &target)
                .or_else(|_| fs::copy(root.join(path), &target).map(drop))
        };
        files
            .iter()
            .try_for_each(shelve)
            .map_err(|cause| Error::file("write", &shelf, cause))?;
        Ok((!files.is_empty()).then_some(shelf))
    }
}
