use super::{run_on_other_runtimes, runtime_span};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::base::yaml::quoted;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unpriced-budget",
    level: Level::Error,
    summary: "`max_cost` with a teammate whose cost cannot be known",
    docs: "\
Some runtimes report tokens and no dollars. A run works their cost out from `[prices]` in `teamplan.toml`, where the key
is the model that is asked for, or the runtime's name if its default model is used. Without a price, the run could spend
any sum and never reach the limit.",
    kind: RuleKind::Fixed(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let mut findings = Vec::new();
    if team.settings.max_cost.is_none() {
        return findings;
    }
    let span = team.settings.key_spans.of(Key::MaxCost);

    for teammate in run_on_other_runtimes(context) {
        let runtime = teammate.runtime.info();
        let is_known = runtime.reports_dollars || teammate.price.is_some();
        if is_known || teammate.tasks.is_empty() || teammate.invalid_keys.has(Key::Model) {
            continue;
        }

        let message = format!(
            "`max_cost` cannot be kept: {} runs on {}, which reports no dollars, and its model has no price",
            backticked(&teammate.name.value),
            runtime.title
        );
        let help = format!(
            "add `{} = {{ input = …, output = … }}` under `[prices]` in `teamplan.toml`, or remove `max_cost`",
            quoted(teammate.priced_as())
        );

        let finding = Finding::new(span, message)
            .related(runtime_span(team, teammate), "reports only tokens")
            .teammate(&teammate.name)
            .help(help);
        findings.push(finding);
    }
    findings
}
