//! Designs a team for a repository: all that `suggest` and `new` do.
//!
//! ```text
//! repository → survey (which paths are tests, frontend, …) ─┐       ┌→ cut (by imports and history) ───────────┬→ proposal
//!              work (the paths that will change) ───────────┴→ input ┴→ choice (of a pattern) → split (by roles) ┘
//! ```

mod by_name;
mod choice;
mod cut;
mod entry;
mod features;
mod input;
pub(super) mod layouts;
mod proposal;
mod repeated;
mod split;
pub mod suggestion;
mod survey;
mod tree;
mod work;

pub use input::PlanningInput;
pub use proposal::{OneAgent, Proposal, Request};
pub use work::WorkPaths;
