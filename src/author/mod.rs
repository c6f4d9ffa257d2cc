//! Writes plans: from a repository, or from a team that is described elsewhere.

pub mod draft;
pub mod import;
#[allow(dead_code)]
pub mod naming;
pub mod runnable;
#[allow(dead_code)]
pub mod staffing;
pub mod suggest;
