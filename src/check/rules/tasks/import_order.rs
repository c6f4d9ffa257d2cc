use std::cmp::Reverse;

use petgraph::algo::has_path_connecting;
use petgraph::graph::{DiGraph, NodeIndex};

use super::of_task;
use crate::base::finding::{Finding, Fix, Severity};
use crate::base::ids::TaskId;
use crate::base::text::{backticked, count};
use crate::check::rules::{Context, Rule, RuleKind, add_edge};
use crate::check::task_imports::{self, TaskImport};
use crate::plan::config::Level;
use crate::team::Team;

pub const RULE: Rule = Rule {
    id: "import-order",
    level: Level::Warning,
    summary: "a task that imports what another task writes, and does not wait on it",
    docs: "\
The task would be built against code that is about to change, or is not there yet. The rule parses source, so it runs
only under `check --imports`. It reads TypeScript, JavaScript, Python, Go and Rust.

A task writes its `files` or, if it names none, all that its owner may write. `--unsafe-fixes` adds the missing edge.
Where that edge would close a cycle, the finding is a note: move the files that import each other into one task.",
    kind: RuleKind::Team(check),
};

/// An edge runs from a task to one that it waits on.
type Waits = DiGraph<(), ()>;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    if !context.project.options.reads_imports || team.has_invalid_keys() {
        return Vec::new();
    }

    let found = task_imports::find(team, context.ownership, context.repo);
    let planned = team.graph.edges();
    let mut missed = found.imports;
    missed.retain(|import| !is_waited_for(team, planned, import));

    // Of two tasks that import each other, the one that needs more of the other goes second.
    missed.sort_by_key(|import| Reverse(import.count));

    let mut mended = planned.clone();
    let mut findings = Vec::new();
    for import in &missed {
        if waits(&mended, import.writer, import.importer) {
            findings.push(in_a_cycle(context, import));
        } else {
            mended.add_edge(node(import.importer), node(import.writer), ());
            findings.push(missing_edge(context, import));
        }
    }

    if found.skipped > 0 {
        findings.push(skipped_files(team, found.skipped));
    }
    findings
}

fn waits(edges: &Waits, waiter: TaskId, blocker: TaskId) -> bool {
    has_path_connecting(edges, node(waiter), node(blocker), None)
}

fn node(task: TaskId) -> NodeIndex {
    NodeIndex::new(task.into())
}

/// A task without `files` may not be the one that writes the file, so any such task of its owner will do.
fn is_waited_for(team: &Team, planned: &Waits, import: &TaskImport) -> bool {
    let writer = &team.tasks[import.writer];
    let Some(owner) = writer.owner.filter(|_| writer.details.files.is_empty()) else {
        return waits(planned, import.importer, import.writer);
    };
    if team.tasks[import.importer].owner == Some(owner) {
        return true;
    }

    team.teammates[owner].tasks.iter().any(|&id| {
        let task = &team.tasks[id];
        task.writes() && task.details.files.is_empty() && waits(planned, import.importer, id)
    })
}

fn missing_edge(context: &Context<'_>, import: &TaskImport) -> Finding {
    let importer = &context.team.tasks[import.importer];
    let writer = &context.team.tasks[import.writer];
    let finding = finding(context, import);
    if importer.is_implied || writer.is_implied {
        return finding.help("write `tasks`, and order the two with `blocked_by`");
    }

    let help = add_edge(writer, importer);
    finding.help(help).fix(Fix::WaitOn(writer.id.value.clone()))
}

fn in_a_cycle(context: &Context<'_>, import: &TaskImport) -> Finding {
    let help = format!(
        "task {} has to come second, so waiting on it would close a cycle; give {} and {} to one task",
        backticked(&context.team.tasks[import.writer].id.value),
        backticked(&import.file),
        backticked(&import.target)
    );
    let finding = finding(context, import).help(help);

    // A file that is there already can be built against as it is.
    match context.repo.is_folder(&import.target) {
        Some(_) => finding.at_most(Severity::Note),
        None => finding,
    }
}

fn finding(context: &Context<'_>, import: &TaskImport) -> Finding {
    let importer = &context.team.tasks[import.importer];
    let writer = &context.team.tasks[import.writer];
    let place = backticked(format!("{}:{}", import.file, import.line));
    let target = backticked(&import.target);

    let mut message = format!(
        "task {} does not wait on task {}, but {place} imports its {target}",
        backticked(&importer.id.value),
        backticked(&writer.id.value)
    );
    if import.count > 1 {
        message += &format!(" (and {})", count(import.count - 1, "more import"));
    }

    let finding = Finding::new(importer.id.span, message)
        .label(format!("writes {}", backticked(&import.file)))
        .related(writer.id.span, format!("writes {target}"))
        .witness(&import.target);
    of_task(context, of_task(context, finding, importer), writer)
}

fn skipped_files(team: &Team, skipped: usize) -> Finding {
    let message = format!("the imports of {} were not read", count(skipped, "file"));

    Finding::new(team.name.span, message)
        .help("a file is skipped if it does not parse, or is huge, minified or binary")
        .at_most(Severity::Note)
}
