use crate::base::finding::Finding;
use crate::base::ids::{Owner, TaskId, TeammateId};
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind, add_edge};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::patterns::{OrderRule, Pattern};
use crate::team::{OwnerSource, Task, Team};

pub const RULE: Rule = Rule {
    id: "pattern-order",
    level: Level::Warning,
    summary: "tasks that break the pattern's order rule",
    docs: "\
\"X after Y\" means that if the plan has a task of kind Y, each task of kind X waits on one, directly or not. `refactor`
counts as `implement`. `teamplan patterns A` shows the rules of a pattern. Add the edge, or choose a pattern that fits
the work.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let Some(pattern) = &team.pattern else {
        return Vec::new();
    };
    if is_order_in_doubt(team) {
        return Vec::new();
    }

    let mut findings = Vec::new();
    for rule in &pattern.order {
        findings.extend(early_tasks(context, pattern, rule));
    }
    if pattern.independent {
        for task in &team.tasks {
            findings.extend(needless_edge(context, pattern, task));
        }
    }
    findings
}

fn is_order_in_doubt(team: &Team) -> bool {
    let mut of_tasks = team.tasks.iter().map(|task| &task.invalid_keys);

    team.invalid_keys.has(Key::Tasks)
        || of_tasks.any(|keys| keys.has_any(&[Key::BlockedBy, Key::Kind]))
}

/// One finding for each task that does not wait on what the rule puts before it.
fn early_tasks(context: &Context<'_>, pattern: &Pattern, rule: &OrderRule) -> Vec<Finding> {
    let team = context.team;
    let mut unreported: Vec<TaskId> = team.task_ids().collect();
    unreported.retain(|&task| team.tasks[task].kind.counts_as(rule.kind));

    let mut findings = Vec::new();
    for group in groups_to_wait_on(team, rule) {
        let first = group[0];
        let waited_on = team.graph.waits_on(group);

        let early = unreported.extract_if(.., |task| waited_on[*task].is_none() && *task != first);
        for task in early {
            let task = &team.tasks[task];
            let finding = does_not_wait(pattern, rule, task, &team.tasks[first]);
            findings.push(super::of_task(context, finding, task));
        }
    }
    findings
}

/// The tasks that the rule puts first, in groups that are never empty. A later task has to wait on one of each group.
fn groups_to_wait_on(team: &Team, rule: &OrderRule) -> Vec<Vec<TaskId>> {
    let mut groups: Vec<Vec<TaskId>> = if rule.every_owner {
        team.teammates.iter().map(|it| it.tasks.clone()).collect()
    } else {
        vec![team.task_ids().collect()]
    };

    for group in &mut groups {
        group.retain(|&task| {
            let kind = team.tasks[task].kind;
            rule.after.iter().any(|&earlier| kind.counts_as(earlier))
        });
    }

    groups.retain(|group| !group.is_empty());
    groups
}

fn does_not_wait(pattern: &Pattern, rule: &OrderRule, task: &Task, earlier: &Task) -> Finding {
    let id = backticked(&task.id.value);
    let other = backticked(&earlier.id.value);
    let message = format!(
        "pattern {} has {rule}, but task {id} does not wait on {other}",
        pattern.id
    );
    let comes_first = format!("`{}`, which comes first", *earlier.kind);

    Finding::new(task.id.span, message)
        .label(format!("`{}`", *task.kind))
        .related(earlier.id.span, comes_first)
        .help(add_edge(earlier, task))
}

/// The task's first edge to a teammate with whom its owner shares no path.
fn needless_edge(context: &Context<'_>, pattern: &Pattern, task: &Task) -> Option<Finding> {
    let team = context.team;
    let owner = worker_of(task)?;

    for edge in &task.blockers {
        let Some(other) = worker_of(&team.tasks[edge.value]) else {
            continue;
        };
        if other == owner || share_paths(context, owner, other) {
            continue;
        }

        let other_name = &team.teammates[other].name.value;
        let message = format!(
            "pattern {} keeps teammates independent, but {} waits on {}, and they share no path",
            pattern.id,
            backticked(&team.teammates[owner].name.value),
            backticked(other_name)
        );
        let finding = Finding::new(edge.span, message)
            .help("remove the edge, or choose a pattern with stages");
        return Some(super::of_task(context, finding, task).teammate(other_name));
    }
    None
}

/// The named owner of a task that is no evaluation. Edges into and out of an evaluation are always needed.
fn worker_of(task: &Task) -> Option<TeammateId> {
    if task.is_evaluation() || task.claim == OwnerSource::Open {
        return None;
    }
    task.owner
}

fn share_paths(context: &Context<'_>, a: TeammateId, b: TeammateId) -> bool {
    let owners = [a.min(b), a.max(b)].map(Owner::Teammate);
    context.overlaps.iter().any(|it| it.owners == owners)
}
