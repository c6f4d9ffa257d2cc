use crate::base::finding::Finding;
use crate::base::ids::{Owner, TaskId, TeammateId};
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Kind;
use crate::plan::patterns::{OrderRule, Pattern};
use crate::team::{OwnerSource, Task};

pub const RULE: Rule = Rule {
    id: "pattern-order",
    level: Level::Warning,
    summary: "tasks that break the pattern's order rule",
    docs: "\
\"X after Y\" means that if the plan has a task of kind Y, each task of kind X waits on one, directly or not. `refactor`
counts as `implement`. `teamplan patterns A` shows the rules of a pattern. Add the edge, or choose a pattern that fits
the work.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let has_invalid_keys = team.invalid_keys.has(Key::Tasks)
        || team
            .tasks
            .iter()
            .any(|task| task.invalid_keys.has_any(&[Key::BlockedBy, Key::Kind]));
    let Some(pattern) = team.pattern.as_ref().filter(|_| !has_invalid_keys) else {
        return Vec::new();
    };
    let mut findings: Vec<Finding> = pattern
        .order
        .iter()
        .flat_map(|rule| too_early(context, pattern, rule))
        .collect();
    if pattern.independent {
        findings.extend(
            team.tasks
                .iter()
                .flat_map(|task| needless_edge(context, pattern, task)),
        );
    }
    findings
}

fn too_early(context: &Context<'_>, pattern: &Pattern, rule: &OrderRule) -> Vec<Finding> {
    let team = context.team;
    let is_earlier_kind = |task: &TaskId| {
        rule.after
            .iter()
            .any(|&kind| team.tasks[*task].kind.counts_as(kind))
    };
    let groups: Vec<Vec<TaskId>> = if rule.every_owner {
        team.teammates
            .iter()
            .map(|teammate| {
                teammate
                    .tasks
                    .iter()
                    .copied()
                    .filter(is_earlier_kind)
                    .collect()
            })
            .collect()
    } else {
        vec![team.task_ids().filter(is_earlier_kind).collect()]
    };
    let mut unreported: Vec<TaskId> = team
        .task_ids()
        .filter(|&task| team.tasks[task].kind.counts_as(rule.kind))
        .collect();
    let mut findings = Vec::new();
    for group in groups.iter().filter(|group| !group.is_empty()) {
        let (waiting, earlier) = (
            team.graph.waits_on(group.iter().copied()),
            &team.tasks[group[0]],
        );
        for task in unreported
            .extract_if(.., |task| waiting[*task].is_none() && *task != group[0])
            .map(|task| &team.tasks[task])
        {
            let (id, other) = (backticked(&task.id.value), backticked(&earlier.id.value));
            let message = format!(
                "pattern {} has {rule}, but task {id} does not wait on {other}",
                pattern.id
            );
            let finding = Finding::new(task.id.span, message).label(format!("`{}`", *task.kind));
            let finding = finding.related(
                earlier.id.span,
                format!("`{}`, which comes first", *earlier.kind),
            );
            findings.push(
                super::of_task(context, finding, task)
                    .help(format!("add {other} to the `blocked_by` of task {id}")),
            );
        }
    }
    findings
}

/// An evaluator has to wait on the work that it grades, and what follows it on the verdict.
fn needless_edge(context: &Context<'_>, pattern: &Pattern, task: &Task) -> Option<Finding> {
    let team = context.team;
    let worker = |task: &Task| {
        task.owner
            .filter(|_| *task.kind != Kind::Evaluate && task.claim != OwnerSource::Open)
    };
    let owner = worker(task)?;
    let shares_paths = |other: TeammateId| {
        context.overlaps.iter().any(|overlap| {
            overlap.owners == [owner.min(other), owner.max(other)].map(Owner::Teammate)
        })
    };
    let (edge, other) = task.blockers.iter().find_map(|edge| {
        worker(&team.tasks[edge.value])
            .filter(|&other| other != owner && !shares_paths(other))
            .map(|other| (edge, other))
    })?;
    let [name, other] = [owner, other].map(|teammate| &team.teammates[teammate].name.value);
    let message = format!(
        "pattern {} keeps teammates independent, but {} waits on {}, and they share no path",
        pattern.id,
        backticked(name),
        backticked(other)
    );
    Some(
        super::of_task(context, Finding::new(edge.span, message), task)
            .teammate(other)
            .help("remove the edge, or choose a pattern with stages"),
    )
}
