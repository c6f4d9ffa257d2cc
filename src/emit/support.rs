//! What a plan asks for and a format cannot give. Nothing is dropped without a word.

use super::Format::{Headless, Json, ManagedAgents, Markdown, Shell, Text, Workflow};
use super::{Format, headless, managed};
use crate::base::text::{backticked, backticked_list};
use crate::check::{Checked, ResolvedPlan};
use crate::plan::SpawnOptions;
use crate::plan::enums::Workspace;
use crate::plan::profile::Capability;
use crate::repo::Agent;
use crate::team::ownership::Relation;

const NATIVE: [Format; 4] = [Text, Json, Markdown, Shell];

/// Why a format cannot run the plan soundly, if it cannot.
pub fn refusal(checked: &Checked, format: Format) -> Option<String> {
    let spawns_worktrees = checked.plan.project.client.honours(Capability::Isolation);

    match format {
        Headless => headless::refusal(&checked.plan.team),
        Text | Json | Markdown | Shell if spawns_worktrees => None,
        _ => needed_worktree(checked, format),
    }
}

fn needed_worktree(checked: &Checked, format: Format) -> Option<String> {
    let overlap = checked
        .overlaps
        .iter()
        .find(|overlap| matches!(overlap.relation, Relation::Isolated(_)))?;
    let names = overlap
        .owners
        .map(|owner| &checked.plan.ownership.sets[owner].name);
    let formats = if checked.plan.project.client.honours(Capability::Isolation) {
        "`shell` or `headless`"
    } else {
        "`headless`"
    };
    Some(format!(
        "only a worktree keeps {} from overwriting each other's files, and the format `{format}` gives none; \
         order their tasks, split their paths, or emit {formats}",
        backticked_list(names, "and")
    ))
}

/// One line for each thing that the format leaves undone.
pub fn omissions(checked: &Checked, format: Format) -> Vec<String> {
    if format == Headless {
        return headless::omissions(&checked.plan.team)
            .into_iter()
            .chain(weakened(&checked.plan, format))
            .collect();
    }
    let dropped = keys(&checked.plan)
        .into_iter()
        .filter(|(_, is_set, formats)| *is_set && !formats.contains(&format));
    let dropped = dropped.map(|(key, _, formats)| {
        let others = match &formats[..] {
            [] => String::new(),
            [only] => format!("; `{only}` honours it"),
            _ => format!(
                "; {} honour it",
                backticked_list(formats.iter().map(Format::to_string), "and")
            ),
        };
        format!("the format `{format}` ignores {key}{others}")
    });
    dropped.chain(weakened(&checked.plan, format)).collect()
}

/// Each key that some format drops: whether the plan has it, and the formats that honour it.
fn keys(plan: &ResolvedPlan) -> Vec<(&'static str, bool, Vec<Format>)> {
    let (team, client) = (&plan.team, &plan.project.client);
    let (settings, lead) = (&team.settings, &team.lead);
    let launches = |has: fn(&SpawnOptions) -> bool| {
        team.teammates.iter().any(|teammate| has(&teammate.launch))
    };
    let details = || team.tasks.iter().map(|task| &task.details);
    // A native team has what the client honours in a spawn.
    let spawned = |setting: Capability, others: &[Format]| {
        NATIVE
            .into_iter()
            .filter(|_| client.honours(setting))
            .chain(others.iter().copied())
            .collect()
    };
    let mut with_effort: Vec<Format> = spawned(Capability::Effort, &[Headless, ManagedAgents]);
    with_effort.extend(client.honours(Capability::Effort).then_some(Workflow));
    let is_lead_typed = lead
        .agent_type
        .as_ref()
        .is_some_and(|known| known.ability.is_some());
    let lead_typed = match (client.team_tools, is_lead_typed) {
        (true, _) => NATIVE.to_vec(),
        (false, true) => vec![Markdown, Shell],
        (false, false) => Vec::new(),
    };
    let has_retries = settings
        .retries
        .into_iter()
        .chain(details().filter_map(|task| task.retries))
        .any(|n| n > 0);
    vec![
        (
            "`workspace: private`",
            team.workspace() == Workspace::Private,
            vec![Headless],
        ),
        ("`unowned: grant`", team.grants_unowned(), vec![Headless]),
        (
            "`uses`",
            team.task_ids().any(|task| !team.resources(task).is_empty()),
            vec![Headless],
        ),
        (
            "`max_cost`",
            settings.max_cost.is_some(),
            vec![Headless, ManagedAgents],
        ),
        (
            "`timeout`",
            settings.timeout.is_some() || details().any(|task| task.timeout.is_some()),
            vec![Headless],
        ),
        (
            "`retries`",
            has_retries,
            vec![Markdown, Shell, Headless, Workflow, ManagedAgents],
        ),
        (
            "the plan's `allowed_tools`",
            !settings.allowed_tools.is_empty(),
            vec![Shell, Headless],
        ),
        (
            "a teammate's `allowed_tools`",
            launches(|launch| !launch.allowed_tools.is_empty()),
            vec![Headless],
        ),
        (
            "`mode`",
            launches(|launch| launch.mode.is_some()),
            spawned(Capability::Mode, &[Headless]),
        ),
        (
            "`isolation`",
            launches(|launch| launch.isolation.is_some()),
            spawned(Capability::Isolation, &[Headless]),
        ),
        (
            "`effort`",
            launches(|launch| launch.effort.is_some()),
            with_effort,
        ),
        (
            "`run_in_background`",
            launches(|launch| launch.run_in_background.is_some()),
            spawned(Capability::RunInBackground, &[]),
        ),
        (
            "`metadata`",
            details().any(|task| task.metadata.is_some()),
            NATIVE.to_vec(),
        ),
        (
            "`active_form`",
            details().any(|task| task.active_form.is_some()),
            NATIVE.to_vec(),
        ),
        (
            "the lead's `model`",
            lead.model.is_some(),
            vec![Markdown, Shell, ManagedAgents],
        ),
        (
            "the lead's `agent_type`",
            lead.agent_type.is_some(),
            lead_typed,
        ),
    ]
}

/// What a format passes on as words, where another enforces it.
fn weakened(plan: &ResolvedPlan, format: Format) -> Vec<String> {
    let team = &plan.team;
    let mut lines = Vec::new();
    let has_verify = team.settings.verify.is_some()
        || team.tasks.iter().any(|task| task.details.verify.is_some());
    if has_verify && matches!(format, Workflow | ManagedAgents) {
        lines.push(format!(
            "the format `{format}` has an agent run `verify`, and takes its word for the result"
        ));
    }
    let is_shell_only_dropped = matches!(format, Text | Json | Markdown)
        && team.workspace() == Workspace::Private
        && !plan.project.client.honours(Capability::BashType);
    if is_shell_only_dropped {
        // `client-ignores` says this of any other plan.
        for teammate in &team.teammates {
            if teammate.agent_type.name.value == "Bash" {
                let name = backticked(&teammate.name.value);
                lines.push(format!(
                    "the format `{format}` gives {name} write tools too"
                ));
            }
        }
    }
    if format == Workflow {
        if !team.lead.exclusive_write.is_empty() {
            lines.push("a workflow has no lead, so nobody writes the lead's paths".to_owned());
        }
        let shell_only = team
            .teammates
            .iter()
            .filter(|teammate| teammate.agent_type.name.value == "Bash");
        lines.extend(shell_only.map(|teammate| {
            let name = backticked(&teammate.name.value);
            format!("{name} gets write tools too, unless the workflow runs under the guard, as its header shows")
        }));
    }
    if matches!(format, Shell | Headless | Workflow | ManagedAgents) {
        let is_used = |agent: &&Agent| {
            team.teammates
                .iter()
                .any(|teammate| *teammate.agent_type.name == agent.name)
        };
        let agents = plan
            .project
            .repo
            .agents()
            .iter()
            .filter(is_used)
            .filter(|agent| !agent.uncopied.is_empty());
        lines.extend(agents.map(|agent| {
            let (name, keys) = (
                backticked(&agent.name),
                backticked_list(&agent.uncopied, "and"),
            );
            format!("the format `{format}` copies the agent {name} without its {keys}")
        }));
    }
    if format == ManagedAgents {
        lines.push(format!(
            "the format `{format}` has no guard: ownership and order travel in prompts"
        ));
        lines.extend(
            team.teammates
                .iter()
                .filter_map(|teammate| managed::lost_from_type(plan, teammate)),
        );
    }
    lines
}
