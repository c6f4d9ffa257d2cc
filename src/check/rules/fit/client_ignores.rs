use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::target::{Capability, Format, Target};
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

The finding names the `emit` formats that still honour the setting. A headless run honours them all, but before
2.1.111 lowers `effort: xhigh` to `high`.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let target = &context.team.target;
    let mut findings = Vec::new();

    for teammate in &context.team.teammates {
        // `runtime-ignores` speaks of the others.
        if !teammate.runtime.is_default() {
            continue;
        }

        for setting in settings(teammate) {
            if let Some(span) = setting.span
                && target.client_drops(setting.capability)
            {
                findings.push(dropped(target, teammate, &setting, span));
            }
        }
        findings.extend(lowered_effort(target, teammate));
    }
    findings
}

/// Something that a spawn may drop.
struct Setting {
    capability: Capability,
    /// `None` if the teammate does not ask for it.
    span: Option<Span>,
    name: &'static str,
    /// What the teammate does without it.
    effect: &'static str,
}

fn settings(teammate: &Teammate) -> [Setting; 4] {
    let launch = &teammate.launch;
    let agent_type = &teammate.agent_type;

    [
        Setting {
            capability: Capability::Mode,
            span: launch.mode.map(|mode| mode.span),
            name: "`mode`",
            effect: "runs in the lead's mode",
        },
        Setting {
            capability: Capability::Isolation,
            span: launch.isolation.map(|isolation| isolation.span),
            name: "`isolation`",
            effect: "shares the checkout",
        },
        Setting {
            capability: Capability::Effort,
            span: launch.effort.map(|effort| effort.span),
            name: "`effort`",
            effect: "runs at the default effort",
        },
        Setting {
            capability: Capability::BashType,
            span: agent_type.is_bash().then_some(agent_type.name.span),
            name: "the `Bash` type",
            effect: "gets write tools too",
        },
    ]
}

fn dropped(target: &Target, teammate: &Teammate, setting: &Setting, span: Span) -> Finding {
    let message = format!(
        "Claude Code {} ignores {} in a spawn, so {} {}",
        target.client.version,
        setting.name,
        backticked(&teammate.name.value),
        setting.effect
    );

    let formats = target.formats_with(setting.capability);
    let help = format!(
        "`teamplan emit` still honours it with the format {}; otherwise remove it",
        backticked_list(formats.iter().map(Format::to_string), "or")
    );
    Finding::new(span, message)
        .teammate(&teammate.name)
        .help(help)
}

fn lowered_effort(target: &Target, teammate: &Teammate) -> Option<Finding> {
    let wanted = teammate.launch.effort?;
    let sent = teammate.effort.filter(|&sent| sent != wanted.value)?;

    let message = format!(
        "Claude Code {} has no effort `{}`, so {} runs at `{sent}`",
        target.client.version,
        wanted.value,
        backticked(&teammate.name.value)
    );
    let finding = Finding::new(wanted.span, message)
        .teammate(&teammate.name)
        .help(format!("write `{sent}`, or plan for a newer client"))
        .unsafe_fix(sent.to_string());
    Some(finding)
}
