//! What the user has set to hold Claude Code back, which a run has to keep.

use std::path::Path;

use serde::Deserialize;

use super::switches::{POLICY_FOLDER, policy_files, users_files};
use crate::base::error::Result;
use crate::os::process;
use crate::runtime::settings_file;

#[derive(Default)]
pub struct UserSettings {
    /// Whether its sandbox is on, and has what it needs to start.
    pub has_sandbox: bool,
    /// The project's rules that deny or ask. A worktree lacks those that are added to a tracked file and not yet committed.
    pub refusals: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    sandbox: Sandbox,
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
struct Sandbox {
    enabled: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    deny: Vec<String>,
    ask: Vec<String>,
}

impl UserSettings {
    pub fn read(root: &Path) -> Result<Self> {
        let mut is_sandbox_on = false;
        let mut refusals = Vec::new();

        for path in [users_files(root), policy_files(Path::new(POLICY_FOLDER))].concat() {
            let file: File = settings_file::json(&path)?;
            is_sandbox_on = file.sandbox.enabled.unwrap_or(is_sandbox_on);
            if path.starts_with(root.join(".claude")) {
                refusals.extend([file.permissions.deny, file.permissions.ask].concat());
            }
        }

        Ok(Self {
            has_sandbox: is_sandbox_on && can_sandbox_start(),
            refusals,
        })
    }
}

/// Without these programs the client runs its commands as they are, so the fence has to stay.
fn can_sandbox_start() -> bool {
    !cfg!(target_os = "linux") || ["bwrap", "socat"].into_iter().all(process::is_on_path)
}
