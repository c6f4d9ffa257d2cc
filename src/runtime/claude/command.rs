//! The arguments that start Claude Code on one task.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::settings;
use crate::base::error::Result;
use crate::base::escape::quote;
use crate::base::ids::{TaskId, TeammateId};
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::paths::Glob;
use crate::plan::enums::Mode;
use crate::run::preflight::Preflight;
use crate::run::state::file_name;
use crate::team::{BUILT_IN_TYPES, Teammate};

/// The prompt is not among them: it goes in on standard input.
pub fn arguments(launch: &Preflight, task: TaskId) -> Result<Vec<String>> {
    let plan = &launch.checked.plan;
    let owner = launch.checked.plan.team.owner_of(task);
    let teammate = &plan.team.teammates[owner];
    let model = teammate
        .model
        .pinned
        .as_deref()
        .unwrap_or(&teammate.model.name);
    let mode = teammate
        .launch
        .mode
        .map_or(Mode::DontAsk, |mode| mode.value);
    let mut options = vec![
        ("--output-format", "json".to_owned()),
        ("--model", model.to_owned()),
        ("--permission-mode", mode.to_string()),
    ];
    options.extend(
        teammate
            .launch
            .effort
            .map(|effort| ("--effort", effort.to_string())),
    );
    options.extend(agent_options(plan, teammate));

    // The client cuts `--allowedTools` at commas and spaces, so commands go in the settings. Paths cannot: there,
    // they would not start at the checkout.
    let planned = plan
        .team
        .settings
        .allowed_tools
        .iter()
        .chain(&teammate.launch.allowed_tools)
        .cloned();
    let (mut commands, others): (Vec<String>, Vec<String>) =
        planned.partition(|rule| rule.starts_with("Bash("));
    commands.extend(
        plan.team.tasks[task]
            .details
            .verify
            .as_deref()
            .map(command_rule),
    );
    commands.extend(VerifyScript::of(launch, task).map(|script| command_rule(&script.command())));
    let rules: Vec<String> = write_rules(plan, owner).into_iter().chain(others).collect();
    options.extend((!rules.is_empty()).then(|| ("--allowedTools", rules.join(","))));
    let guard = &launch.settings(Some(&teammate.name))?["hooks"]["PreToolUse"];
    options.push((
        "--settings",
        json!({"hooks": {"PreToolUse": guard}, "permissions": {"allow": commands}}).to_string(),
    ));

    // Plan text that starts with a dash must not pass for an option.
    let words = |(name, value): (&str, String)| {
        if value.starts_with('-') {
            vec![format!("{name}={value}")]
        } else {
            vec![name.to_owned(), value]
        }
    };
    Ok(["-p".to_owned()]
        .into_iter()
        .chain(options.into_iter().flat_map(words))
        .collect())
}

fn agent_options(plan: &ResolvedPlan, teammate: &Teammate) -> Vec<(&'static str, String)> {
    let (name, planned) = (&teammate.name.value, &teammate.agent_type.name.value);
    let Some(definition) = settings::definition(plan, teammate) else {
        return vec![("--agent", planned.clone())];
    };
    let listed = |key: &str| Some(definition[key].as_array()?.iter().filter_map(Value::as_str));
    // Older clients do not hold an `--agent` to its tools. `memory` turns on more than are listed.
    let tools = listed("tools").filter(|_| definition["memory"].is_null());
    let tools = tools.map(|tools| {
        tools
            .filter_map(|tool| tool.split('(').next())
            .collect::<Vec<_>>()
    });
    let denied = listed("disallowedTools").map(Iterator::collect);
    let lists = [("--tools", tools), ("--disallowedTools", denied)];
    let mut options: Vec<_> = lists
        .into_iter()
        .filter_map(|(option, list)| Some((option, list?.join(","))))
        .collect();
    // `--agent` replaces the client's system prompt, so a built-in type is only its list of tools.
    if BUILT_IN_TYPES
        .iter()
        .all(|(built_in, _)| built_in != planned)
    {
        options.extend([
            ("--agents", json!({name: definition}).to_string()),
            ("--agent", name.clone()),
        ]);
    }
    options
}

/// They may allow more than the write set. The guard holds `Write` and `Edit` to it exactly, and the audit the shell.
fn write_rules(plan: &ResolvedPlan, owner: TeammateId) -> BTreeSet<String> {
    let Some(journal) = plan.team.teammates[owner].journal() else {
        return BTreeSet::new();
    };
    let granted = plan.ownership.sets[owner]
        .granted
        .members()
        .iter()
        .map(|member| &*member.glob);
    // 2.1.74 takes `/**` to match nothing.
    let rules = |glob: &Glob| match glob.widened() {
        all if all == "**" => vec!["Edit(/*)".to_owned(), "Edit(/*/**)".to_owned()],
        pattern => vec![format!("Edit(/{pattern})")],
    };
    granted
        .chain([&Glob::literal(&journal)])
        .flat_map(rules)
        .collect()
}

fn command_rule(command: &str) -> String {
    format!(
        "Bash({})",
        command
            .trim()
            .replace('\\', "\\\\")
            .replace('(', "\\(")
            .replace(')', "\\)")
    )
}

/// A task's `verify` as a file. The client judges a pipeline, or a list with a wildcard, part by part, so that no rule
/// for the whole allows it. One for the file always does.
pub struct VerifyScript<'a> {
    file: PathBuf,
    text: &'a str,
}

impl<'a> VerifyScript<'a> {
    /// `None` if the task has no `verify` that needs one.
    pub fn of(launch: &'a Preflight, task: TaskId) -> Option<Self> {
        let task = &launch.checked.plan.team.tasks[task];
        let text = task
            .details
            .verify
            .as_deref()
            .filter(|verify| verify.contains(['|', '*', '$', '`', '(', '>']))?;
        Some(Self {
            file: launch
                .state
                .join("verify")
                .join(file_name(&task.id) + ".sh"),
            text,
        })
    }

    pub fn save(&self) -> Result<()> {
        files::save(&self.file, self.text)
    }

    pub fn command(&self) -> String {
        format!("sh {}", quote(&self.file.to_string_lossy()))
    }
}
