use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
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
    check: Check::Fixed(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let is_taken = |name: &str| team.teammate(name).is_some();
    let of_teammates = team.teammates.iter().filter_map(|teammate| {
        let name = &teammate.name;
        malformed(name, "teammate", is_taken)
            .or_else(|| reserved(name))
            .map(|finding| finding.teammate(name))
    });
    malformed(&team.name, "team", |_| false)
        .filter(|_| !team.name.is_empty())
        .into_iter()
        .chain(of_teammates)
        .collect()
}

fn malformed(name: &Text, what: &str, is_taken: impl Fn(&str) -> bool) -> Option<Finding> {
    if is_name(name) {
        return None;
    }
    let finding = Finding::new(
        name.span,
        format!("{} cannot be the name of a {what}", backticked(&name.value)),
    );
    let corrected = name_from(name).filter(|new| !is_taken(new));
    Some(
        corrected
            .into_iter()
            .fold(finding.help(NAME_RULE), Finding::unsafe_fix),
    )
}

fn reserved(name: &Text) -> Option<Finding> {
    is_reserved(name).then(|| {
        Finding::new(
            name.span,
            format!("the client reserves the name {}", backticked(&name.value)),
        )
        .help(
            "name the teammate after its work; the lead is set under `lead`, not under `teammates`",
        )
    })
}
