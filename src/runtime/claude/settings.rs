//! The settings and agent definitions that put a session under the guard.

use std::env;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::hook::{SPAWN_TOOLS, WRITE_TOOLS};
use crate::base::error::{Error, Result};
use crate::base::escape::quote;
use crate::check::ResolvedPlan;
use crate::enforce::guard::completion;
use crate::os::files::real_path;
use crate::plan::enums::Ability;
use crate::plan::profile::RuntimeProfile;
use crate::team::{BUILT_IN_TYPES, Teammate};

const READING_TOOLS: [&str; 5] = ["Read", "Grep", "Glob", "WebFetch", "WebSearch"];
/// The client lets a task complete when its hook times out, so the guard's own time limit has to come first.
const GRACE_SECONDS: u64 = 60;

/// A teamplan command on this plan, as someone at the root would type it.
pub fn command(plan: &ResolvedPlan, subcommand: &str) -> String {
    let project = &plan.project;
    let file = project
        .path_of(&plan.source)
        .or_else(|| plan.source.path().map(|path| path.display().to_string()));
    let file = file.unwrap_or_else(|| format!("{}.team.yaml", plan.team.name.value));
    let mut command = format!(
        "teamplan {subcommand} {}{}",
        if file.starts_with('-') { "./" } else { "" },
        quote(&file)
    );
    if project.client.version
        != project
            .config
            .client
            .unwrap_or_else(|| RuntimeProfile::new(None).version)
    {
        command += &format!(" --client {}", project.client.version);
    }
    if project.repo.root_from_top() != Path::new("") {
        command += " --root .";
    }
    if let Some(config) = &project.config_file {
        command += &format!(
            " --config {}",
            quote(
                &project
                    .repo
                    .relative(config)
                    .unwrap_or_else(|| config.display().to_string())
            )
        );
    }
    command
}

/// The shell command that runs this very binary as the guard of this plan, from any folder.
pub fn hook_command(plan: &ResolvedPlan) -> Result<String> {
    let project = &plan.project;
    let file = plan.source.path().ok_or_else(|| {
        Error::new("the guard reads its plan from a file, not from standard input")
    })?;
    let word = |path: &Path| quote(&path.to_string_lossy());
    let config = project
        .config_file
        .as_ref()
        .map(|config| format!(" --config {}", word(config)))
        .unwrap_or_default();
    let (file, root, client) = (
        word(&real_path(file)?),
        word(project.repo.root()),
        project.client.version,
    );
    Ok(format!(
        "{} guard {file} --root {root} --client {client}{config}",
        own_binary()?
    ))
}

/// This very binary, as a word of a shell command.
pub fn own_binary() -> Result<String> {
    let binary = env::current_exe()
        .map_err(|cause| Error::new(format!("cannot find the teamplan binary: {cause}")))?;
    Ok(quote(&binary.to_string_lossy()))
}

/// For `claude --settings`. `hook` is the command that runs the guard.
pub fn settings(plan: &ResolvedPlan, hook: &str) -> Value {
    let team = &plan.team;
    // Only exit code 2 denies. Without this, a missing or killed binary would let the call through. So would
    // a reason that speaks of a missing file, with nothing on standard output: the client takes that for a missing hook.
    let command = format!("{hook} || {{ echo teamplan objects; exit 2; }}");
    let tools: Vec<&str> = WRITE_TOOLS
        .iter()
        .map(|(tool, _)| *tool)
        .chain(SPAWN_TOOLS)
        .collect();
    let longest = team
        .tasks
        .iter()
        .map(|task| completion::timeout(team, task))
        .max()
        .unwrap_or_default();
    let mut settings = json!({
        "env": plan.project.client.env,
        // The hook of a teammate in a split pane is not told who is calling.
        "teammateMode": "in-process",
        "hooks": {
            "PreToolUse": [{"matcher": tools.join("|"), "hooks": [{"type": "command", "command": command}]}],
            "TaskCompleted": [{"hooks": [{"type": "command", "command": command, "timeout": longest.as_secs() + GRACE_SECONDS}]}],
        },
    });
    if let Some(needed) = worktree_settings(plan) {
        settings["worktree"] = needed["worktree"].clone();
    }
    settings
}

/// Without this, a worktree starts from the remote's default branch and lacks its blockers' work.
pub fn worktree_settings(plan: &ResolvedPlan) -> Option<Value> {
    plan.has_worktrees()
        .then(|| json!({"worktree": {"baseRef": "head"}}))
}

/// For `claude --agents`.
pub fn definitions(plan: &ResolvedPlan) -> Value {
    let named =
        |teammate: &Teammate| Some((teammate.name.value.clone(), definition(plan, teammate)?));
    plan.team
        .teammates
        .iter()
        .filter_map(named)
        .collect::<Map<String, Value>>()
        .into()
}

/// An agent type named after the teammate, so that hooks know it by name, with only the tools of its planned type.
///
/// `None` for a type whose own definition is out of sight, such as a plugin's.
pub fn definition(plan: &ResolvedPlan, teammate: &Teammate) -> Option<Value> {
    let planned = teammate.agent_type.name.as_str();
    let prompt = format!(
        "You are `{}`, a teammate on the team `{}`.",
        teammate.name.value, plan.team.name.value
    );
    let mut definition = json!({"description": teammate.summary(), "prompt": prompt, "model": teammate.model.name.value});
    match BUILT_IN_TYPES
        .iter()
        .find(|(name, _)| *name == planned)
        .map(|(_, ability)| ability)
    {
        Some(Ability::Writes) => {}
        Some(Ability::ReadOnly) => definition["tools"] = json!(READING_TOOLS),
        Some(Ability::ShellOnly) => definition["tools"] = json!(["Bash"]),
        None => {
            let agent = plan
                .project
                .repo
                .agents()
                .iter()
                .find(|agent| agent.name == planned)?;
            definition["prompt"] = format!("{}\n\n{prompt}", agent.prompt).trim().into();
            if let Some(tools) = &agent.tools {
                definition["tools"] = json!(tools);
            }
            if !agent.disallowed_tools.is_empty() {
                definition["disallowedTools"] = json!(agent.disallowed_tools);
            }
            if let Some(memory) = &agent.memory {
                definition["memory"] = json!(memory);
            }
        }
    }
    Some(definition)
}
