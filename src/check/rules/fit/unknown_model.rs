use super::models;
use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list, nearest};
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unknown-model",
    level: Level::Error,
    summary: "a model that the chosen client does not have",
    docs: "\
The client refuses the spawn. `--client` or `client` in `teamplan.toml` chooses the version.",
    check: Check::Team(check),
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
    findings
}
