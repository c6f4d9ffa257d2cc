//! The settings and agent definitions that put a session under the guard.

use std::collections::BTreeMap;

use serde::Serialize;

use super::definition::{AgentDefinition, Definitions};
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

/// The value of `claude --settings` for a session with a lead.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionSettings {
    env: BTreeMap<String, String>,
    disable_all_hooks: bool,
    teammate_mode: &'static str,
    hooks: Hooks,
    #[serde(flatten)]
    worktree: Option<WorktreeSettings>,
}

/// The value of `claude --settings` for one task of a headless run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskSettings {
    env: BTreeMap<String, String>,
    disable_all_hooks: bool,
    hooks: Hooks,
    permissions: Permissions,
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox: Option<Sandbox>,
}

#[derive(Serialize)]
struct Sandbox {
    enabled: bool,
}

/// Makes a worktree start from `HEAD`. By default it starts from the remote's default branch, and lacks its blockers'
/// work.
#[derive(Debug, Serialize)]
pub struct WorktreeSettings {
    worktree: WorktreeBase,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct WorktreeBase {
    base_ref: &'static str,
}

#[derive(Serialize)]
struct Permissions {
    allow: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Hooks {
    pre_tool_use: [HookGroup; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    task_completed: Option<[HookGroup; 1]>,
}

#[derive(Serialize)]
struct HookGroup {
    /// The tools that the hooks are for, parted by `|`.
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<String>,
    hooks: [Hook; 1],
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "command")]
struct Hook {
    command: String,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u64>,
}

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

/// `guard` is the shell command that runs the guard.
pub fn settings(plan: &ResolvedPlan, guard: &str) -> SessionSettings {
    SessionSettings {
        env: session_env(&plan.project.client),
        disable_all_hooks: false,
        // The hook of a teammate in a split pane is not told who is calling.
        teammate_mode: "in-process",
        hooks: Hooks {
            pre_tool_use: [before_tools(guard)],
            task_completed: Some([before_completion(&plan.team, guard)]),
        },
        worktree: WorktreeSettings::of(plan),
    }
}

fn session_env(client: &RuntimeProfile) -> BTreeMap<String, String> {
    let mut env = client.env.clone();
    env.extend(switches::overrides());
    env
}

/// One definition for each teammate whose planned type is in sight.
pub fn definitions(plan: &ResolvedPlan) -> Definitions<'_> {
    let mut definitions = Vec::new();
    for teammate in &plan.team.teammates {
        if let Some(definition) = AgentDefinition::of(plan, teammate) {
            definitions.push((teammate.name.as_str(), definition));
        }
    }
    Definitions(definitions)
}

impl SessionSettings {
    /// The same settings, with the variables that turn teams on in the client that is really there.
    pub fn for_installed(self, client: &RuntimeProfile) -> Self {
        Self {
            env: session_env(client),
            ..self
        }
    }
}

impl TaskSettings {
    /// `allow` holds the permission rules for the shell commands that the task may run.
    pub fn new(guard: &str, allow: Vec<String>, is_fenced: bool) -> Self {
        Self {
            env: switches::overrides(),
            disable_all_hooks: false,
            hooks: Hooks {
                pre_tool_use: [before_tools(guard)],
                task_completed: None,
            },
            permissions: Permissions { allow },
            // The client's own sandbox cannot start in the fence, and every command would fail.
            sandbox: is_fenced.then_some(Sandbox { enabled: false }),
        }
    }
}

impl WorktreeSettings {
    /// `None` if no teammate works in a worktree.
    pub fn of(plan: &ResolvedPlan) -> Option<Self> {
        let worktree = WorktreeBase { base_ref: "head" };
        plan.has_worktrees().then_some(Self { worktree })
    }
}

/// Asks the guard before each write and each spawn.
fn before_tools(guard: &str) -> HookGroup {
    let write_tools = WRITE_TOOLS.iter().map(|(tool, _)| *tool);
    let tools: Vec<&str> = write_tools.chain(SPAWN_TOOLS).collect();

    HookGroup {
        matcher: Some(tools.join("|")),
        hooks: [guard_hook(guard, None)],
    }
}

/// Asks the guard before a task is marked complete, and gives it time for the slowest `verify`.
fn before_completion(team: &Team, guard: &str) -> HookGroup {
    let tasks = team.tasks.iter();
    let longest = tasks.map(|task| completion::timeout(team, task)).max();
    let timeout = longest.unwrap_or_default().as_secs() + GRACE_SECONDS;

    HookGroup {
        matcher: None,
        hooks: [guard_hook(guard, Some(timeout))],
    }
}

fn guard_hook(guard: &str, timeout: Option<u64>) -> Hook {
    // Only exit code 2 denies. Without this, a missing or killed binary would let the call through. So would
    // a reason that speaks of a missing file, with nothing on standard output: the client takes that for a missing hook.
    let command = format!("{guard} || {{ echo teamplan objects; exit 2; }}");
    Hook { command, timeout }
}

/// Settings or definitions as one line of JSON, which is how the client's options take them.
pub fn to_argument(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}
