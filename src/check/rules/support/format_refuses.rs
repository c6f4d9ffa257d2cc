use super::{on_other_runtimes, runtime_span};
use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Mode;
use crate::plan::target::Capability;
use crate::team::ownership::Overlap;
use crate::team::{Team, Teammate};

pub const RULE: Rule = Rule {
    id: "format-refuses",
    level: Level::Error,
    summary: "a plan that the format cannot run soundly",
    docs: "\
| The format | Refuses |
|---|---|
| any but `headless` | a runtime other than `claude`, since the teammates are agents inside one Claude session |
| `headless` | a writer with `mode: plan`, since no lead is there to approve |
| `workflow`, `managed-agents` | an overlap that only a worktree would settle, since they give none |

`emit` and `run` judge a plan for their own format, and `check --target FORMAT` for the one that it is given.",
    kind: RuleKind::Fixed(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let target = &team.target;
    let mut findings = Vec::new();

    if !target.honours(Capability::OtherRuntimes) {
        findings.extend(on_other_runtimes(context).map(|teammate| other_runtime(team, teammate)));
    }
    if target.is_headless() {
        let teammates = team.teammates.iter();
        findings.extend(teammates.filter_map(|teammate| awaits_approval(team, teammate)));
    }

    // Where the version of the client is the cause, `client-ignores` says so.
    if !target.honours(Capability::Isolation) && !target.client_drops(Capability::Isolation) {
        let overlaps = context.overlaps.iter();
        findings.extend(overlaps.filter_map(|overlap| needs_worktree(context, overlap)));
    }
    findings
}

fn other_runtime(team: &Team, teammate: &Teammate) -> Finding {
    let message = format!(
        "the format `{}` cannot run a teammate on {}: its teammates are agents inside one Claude session",
        team.target.format,
        teammate.runtime.info().title
    );

    Finding::new(runtime_span(team, teammate), message)
        .teammate(&teammate.name)
        .help("use `teamplan run` or the format `headless`, which start a program for each task")
}

fn awaits_approval(team: &Team, teammate: &Teammate) -> Option<Finding> {
    let mode = teammate.launch.mode?;
    let writes = team.tasks_of(teammate).any(|task| task.writes());
    if mode.value != Mode::Plan || !writes {
        return None;
    }

    let message = format!(
        "{} has `mode: plan` and writes nothing until a lead approves, but a headless run has no lead",
        backticked(&teammate.name.value)
    );
    let finding = Finding::new(mode.span, message)
        .teammate(&teammate.name)
        .help("remove `mode`, or emit `--format shell`");
    Some(finding)
}

fn needs_worktree(context: &Context<'_>, overlap: &Overlap) -> Option<Finding> {
    if !overlap.relation.is_unsafe() {
        return None;
    }

    let team = context.team;
    let owners = overlap.owners;
    let mut teammates = owners.iter().filter_map(|&owner| team.as_teammate(owner));
    let isolation = teammates.find_map(|teammate| teammate.launch.isolation)?;

    let names = owners.map(|owner| &context.ownership.sets[owner].name);
    let message = format!(
        "only a worktree keeps {} from overwriting each other's files, and the format `{}` gives none",
        backticked_list(names, "and"),
        team.target.format
    );
    let help = "order their tasks, split their paths, or emit `shell` or `headless`";
    Some(Finding::new(isolation.span, message).help(help))
}
