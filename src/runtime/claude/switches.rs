//! What turns Claude Code's hooks off without a word, and the guard with them, as seen on 2.1.358.
//!
//! `--settings` wins against the environment and against the files of the user and the project, so those switches are
//! overridden for a session with a lead. It loses against the managed policy, so a switch there stops such a team from starting.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::repo::user_folder;
use crate::runtime::settings_file;

/// These do what `--safe-mode` and `--bare` do, in the environment or under `env` in any settings.
pub const VARIABLES: [&str; 2] = ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"];
const DISABLE_ALL: &str = "disableAllHooks";
/// These count only in the managed policy.
const POLICY_KEYS: [&str; 2] = ["allowManagedHooksOnly", "strictPluginOnlyCustomization"];

pub(super) const POLICY_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The `env` of settings that keep hooks on.
pub fn overrides() -> BTreeMap<String, String> {
    BTreeMap::from(VARIABLES.map(|name| (name.to_owned(), "0".to_owned())))
}

/// Refuses to start where the managed policy turns hooks off. Otherwise it gives a note for each setting that is
/// overridden, since the user's own hooks then run too.
pub fn ensure_hooks_run(root: &Path) -> Result<Vec<String>> {
    check_policy(Path::new(POLICY_FOLDER))?;

    let files = users_files(root);
    let mut notes = Vec::new();
    for (switch, file) in switches_on(&files, &[DISABLE_ALL]) {
        notes.push(format!(
            "`{switch}` in `{}` would turn the guard off, so it is overridden for this team; your own hooks run too",
            file.display()
        ));
    }
    Ok(notes)
}

/// The settings of the user and of the project. A later file wins.
pub(super) fn users_files(root: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(user_folder().map(|folder| folder.join("settings.json")));
    files.push(root.join(".claude").join("settings.json"));
    files.push(root.join(".claude").join("settings.local.json"));
    files
}

pub(super) fn policy_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = vec![folder.join("managed-settings.json")];
    files.extend(settings_file::in_folder(
        &folder.join("managed-settings.d"),
        "json",
    ));
    files
}

fn check_policy(folder: &Path) -> Result<()> {
    let files = policy_files(folder);
    let keys = [&POLICY_KEYS[..], &[DISABLE_ALL]].concat();
    match switches_on(&files, &keys).pop_first() {
        None => Ok(()),
        Some((switch, file)) => Err(Error::new(format!(
            "`{switch}` in the managed policy `{}` would turn the guard off, and no setting of ours can override it; \
             ask whoever manages this machine to lift it",
            file.display()
        ))),
    }
}

/// Each of the keys and the [`VARIABLES`] that is on, with the file that says so. A later file wins.
fn switches_on<'a>(
    files: &'a [PathBuf],
    keys: &[&'static str],
) -> BTreeMap<&'static str, &'a Path> {
    let mut found = BTreeMap::new();

    for file in files {
        let Some(settings) = read_settings(file) else {
            continue;
        };
        let of_keys = keys.iter().map(|&key| (key, &settings[key]));
        let of_variables = VARIABLES.map(|name| (name, &settings["env"][name]));

        for (switch, value) in of_keys.chain(of_variables) {
            if is_on(value) {
                found.insert(switch, file.as_path());
            } else if !value.is_null() {
                found.remove(switch);
            }
        }
    }
    found
}

fn read_settings(file: &Path) -> Option<Value> {
    serde_json::from_str(Source::read(file).ok()?.text()).ok()
}

fn is_on(value: &Value) -> bool {
    match value {
        Value::Bool(is_on) => *is_on,
        Value::Number(number) => number.as_u64() == Some(1),
        Value::String(text) => {
            ["1", "true", "yes", "on"].contains(&text.trim().to_lowercase().as_str())
        }
        // `strictPluginOnlyCustomization` may list what it covers.
        Value::Array(covered) => covered.iter().any(|name| name == "hooks"),
        Value::Null | Value::Object(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn refusal(main: &str, part: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let parts = folder.path().join("managed-settings.d");
        fs::create_dir(&parts).unwrap();
        fs::write(folder.path().join("managed-settings.json"), main).unwrap();
        fs::write(parts.join("10-team.json"), part).unwrap();

        check_policy(folder.path()).err().map(|it| it.to_string())
    }

    #[test]
    fn a_policy_that_turns_hooks_off_is_named() {
        for (switch, policy) in [
            (
                "allowManagedHooksOnly",
                r#"{"allowManagedHooksOnly": true}"#,
            ),
            ("disableAllHooks", r#"{"disableAllHooks": true}"#),
            (
                "strictPlugin",
                r#"{"strictPluginOnlyCustomization": ["hooks"]}"#,
            ),
            (
                "CLAUDE_CODE_SIMPLE",
                r#"{"env": {"CLAUDE_CODE_SIMPLE": "true"}}"#,
            ),
        ] {
            let in_main = refusal(policy, "{}").unwrap();
            assert!(in_main.contains(switch) && in_main.contains("managed-settings.json"));
            assert!(refusal("{}", policy).unwrap().contains("10-team.json"));
        }
    }

    #[test]
    fn a_policy_that_leaves_hooks_on_is_no_obstacle() {
        let on = r#"{"allowManagedHooksOnly": true}"#;
        assert_eq!(refusal(on, r#"{"allowManagedHooksOnly": false}"#), None);
        assert_eq!(
            refusal(r#"{"strictPluginOnlyCustomization": ["mcp"]}"#, "[]"),
            None
        );
        assert_eq!(
            refusal(r#"{"env": {"CLAUDE_CODE_SAFE_MODE": "0"}}"#, "broken"),
            None
        );
    }
}
