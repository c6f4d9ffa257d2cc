use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::plan::profile::Capability;
use crate::team::Teammate;

pub const RULE: Rule = Rule {
    id: "client-ignores",
    level: Level::Warning,
    summary: "a setting that the chosen client drops without a word",
    docs: "\
| Setting | A spawn honours it |
|---|---|
| `mode` | before 2.1.212 |
| `isolation` | from 2.1.195 |
| `effort` | from 2.1.292 |
| the `Bash` type | never: the teammate gets write tools too |

The finding names the `emit` formats that still honour the setting. A plan with `workspace: private` is judged for the
headless run, which honours them all.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context
        .team
        .teammates
        .iter()
        .flat_map(|teammate| ignored(context, teammate))
        .collect()
}

fn ignored(context: &Context<'_>, teammate: &Teammate) -> Vec<Finding> {
    let (launch, agent_type) = (&teammate.launch, &teammate.agent_type.name);
    let bash = (agent_type.value == "Bash").then_some(agent_type.span);
    let settings: [(Capability, Option<Span>, &str, &str, &str); 4] = [
        (
            Capability::Mode,
            launch.mode.map(|mode| mode.span),
            "`mode`",
            "runs in the lead's mode",
            "`headless`",
        ),
        (
            Capability::Isolation,
            launch.isolation.map(|isolation| isolation.span),
            "`isolation`",
            "shares the checkout",
            "`headless`",
        ),
        (
            Capability::Effort,
            launch.effort.map(|effort| effort.span),
            "`effort`",
            "runs at the default effort",
            "`headless` or `managed-agents`",
        ),
        (
            Capability::BashType,
            bash,
            "the `Bash` type",
            "gets write tools too",
            "`shell`, `headless` or `managed-agents`",
        ),
    ];
    let dropped = settings
        .into_iter()
        .filter(|(setting, ..)| !context.team.is_given(*setting, context.client));
    let findings = dropped.filter_map(|(_, span, what, effect, formats)| {
        let message = format!(
            "Claude Code {} ignores {what} in a spawn, so {} {effect}",
            context.client.version,
            backticked(&teammate.name.value)
        );
        let help = format!(
            "`teamplan emit` still honours it with the format {formats}; otherwise remove it"
        );
        Some(
            Finding::new(span?, message)
                .teammate(&teammate.name)
                .help(help),
        )
    });
    findings.collect()
}
