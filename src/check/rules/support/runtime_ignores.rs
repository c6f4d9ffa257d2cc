use super::run_on_other_runtimes;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::target::Capability;
use crate::team::{Team, Teammate};

pub const RULE: Rule = Rule {
    id: "runtime-ignores",
    level: Level::Warning,
    summary: "a setting that the teammate's runtime cannot honour",
    docs: "\
`mode`, the `Bash` type and the tools of an agent file hold only on Claude Code. Codex cannot be held to `allowed_tools`
either: it may run any command in its sandbox, though only changes to the teammate's own paths land.
`effort` is dropped where the runtime has no such setting, and lowered where it lacks the level.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let mut findings = Vec::new();

    for teammate in run_on_other_runtimes(context) {
        let own = [
            mode(team, teammate),
            effort(teammate),
            allowed_tools(team, teammate),
            type_tools(team, teammate),
        ];
        let own = own.into_iter().flatten();
        findings.extend(own.map(|finding| finding.teammate(&teammate.name)));
    }
    findings
}

fn mode(team: &Team, teammate: &Teammate) -> Option<Finding> {
    let mode = teammate.launch.mode?;
    if team.target.honours_on(teammate.runtime, Capability::Mode) {
        return None;
    }

    let message = consequence(teammate, "has no `mode`", "works without asking");
    Some(Finding::new(mode.span, message).help("remove `mode`"))
}

fn effort(teammate: &Teammate) -> Option<Finding> {
    let wanted = teammate.launch.effort?;

    let finding = match teammate.effort {
        Some(sent) if sent == wanted.value => return None,
        Some(sent) => {
            let lack = format!("has no effort `{}`", wanted.value);
            let message = consequence(teammate, &lack, &format!("runs at `{sent}`"));
            Finding::new(wanted.span, message)
                .help(format!("write `{sent}`"))
                .unsafe_fix(sent.to_string())
        }
        None => {
            let message = consequence(teammate, "takes no `effort`", "runs at its default");
            Finding::new(wanted.span, message).help("remove `effort`")
        }
    };
    Some(finding)
}

fn allowed_tools(team: &Team, teammate: &Teammate) -> Option<Finding> {
    let of_plan = &team.settings.allowed_tools;
    let own = &teammate.launch.allowed_tools;

    // Nothing is lost where the plan allows every command anyway.
    if of_plan
        .iter()
        .chain(own)
        .any(|rule| allows_any_command(rule))
    {
        return None;
    }

    let (capability, key_spans) = if !own.is_empty() {
        (Capability::TeammateTools, &teammate.launch.key_spans)
    } else if !of_plan.is_empty() {
        (Capability::PlanTools, &team.settings.key_spans)
    } else {
        return None;
    };
    if team.target.honours_on(teammate.runtime, capability) {
        return None;
    }

    let lack = "cannot be held to `allowed_tools`";
    let message = consequence(teammate, lack, "may run any command in its sandbox");
    let help = "if that is acceptable, give the teammate `allowed_tools: [Bash]`; otherwise give it `runtime: claude`";
    Some(Finding::new(key_spans.of(Key::AllowedTools), message).help(help))
}

fn allows_any_command(rule: &str) -> bool {
    matches!(rule, "Bash" | "Bash(*)")
}

fn type_tools(team: &Team, teammate: &Teammate) -> Option<Finding> {
    let agent_type = &teammate.agent_type;
    let name = backticked(&agent_type.name.value);

    let (capability, lack) = match teammate.agent() {
        Some(agent) if agent.tools.is_some() || !agent.disallowed_tools.is_empty() => (
            Capability::AgentTools,
            format!("cannot be held to the tools of {name}"),
        ),
        Some(_) => return None,
        None if agent_type.is_bash() => (Capability::BashType, "has no `Bash` type".to_owned()),
        None if agent_type.is_built_in => return None,
        None => (
            Capability::AgentTools,
            format!("is not given the definition of {name}"),
        ),
    };
    if team.target.honours_on(teammate.runtime, capability) {
        return None;
    }

    let message = consequence(teammate, &lack, "has every tool");
    let help = "only changes to its own paths land; to limit its tools, give it `runtime: claude`";
    Some(Finding::new(agent_type.name.span, message).help(help))
}

fn consequence(teammate: &Teammate, lack: &str, effect: &str) -> String {
    let runtime = &teammate.runtime.info().title;
    let name = backticked(&teammate.name.value);
    format!("{runtime} {lack}, so {name} {effect}")
}
