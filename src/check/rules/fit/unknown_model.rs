use super::models;
use crate::base::finding::{Finding, Severity};
use crate::base::source::Origin;
use crate::base::text::{backticked, backticked_list, nearest};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::team::Teammate;

pub const RULE: Rule = Rule {
    id: "unknown-model",
    level: Level::Error,
    summary: "a model that the chosen client does not have",
    docs: "\
The client refuses the spawn. `--client` or `client` in `teamplan.toml` chooses the version.

It is a warning for a model in an agent file, which is then not used. Any name may be a model of another runtime, so there
it is a warning for a name that is nearly a tier, or that lacks the provider which the runtime needs.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let known = &context.client.models;
    let mut findings = Vec::new();
    for (owner, model) in models(context) {
        let name = &model.name;
        if known.contains(name) {
            continue;
        }

        let message = format!(
            "Claude Code {} has no model {}",
            context.client.version,
            backticked(&name.value)
        );
        let meant = nearest(name, known.iter().map(String::as_str));
        let finding = Finding::new(name.span, message)
            .teammate(owner)
            .suggest(meant, || format!("write {}", backticked_list(known, "or")));
        findings.push(finding);
    }

    for teammate in &context.team.teammates {
        let doubt = if teammate.runtime.is_default() {
            unused_agent_model(context, teammate)
        } else {
            doubtful_name(context, teammate)
        };
        findings.extend(doubt.map(|it| it.teammate(&teammate.name).at_most(Severity::Warning)));
    }
    findings
}

fn unused_agent_model(context: &Context<'_>, teammate: &Teammate) -> Option<Finding> {
    let agent = teammate.agent()?;
    let stated = agent.model.as_ref()?;
    let model = &teammate.model;
    let has_own =
        model.name.span.origin == Origin::Written || teammate.invalid_keys.has(Key::Model);
    if model.is_from_agent || has_own {
        return None;
    }

    let message = format!(
        "Claude Code {} has no model {}, which {} states, so {} runs on `{}`",
        context.client.version,
        backticked(stated),
        backticked(&agent.file),
        backticked(&teammate.name.value),
        model.name.value
    );
    let help = "mend the file, or give the teammate a `model`";
    Some(Finding::new(teammate.agent_type.name.span, message).help(help))
}

/// A name that another runtime is given outright, and is unlikely to know.
fn doubtful_name(context: &Context<'_>, teammate: &Teammate) -> Option<Finding> {
    let name = &teammate.model.name;
    let runtime = teammate.runtime.info();
    let asked = teammate.model.asked.as_ref()?;

    let tiers = context.client.models.iter().map(String::as_str);
    if context.client.tier(name).is_none()
        && let Some(meant) = nearest(name, tiers)
    {
        let message = format!(
            "{} is no tier, so {} is asked for a model of that name",
            backticked(asked),
            runtime.title
        );
        return Some(Finding::new(name.span, message).suggest(Some(meant), String::new));
    }

    let prefix = runtime
        .model_prefix
        .as_ref()
        .filter(|_| !asked.contains('/'))?;
    let message = format!("{} has no model {}", runtime.title, backticked(asked));
    let help = format!("it names a model as `{prefix}{asked}`");
    Some(Finding::new(name.span, message).help(help))
}
