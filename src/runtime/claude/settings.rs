//! The settings and agent definitions that put a session under the guard.

use serde_json::{Map, Value, json};

use super::definition::AgentDefinition;
use super::hook::{SPAWN_TOOLS, WRITE_TOOLS};
use super::switches;
use crate::base::error::{Error, Result};
use crate::check::ResolvedPlan;
use crate::enforce::guard::completion;
use crate::os::files::real_path;
use crate::plan::profile::RuntimeProfile;
use crate::runtime::{own_binary, quote_path};
use crate::team::Team;

/// The client lets a task complete when its hook times out, so the guard's own time limit has to come first.
const GRACE_SECONDS: u64 = 60;

/// The shell command that runs this very binary as the guard of this plan, from any folder.
pub fn hook_command(plan: &ResolvedPlan) -> Result<String> {
    let project = &plan.project;
    let file = plan.source.path().ok_or_else(|| {
        Error::new("the guard reads its plan from a file, not from standard input")
    })?;

    let mut command = format!(
        "{} guard {} --root {} --client {}",
        own_binary()?,
        quote_path(&real_path(file)?),
        quote_path(project.repo.root()),
        project.client.version,
    );
    if let Some(config) = &project.config_file {
        command += &format!(" --config {}", quote_path(config));
    }
    Ok(command)
}

/// The value of `claude --settings` for a session with a lead, on the `client` that is to run it. `guard` is the shell
/// command that runs the guard.
pub fn for_session(plan: &ResolvedPlan, client: &RuntimeProfile, guard: &str) -> Value {
    let mut env = client.env.clone();
    env.extend(switches::overrides());

    let mut settings = json!({
        "env": env,
        "disableAllHooks": false,
        // The hook of a teammate in a split pane is not told who is calling.
        "teammateMode": "in-process",
        "hooks": {
            "PreToolUse": [before_tools(guard)],
            "TaskCompleted": [before_completion(&plan.team, guard)],
        },
    });
    if let Some(worktree) = worktree(plan) {
        settings["worktree"] = worktree;
    }
    settings
}

/// The settings that put one task of a headless run under the guard. Nothing that lands rests on it, so hooks that the
/// user has turned off stay off.
pub fn for_task(guard: &str) -> Value {
    json!({"hooks": {"PreToolUse": [before_tools(guard)]}})
}

/// The `worktree` setting, if any teammate works in one. It makes a worktree start from `HEAD`. By default it starts
/// from the remote's default branch, and lacks its blockers' work.
pub fn worktree(plan: &ResolvedPlan) -> Option<Value> {
    plan.has_worktrees().then(|| json!({"baseRef": "head"}))
}

/// The value of `claude --agents`: a definition for each teammate whose planned type is in sight, in the roster's order.
pub fn definitions(plan: &ResolvedPlan) -> Map<String, Value> {
    let mut definitions = Map::new();
    for teammate in &plan.team.teammates {
        if let Some(definition) = AgentDefinition::of(plan, teammate) {
            definitions.insert(teammate.name.value.clone(), json!(definition));
        }
    }
    definitions
}

/// Asks the guard before each write and each spawn.
fn before_tools(guard: &str) -> Value {
    let write_tools = WRITE_TOOLS.iter().map(|(tool, _)| *tool);
    let tools: Vec<&str> = write_tools.chain(SPAWN_TOOLS).collect();
    json!({"matcher": tools.join("|"), "hooks": [guard_hook(guard)]})
}

/// Asks the guard before a task is marked complete, and gives it time for the slowest `verify`.
fn before_completion(team: &Team, guard: &str) -> Value {
    let tasks = team.tasks.iter();
    let longest = tasks.map(|task| completion::timeout(team, task)).max();

    let mut hook = guard_hook(guard);
    hook["timeout"] = json!(longest.unwrap_or_default().as_secs() + GRACE_SECONDS);
    json!({"hooks": [hook]})
}

fn guard_hook(guard: &str) -> Value {
    // Only exit code 2 denies. Without this, a missing or killed binary would let the call through. So would
    // a reason that speaks of a missing file, with nothing on standard output: the client takes that for a missing hook.
    let command = format!("{guard} || {{ echo teamplan objects; exit 2; }}");
    json!({"type": "command", "command": command})
}
