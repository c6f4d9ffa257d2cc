//! Claude Code: its command line, settings, hook events and output.

pub mod command;
pub mod definition;
pub mod hook;
pub mod output;
pub mod preflight;
pub mod settings;
