use super::models;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "pinned-model",
    level: Level::Warning,
    summary: "a full model id in place of a short name",
    docs: "\
The client refuses a full id such as `claude-sonnet-5` in a spawn, so teamplan emits the short name, and the teammate
runs on whichever model that stands for.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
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
        let finding = Finding::new(model.name.span, message)
            .teammate(owner)
            .help("write the short name")
            .safe_fix(&model.name.value);
        findings.push(finding);
    }
    findings
}
