//! Where a task works, and how its work reaches the team's branch.

pub mod baseline;
pub mod branch;
pub mod checkout;
pub mod commit;
pub mod environment;
mod included;
pub mod isolated;
pub mod journals;
pub mod judge;
pub mod ledger;
pub mod pool;
mod setup;
mod submodules;
pub mod version_1;
pub mod worktree;

use std::path::PathBuf;

use super::shell::Shell;
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::os::git::tree::Changes;
use crate::os::sandbox::Fence;
use crate::plan::enums;
use crate::team::Team;

/// One task's place of work: the user's checkout, or a worktree from the pool. A try calls these from top to bottom.
pub trait Workspace: Send {
    /// The folder that answers to the plan's root.
    fn root(&self) -> PathBuf;

    /// What holds the agent and `verify` to this workspace, if anything does.
    fn fence(&self) -> Option<Fence>;

    /// Takes up whatever an earlier try left.
    fn open(&mut self, shell: &Shell<'_>) -> Result<()>;

    /// Makes it ready for the agent. Returns what the agent has to be told of it.
    fn hand_over(&mut self, shell: &Shell<'_>) -> Result<Option<String>>;

    /// Finds out what the agent has changed. Returns a line for each change that was set aside.
    fn collect(&mut self, shell: &Shell<'_>) -> Result<Vec<String>>;

    /// Says that the agent has finished, and so has dealt with what it was told.
    fn accept(&mut self) -> Result<()>;

    /// The task's work that has not landed.
    fn changes(&self) -> &Changes;

    /// Moves the work onto the head of the team's branch.
    fn catch_up(&mut self, shell: &Shell<'_>) -> Result<CatchUp>;

    /// Makes it hold what would land, for `verify` to run on.
    fn prepare_check(&mut self, shell: &Shell<'_>) -> Result<()>;

    /// Commits the work, if the team has a branch. The branch is not moved.
    fn commit(&mut self, shell: &Shell<'_>, report: &str) -> Result<Landing>;

    /// Ends a try whose work does not land, and leaves that work for the next.
    fn put_down(&mut self, shell: &Shell<'_>) -> Result<()>;
}

pub enum CatchUp {
    Unmoved,
    /// The work is now on a newer base. The text says what that has gained.
    Moved(String),
    /// Some of the work had to give way, as the text says.
    Conflict(String),
}

/// Work that is ready to become the team's.
pub struct Landing {
    /// `None` if there is no branch, or nothing to put on it.
    pub commit: Option<NewCommit>,
    pub changes: Changes,
    /// The commit that holds just the tree on which the task's `verify` ran.
    pub verified: Option<String>,
}

pub struct NewCommit {
    pub id: String,
    pub parent: String,
}

/// Whether a task works in a worktree.
pub fn is_isolated(team: &Team, task: TaskId) -> bool {
    let owner = &team.teammates[team.owner_of(task)];
    team.workspace() == enums::Workspace::Private || owner.launch.isolation.is_some()
}
