//! Holds the changes that git sees against a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::escape::printable;
use crate::base::ids::Owner;
use crate::base::text::{backticked, backticked_list, count};
use crate::check::ResolvedPlan;
use crate::paths::nfc;
use crate::repo::Repo;
use crate::team::ownership::as_file;

#[derive(Debug, Serialize)]
pub struct Audit {
    version: u32,
    team: String,
    /// Whose write set the changes are held against. Without one, any owner will do.
    teammate: Option<String>,
    groups: Vec<Group>,
    generated: Vec<String>,
    pub stray: Vec<Stray>,
}

/// The changed files that the same owners may write.
#[derive(Debug, Serialize)]
struct Group {
    owners: Vec<String>,
    files: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Stray {
    pub path: String,
    /// Those who may write it, if anyone may.
    owners: Vec<String>,
    reason: String,
}

/// The top of the checkout to audit: the worktree that `folder` is in, or else the one that holds the root.
pub fn checkout(repo: &Repo, folder: &Path) -> Result<std::path::PathBuf> {
    let outside = || {
        Error::new(format!(
            "`{}` is not in a git repository, so there are no changes to audit",
            repo.root().display()
        ))
    };
    repo.worktree_at(folder)?
        .or_else(|| Repo::checkout_above(repo.root()).map(Path::to_owned))
        .ok_or_else(outside)
}

impl Audit {
    /// `changed` is as git names paths in `checkout`.
    pub fn new(
        plan: &ResolvedPlan,
        checkout: &Path,
        changed: &BTreeSet<String>,
        teammate: Option<Owner>,
    ) -> Self {
        let ResolvedPlan {
            ownership, project, ..
        } = plan;
        let names = |owners: &[Owner]| {
            owners
                .iter()
                .map(|&owner| ownership.sets[owner].name.clone())
                .collect::<Vec<_>>()
        };
        let root = project.repo.root_in(checkout);
        let (mut groups, mut generated, mut stray) = (
            BTreeMap::<Vec<Owner>, Vec<String>>::new(),
            Vec::new(),
            Vec::new(),
        );
        for name in changed {
            let file = checkout.join(name);
            // git lists another checkout, or a submodule, as one folder.
            let is_folder = file.symlink_metadata().is_ok_and(|found| found.is_dir());
            if is_folder
                && project
                    .repo
                    .worktree_at(&file)
                    .is_ok_and(|worktree| worktree.is_some_and(|top| top == file))
            {
                continue;
            }
            let Ok(path) = file
                .strip_prefix(&root)
                .map(|path| path.to_string_lossy().into_owned())
            else {
                stray.push(Stray {
                    path: name.clone(),
                    owners: Vec::new(),
                    reason: "is outside the root".to_owned(),
                });
                continue;
            };
            let normal = nfc(&path);
            let judged = as_file(&normal, is_folder && ownership.writers(&normal).is_empty());
            let writers = ownership.writers(&judged);
            match teammate {
                Some(teammate) if writers.contains(&teammate) => {
                    groups.entry(vec![teammate]).or_default().push(path)
                }
                None if !writers.is_empty() => groups.entry(writers).or_default().push(path),
                _ if ownership.is_generated(&judged) => generated.push(path),
                _ => {
                    let is_plan = project
                        .path_of(&plan.source)
                        .is_some_and(|own| own == *judged);
                    let hint = if is_plan {
                        "; it is the plan, so commit it if the change is yours"
                    } else {
                        ""
                    };
                    stray.push(Stray {
                        owners: names(&writers),
                        reason: ownership.describe_owner(&judged) + hint,
                        path,
                    });
                }
            }
        }
        Self {
            version: 1,
            team: plan.team.name.value.clone(),
            teammate: teammate.map(|teammate| ownership.sets[teammate].name.clone()),
            groups: groups
                .into_iter()
                .map(|(owners, files)| Group {
                    owners: names(&owners),
                    files,
                })
                .collect(),
            generated,
            stray,
        }
    }

    /// The changed files that are not astray, from the root.
    pub fn allowed(&self) -> impl Iterator<Item = &str> {
        self.groups
            .iter()
            .flat_map(|group| &group.files)
            .chain(&self.generated)
            .map(String::as_str)
    }
}

impl fmt::Display for Stray {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.path, self.reason)
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owned = self
            .groups
            .iter()
            .map(|group| (backticked_list(&group.owners, "and"), group.files.clone()));
        let stray = self.stray.iter().map(Stray::to_string).collect();
        let mut total = 0;
        for (heading, lines) in owned.chain([
            ("generated".to_owned(), self.generated.clone()),
            ("stray".to_owned(), stray),
        ]) {
            if !lines.is_empty() {
                writeln!(out, "{heading}")?;
                lines
                    .iter()
                    .try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
                total += lines.len();
            }
        }
        let bounds = self
            .teammate
            .as_ref()
            .map_or("the plan".to_owned(), |name| {
                format!("the paths of {}", backticked(name))
            });
        let (gap, changed) = (
            if total > 0 { "\n" } else { "" },
            count(total, "changed file"),
        );
        match self.stray.len() {
            0 => writeln!(out, "{gap}{changed}, none outside {bounds}"),
            stray => writeln!(out, "{gap}{changed}, {stray} outside {bounds}"),
        }
    }
}
