//! What every layer needs: errors, places in a text, findings, wording, YAML and templates.

pub mod ci_log;
pub mod error;
pub mod escape;
pub mod exit_status;
pub mod finding;
pub mod ids;
pub mod limits;
pub mod schemas;
pub mod shell;
pub mod source;
pub mod template;
pub mod text;
pub mod yaml;
