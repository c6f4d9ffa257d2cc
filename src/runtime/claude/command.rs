//! The arguments that start Claude Code on one task, or as a lead.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::json;

use super::definition::AgentDefinition;
use super::settings;
use crate::base::error::Result;
use crate::base::ids::TeammateId;
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::paths::Glob;
use crate::plan::enums::Mode;
use crate::repo::agents::tool_of;
use crate::runtime::{Call, Purpose, TaskSpec, quote_path};
use crate::team::{Task, Team, Teammate};

/// The tool that would move a task's work to a worktree of the client's own, out of the run's sight.
const ENTER_WORKTREE: &str = "EnterWorktree";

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
pub(super) fn arguments(call: &Call<'_>) -> Vec<String> {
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
        Purpose::Task(spec) => add_task(&mut arguments, spec, call.is_fenced),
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
}

fn add_task(arguments: &mut Arguments, spec: &TaskSpec<'_>, is_fenced: bool) {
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
    add_permissions(arguments, spec, is_fenced);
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
        arguments.option("--disallowedTools", ENTER_WORKTREE);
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
    let mut withheld = definition.disallowed_tools.clone();
    withheld.push(ENTER_WORKTREE.to_owned());
    arguments.option("--disallowedTools", withheld.join(","));

    // `--agent` replaces the client's system prompt, so a built-in type is only its list of tools.
    if definition.is_custom {
        let name = teammate.name.as_str();
        arguments.option("--agents", json!({name: definition}));
        arguments.option("--agent", name);
    }
}

/// The client cuts `--allowedTools` at commas and spaces, so rules for commands go in the settings. Rules for paths
/// cannot: there, they would not start at the checkout.
fn add_permissions(arguments: &mut Arguments, spec: &TaskSpec<'_>, is_fenced: bool) {
    let team = &spec.plan.team;
    let task = &team.tasks[spec.task];
    let owner = team.owner_of(spec.task);

    let mut tool_rules = Vec::from_iter(write_rules(spec.plan, owner));
    let mut command_rules = Vec::new();
    let own_rules = &team.teammates[owner].launch.allowed_tools;
    for rule in team.settings.allowed_tools.iter().chain(own_rules) {
        if rule.starts_with("Bash(") {
            command_rules.push(rule.clone());
        } else {
            tool_rules.push(rule.clone());
        }
    }

    if let Some(verify) = &task.details.verify {
        command_rules.push(command_rule(verify));
    }
    if let Some(script) = VerifyScript::of(task, spec.verify_file.clone()) {
        command_rules.push(command_rule(&script.command()));
    }

    if !tool_rules.is_empty() {
        arguments.option("--allowedTools", tool_rules.join(","));
    }
    let settings = settings::for_task(&spec.guard, &command_rules, is_fenced);
    arguments.option("--settings", settings);
}

/// The rules that let a teammate write its paths and its journal. They may allow more than that: the guard holds
/// `Write` and `Edit` to the write set exactly, and the audit holds the shell to it.
fn write_rules(plan: &ResolvedPlan, owner: TeammateId) -> BTreeSet<String> {
    let mut rules = BTreeSet::new();
    let Some(journal) = plan.team.teammates[owner].journal() else {
        return rules;
    };

    let included = plan.ownership.sets[owner].included.members();
    let globs = included.iter().map(|member| &*member.glob);
    for glob in globs.chain([&Glob::literal(&journal)]) {
        let pattern = glob.widened();
        if pattern == "**" {
            // 2.1.74 takes `/**` to match nothing.
            rules.extend(["Edit(/*)".to_owned(), "Edit(/*/**)".to_owned()]);
        } else {
            rules.insert(format!("Edit(/{pattern})"));
        }
    }
    rules
}

/// The rule that allows exactly this shell command.
fn command_rule(command: &str) -> String {
    let escaped = command
        .trim()
        .replace('\\', "\\\\")
        .replace('(', "\\(")
        .replace(')', "\\)");
    format!("Bash({escaped})")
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
