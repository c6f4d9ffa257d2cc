//! Designs a team for a repository: all that `suggest` and `new` do.
//!
//! ```text
//! repository → tree → survey (which paths are which part) ─┐
//!                     work (the paths that will change) ───┴→ advice (pattern, headcount) → split → draft
//! ```

mod advice;
mod claim;
pub mod draft;
mod features;
mod habits;
mod layouts;
mod namesakes;
mod split;
pub mod suggestion;
mod survey;
mod test_command;
mod tree;
mod work;

pub use advice::PlanningInput;
pub use work::Work;
