//! What the user has set to hold Gemini CLI back, which a run has to keep.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::error::Result;
use crate::os::files;
use crate::runtime::settings_file::{self, path_in};

const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

pub struct UserSettings {
    /// Whether the user trusts the checkout. Only then do the project's settings count, and they must in a worktree too.
    pub is_trusted: bool,
    pub has_sandbox: bool,
    /// The user's files and folders of policies, which `--policy` would otherwise replace.
    pub policies: Vec<PathBuf>,
    /// The rules of extensions that deny or ask. Left where they are, they would rank below the rules of a call.
    pub extension_rules: Vec<toml::Table>,
}

#[derive(Default, Deserialize)]
struct PolicyFile {
    #[serde(default)]
    rule: Vec<toml::Table>,
}

pub fn state_folder() -> Option<PathBuf> {
    let home = path_in("GEMINI_CLI_HOME").or_else(env::home_dir)?;
    Some(home.join(".gemini"))
}

impl UserSettings {
    pub fn read(root: &Path) -> Result<Self> {
        let state = state_folder().unwrap_or_default();
        let is_trusted = is_trusted(&state, root)?;

        let mut paths = vec![state.join("settings.json")];
        paths.extend(is_trusted.then(|| root.join(".gemini/settings.json")));
        paths.push(path_in("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(SYSTEM_SETTINGS.into()));
        let mut layers = Vec::new();
        for path in paths {
            layers.push(Value::Object(
                settings_file::json_with_comments::<Map<_, _>>(&path)?,
            ));
        }
        let setting = |pointer| layers.iter().rev().find_map(|layer| layer.pointer(pointer));

        let has_container = match env::var("GEMINI_SANDBOX").unwrap_or_default().trim() {
            "" => setting("/tools/sandbox").is_some_and(is_on),
            value => !["0", "false"].contains(&value),
        };

        let mut policies = vec![state.join("policies")];
        if let Some(Value::Array(paths)) = setting("/policyPaths").filter(|it| it[0].is_string()) {
            policies = paths
                .iter()
                .filter_map(Value::as_str)
                .map(with_home)
                .collect();
        }
        // Only to fail on a file that Gemini CLI would skip.
        for path in &policies {
            rules_at(path)?;
        }

        let mut extension_rules = Vec::new();
        for extension in files::entries(&state.join("extensions")) {
            extension_rules.extend(rules_at(&extension.path().join("policies"))?);
        }
        extension_rules.retain(|rule| rule.get("decision") != Some(&"allow".into()));

        Ok(Self {
            is_trusted,
            has_sandbox: has_container || setting("/security/toolSandboxing").is_some_and(is_on),
            policies,
            extension_rules,
        })
    }
}

/// A sandbox is turned on by `true`, by the name of its program, or by a table with `enabled`.
fn is_on(value: &Value) -> bool {
    *value == true || value.is_string() || value["enabled"] == true
}

fn with_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), env::home_dir()) {
        (Some(inside), Some(home)) => home.join(inside),
        _ => path.into(),
    }
}

/// The rules of a file of policies, or of a folder of them.
fn rules_at(path: &Path) -> Result<Vec<toml::Table>> {
    let mut files = settings_file::in_folder(path, "toml");
    files.extend(path.is_file().then(|| path.to_owned()));

    let mut rules = Vec::new();
    for file in files {
        rules.extend(settings_file::toml::<PolicyFile>(&file)?.rule);
    }
    Ok(rules)
}

/// The longest entry that covers the folder decides.
fn is_trusted(state: &Path, root: &Path) -> Result<bool> {
    if let Ok(value) = env::var("GEMINI_CLI_TRUST_WORKSPACE") {
        return Ok(value == "true");
    }
    let file =
        path_in("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or(state.join("trustedFolders.json"));
    let entries: BTreeMap<String, String> = settings_file::json_with_comments(&file)?;

    let covering = entries.iter().filter(|(path, level)| {
        let mut folder = Path::new(path);
        if *level == "TRUST_PARENT" {
            folder = files::folder_of(folder);
        }
        files::real_path(folder).is_ok_and(|folder| root.starts_with(folder))
    });
    let longest = covering.max_by_key(|(path, _)| path.len());
    Ok(longest.is_some_and(|(_, level)| level.starts_with("TRUST_")))
}
