use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::backticked_list;
use crate::check::format_gaps;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Workspace;
use crate::plan::target::{Capability, Format, Target};
use crate::plan::{Details, Key, SpawnOptions};
use crate::team::Team;

pub const RULE: Rule = Rule {
    id: "format-ignores",
    level: Level::Note,
    summary: "a key that the format leaves out, or only asks an agent to keep",
    docs: "\
It is reported only for a format that is named: by `check --target FORMAT`, by `emit`, or by `run`. The finding names the
formats that honour the key.",
    kind: RuleKind::Team(check),
};

/// What a plan can ask for, and what a message calls it.
const REQUESTS: [(Capability, &str); 18] = [
    (Capability::PrivateWorkspace, "`workspace: private`"),
    (Capability::Grant, "`unowned: grant`"),
    (Capability::Uses, "`uses`"),
    (Capability::MaxCost, "`max_cost`"),
    (Capability::Timeout, "`timeout`"),
    (Capability::Retries, "`retries`"),
    (Capability::PlanTools, "the plan's `allowed_tools`"),
    (Capability::Metadata, "`metadata`"),
    (Capability::ActiveForm, "`active_form`"),
    (Capability::TeammateTools, "a teammate's `allowed_tools`"),
    (Capability::Mode, "`mode`"),
    (Capability::Isolation, "`isolation`"),
    (Capability::Effort, "`effort`"),
    (Capability::RunInBackground, "`run_in_background`"),
    (Capability::MappedModels, "the config's `[models]`"),
    (Capability::LeadModel, "the lead's `model`"),
    (Capability::LeadType, "the lead's `agent_type`"),
    (
        Capability::LeadPaths,
        "the lead's paths, so nobody writes them",
    ),
];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let target = &team.target;
    if !target.is_chosen {
        return Vec::new();
    }

    let mut findings = Vec::new();
    for (capability, what) in REQUESTS {
        if !target.honours(capability)
            && let Some(span) = first_request(context, capability)
        {
            findings.push(ignored(target, capability, what, span));
        }
    }

    findings.extend(format_gaps::find(team));
    findings
}

fn ignored(target: &Target, capability: Capability, what: &str, span: Span) -> Finding {
    if target.is_headless() {
        return unused_in_run(capability, span);
    }

    let formats = target.formats_with(capability);
    let names = backticked_list(formats.iter().map(Format::to_string), "and");
    let help = match formats.len() {
        0 => "remove it".to_owned(),
        1 => format!("{names} honours it"),
        _ => format!("{names} honour it"),
    };

    let message = format!("the format `{}` ignores {what}", target.format);
    Finding::new(span, message).help(help)
}

fn unused_in_run(capability: Capability, span: Span) -> Finding {
    let (message, help) = match capability {
        Capability::RunInBackground => (
            "a headless run has no use for `run_in_background`",
            "`--jobs 1` runs one task at a time",
        ),
        Capability::Metadata | Capability::ActiveForm => (
            "a headless run has no task list, so `metadata` and `active_form` are unused",
            "put what the agent should know in `description`",
        ),
        _ => (
            "a headless run has no lead, so `lead` is unused and nobody writes its paths",
            "give any path that has to change to a teammate",
        ),
    };
    Finding::new(span, message).help(help)
}

/// Where the plan first asks for something.
fn first_request(context: &Context<'_>, capability: Capability) -> Option<Span> {
    let team = context.team;
    let settings = &team.settings;
    let at = |key, is_asked: bool| is_asked.then(|| settings.key_spans.of(key));

    match capability {
        Capability::PrivateWorkspace => at(Key::Workspace, team.workspace() == Workspace::Private),
        Capability::Grant => at(Key::Unowned, team.grants_unowned()),
        Capability::MaxCost => at(Key::MaxCost, settings.max_cost.is_some()),
        Capability::PlanTools => at(Key::AllowedTools, !settings.allowed_tools.is_empty()),
        Capability::Timeout => at(Key::Timeout, settings.timeout.is_some())
            .or(first_task(team, |task| task.timeout.is_some())),
        Capability::Retries => at(Key::Retries, settings.retries > Some(0))
            .or(first_task(team, |task| task.retries > Some(0))),

        Capability::Metadata => first_task(team, |task| task.metadata.is_some()),
        Capability::ActiveForm => first_task(team, |task| task.active_form.is_some()),
        Capability::Uses => {
            let mut tasks = team.task_ids();
            let user = tasks.find(|&task| !team.resources(task).is_empty())?;
            Some(team.tasks[user].id.span)
        }

        Capability::TeammateTools => {
            first_key(team, Key::AllowedTools, |it| !it.allowed_tools.is_empty())
        }
        Capability::Mode => first_key(team, Key::Mode, |it| it.mode.is_some()),
        Capability::Isolation => first_key(team, Key::Isolation, |it| it.isolation.is_some()),
        Capability::Effort => first_key(team, Key::Effort, |it| it.effort.is_some()),
        // A run starts every task in the background, so only `false` is lost there.
        Capability::RunInBackground => first_key(team, Key::RunInBackground, |it| {
            it.run_in_background
                .is_some_and(|is_wanted| !is_wanted || !team.target.is_headless())
        }),
        Capability::MappedModels => {
            let mapped = team.teammates.iter().find(|it| {
                let model = context.config.model_for(it.runtime, &it.model.name);
                model.is_some() && it.runtime.is_default()
            })?;
            Some(mapped.model.name.span)
        }

        Capability::LeadModel => at(Key::Lead, team.lead.model.is_some()),
        Capability::LeadType => at(Key::Lead, team.lead.agent_type.is_some()),
        Capability::LeadPaths => at(Key::Lead, !team.lead.exclusive_write.is_empty()),

        // Other rules speak of these.
        Capability::BashType
        | Capability::AgentTools
        | Capability::FullModelId
        | Capability::OtherRuntimes => None,
    }
}

fn first_task(team: &Team, has_it: fn(&Details) -> bool) -> Option<Span> {
    let task = team.tasks.iter().find(|task| has_it(&task.details))?;
    Some(task.id.span)
}

fn first_key(team: &Team, key: Key, has_it: impl Fn(&SpawnOptions) -> bool) -> Option<Span> {
    let teammate = team.teammates.iter().find(|it| has_it(&it.launch))?;
    Some(teammate.launch.key_spans.of(key))
}
