use crate::base::finding::{Finding, Fix, Severity};
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind, add_edge};
use crate::paths::Undecided;
use crate::plan::config::Level;
use crate::team::ownership::{SendBack, out_of_budget, send_backs};
use crate::team::{Task, Team};

pub const RULE: Rule = Rule {
    id: "send-back-overwrite",
    level: Level::Warning,
    summary: "a task that an evaluator can send back after a later owner has written its paths",
    docs: "\
The second try may replace the later owner's work, and nothing checks that work again. Have the later task wait on the
evaluation, or give the graded task `retries: 0`. Two evaluators that grade one task count together, since work that one
sends back is graded again by the other.

If the later task need not have ended by the verdict, the two can even write at once, which only a run prevents. For
every other format, `emit` and `check --target` then make it an error.

Where the evaluation grades the later task too, it sees the result, and this is only a note. Either way, the prompt tells
the earlier owner to keep the later one's work.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;

    match send_backs(team, context.handoffs, context.budget) {
        Ok(found) => found.iter().map(|it| finding(team, it)).collect(),
        Err(Undecided) => vec![out_of_budget(team.roster)],
    }
}

fn finding(team: &Team, send_back: &SendBack<'_>) -> Finding {
    let evaluation = &team.tasks[send_back.evaluation];
    let task = &team.tasks[send_back.task];
    let later = &team.tasks[send_back.later];
    let path = &send_back.handoff.path;

    let message = format!(
        "if {} fails, task {} can be done again after task {} has written {}",
        id(evaluation),
        id(task),
        id(later),
        backticked(path)
    );
    let [first, second] = send_back.handoff.owners;
    let finding = Finding::new(later.id.span, message)
        .error_if(team.target.has_only_edges() && !send_back.is_over_by_verdict)
        .related(task.id.span, "can be sent back")
        .teammate(&team.teammates[first].name)
        .teammate(&team.teammates[second].name)
        .task(&task.id)
        .task(&later.id)
        .task(&evaluation.id)
        .witness(path);

    if send_back.is_regraded {
        let help = format!("nothing to mend: {} then grades both again", id(evaluation));
        return finding
            .label("comes after it")
            .help(help)
            .at_most(Severity::Note);
    }

    // An evaluation that comes after the later task cannot be waited for, but it can grade that task too.
    let (waiter, blocker, label) = if send_back.is_over_by_verdict {
        (evaluation, later, format!("does not grade {}", id(later)))
    } else {
        (
            later,
            evaluation,
            format!("does not wait on {}", id(evaluation)),
        )
    };

    let edge = add_edge(blocker, waiter);
    let help = format!("{edge}\nor give task {} `retries: 0`", id(task));
    let fix = Fix::WaitOn(blocker.id.value.clone());
    let span = waiter.id.span;
    Finding { span, ..finding }.label(label).help(help).fix(fix)
}

fn id(task: &Task) -> String {
    backticked(&task.id.value)
}
