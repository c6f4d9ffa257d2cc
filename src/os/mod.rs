//! Files, child processes and git commands.

pub mod files;
pub mod git;
pub mod process;
pub mod supervisor;
