//! What every start of a team has in common, whether a script starts a lead or a run starts the tasks.

pub mod clean_tree;
pub mod fingerprint;
pub mod frozen;
pub mod preflight;
mod state_folder;

pub use state_folder::{StateFolder, file_name};
