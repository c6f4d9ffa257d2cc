//! Designs a team for a repository: all that `suggest` and `new` do.
//!
//! ```text
//! repository → tree → survey (which paths are which part) ─┐
//!                     work (the paths that will change) ───┴→ advice (pattern, headcount) → split → draft
//! ```

mod by_name;
pub mod draft;
mod entry;
mod features;
mod input;
mod layouts;
mod repeated;
mod split;
pub mod suggestion;
mod survey;
mod test_command;
mod tree;
mod work;

pub use input::PlanningInput;
pub use work::Work;
