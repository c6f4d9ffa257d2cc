//! Chooses Codex's sandbox for a call: never a looser one than the user has set.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::runtime::{Call, settings_file};

/// The name of the profile that is the user's own, with the worktree closed for writing.
const READER: &str = "teamplan-reader";

pub enum Sandbox {
    /// The user has set nothing tighter than writing in the workspace.
    Usual,
    Off,
    /// The user lets it write nothing, in this file of settings.
    ReadOnly(PathBuf),
    /// A profile of permissions, which `--sandbox` would replace.
    Profile(String),
}

#[derive(Default, Deserialize)]
struct Config {
    sandbox_mode: Option<String>,
    default_permissions: Option<String>,
}

pub fn state_folder() -> Option<PathBuf> {
    settings_file::movable_folder("CODEX_HOME", ".codex")
}

impl Sandbox {
    pub fn read(root: &Path) -> Result<Self> {
        let project = root.join(".codex");
        let folders = [
            Some("/etc/codex".into()),
            state_folder(),
            Some(project.clone()),
        ];

        let mut sandbox = Self::Usual;
        for folder in folders.into_iter().flatten() {
            let file = folder.join("config.toml");
            let config: Config = settings_file::toml(&file)?;
            let Some(name) = config.default_permissions.or(config.sandbox_mode) else {
                continue;
            };

            sandbox = match name.trim_start_matches(':') {
                "read-only" => Self::ReadOnly(file),
                // Codex reads a project's file only if the user trusts it, so that file loosens nothing here.
                "danger-full-access" | "workspace-write" | "workspace" if folder == project => {
                    sandbox
                }
                "danger-full-access" => Self::Off,
                "workspace-write" | "workspace" => Self::Usual,
                _ => Self::Profile(name),
            };
        }
        Ok(sandbox)
    }

    /// A call that only reads has a sandbox even where the user has turned it off.
    pub fn holds(&self, call: &Call<'_>) -> bool {
        !matches!(self, Self::Off) || call.is_read_only()
    }

    pub fn arguments(&self, call: &Call<'_>) -> Result<Vec<String>> {
        let mode = match (self, call.is_read_only()) {
            (Self::Profile(_), false) => return Ok(Vec::new()),
            (Self::Profile(name), true) => return Ok(reader_of(name)),
            (_, true) => "read-only",
            (Self::Usual, false) => "workspace-write",
            (Self::Off, false) => "danger-full-access",
            (Self::ReadOnly(file), false) => {
                return Err(Error::new(format!(
                    "`{}` makes Codex's sandbox `read-only`, which a run does not loosen, and a teammate on Codex has to write; \
                     set `sandbox_mode = \"workspace-write\"` there, or give the teammate another runtime",
                    file.display()
                )));
            }
        };
        Ok(vec!["--sandbox".to_owned(), mode.to_owned()])
    }
}

fn reader_of(profile: &str) -> Vec<String> {
    let extends = toml::Value::from(profile);
    let filesystem = r#"{":workspace_roots" = {"." = "read"}}"#;
    vec![
        format!("--config=permissions.{READER}={{extends = {extends}, filesystem = {filesystem}}}"),
        format!("--config=default_permissions={READER}"),
    ]
}
