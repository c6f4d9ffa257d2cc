//! Claude Code: its command line, settings, hook events and output.

pub mod command;
pub mod definition;
pub mod hook;
mod output;
pub mod preflight;
pub mod settings;
mod switches;
mod user_settings;

use std::process::Command;

use self::user_settings::UserSettings;
use super::call::escape_at_signs;
use super::{Call, CallSetup, Parser, Runtime};
use crate::base::error::Result;

pub struct Adapter;

impl Runtime for Adapter {
    fn name(&self) -> &'static str {
        "claude"
    }

    /// An agent file's prompt goes on the command line. A word that begins with `@` would pull in a file,
    /// even one that the agent may not read.
    fn prompt(&self, call: &Call<'_>) -> String {
        escape_at_signs(call.prompt, |before, after| {
            // A patch has `@@ ` in each hunk, which names nothing.
            !before.ends_with(|last: char| last.is_ascii_graphic())
                && !after.starts_with("@ ")
                && !after.starts_with("@\n")
        })
    }

    fn configure(&self, call: &Call<'_>, command: &mut Command) -> Result<CallSetup> {
        let users = UserSettings::read(call.checkout())?;
        command
            .args(command::arguments(call, &users))
            .args(call.passed_on);
        command.env_remove(preflight::NESTED_VARIABLE);
        Ok(CallSetup {
            file: None,
            has_sandbox: users.has_sandbox,
        })
    }

    /// Inside the fence an old client writes `~/.claude.json` in place, so another may find the file empty.
    fn is_false_start(&self, failure: &str) -> bool {
        failure.contains("Configuration error in ")
    }

    fn parser(&self) -> Box<dyn Parser> {
        Box::<output::Output>::default()
    }
}
