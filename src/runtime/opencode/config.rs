//! The settings that one call adds to the user's own. They travel in a variable, so no file of the user's changes.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Map, Value, json};

use crate::base::error::{Error, Result};
use crate::runtime::access::{
    self, LEAVING_REDIRECTION, NOT_READING, READING_COMMANDS, ToolAccess,
};
use crate::runtime::settings_file::{self, movable_folder, path_in};
use crate::runtime::{Call, Purpose};

const VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
/// Tells the plugin of the call.
const PLUGIN_VARIABLE: &str = "TEAMPLAN_CALL";

/// The name of an agent that may only read. The user's settings could give the built-in ones any tool.
pub const READER: &str = "teamplan-reader";

/// Where the plugin is saved, if the call has a shell.
pub fn plugin_file(call: &Call<'_>) -> Option<PathBuf> {
    (!call.is_read_only()).then(|| call.temp_folder.join("teamplan.mjs"))
}

/// Gives the command the user's settings, with those of this call laid over them.
pub fn add(call: &Call<'_>, command: &mut Command) -> Result<()> {
    check_files(call)?;
    let access = ToolAccess::of(call);

    let mut config = users_config()?;
    merge(&mut config, config_of(call, &access));
    command.env(VARIABLE, config.to_string());

    if let Purpose::Task(spec) = &call.purpose
        && !call.is_read_only()
    {
        ensure_plugins_run()?;
        command.env(
            PLUGIN_VARIABLE,
            for_plugin(&spec.guard, &access).to_string(),
        );
    }
    Ok(())
}

/// Fails on a file of the user's settings that cannot be read.
fn check_files(call: &Call<'_>) -> Result<()> {
    let config_home = movable_folder("XDG_CONFIG_HOME", ".config");
    let mut folders = vec![
        call.checkout().to_owned(),
        call.checkout().join(".opencode"),
    ];
    folders.extend(config_home.map(|folder| folder.join("opencode")));
    folders.extend(path_in("OPENCODE_CONFIG_DIR"));

    let mut files = Vec::from_iter(path_in("OPENCODE_CONFIG"));
    for folder in folders {
        files.extend(["opencode.json", "opencode.jsonc"].map(|name| folder.join(name)));
    }
    for file in files {
        settings_file::json_with_comments::<Map<_, _>>(&file)?;
    }
    Ok(())
}

fn ensure_plugins_run() -> Result<()> {
    let value = env::var("OPENCODE_PURE").unwrap_or_default().to_lowercase();
    if value != "1" && value != "true" {
        return Ok(());
    }
    Err(Error::new(
        "`OPENCODE_PURE` turns off OpenCode's plugins, and only a plugin can hold a writer to `allowed_tools`; \
         unset it, or give the teammate another runtime",
    ))
}

/// What the user has put in the variable.
fn users_config() -> Result<Value> {
    let text = env::var(VARIABLE).unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    settings_file::from_object_with_comments(&text)
        .map_err(|cause| Error::new(format!("cannot read the settings in `{VARIABLE}`: {cause}")))
}

/// These settings win against the user's, so they allow nothing. The plugin does that, where it can see the user's rules.
fn config_of(call: &Call<'_>, access: &ToolAccess) -> Value {
    let plugin = plugin_file(call).map(|file| file.to_string_lossy().into_owned());
    let mut config = json!({
        "plugin": plugin.as_slice(),
        // The stream has neither what a subagent does nor what it costs. The plugin lifts the rule for the shell.
        "permission": {"task": "deny", "bash*": "deny"},
        // A refusal would otherwise end the turn.
        "experimental": {"continue_loop_on_deny": true},
        "agent": {},
    });

    for tool in ["WebFetch", "WebSearch"] {
        if !access.allows_tool(tool) {
            config["permission"][tool.to_lowercase()] = json!("deny");
        }
    }
    if call.is_read_only() {
        // The pattern is for the tools of MCP servers.
        let denied = json!({"*_*": "deny", "bash": "deny", "edit": "deny"});
        config["agent"][READER] = json!({"mode": "primary", "permission": denied});
    }
    config
}

/// What `plugin.js` reads. Of the rules for commands, the last that matches wins.
fn for_plugin(guard: &str, access: &ToolAccess) -> Value {
    let everyday = READING_COMMANDS.iter().chain(access.file_commands());
    let mut commands = vec![("*".to_owned(), "deny")];
    commands.extend(everyday.map(|command| (format!("{command} *"), "allow")));
    commands.extend(NOT_READING.map(|pattern| (pattern.to_owned(), "deny")));
    commands.extend(
        access
            .command_patterns()
            .into_iter()
            .map(|it| (it, "allow")),
    );

    let mcp_tools: Vec<String> = access
        .mcp_tools()
        .map(|(server, tool)| format!("{server}_{tool}"))
        .collect();
    json!({
        "guard": guard,
        "commands": commands,
        "fileCommands": access::FILE_COMMANDS,
        "leavingRedirection": (!access.allows_any_command()).then_some(LEAVING_REDIRECTION),
        "caches": access::package_caches(),
        "mcpTools": mcp_tools,
    })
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
