use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Ability;
use crate::team::{Task, Team, Teammate};

pub const RULE: Rule = Rule {
    id: "evaluator-setup",
    level: Level::Error,
    summary: "an `evaluate` task that cannot give an independent verdict",
    docs: "\
An evaluator needs a `rubric` to score and work to wait on. It must be a read-only teammate that did none of that work,
or it grades itself.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let mut findings = Vec::new();

    for task in team.tasks.iter().filter(|task| task.is_evaluation()) {
        findings.extend(incomplete(task));
    }
    for teammate in &team.teammates {
        if team.tasks_of(teammate).any(Task::is_evaluation) {
            findings.extend(not_independent(team, teammate));
        }
    }

    findings
}

/// One finding for each key that an evaluation needs and lacks.
fn incomplete(task: &Task) -> Vec<Finding> {
    let mut findings = Vec::new();

    if task.details.rubric.is_empty() && !task.invalid_keys.has(Key::Rubric) {
        let help = "add a `rubric`: a list of `{criterion, weight, threshold}`";
        findings.push(lacking(task, "has no `rubric`").help(help));
    }
    if task.blockers.is_empty() && !task.invalid_keys.has(Key::BlockedBy) {
        let help = "list the tasks that it grades under `blocked_by`";
        findings.push(lacking(task, "waits on nothing").help(help));
    }

    findings
}

fn lacking(task: &Task, lack: &str) -> Finding {
    let message = format!("the `evaluate` task {} {lack}", backticked(&task.id.value));
    Finding::new(task.kind.span, message).task(&task.id)
}

/// One finding for each evaluation of work that the teammate did, or could change.
fn not_independent(team: &Team, teammate: &Teammate) -> Vec<Finding> {
    // Grading in stages is fine: an earlier verdict is not its own work.
    let tasks = teammate.tasks.iter().copied();
    let own_work = tasks.filter(|&task| !team.tasks[task].is_evaluation());
    let awaited_work = team.graph.waits_on(own_work);

    let name = backticked(&teammate.name.value);
    let mut findings = Vec::new();
    for &task_id in &teammate.tasks {
        let task = &team.tasks[task_id];
        if !task.is_evaluation() {
            continue;
        }

        let id = backticked(&task.id.value);
        let finding = if let Some(work) = awaited_work[task_id] {
            let work = &team.tasks[work];
            let message = format!(
                "{name} would grade its own work: task {id} waits on its task {}",
                backticked(&work.id.value)
            );
            Finding::new(task.owner_span(), message).related(work.owner_span(), "does the work")
        } else if teammate.ability() == Some(Ability::Writes) {
            let message = format!("{name} can write, so it could change what task {id} grades");
            Finding::new(task.owner_span(), message)
                .related(teammate.agent_type.name.span, "can write")
        } else {
            continue;
        };

        let finding = finding
            .label("grades")
            .teammate(&teammate.name)
            .task(&task.id)
            .help(
                "give the task to a teammate of its own, with `subagent_type: Plan` or `Explore`",
            );
        findings.push(finding);
    }
    findings
}
