//! Where a task works, and how its work reaches the team's branch.

pub mod baseline;
pub mod branch;
pub mod clean;
pub mod commit;
pub mod merge;
pub mod worktree;
