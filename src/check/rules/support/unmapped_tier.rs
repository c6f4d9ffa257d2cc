use super::run_on_other_runtimes;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unmapped-tier",
    level: Level::Note,
    summary: "a tier that stands for no model of the teammate's runtime",
    docs: "\
On a runtime other than `claude`, the names `haiku`, `sonnet` and `opus` are tiers, and `[models.RUNTIME]` in
`teamplan.toml` says which model each stands for. Without an entry the runtime uses its own default, whatever the tier.
A teammate can also name a model of its runtime outright.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in run_on_other_runtimes(context) {
        if teammate.model.asked.is_some() || teammate.invalid_keys.has(Key::Model) {
            continue;
        }

        let tier = &teammate.model.name;
        let runtime = teammate.runtime;
        let message = format!(
            "{} runs on the default model of {}, since `{}` stands for none of its models",
            backticked(&teammate.name.value),
            runtime.info().title,
            tier.value
        );
        let help = format!(
            "set `{}` under `[models.{runtime}]` in `teamplan.toml`, or give the teammate a `model` of that runtime",
            tier.value
        );

        let finding = Finding::new(tier.span, message);
        findings.push(finding.teammate(&teammate.name).help(help));
    }
    findings
}
