//! The teammates' journals. They stay off the team's branch, and pass from task to task through the state folder.

use std::path::{Path, PathBuf};

use super::ignored::written_at;
use super::worktree::Worktree;
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::launch::StateFolder;
use crate::os::files;

/// The folder that stands for the root.
pub fn folder(state: &StateFolder) -> PathBuf {
    state.path().join("journals")
}

/// Puts every journal that the run has in a worktree, as files that nobody has changed.
pub fn hand_out(plan: &ResolvedPlan, worktree: &Worktree<'_>) -> Result<()> {
    let top = worktree.folder.path();

    let mut handed_out = Vec::new();
    for journal in plan.team.journals() {
        let saved = folder(&worktree.repository.state).join(&journal);
        let path = plan.project.repo.path_from_top(&journal);
        if saved.is_file() && files::non_folder_above(top, &path).is_none() {
            files::copy(&saved, &top.join(&path))?;
            handed_out.push(path);
        }
    }
    worktree.folder.git.stage_files(handed_out)
}

/// Saves the journal that lies under `root`, unless the saved one is newer.
pub fn take_back(state: &StateFolder, root: &Path, journal: &str) -> Result<()> {
    let file = root.join(journal);
    let saved = folder(state).join(journal);

    let is_newer = written_at(&file).is_some() && files::modified(&file) > files::modified(&saved);
    if is_newer {
        files::copy(&file, &saved)?;
    }
    Ok(())
}
