use crate::base::finding::Finding;
use crate::base::text::{count, join};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "team-oversized",
    level: Level::Warning,
    summary: "more teammates than `sizing` calls for",
    docs: "\
Each factor that is given votes for a size. The lower median wins, and never more teammates than `work_areas`.

| Factor | 2 | 3 | 4 to 5 |
|---|---|---|---|
| `files_changed` | up to 3 | 4 to 8 | 9 or more |
| `work_areas` | up to 2 | 3 | 4 or more |
| `complexity` (`medium` abstains) | `low` | | `high` |
| `time_pressure` | `low` | `present` | `tight` |",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let Some(sizing) = &team.settings.sizing else {
        return Vec::new();
    };

    let size = team.workers();
    let Some(wanted) = sizing.headcount().filter(|wanted| size > wanted.max) else {
        return Vec::new();
    };

    let votes = join(sizing.votes(), "and");
    let message =
        format!("the team has {size} teammates, and `sizing` calls for {wanted}: {votes}");
    let help = format!(
        "merge teammates: {size} have {} to keep in step, and {} would have {}",
        count(channels(size), "channel"),
        wanted.max,
        channels(wanted.max),
    );

    let finding = Finding::new(team.roster, message)
        .label(count(size, "teammate"))
        .related(sizing.span, format!("calls for {wanted}"))
        .help(help);
    vec![finding]
}

/// How many pairs a team has.
fn channels(size: usize) -> usize {
    size * (size - 1) / 2
}
