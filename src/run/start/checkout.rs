//! Looks at the user's checkout before any call, for what the agents will not see and what their result would overwrite.

use std::collections::BTreeSet;
use std::path::Path;

use same_file::Handle;

use crate::base::error::{Error, Result};
use crate::base::schemas::SCHEMA_FILE;
use crate::base::text::{backticked_list, count};
use crate::check::ResolvedPlan;
use crate::os::files::real_path;
use crate::plan::config;
use crate::plan::enums::Workspace;
use crate::run::Request;
use crate::run::workspace::{Repository, briefing, checkout, ignored, included, paths};

/// Folders that a package manager installs a project's dependencies in.
const DEPENDENCY_FOLDERS: [&str; 8] = [
    ".venv",
    "Pods",
    "bower_components",
    "deps",
    "env",
    "node_modules",
    "vendor",
    "venv",
];

/// Refuses a shared run that could not put its result into the checkout. Says what no agent will see.
pub fn check(repository: &Repository, plan: &ResolvedPlan, request: &Request<'_>) -> Result<()> {
    let own_files = own_files(repository, plan, request);
    let mut uncommitted = checkout::users_changes(repository)?;
    uncommitted
        .retain(|path| !own_files.contains(path) && !is_output(&repository.checkout.join(path)));

    let mut in_the_way = uncommitted.clone();
    in_the_way.retain(|path| paths::is_the_teams(plan, path));
    if plan.team.workspace() == Workspace::Shared && !in_the_way.is_empty() {
        return Err(Error::new(format!(
            "the team may write {}, where you have uncommitted changes that its agents would not see; \
             commit or stash them, or pass `--workspace private` to leave the checkout alone",
            backticked_list(in_the_way, "and")
        )));
    }

    if !uncommitted.is_empty() {
        let handed_out = briefing::find(repository, plan)?;
        uncommitted.retain(|path| !handed_out.contains(path));
    }
    if !uncommitted.is_empty() {
        repository.note(format!(
            "agents see only what is committed; not included: {} in the checkout, to {}",
            count(uncommitted.len(), "uncommitted change"),
            backticked_list(&uncommitted, "and")
        ));
    }
    if plan.team.settings.setup.is_none()
        && let Some(note) = missing_dependencies(repository)?
    {
        repository.note(note);
    }
    Ok(())
}

fn missing_dependencies(repository: &Repository) -> Result<Option<String>> {
    let included = included::named(repository)?;
    let mut folders = ignored::entries(&repository.git)?;
    folders.retain(|folder| {
        DEPENDENCY_FOLDERS
            .iter()
            .any(|name| Path::new(folder).ends_with(name))
            && !included.iter().any(|file| file.starts_with(folder))
    });

    Ok((!folders.is_empty()).then(|| {
        format!(
            "agents see only what is committed, so no worktree will have {}; \
             add a `setup` to the plan that installs the dependencies",
            backticked_list(&folders, "and")
        )
    }))
}

/// The plan, its schema, the config and the script, from the top of the checkout. They need no commit.
fn own_files(
    repository: &Repository,
    plan: &ResolvedPlan,
    request: &Request<'_>,
) -> BTreeSet<String> {
    let root = plan.project.repo.root();
    let usual_config = root.join(config::FILE_NAME);
    let config = plan.project.config_file.clone().unwrap_or(usual_config);
    let schema = root.join(SCHEMA_FILE);

    let named = [
        plan.source.path(),
        Some(&config),
        Some(&schema),
        request.script,
    ];
    let real = named.into_iter().flatten().flat_map(real_path);
    real.filter_map(|file| checkout::path_in(&repository.checkout, &file))
        .collect()
}

/// Whether this process prints to the file, as under `>run.log`.
fn is_output(file: &Path) -> bool {
    let mut streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
    file.is_file() && Handle::from_path(file).is_ok_and(|file| streams.any(|stream| stream == file))
}
