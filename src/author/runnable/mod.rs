//! Adds what a draft needs to run unattended: its commands, the permissions for them, and owners for the manifests.

mod ci;
mod ci_checks;
mod command;
mod footprint;
mod ini;
mod javascript;
mod permissions;
mod python;
mod scripts;
mod selection;
mod steps;
mod task_verify;
#[cfg(test)]
mod tests;
mod toolchain;
mod tooling;

use super::draft::{Draft, Noted, RunSettings};
use super::goal::file_entry;
use super::suggest::layouts::{KNOWN, any_matches};
use super::suggest::tree::Tree;
use super::unwritable::Unwritable;
use super::{push_new, read};
use crate::base::text::pattern;
use crate::check::project::Project;
use crate::paths::{PathEntry, child};
use crate::repo::Repo;
use command::Command;
use footprint::Footprint;
use scripts::Scripts;
use toolchain::Package;
use tooling::Tooling;

/// Fills in `run`, `generated` and each writing task's `verify`, from the project's own commands. It runs none of them.
///
/// Each task must stand after those that it waits on.
pub fn make_runnable(draft: &mut Draft, project: &Project) {
    let repo = &project.repo;
    let files = project_files(repo);
    let tooling = Tooling::read(repo, &files);
    let footprints = footprint::of_tasks(draft, repo);
    let packages = all_packages(&footprints, repo);

    for (at, task) in draft.tasks.iter_mut().enumerate() {
        if task.verify.is_none() {
            task.verify = Command::join(&task_verify::commands(at, &footprints, &tooling));
        }
    }

    let tests = Vec::from_iter(packages.iter().flat_map(|it| tooling.test_all(it)));
    let checks = ci_checks::of(&packages, &tooling);
    draft.run = Some(RunSettings {
        runtime: None,
        setup: setup(&packages, &tooling),
        has_tests: !tests.is_empty(),
        verify: Command::join(&[tests, checks.commands].concat()),
        checks_left_out: checks.left_out,
        allowed_tools: permissions::allowed_tools(&packages, &tooling),
    });

    for lockfile in packages.iter().flat_map(|package| lockfiles(package, repo)) {
        if !is_listed(draft.generated.iter().map(String::as_str), &lockfile) {
            draft.generated.push(lockfile);
        }
    }
    give_out_manifests(draft, &footprints, project);
}

/// What to tell the user of a plan that would test nothing.
pub fn warning(draft: &Draft) -> Option<&'static str> {
    let is_untested = draft.run.as_ref().is_some_and(|run| !run.has_tests);
    is_untested.then_some("NO TEST COMMAND WAS FOUND. Put one in the plan's `verify`, or a run will land untested work.\n")
}

/// The `setup` of the packages at the root, as the checkout is now.
pub fn usual_setup(repo: &Repo) -> Option<String> {
    let repo = Repo::new(repo.root().to_owned(), true);
    let files = project_files(&repo);
    setup(&Package::around("", &repo), &Tooling::read(&repo, &files))
}

fn setup(packages: &[Package], tooling: &Tooling<'_>) -> Option<String> {
    Command::join(&Vec::from_iter(
        packages.iter().flat_map(|it| tooling.setup(it)),
    ))
}

/// The packages that the tasks write in or, if that is not known, those at the root.
fn all_packages(footprints: &[Footprint], repo: &Repo) -> Vec<Package> {
    let mut packages = Vec::new();
    for share in footprints.iter().flat_map(|footprint| &footprint.shares) {
        push_new(&mut packages, share.package.clone());
    }
    if packages.is_empty() {
        return Package::around("", repo);
    }

    packages.sort_by(|a, b| a.manifest.cmp(&b.manifest));
    packages
}

/// The scripts and recipes at the root that test, build, check or generate, as lines of shell.
pub fn declared_commands(project: &Project) -> Vec<String> {
    let scripts = Scripts::read(project_files(&project.repo).all(), &project.repo);
    let commands = scripts.everyday("").map(|script| script.command());
    commands.filter_map(|it| Command::join(&[it])).collect()
}

fn project_files(repo: &Repo) -> Tree {
    repo.files(&KNOWN.skipped).collect()
}

fn lockfiles(package: &Package, repo: &Repo) -> Vec<String> {
    let top = package.top();
    let items = repo.list(top);
    items
        .iter()
        .map(|item| child(top, &item.name))
        .filter(|file| any_matches(&KNOWN.lockfiles, file))
        .collect()
}

/// A run has no lead to ask for a new dependency, so a manifest goes to the first teammate to work in its package.
fn give_out_manifests(draft: &mut Draft, footprints: &[Footprint], project: &Project) {
    let unwritable = Unwritable::new(project);
    for (at, footprint) in footprints.iter().enumerate() {
        for share in &footprint.shares {
            let manifest = &share.package.manifest;
            let entry = file_entry(manifest, &project.repo, &unwritable);
            if !entry.is_ok_and(|it| it.text == *manifest) || is_owned(draft, manifest) {
                continue;
            }

            let name = draft.tasks[at].owner.as_ref();
            let mut teammates = draft.teammates.iter_mut();
            if let Some(owner) = teammates.find(|teammate| Some(&teammate.name) == name) {
                let entry = Noted::new(manifest, "for a new dependency");
                owner.exclusive_write.push(entry);
            }
        }
    }
}

fn is_owned(draft: &Draft, file: &str) -> bool {
    let teammates = draft.teammates.iter();
    let entries = teammates.flat_map(|teammate| &teammate.exclusive_write);
    let lead = draft.lead.exclusive_write.iter().map(String::as_str);
    is_listed(entries.map(|entry| entry.text.as_str()).chain(lead), file)
}

/// Whether any of the entries holds the file. A `!` entry counts too, since it leaves the file to somebody else.
fn is_listed<'a>(entries: impl Iterator<Item = &'a str>, file: &str) -> bool {
    entries
        .filter_map(|entry| PathEntry::parse(entry).ok())
        .flat_map(|entry| entry.globs)
        .any(|glob| glob.matches(file) || file.starts_with(&child(glob.text(), "")))
}
