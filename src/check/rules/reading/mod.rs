//! Whether the file is a plan at all, and its names resolve.

pub mod bad_name;
pub mod bad_path;
pub mod cut_text;
pub mod duplicate_name;
pub mod limit_exceeded;
pub mod plan_shape;
pub mod unknown_owner;
pub mod unknown_pattern;
pub mod unknown_task;
pub mod unused_allow;
pub mod yaml_syntax;

pub const TITLE: &str = "Reading";
