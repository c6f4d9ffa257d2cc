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
    let client = context.client;
    let unknown = models(context).filter(|(_, model)| !client.models.contains(&model.name));
    let findings = unknown.map(|(owner, model)| {
        let name = &model.name;
        Finding::new(
            name.span,
            format!(
                "Claude Code {} has no model {}",
                client.version,
                backticked(&name.value)
            ),
        )
        .teammate(owner)
        .suggest(
            nearest(name, client.models.iter().map(String::as_str)),
            || format!("write {}", backticked_list(&client.models, "or")),
        )
    });
    findings.collect()
}
