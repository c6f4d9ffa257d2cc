use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Mode;

pub const RULE: Rule = Rule {
    id: "risky-mode",
    level: Level::Warning,
    summary: "`bypassPermissions` on a teammate with a `security` task",
    docs: "\
Security work is where a second look pays most. In `plan` mode the lead approves the approach first, and `auto` keeps
the client's safety checks.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in &context.team.teammates {
        let mode = teammate.launch.mode;
        let Some(mode) = mode.filter(|mode| mode.value == Mode::BypassPermissions) else {
            continue;
        };
        let mut tasks = context.team.tasks_of(teammate);
        let Some(task) = tasks.find(|task| task.details.security) else {
            continue;
        };

        let message = format!(
            "{} skips every permission check, and its task {} is security work",
            backticked(&teammate.name.value),
            backticked(&task.id.value)
        );
        let finding = Finding::new(mode.span, message)
            .label("no checks")
            .related(task.id.span, "security work")
            .teammate(&teammate.name)
            .task(&task.id)
            .help("use `plan` or `auto`");
        findings.push(finding);
    }
    findings
}
