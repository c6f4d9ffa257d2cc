use crate::base::finding::{Finding, Fix, Severity};
use crate::base::ids::{Owner, TaskId};
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind, add_edge};
use crate::paths::Undecided;
use crate::plan::config::Level;
use crate::team::Teammate;
use crate::team::ownership::{Handoff, PairOrder, full_order, out_of_budget};

pub const RULE: Rule = Rule {
    id: "handoff-race",
    level: Level::Warning,
    summary: "a task that is not meant to write, and may run beside another owner of its paths",
    docs: "\
The writing tasks of the two owners are in order. But the guard opens paths to a teammate, whichever task it is on, so
a `command`, `review` or `research` task can write as well: a linter that mends what it finds is enough. `teamplan run`
never starts the two at once, so there this is a note. Every other format has only the task edges, so `emit` and
`check --target` make it an error: add an edge, or give the task to a teammate that has none of the shared paths.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;

    let mut findings = Vec::new();
    for handoff in context.handoffs {
        let mut teammates = handoff.owners.iter().map(|&owner| &team.teammates[owner]);
        if teammates.any(Teammate::is_isolated) {
            continue;
        }

        match full_order(team, handoff.owners.map(Owner::from), context.budget) {
            Ok(PairOrder::Unordered(Some(gap))) => findings.push(finding(context, handoff, gap)),
            // With no edge to add, the tasks are in a cycle, which `task-cycle` reports.
            Ok(PairOrder::Ordered | PairOrder::Unordered(None)) => {}
            Err(Undecided) => return vec![out_of_budget(team.roster)],
        }
    }
    findings
}

fn finding(context: &Context<'_>, handoff: &Handoff, gap: (TaskId, TaskId)) -> Finding {
    let team = context.team;
    let earlier = &team.tasks[gap.0];
    let later = &team.tasks[gap.1];
    let earlier_owner = &team.owner(gap.0).name;
    let later_owner = &team.owner(gap.1).name;

    let earlier_id = backticked(&earlier.id.value);
    let later_id = backticked(&later.id.value);
    let message = format!(
        "tasks {earlier_id} and {later_id} may run at once, and the guard lets both write {}",
        backticked(&handoff.path)
    );
    let edge = add_edge(earlier, later);
    let help = format!("{edge}; a task of any kind may write its owner's paths");

    // A run keeps the two apart by itself, so the edge would only choose which goes first.
    let ceiling = if team.target.is_headless() {
        Severity::Note
    } else {
        Severity::Error
    };

    Finding::new(later.id.span, message)
        .label(format!("a task of {}", backticked(&later_owner.value)))
        .related(
            earlier.id.span,
            format!("a task of {}", backticked(&earlier_owner.value)),
        )
        .teammate(earlier_owner)
        .teammate(later_owner)
        .task(&earlier.id)
        .task(&later.id)
        .witness(&handoff.path)
        .help(help)
        .at_most(ceiling)
        .error_if(team.target.has_only_edges())
        .fix(Fix::WaitOn(earlier.id.value.clone()))
}
