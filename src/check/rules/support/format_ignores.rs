use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::backticked_list;
use crate::check::format_gaps;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Workspace;
use crate::plan::target::{Capability, Format, Target};
use crate::plan::{Details, Key};
use crate::team::{Team, Teammate};

pub const RULE: Rule = Rule {
    id: "format-ignores",
    level: Level::Note,
    summary: "a key that the format leaves out, or only asks an agent to keep",
    docs: "\
It is reported only for a format that is named: by `check --target FORMAT`, by `emit`, or by `run`. The finding names the
formats that honour the key.",
    kind: RuleKind::Team(check),
};

/// Something that the plan asks for: what it needs, what a message calls it, and where it is first asked for.
type Request = (Capability, &'static str, Option<Span>);

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let target = &team.target;
    if !target.is_chosen {
        return Vec::new();
    }

    let mut findings = Vec::new();
    let requests = [of_plan(team), of_teammates(context), of_lead(team)].concat();
    for (capability, what, span) in requests {
        if let Some(span) = span
            && !target.honours(capability)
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
        Capability::TaskList => (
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

fn of_plan(team: &Team) -> Vec<Request> {
    let settings = &team.settings;
    let spans = &settings.key_spans;

    let is_private = team.workspace() == Workspace::Private;
    let has_tools = !settings.allowed_tools.is_empty();
    let timeout = settings.timeout.map(|_| spans.of(Key::Timeout));
    let retries = settings.retries.filter(|&count| count > 0);
    let retries = retries.map(|_| spans.of(Key::Retries));
    let mut task_ids = team.task_ids();
    let user = task_ids.find(|&task| !team.resources(task).is_empty());

    vec![
        (
            Capability::PrivateWorkspace,
            "`workspace: private`",
            is_private.then(|| spans.of(Key::Workspace)),
        ),
        (
            Capability::Grant,
            "`unowned: grant`",
            team.grants_unowned().then(|| spans.of(Key::Unowned)),
        ),
        (
            Capability::Uses,
            "`uses`",
            user.map(|task| team.tasks[task].id.span),
        ),
        (
            Capability::MaxCost,
            "`max_cost`",
            settings.max_cost.map(|_| spans.of(Key::MaxCost)),
        ),
        (
            Capability::Timeout,
            "`timeout`",
            timeout.or(first_task(team, |task| task.timeout.is_some())),
        ),
        (
            Capability::Retries,
            "`retries`",
            retries.or(first_task(team, |task| task.retries > Some(0))),
        ),
        (
            Capability::PlanTools,
            "the plan's `allowed_tools`",
            has_tools.then(|| spans.of(Key::AllowedTools)),
        ),
        (
            Capability::TaskList,
            "`metadata`",
            first_task(team, |task| task.metadata.is_some()),
        ),
        (
            Capability::TaskList,
            "`active_form`",
            first_task(team, |task| task.active_form.is_some()),
        ),
    ]
}

fn of_teammates(context: &Context<'_>) -> Vec<Request> {
    let team = context.team;
    let mut teammates = team.teammates.iter();
    let mapped = teammates.find(|teammate| {
        let mapped = context
            .config
            .model_for(teammate.runtime, &teammate.model.name);
        mapped.is_some() && teammate.runtime.is_default()
    });

    // A run starts every task in the background, so only `false` is lost there.
    let background = if team.target.is_headless() {
        first_key(team, Key::RunInBackground, |it| {
            it.launch.run_in_background == Some(false)
        })
    } else {
        first_key(team, Key::RunInBackground, |it| {
            it.launch.run_in_background.is_some()
        })
    };

    vec![
        (
            Capability::TeammateTools,
            "a teammate's `allowed_tools`",
            first_key(team, Key::AllowedTools, |it| {
                !it.launch.allowed_tools.is_empty()
            }),
        ),
        (
            Capability::Mode,
            "`mode`",
            first_key(team, Key::Mode, |it| it.launch.mode.is_some()),
        ),
        (
            Capability::Isolation,
            "`isolation`",
            first_key(team, Key::Isolation, |it| it.launch.isolation.is_some()),
        ),
        (
            Capability::Effort,
            "`effort`",
            first_key(team, Key::Effort, |it| it.launch.effort.is_some()),
        ),
        (
            Capability::RunInBackground,
            "`run_in_background`",
            background,
        ),
        (
            Capability::MappedModels,
            "the config's `[models]`",
            mapped.map(|teammate| teammate.model.name.span),
        ),
    ]
}

fn of_lead(team: &Team) -> Vec<Request> {
    let lead = &team.lead;
    let span = team.settings.key_spans.of(Key::Lead);

    vec![
        (
            Capability::LeadModel,
            "the lead's `model`",
            lead.model.as_ref().map(|_| span),
        ),
        (
            Capability::LeadType,
            "the lead's `agent_type`",
            lead.agent_type.as_ref().map(|_| span),
        ),
        (
            Capability::LeadPaths,
            "the lead's paths, so nobody writes them",
            lead.exclusive_write.first().map(|_| span),
        ),
    ]
}

fn first_task(team: &Team, has_it: fn(&Details) -> bool) -> Option<Span> {
    let task = team.tasks.iter().find(|task| has_it(&task.details))?;
    Some(task.id.span)
}

fn first_key(team: &Team, key: Key, has_it: fn(&Teammate) -> bool) -> Option<Span> {
    let teammate = team.teammates.iter().find(|teammate| has_it(teammate))?;
    Some(teammate.launch.key_spans.of(key))
}
