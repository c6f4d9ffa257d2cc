use crate::base::finding::Finding;
use crate::base::text::{backticked, count};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "description-length",
    level: Level::Note,
    summary: "a teammate's `description` that is not 3 to 5 words",
    docs: "\
The client shows it as a label. Instructions belong in `prompt`. If it is left out, teamplan derives one.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in &context.team.teammates {
        let Some(description) = &teammate.description else {
            continue;
        };
        let words = description.split_whitespace().count();
        if (3..=5).contains(&words) {
            continue;
        }

        let message = format!(
            "the description of {} has {}",
            backticked(&teammate.name.value),
            count(words, "word")
        );
        let finding = Finding::new(description.span, message)
            .teammate(&teammate.name)
            .help("write 3 to 5 words, and put instructions in `prompt`");
        findings.push(finding);
    }
    findings
}
