//! OpenCode, through `opencode run --format json`.

mod config;
mod output;

use std::process::Command;
use std::time::Duration;

use super::{Call, CallSetup, Parser, Runtime};
use crate::base::error::Result;

pub struct Adapter;

impl Runtime for Adapter {
    fn name(&self) -> &'static str {
        "opencode"
    }

    /// Calls that all make its database at once fail with "database is locked".
    fn warm_up(&self) -> Option<&'static [&'static str]> {
        Some(&["db", "SELECT 1"])
    }

    fn configure(&self, call: &Call<'_>, command: &mut Command) -> Result<CallSetup> {
        // Without `--auto`, it refuses each call that it would ask about.
        command.args(["run", "--format", "json"]);
        if call.teammate().is_none() {
            command.arg("--pure");
        }
        // Only its log shows that it waits on a limit.
        command.args(["--print-logs", "--log-level", "ERROR"]);
        // Without a title it asks a model for one, at a cost that it does not report.
        command.args(["--title", "teamplan"]);
        command.arg("--dir").arg(call.folder);

        if call.is_read_only() {
            command.args(["--agent", config::READER]);
        }
        if let Some(model) = call.model() {
            command.arg(format!("--model={model}"));
        }
        if let Some(effort) = call.effort() {
            command.arg(format!("--variant={effort}"));
        }
        if let Some(session) = call.resume {
            command.args(["--session", &session.id]);
        }

        config::add(call, command)?;
        Ok(CallSetup {
            file: config::plugin_file(call)
                .map(|file| (file, include_str!("plugin.js").to_owned())),
            has_sandbox: false,
        })
    }

    fn parser(&self) -> Box<dyn Parser> {
        Box::<output::Output>::default()
    }

    /// It has no closing event. A step that compacts the conversation looks like the last, until the model answers again.
    fn linger(&self) -> Duration {
        Duration::from_secs(120)
    }
}
