//! Designs a team for a repository: all that `suggest` and `new` do.
//!
//! ```text
//! repository → survey (which paths are tests, frontend, …) ─┐       ┌→ cut (by imports) ───────────────────────┬→ proposal
//!              work (the paths that will change) ───────────┴→ input ┴→ choice (of a pattern) → split (by roles) ┘
//! ```

mod choice;
pub(super) mod cut;
mod entry;
mod features;
mod input;
pub(super) mod layouts;
mod proposal;
mod repeated;
mod split;
pub mod suggestion;
mod survey;
pub(super) mod tree;
mod work;

pub use input::PlanningInput;
pub use proposal::{Proposal, Request};
pub use tree::is_within;
pub use work::WorkPaths;
