use crate::base::finding::Finding;
use crate::base::ids::TaskId;
use crate::base::text::backticked_list;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Kind;
use crate::team::Team;

pub const RULE: Rule = Rule {
    id: "unchecked-task",
    level: Level::Note,
    summary: "a writing task that nothing checks, in a plan for a run",
    docs: "\
The run lands whatever the agent writes in its paths. Give the task or the plan a `verify`. An evaluation that waits on
the task counts too, as does a `test` or `command` task with a `verify`. One note names all such tasks.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    if !context.is_about_run || team.settings.verify.is_some() || team.has_invalid_keys() {
        return Vec::new();
    }

    let unchecked = team.task_ids().filter(|&task| is_unchecked(team, task));
    let ids: Vec<_> = unchecked.map(|task| &team.tasks[task].id).collect();
    let Some(first) = ids.first() else {
        return Vec::new();
    };

    let names = backticked_list(ids.iter().map(|id| &id.value), "and");
    let finding = Finding::new(first.span, format!("nothing checks the work of {names}"))
        .help("add a `verify` to the plan, or to each task that writes");
    vec![ids.iter().fold(finding, |finding, id| finding.task(id))]
}

fn is_unchecked(team: &Team, id: TaskId) -> bool {
    let mut dependents = team.graph.dependents(id).map(|it| &team.tasks[it]);
    let is_checked_later = dependents.any(|later| match *later.kind {
        Kind::Test | Kind::Command => later.details.verify.is_some(),
        _ => later.is_evaluation(),
    });

    let task = &team.tasks[id];
    task.writes() && task.details.verify.is_none() && !is_checked_later
}
