//! The formats that hand a team to something that runs it.

pub mod headless;
pub mod lead;
pub mod managed;
mod script;
pub mod shell;
pub mod workflow;
