//! The settings that one call adds to the user's own. They travel in a variable, so no file of the user's changes.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::runtime::Call;

const VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

/// The name of an agent that may only read. The user's settings could give the built-in ones any tool.
pub const READER: &str = "teamplan-reader";

/// Where the guard's plugin is saved, if the call can write.
pub fn plugin_file(call: &Call<'_>) -> Option<PathBuf> {
    (!call.is_read_only()).then(|| call.temp_folder.join("teamplan-guard.mjs"))
}

/// Gives the command the user's settings, with those of this call laid over them.
pub fn add(call: &Call<'_>, command: &mut Command) {
    // OpenCode reports a value that cannot be read, so that is left in place.
    let Some(mut config) = users_config() else {
        return;
    };

    merge(&mut config, config_of(call));
    command.env(VARIABLE, config.to_string());
}

/// What the user has put in the variable, which may have comments. `None` if it is not JSON.
fn users_config() -> Option<Value> {
    let mut text = env::var(VARIABLE).unwrap_or_default();
    if text.trim().is_empty() {
        return Some(Value::Null);
    }

    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}

fn config_of(call: &Call<'_>) -> Value {
    let plugin = plugin_file(call).map(|file| file.to_string_lossy().into_owned());
    let mut config = json!({
        "plugin": plugin.as_slice(),
        // The stream has neither what a subagent does nor what it costs.
        "permission": {"task": "deny"},
        "agent": {},
    });

    if call.is_read_only() {
        // The pattern is for the tools of MCP servers. The reader is allowed nothing, which could undo a denial of the user's.
        let denied = json!({"*_*": "deny", "bash": "deny", "edit": "deny"});
        config["agent"][READER] = json!({"mode": "primary", "permission": denied});
    }
    config
}

/// Lays one value over another: objects by their keys, and lists end to end.
fn merge(base: &mut Value, added: Value) {
    match (base, added) {
        (Value::Object(fields), Value::Object(added)) => {
            for (key, value) in added {
                merge(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(items), Value::Array(added)) => items.extend(added),
        // One word in place of permissions is the rule for every tool, and has to stay.
        (base @ Value::String(_), added @ Value::Object(_)) => {
            *base = Value::from_iter([("*", base.take())]);
            merge(base, added);
        }
        (base, added) => *base = added,
    }
}
