//! Claude Code: its command line, settings, hook events and output.

pub mod command;
pub mod definition;
pub mod hook;
mod output;
pub mod preflight;
pub mod settings;
mod switches;

use std::process::Command;

use super::{Call, Parser, Runtime};

pub struct Adapter;

impl Runtime for Adapter {
    fn name(&self) -> &'static str {
        "claude"
    }

    /// An agent file's prompt goes on the command line.
    fn prompt(&self, call: &Call<'_>) -> String {
        call.prompt.to_owned()
    }

    fn configure(&self, call: &Call<'_>, command: &mut Command) {
        command.args(command::arguments(call)).args(call.passed_on);
        for name in preflight::UNSET_VARIABLES {
            command.env_remove(name);
        }
    }

    fn parser(&self) -> Box<dyn Parser> {
        Box::<output::Output>::default()
    }
}
