//! Writes plans: from a repository, or from a team that is described elsewhere.

pub mod import;
pub mod suggest;
