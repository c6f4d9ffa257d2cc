//! Claude Code: its command line, settings, hook events and output.

pub mod command;
pub mod definition;
pub mod hook;
mod output;
pub mod preflight;
pub mod settings;
mod switches;

use std::process::Command;

use super::{Call, Parser, Program, Runtime};

pub struct Adapter;

impl Runtime for Adapter {
    fn program(&self) -> &'static Program {
        &Program {
            name: "claude",
            title: "Claude Code",
            variable: "CLAUDE_BIN",
            install: "npm install -g @anthropic-ai/claude-code",
            oldest: "0.0.0",
            login: "start `claude` and type `/login`, or set `ANTHROPIC_API_KEY`",
            state_folders: &[".claude", ".local/state/claude"],
        }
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
