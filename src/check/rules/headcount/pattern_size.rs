use crate::base::finding::Finding;
use crate::base::text::count;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "pattern-size",
    level: Level::Error,
    summary: "a headcount outside the pattern's range",
    docs: "\
`teamplan patterns` shows each range. A teammate whose tasks are all `evaluate` is not counted.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let (team, size) = (context.team, context.team.workers());
    let Some(pattern) = team
        .pattern
        .as_ref()
        .filter(|_| !team.invalid_keys.has(Key::Teammates))
    else {
        return Vec::new();
    };
    if (pattern.size.min..=pattern.size.max).contains(&size) {
        return Vec::new();
    }
    let change = match size.checked_sub(pattern.size.max) {
        Some(extra) => format!("remove {}", count(extra, "teammate")),
        None => format!("add {}", count(pattern.size.min - size, "teammate")),
    };
    let aside = if size < team.teammates.len() {
        ", evaluators aside"
    } else {
        ""
    };
    let message = format!(
        "pattern {} is for {} teammates, and the team has {size}{aside}",
        pattern.id, pattern.size
    );
    let finding = Finding::new(team.roster, message).label(count(size, "teammate"));
    let finding = finding.related(pattern.span, format!("for {}", pattern.size));
    vec![finding.help(format!(
        "{change}, choose another pattern, or leave `pattern` out"
    ))]
}
