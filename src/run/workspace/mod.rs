//! All that a run does to git and the disk: the pool of worktrees, the team's branch, and the user's checkout.

pub mod branch;
pub mod briefing;
pub mod checkout;
pub mod commit;
pub mod drift;
pub mod environment;
pub mod folder;
pub mod ignored;
pub mod included;
pub mod journals;
pub mod paths;
pub mod pool;
pub mod python;
mod repository;
pub mod secrets;
pub mod setup;
pub mod submodules;
pub mod taken;
pub mod worktree;

pub use repository::{OWN_IDENTITY, Repository};
