use crate::base::finding::{Finding, Severity};
use crate::base::text::{backticked, backticked_list, nearest};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Text;
use crate::plan::config::Level;
use crate::plan::profile::LEAD;
use crate::team::Teammate;

pub const RULE: Rule = Rule {
    id: "unknown-agent-type",
    level: Level::Error,
    summary: "an agent type that is defined nowhere",
    docs: "\
The client gives a teammate of an unknown type every tool. A type is `general-purpose`, `Explore`, `Plan` or `Bash`,
the `name` of an agent under `.claude/agents` in the project or the home folder, or a key of `[agent_types]` in
`teamplan.toml`. A `plugin:name` that cannot be found is only a note, since plugins are installed elsewhere.

The client skips an agent file that is broken, or has no `name` or `description`, and the finding names that file. Where
it is still plain what the file means, that is a warning: a script gives the client a sound copy.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();

    for teammate in &context.team.teammates {
        let agent_type = &teammate.agent_type;
        if agent_type.ability.is_none() {
            findings.push(finding(context, &agent_type.name).teammate(&teammate.name));
        }
        findings.extend(misread_file(teammate));
    }

    // `team-lead` is what the client itself records for a lead.
    if let Some(agent_type) = &context.team.lead.agent_type
        && agent_type.ability.is_none()
        && agent_type.name.value != LEAD
    {
        findings.push(finding(context, &agent_type.name).teammate(LEAD));
    }

    findings
}

fn finding(context: &Context<'_>, name: &Text) -> Finding {
    let shown = backticked(&name.value);
    if name.contains(':') {
        let message = format!("cannot see whether a plugin defines the agent type {shown}");
        return Finding::new(name.span, message)
            .help(
                "it is taken to write; say what it can do under `[agent_types]` in `teamplan.toml`",
            )
            .at_most(Severity::Note);
    }

    if let Some(miss) = context.repo.near_miss(name) {
        let message = format!(
            "there is no agent type {shown}: `{}` {}",
            miss.file, miss.cause
        );
        return Finding::new(name.span, message)
            .help("mend the file; Claude Code knows an agent by the `name` in its front matter, and skips a file that it cannot read");
    }

    let known = context.project.agent_types();
    let meant = nearest(name, known.iter().copied());
    Finding::new(name.span, format!("there is no agent type {shown}")).suggest(meant, || {
        format!(
            "write {}, or define it in `.claude/agents` with a `name` and a `description`",
            backticked_list(&known, "or")
        )
    })
}

fn misread_file(teammate: &Teammate) -> Option<Finding> {
    let agent = teammate.agent()?;
    let message = format!(
        "Claude Code cannot read the agent {}: `{}` {}",
        backticked(&agent.name),
        agent.file,
        agent.flaw.as_ref()?
    );

    let finding = Finding::new(teammate.agent_type.name.span, message)
        .teammate(&teammate.name)
        .help("mend the file; until then only a script or a run gives the teammate this definition")
        .at_most(Severity::Warning);
    Some(finding)
}
