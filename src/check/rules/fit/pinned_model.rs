use super::models;
use crate::base::finding::{Finding, Severity};
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::profile::LEAD;
use crate::plan::target::Capability;
use crate::team::Model;

pub const RULE: Rule = Rule {
    id: "pinned-model",
    level: Level::Warning,
    summary: "a full model id in place of a short name",
    docs: "\
The client refuses a full id such as `claude-sonnet-5` in a spawn, so teamplan emits the short name, and the teammate
runs on whichever model that stands for. `headless` and `managed-agents` do ask for the full id, so the fix is
unsafe wherever it would change what they ask for. A full id in an agent file is only a note.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if context.team.target.honours(Capability::FullModelId) {
        return findings;
    }

    for (owner, model) in models(context) {
        let Some(full_id) = &model.pinned else {
            continue;
        };
        // `unknown-model` reports the others.
        if !context.client.models.contains(&model.name) {
            continue;
        }

        let message = format!(
            "the client takes no full model id, so {} is emitted as `{}`",
            backticked(full_id),
            model.name.value
        );
        let finding = Finding::new(model.name.span, message).teammate(owner);
        findings.push(with_advice(finding, context, owner, model));
    }
    findings
}

fn with_advice(finding: Finding, context: &Context<'_>, owner: &str, model: &Model) -> Finding {
    if model.is_from_agent {
        return finding
            .help("the id is from the agent's file; a headless run does ask for it")
            .at_most(Severity::Note);
    }

    // Only `managed-agents` asks for a lead's full id, and it asks for this very one in place of the short name.
    let short_name = &model.name.value;
    let usual_id = context.client.full_id(short_name);
    let finding = finding.help("write the short name");
    if owner == LEAD && model.pinned.as_deref() == Some(usual_id) {
        finding.safe_fix(short_name)
    } else {
        finding.unsafe_fix(short_name)
    }
}
