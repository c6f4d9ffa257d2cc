use crate::base::finding::{Finding, Severity};
use crate::base::text::{backticked, backticked_list, nearest};
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::plan::profile::LEAD;
use crate::team::{AgentType, BUILT_IN_TYPES};

pub const RULE: Rule = Rule {
    id: "unknown-agent-type",
    level: Level::Error,
    summary: "an agent type that is defined nowhere",
    docs: "\
The client gives a teammate of an unknown type every tool. A type is `general-purpose`, `Explore`, `Plan` or `Bash`,
the `name` of an agent under `.claude/agents` in the project or the home folder, or a key of `[agent_types]` in
`teamplan.toml`. A `plugin:name` that cannot be found is only a note, since plugins are installed elsewhere.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let of_teammates = team
        .teammates
        .iter()
        .map(|teammate| (teammate.name.as_str(), &teammate.agent_type));
    // `team-lead` is what the client itself records for a lead.
    let of_lead = team
        .lead
        .agent_type
        .iter()
        .filter(|agent_type| agent_type.name.value != LEAD)
        .map(|agent_type| (LEAD, agent_type));
    let unknown = of_teammates
        .chain(of_lead)
        .filter(|(_, agent_type)| agent_type.ability.is_none());
    unknown
        .map(|(owner, agent_type)| finding(context, agent_type).teammate(owner))
        .collect()
}

fn finding(context: &Context<'_>, AgentType { name, .. }: &AgentType) -> Finding {
    if name.contains(':') {
        return Finding::new(
            name.span,
            format!(
                "cannot see whether a plugin defines the agent type {}",
                backticked(&name.value)
            ),
        )
        .help("it is taken to write; say what it can do under `[agent_types]` in `teamplan.toml`")
        .at_most(Severity::Note);
    }
    let custom = context
        .repo
        .agents()
        .iter()
        .map(|agent| &agent.name)
        .chain(context.config.agent_types.keys());
    let known: Vec<&str> = BUILT_IN_TYPES
        .iter()
        .map(|(name, _)| *name)
        .chain(custom.map(String::as_str))
        .collect();
    let otherwise = || {
        format!(
            "write {}, or define it in `.claude/agents` with a `name` and a `description`",
            backticked_list(&known, "or")
        )
    };
    Finding::new(
        name.span,
        format!("there is no agent type {}", backticked(&name.value)),
    )
    .suggest(nearest(name, known.clone()), otherwise)
}
