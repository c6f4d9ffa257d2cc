//! Writes plans: from a repository, or from a team that is described elsewhere.

pub mod draft;
pub mod goal;
pub mod import;
pub mod naming;
mod near_misses;
pub mod runnable;
pub mod staffing;
pub mod suggest;
mod unwritable;
