use crate::base::finding::Finding;
use crate::base::text::count;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "pattern-size",
    level: Level::Error,
    summary: "a headcount outside the pattern's range",
    docs: "\
`teamplan patterns` shows each range. A teammate whose tasks are all `evaluate` is not counted.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let Some(pattern) = &team.pattern else {
        return Vec::new();
    };
    if team.invalid_keys.has(Key::Teammates) {
        return Vec::new();
    }

    let size = team.workers();
    let range = &pattern.size;
    let change = if size > range.max {
        format!("remove {}", count(size - range.max, "teammate"))
    } else if size < range.min {
        format!("add {}", count(range.min - size, "teammate"))
    } else {
        return Vec::new();
    };

    let mut message = format!(
        "pattern {} is for {range} teammates, and the team has {size}",
        pattern.id
    );
    if size < team.teammates.len() {
        message += ", evaluators aside";
    }

    let help = format!("{change}, choose another pattern, or leave `pattern` out");
    let finding = Finding::new(team.roster, message)
        .label(count(size, "teammate"))
        .related(pattern.span, format!("for {range}"))
        .help(help);
    vec![finding]
}
