//! Files, git, child processes, ports and the fence.

pub mod files;
pub mod git;
pub mod platform;
pub mod ports;
pub mod process;
pub mod sandbox;
pub mod supervisor;
