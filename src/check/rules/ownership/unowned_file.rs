use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::paths::Undecided;
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Ability;
use crate::team::ownership::out_of_budget;

pub const RULE: Rule = Rule {
    id: "unowned-file",
    level: Level::Error,
    summary: "a task whose `files` reach outside its owner's write set",
    docs: "\
The guard would deny the write halfway through the task. Add the path to the owner's `exclusive_write`, or move that
part of the work to a task of the teammate who owns it.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let (team, ownership) = (context.team, context.ownership);
    let mut findings = Vec::new();
    for (owner, teammate) in team.teammates.iter_enumerated() {
        // The fit rules report a teammate that cannot write at all.
        let cannot_write = teammate
            .agent_type
            .ability
            .is_some_and(|ability| ability != Ability::Writes);
        if cannot_write
            || teammate.first_path().is_none()
            || teammate.invalid_keys.has(Key::ExclusiveWrite)
        {
            continue;
        }
        for task in team.tasks_of(teammate) {
            for (file, stray) in
                ownership.unowned_files(owner, &task.details.files, context.repo, context.budget)
            {
                let path = match stray {
                    Ok(path) => path,
                    Err(Undecided) => return vec![out_of_budget(file.span)],
                };
                let name = backticked(&teammate.name.value);
                let message = format!(
                    "task {} writes {}, which its owner {name} may not",
                    backticked(&task.id.value),
                    backticked(&path)
                );
                let advice = match ownership.protection(&path) {
                    Some(_) => "leave it to a person".to_owned(),
                    None => format!(
                        "give it to {name} in `exclusive_write`, or move it to another task"
                    ),
                };
                let finding = Finding::new(file.span, message)
                    .label("outside the write set")
                    .related(teammate.name.span, "the owner");
                let help = format!("it {}; {advice}", ownership.describe_owner(&path));
                findings.push(
                    finding
                        .teammate(&teammate.name)
                        .task(&task.id)
                        .help(help)
                        .witness(path),
                );
            }
        }
    }
    findings
}
