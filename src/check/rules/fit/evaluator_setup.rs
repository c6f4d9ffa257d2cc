use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::{Ability, Kind};
use crate::team::Task;

pub const RULE: Rule = Rule {
    id: "evaluator-setup",
    level: Level::Error,
    summary: "an `evaluate` task that cannot give an independent verdict",
    docs: "\
An evaluator needs a `rubric` to score and work to wait on. It must be a read-only teammate that did none of that work,
or it grades itself.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let is_evaluation = |task: &Task| *task.kind == Kind::Evaluate;
    let mut findings: Vec<Finding> = team
        .tasks
        .iter()
        .filter(|task| is_evaluation(task))
        .flat_map(incomplete)
        .collect();
    for teammate in team
        .teammates
        .iter()
        .filter(|teammate| team.tasks_of(teammate).any(is_evaluation))
    {
        // Grading in stages is fine: an earlier verdict is not its own work.
        let own_work = team.graph.waits_on(
            teammate
                .tasks
                .iter()
                .copied()
                .filter(|&task| !is_evaluation(&team.tasks[task])),
        );
        for (at, task) in teammate
            .tasks
            .iter()
            .map(|&at| (at, &team.tasks[at]))
            .filter(|(_, task)| is_evaluation(task))
        {
            let (name, id) = (backticked(&teammate.name.value), backticked(&task.id.value));
            let finding = if let Some(own) = own_work[at].map(|own| &team.tasks[own]) {
                Finding::new(
                    task.owner_span(),
                    format!(
                        "{name} would grade its own work: task {id} waits on its task {}",
                        backticked(&own.id.value)
                    ),
                )
                .related(own.owner_span(), "does the work")
            } else if teammate.ability() == Some(Ability::Writes) {
                Finding::new(
                    task.owner_span(),
                    format!("{name} can write, so it could change what task {id} grades"),
                )
                .related(teammate.agent_type.name.span, "can write")
            } else {
                continue;
            };
            let help =
                "give the task to a teammate of its own, with `subagent_type: Plan` or `Explore`";
            findings.push(
                finding
                    .label("grades")
                    .teammate(&teammate.name)
                    .task(&task.id)
                    .help(help),
            );
        }
    }
    findings
}

fn incomplete(task: &Task) -> Vec<Finding> {
    let lacks = [
        (
            task.details.rubric.is_empty(),
            Key::Rubric,
            "has no `rubric`",
            "add a `rubric`: a list of `{criterion, weight, threshold}`",
        ),
        (
            task.blockers.is_empty(),
            Key::BlockedBy,
            "waits on nothing",
            "list the tasks that it grades under `blocked_by`",
        ),
    ];
    let lacking = lacks
        .into_iter()
        .filter(|(is_missing, key, ..)| *is_missing && !task.invalid_keys.has(*key));
    let findings = lacking.map(|(_, _, lack, help)| {
        Finding::new(
            task.kind.span,
            format!("the `evaluate` task {} {lack}", backticked(&task.id.value)),
        )
        .task(&task.id)
        .help(help)
    });
    findings.collect()
}
