//! The arguments that start Claude Code on one task, or as a lead.

use std::path::PathBuf;

use serde_json::json;

use super::definition::AgentDefinition;
use super::settings;
use super::user_settings::UserSettings;
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::os::platform::with_slashes;
use crate::plan::enums::Mode;
use crate::repo::agents::tool_of;
use crate::runtime::access::{self, ToolAccess};
use crate::runtime::{Call, Purpose, TaskSpec, quote_path};
use crate::team::{Task, Team, Teammate};

/// The tools that a task cannot use. They start other agents, wait for a person or a later turn, or move the work out of the
/// run's sight. Their descriptions are three quarters of all the tools' text, which every request pays for.
const WITHHELD_TOOLS: [&str; 15] = [
    "Agent",
    "AskUserQuestion",
    "CronCreate",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "EnterWorktree",
    "ExitPlanMode",
    "ExitWorktree",
    "ListAgents",
    "Monitor",
    "ReportFindings",
    "ScheduleWakeup",
    "SendMessage",
    "Workflow",
];

/// These allow every write in the worktree. 2.1.74 takes `/**` to match nothing.
const WRITE_RULES: [&str; 2] = ["Edit(/*)", "Edit(/*/**)"];

/// The client keeps the other commands on files inside its folder. These patterns do that for `chmod`.
const LEAVING_CHMOD: [&str; 6] = ["* /*", "*\"/*", "*'/*", "*~*", "*..*", "*$*"];

/// The words of a command line, as it is built.
struct Arguments(Vec<String>);

impl Arguments {
    fn option(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();

        // Plan text that starts with a dash must not pass for an option.
        if value.starts_with('-') {
            self.0.push(format!("{name}={value}"));
        } else {
            self.0.extend([name.to_owned(), value]);
        }
    }
}

/// The prompt is not among them: it goes in on standard input.
pub(super) fn arguments(call: &Call<'_>, users: &UserSettings) -> Vec<String> {
    // The client refuses to stream without `--verbose`.
    let mut arguments = Arguments(vec!["-p".to_owned(), "--verbose".to_owned()]);
    arguments.option("--output-format", "stream-json");
    if let Some(budget) = call.budget {
        arguments.option("--max-budget-usd", budget_argument(budget));
    }
    if let Some(session) = call.resume {
        arguments.option("--resume", &session.id);
    }

    match &call.purpose {
        Purpose::Task(spec) => {
            add_task(&mut arguments, spec);
            add_permissions(&mut arguments, spec, &ToolAccess::of(call), users);
        }
        Purpose::Question { model } => add_question(&mut arguments, *model),
    }
    arguments.0
}

/// Rounded down to a millionth of a dollar, but not to 0, which the client refuses.
fn budget_argument(budget: f64) -> f64 {
    // The small addend keeps a sum such as 0.29, which is stored as a little less, from losing its last digit.
    let millionths = (budget * 1e6 + 1e-6).floor();
    millionths.max(1.0) / 1e6
}

fn add_question(arguments: &mut Arguments, model: Option<&str>) {
    if let Some(model) = model {
        arguments.option("--model", model);
    }
    arguments.option("--permission-mode", Mode::DontAsk);
    arguments.option("--tools", "Read,Grep,Glob");
    // `--tools` leaves the tools of MCP servers, which may write.
    arguments.0.push("--strict-mcp-config".to_owned());
    arguments.option("--settings", json!({"disableAllHooks": true}));
}

fn add_task(arguments: &mut Arguments, spec: &TaskSpec<'_>) {
    let teammate = spec.teammate();
    let model = &teammate.model;
    let mode = teammate.launch.mode;

    arguments.option("--model", model.asked.as_ref().unwrap_or(&model.name));
    arguments.option(
        "--permission-mode",
        mode.map_or(Mode::DontAsk, |mode| mode.value),
    );
    if let Some(effort) = teammate.effort {
        arguments.option("--effort", effort);
    }

    add_agent_type(arguments, spec.plan, teammate);
}

/// What the plan adds to the lead's command line. Each is written with `=`, so that no value can pass for an option,
/// and no argument that follows is taken for a rule.
pub fn lead_options(team: &Team) -> Vec<String> {
    let mut options = Vec::new();

    if let Some(model) = &team.lead.model {
        options.push(format!("--model={}", model.name.value));
    }
    if let Some(agent_type) = lead_type(team) {
        options.push(format!("--agent={agent_type}"));
    }
    for rule in &team.settings.allowed_tools {
        options.push(format!("--allowedTools={rule}"));
    }

    options
}

/// The lead's agent type, if it is one that the client can be started with.
pub fn lead_type(team: &Team) -> Option<&str> {
    let agent_type = team.lead.agent_type.as_ref()?;
    agent_type.ability.map(|_| agent_type.name.as_str())
}

fn add_agent_type(arguments: &mut Arguments, plan: &ResolvedPlan, teammate: &Teammate) {
    let Some(definition) = AgentDefinition::of(plan, teammate) else {
        arguments.option("--agent", &teammate.agent_type.name.value);
        return;
    };

    // Older clients do not hold an `--agent` to its tools. `memory` turns on more than are listed.
    if let Some(rules) = &definition.tools
        && definition.memory.is_none()
    {
        let tools: Vec<&str> = rules.iter().map(|rule| tool_of(rule)).collect();
        arguments.option("--tools", tools.join(","));
    }
    if !definition.disallowed_tools.is_empty() {
        arguments.option("--disallowedTools", definition.disallowed_tools.join(","));
    }

    // `--agent` replaces the client's system prompt, so a built-in type is only its list of tools.
    if definition.is_custom {
        let name = teammate.name.as_str();
        arguments.option("--agents", json!({name: definition}));
        arguments.option("--agent", name);
    }
}

/// The client cuts `--allowedTools` at commas and spaces, so rules for commands go in the settings. Rules for paths
/// cannot: there, they would not start at the checkout.
fn add_permissions(
    arguments: &mut Arguments,
    spec: &TaskSpec<'_>,
    access: &ToolAccess,
    users: &UserSettings,
) {
    let mut allowed = Vec::new();
    let mut denied = Vec::from(WITHHELD_TOOLS.map(str::to_owned));

    if access.writes {
        allowed.extend(WRITE_RULES.map(str::to_owned));
        allowed.extend(access::FILE_COMMANDS.map(|it| format!("Bash({it} *)")));
    }
    let is_about_chmod = |pattern: &String| pattern == "*" || pattern.contains("chmod");
    if access.writes && !access.command_patterns().iter().any(is_about_chmod) {
        denied.extend(LEAVING_CHMOD.map(|rest| format!("Bash(chmod {rest})")));
    }
    // A second slash starts a path at the top of the disk.
    for cache in access::package_caches() {
        allowed.push(format!("Read(/{}/**)", with_slashes(&cache)));
    }
    allowed.extend(access.rules.iter().cloned());
    denied.extend(users.refusals.iter().cloned());

    let mut settings = settings::for_task(&spec.guard);
    for (rules, option, key) in [
        (allowed, "--allowedTools", "allow"),
        (denied, "--disallowedTools", "deny"),
    ] {
        let (of_commands, of_tools): (Vec<_>, Vec<_>) = rules
            .into_iter()
            .partition(|rule| rule.starts_with("Bash("));
        settings["permissions"][key] = json!(of_commands);
        if !of_tools.is_empty() {
            arguments.option(option, of_tools.join(","));
        }
    }
    // The call goes without the fence, so its sandbox must be on whichever files it reads.
    if users.has_sandbox {
        settings["sandbox"] = json!({"enabled": true});
    }
    arguments.option("--settings", settings);
}

/// A task's `verify` as a file. The client judges a pipeline, or a list with a wildcard, part by part, so that no rule
/// for the whole allows it. One for the file always does.
pub struct VerifyScript<'a> {
    file: PathBuf,
    text: &'a str,
}

impl<'a> VerifyScript<'a> {
    /// `None` if the task has no `verify` that needs one.
    pub fn of(task: &'a Task, file: PathBuf) -> Option<Self> {
        let text = task.details.verify.as_deref()?;
        let is_compound = text.contains(['|', '*', '$', '`', '(', '>']);
        is_compound.then_some(Self { file, text })
    }

    pub fn save(&self) -> Result<()> {
        files::save(&self.file, self.text)
    }

    pub fn command(&self) -> String {
        format!("sh {}", quote_path(&self.file))
    }
}
