//! What a format does only in part, beyond the keys that the table of targets says it drops. `format-ignores` reports
//! these.

use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list, same_name};
use crate::plan::Key;
use crate::plan::enums::Mode;
use crate::plan::profile::is_sensitive;
use crate::plan::target::{Format, HOSTED_TOOLS};
use crate::team::{Team, Teammate};

pub fn find(team: &Team) -> Vec<Finding> {
    let mut findings = Vec::new();
    let teammates = team.teammates.iter();

    match team.target.format {
        Format::Text | Format::Json | Format::Markdown => return findings,
        Format::Shell => {}
        Format::Headless => findings.extend(sensitive_paths(team)),
        Format::Workflow => {
            findings.extend(trusted_verify(team));
            findings.extend(teammates.filter_map(unlimited_bash));
        }
        Format::ManagedAgents => {
            findings.push(no_guard(team));
            findings.extend(trusted_verify(team));
            findings.extend(teammates.filter_map(unhosted_tools));
        }
    }

    findings.extend(uncopied_keys(team));
    findings.extend(unseen_lead_type(team));
    findings
}

fn sensitive_paths(team: &Team) -> Option<Finding> {
    let mut entries = Vec::new();
    for teammate in &team.teammates {
        let mode = teammate.launch.mode.map(|mode| mode.value);
        if teammate.runtime.is_default() && mode != Some(Mode::BypassPermissions) {
            let own = teammate.exclusive_write.iter();
            entries.extend(own.filter(|entry| !entry.negated && is_sensitive(&entry.text)));
        }
    }

    let span = entries.first()?.span;
    let message = format!(
        "Claude Code asks before each write to {}, and a headless run has nobody to answer",
        backticked_list(entries.iter().map(|entry| &entry.text), "and")
    );
    Some(Finding::new(span, message).help("make such changes yourself, or emit `shell`"))
}

fn trusted_verify(team: &Team) -> Option<Finding> {
    let span = if team.settings.verify.is_some() {
        team.settings.key_spans.of(Key::Verify)
    } else {
        let mut tasks = team.tasks.iter();
        tasks.find(|task| task.details.verify.is_some())?.id.span
    };

    let message = format!(
        "the format `{}` has an agent run `verify`, and takes its word for the result",
        team.target.format
    );
    Some(Finding::new(span, message).help("`shell` and `headless` run it themselves"))
}

fn unlimited_bash(teammate: &Teammate) -> Option<Finding> {
    if !teammate.agent_type.is_bash() {
        return None;
    }

    let message = format!(
        "{} gets write tools too, unless the workflow runs under the guard",
        backticked(&teammate.name.value)
    );
    let finding = Finding::new(teammate.agent_type.name.span, message)
        .teammate(&teammate.name)
        .help("start it as its header shows");
    Some(finding)
}

fn no_guard(team: &Team) -> Finding {
    let message = format!(
        "the format `{}` has no guard: ownership and order travel in prompts",
        team.target.format
    );
    Finding::new(team.name.span, message).help("run `teamplan audit` on the work that comes back")
}

/// What of a teammate's agent type does not reach the hosted service.
fn unhosted_tools(teammate: &Teammate) -> Option<Finding> {
    let agent_type = &teammate.agent_type;
    let name = backticked(&teammate.name.value);
    if agent_type.is_built_in {
        return None;
    }

    let message = match teammate.agent() {
        None => format!(
            "the definition of {} is out of sight, so {name} runs without it",
            backticked(&agent_type.name.value)
        ),
        Some(agent) => {
            let mut lost = agent.tools.clone().unwrap_or_default();
            lost.retain(|rule| !HOSTED_TOOLS.iter().any(|tool| same_name(rule, tool)));
            lost.extend(agent.memory.as_ref().map(|_| "memory".to_owned()));
            if lost.is_empty() {
                return None;
            }

            let lost = backticked_list(lost, "or");
            format!("the service has nothing like {lost}, so {name} goes without")
        }
    };

    let finding = Finding::new(agent_type.name.span, message)
        .teammate(&teammate.name)
        .help("`shell` and `headless` run it on Claude Code");
    Some(finding)
}

/// One finding for each agent file in use that has keys which its copy goes without.
fn uncopied_keys(team: &Team) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for teammate in &team.teammates {
        let Some(agent) = teammate.agent().filter(|agent| !agent.uncopied.is_empty()) else {
            continue;
        };

        let message = format!(
            "the format `{}` copies the agent {} without its {}",
            team.target.format,
            backticked(&agent.name),
            backticked_list(&agent.uncopied, "and")
        );
        if findings.iter().all(|finding| finding.message != message) {
            let finding = Finding::new(teammate.agent_type.name.span, message);
            findings.push(finding.help("`text`, `json` and `markdown` use the file itself"));
        }
    }
    findings
}

/// A script can start the lead only as a type that is known to exist.
fn unseen_lead_type(team: &Team) -> Option<Finding> {
    let agent_type = team.lead.agent_type.as_ref()?;
    let is_passed = agent_type.ability.is_some() || team.target.client.team_tools;
    if team.target.format != Format::Shell || is_passed {
        return None;
    }

    let message = "the format `shell` ignores the lead's `agent_type`, which is defined nowhere";
    let help = "remove it, or list it under `[agent_types]` in `teamplan.toml`";
    Some(Finding::new(agent_type.name.span, message).help(help))
}
