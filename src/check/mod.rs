//! Runs the stages and the rules on a plan, and reports what they find.

mod checked;
mod checked_config;
pub mod cross_plan;
mod format_gaps;
pub mod inputs;
pub mod project;
pub mod report;
pub mod rules;
mod task_imports;

pub use checked::{Checked, ResolvedPlan};
