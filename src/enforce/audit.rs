//! Holds the changes that git sees against a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::Serialize;

use super::write_section;
use crate::base::error::{Error, Result};
use crate::base::ids::Owner;
use crate::base::text::{backticked, backticked_list, count};
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::os::git::{CommitId, Git};
use crate::paths::nfc;
use crate::repo::Repo;
use crate::team::ownership::{Permission, as_file};

/// The changed files, sorted by who may write them. It serialises as `audit --format json`.
#[derive(Debug, Serialize)]
pub struct Audit {
    version: u32,
    team: String,
    /// Whose write set the changes are held against. Without one, any owner will do.
    teammate: Option<String>,
    groups: Vec<Group>,
    generated: Vec<String>,
    pub stray: Vec<Stray>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unaudited: Option<Unaudited>,
}

/// The commits that may be the team's, and that an audit without `--base` has not looked at.
#[derive(Debug, Serialize)]
pub struct Unaudited {
    /// The commit that they build on.
    base: String,
    commits: usize,
}

/// What a team's last run knows, and neither its plan nor the changes show.
#[derive(Default)]
pub struct RunRecord {
    /// Who was given each unowned path. A path starts at the root.
    pub grants: BTreeMap<String, Owner>,
    /// The commit that the run built on, and the last one that it made.
    pub commits: Option<[CommitId; 2]>,
}

impl Unaudited {
    /// The commits since the run began if `HEAD` holds its work, and else those since the plan came.
    pub fn find(checkout: &Path, plan_from_top: &str, run: &RunRecord) -> Result<Option<Self>> {
        let git = Git::new(checkout);
        if git.commit("HEAD")?.is_none() {
            return Ok(None);
        }

        let base = match &run.commits {
            Some([base, tip]) if base != tip && git.holds("HEAD", tip)? => Some(base.to_string()),
            _ => commit_of_plan(&git, plan_from_top)?,
        };
        let Some(base) = base else {
            return Ok(None);
        };

        let commits = git.history(&[&format!("{base}..HEAD")])?.len();
        let base = git.line(&["rev-parse", "--short", &base])?;
        Ok((commits > 0).then_some(Self { base, commits }))
    }
}

/// The commit that added the plan, or else the last one before its file was written, if there is either.
fn commit_of_plan(git: &Git, plan: &str) -> Result<Option<String>> {
    let file = git.folder().join(plan);
    let Some(written) = files::modified(&file).filter(|_| file.is_file()) else {
        return Ok(None);
    };

    let mut arguments = vec![
        "--literal-pathspecs",
        "-c",
        "log.showSignature=false",
        "log",
        "-1",
    ];
    arguments.extend(["--format=%H", "--diff-filter=A", "HEAD", "--", plan]);
    let added = git.line(&arguments)?;
    if !added.is_empty() {
        return Ok(Some(added));
    }

    let seconds = written
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    let no_later = format!("--min-age={seconds}");
    let last = git.line(&["rev-list", "-1", &no_later, "HEAD", "--"])?;
    Ok((!last.is_empty()).then_some(last))
}

/// The changed files that the same owners may write.
#[derive(Debug, Serialize)]
struct Group {
    owners: Vec<String>,
    files: Vec<String>,
}

/// A changed file that the plan does not allow.
#[derive(Debug, Serialize)]
pub struct Stray {
    path: String,
    /// Those who may write it, if anyone may.
    owners: Vec<String>,
    reason: String,
}

/// The top of the checkout to audit: the worktree that `folder` is in, or else the one that holds the root.
pub fn checkout(repo: &Repo, folder: &Path) -> Result<PathBuf> {
    if let Some(worktree) = repo.worktree_at(folder)? {
        return Ok(worktree);
    }
    match Repo::checkout_above(repo.root()) {
        Some(checkout) => Ok(checkout.to_owned()),
        None => Err(Error::new(format!(
            "`{}` is not in a git repository, so there are no changes to audit",
            repo.root().display()
        ))),
    }
}

impl Audit {
    /// `changed` is as git names paths in `checkout`.
    pub fn new(
        plan: &ResolvedPlan,
        checkout: &Path,
        changed: &BTreeSet<String>,
        teammate: Option<Owner>,
        run: &RunRecord,
    ) -> Self {
        let repo = &plan.project.repo;
        let ownership = &plan.ownership;
        let root = repo.root_in(checkout);

        let mut by_owners = BTreeMap::<Vec<Owner>, Vec<String>>::new();
        let mut generated = Vec::new();
        let mut stray = Vec::new();
        for name in changed {
            // git lists another checkout, or a submodule, as one folder.
            let file = checkout.join(name);
            let is_folder = file.symlink_metadata().is_ok_and(|found| found.is_dir());
            if is_folder && is_top_of_worktree(repo, &file) {
                continue;
            }

            let Ok(from_root) = file.strip_prefix(&root) else {
                stray.push(Stray {
                    path: name.clone(),
                    owners: Vec::new(),
                    reason: "is outside the root".to_owned(),
                });
                continue;
            };
            let path = from_root.to_string_lossy().into_owned();

            // A folder that no entry names belongs to whoever may write a file in it.
            let normal = nfc(&path);
            let is_unnamed_folder = is_folder && ownership.writers(&normal).is_empty();
            let judged = as_file(&normal, is_unnamed_folder);
            let writers = ownership.writers(&judged);

            // Without a teammate, the change may be any owner's. The lead stands in where the path has none.
            let authors = teammate.map_or(writers.clone(), |teammate| vec![teammate]);
            let grantee = run.grants.get(&*normal).copied();
            match plan.permission(*authors.first().unwrap_or(&Owner::Lead), &judged) {
                Permission::Unowned if grantee.is_some() && teammate.or(grantee) == grantee => {
                    by_owners
                        .entry(Vec::from_iter(grantee))
                        .or_default()
                        .push(path);
                }
                Permission::Owned => by_owners.entry(authors).or_default().push(path),
                Permission::Generated => generated.push(path),
                Permission::Unowned | Permission::Protected | Permission::Forbidden => {
                    stray.push(Stray {
                        owners: names(plan, &writers),
                        reason: ownership.describe_owner(&judged),
                        path,
                    });
                }
            }
        }

        let groups = by_owners.into_iter().map(|(owners, files)| Group {
            owners: names(plan, &owners),
            files,
        });
        Self {
            version: 1,
            team: plan.team.name.value.clone(),
            teammate: teammate.map(|owner| ownership.sets[owner].name.clone()),
            groups: groups.collect(),
            generated,
            stray,
            unaudited: None,
        }
    }

    /// Says what to do about a change to the plan itself. `path` starts at the root.
    pub fn advise_on_plan(&mut self, path: &str, advice: &str) {
        for stray in &mut self.stray {
            if nfc(&stray.path) == path {
                stray.reason += &format!("; it is the plan, so {advice}");
            }
        }
    }
}

fn is_top_of_worktree(repo: &Repo, folder: &Path) -> bool {
    matches!(repo.worktree_at(folder), Ok(Some(top)) if top == folder)
}

fn names(plan: &ResolvedPlan, owners: &[Owner]) -> Vec<String> {
    let sets = &plan.ownership.sets;
    owners
        .iter()
        .map(|&owner| sets[owner].name.clone())
        .collect()
}

impl fmt::Display for Stray {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.path, self.reason)
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in &self.groups {
            write_section(out, &backticked_list(&group.owners, "and"), &group.files)?;
        }
        write_section(out, "generated", &self.generated)?;
        write_section(out, "stray", &self.stray)?;

        let owned: usize = self.groups.iter().map(|group| group.files.len()).sum();
        let total = owned + self.generated.len() + self.stray.len();
        if total > 0 {
            writeln!(out)?;
        }

        let changed = count(total, "changed file");
        let bounds = match &self.teammate {
            Some(name) => format!("the paths of {}", backticked(name)),
            None => "the plan".to_owned(),
        };
        match self.stray.len() {
            0 => writeln!(out, "{changed}, none outside {bounds}")?,
            stray => writeln!(out, "{changed}, {stray} outside {bounds}")?,
        }

        if let Some(Unaudited { base, commits }) = &self.unaudited {
            let commits = count(*commits, "commit");
            writeln!(
                out,
                "not audited: {commits} since the team was planned; pass `--base {base}`"
            )?;
        }
        Ok(())
    }
}
