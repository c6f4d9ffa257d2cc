use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::Undecided;
use crate::plan::Key;
use crate::plan::config::Level;
use crate::team::ownership::out_of_budget;
use crate::team::{Task, Teammate};

pub const RULE: Rule = Rule {
    id: "unowned-file",
    level: Level::Error,
    summary: "a task whose `files` reach outside its owner's write set",
    docs: "\
The guard would deny the write halfway through the task. Add the path to the owner's `exclusive_write`, or move that
part of the work to a task of the teammate who owns it.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let ownership = context.ownership;

    let mut findings = Vec::new();
    for (owner, teammate) in team.teammates.iter_enumerated() {
        // The fit rules report a teammate that cannot write at all.
        let has_paths = teammate.can_write() && teammate.first_path().is_some();
        if !has_paths || teammate.invalid_keys.has(Key::ExclusiveWrite) {
            continue;
        }

        for task in team.tasks_of(teammate) {
            let files = &task.details.files;
            for (file, path) in ownership.unowned_files(owner, files, context.repo, context.budget)
            {
                match path {
                    Ok(path) => findings.push(finding(context, teammate, task, file.span, &path)),
                    Err(Undecided) => return vec![out_of_budget(file.span)],
                }
            }
        }
    }
    findings
}

fn finding(
    context: &Context<'_>,
    owner: &Teammate,
    task: &Task,
    span: Span,
    path: &str,
) -> Finding {
    let ownership = context.ownership;
    let name = backticked(&owner.name.value);
    let message = format!(
        "task {} writes {}, which its owner {name} may not",
        backticked(&task.id.value),
        backticked(path)
    );

    let advice = match ownership.protection(path) {
        Some(_) => "leave it to a person".to_owned(),
        None => format!("give it to {name} in `exclusive_write`, or move it to another task"),
    };
    let help = format!("it {}; {advice}", ownership.describe_owner(path));

    Finding::new(span, message)
        .label("outside the write set")
        .related(owner.name.span, "the owner")
        .teammate(&owner.name)
        .task(&task.id)
        .help(help)
        .witness(path)
}
