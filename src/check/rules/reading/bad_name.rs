use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Text;
use crate::plan::config::Level;
use crate::plan::profile::{NAME_RULE, is_name, is_reserved, name_from};

pub const RULE: Rule = Rule {
    id: "bad-name",
    level: Level::Error,
    summary: "a team or teammate name that the client refuses or reserves",
    docs: "\
A name has 1 to 64 letters, digits, `_` and `-`, and starts with a letter or digit. No teammate can be called `main`,
`team-lead`, `user` or `system`, which the client uses as addresses.",
    kind: RuleKind::Fixed(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let mut findings = Vec::new();

    // A missing team name is reported where the plan is read.
    if !team.name.is_empty() && !is_name(&team.name) {
        findings.push(malformed(&team.name, "team", name_from(&team.name)));
    }

    for teammate in &team.teammates {
        let name = &teammate.name;
        if !is_name(name) {
            let unused = name_from(name).filter(|new| team.teammate(new).is_none());
            findings.push(malformed(name, "teammate", unused).teammate(name));
        } else if is_reserved(name) {
            findings.push(reserved(name).teammate(name));
        }
    }
    findings
}

fn malformed(name: &Text, what: &str, corrected: Option<String>) -> Finding {
    let message = format!("{} cannot be the name of a {what}", backticked(&name.value));
    Finding::new(name.span, message)
        .help(NAME_RULE)
        .maybe_unsafe_fix(corrected)
}

fn reserved(name: &Text) -> Finding {
    let message = format!("the client reserves the name {}", backticked(&name.value));
    let help =
        "name the teammate after its work; the lead is set under `lead`, not under `teammates`";

    Finding::new(name.span, message).help(help)
}
