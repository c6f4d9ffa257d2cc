//! The agent programs that do the tasks, with one folder for each.

pub mod claude;
