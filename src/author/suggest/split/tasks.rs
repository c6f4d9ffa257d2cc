//! A pattern's tasks, written out for the teammates of a split.

use super::Member;
use crate::author::draft::DraftTask;
use crate::author::suggest::entry::DraftEntry;
use crate::author::suggest::input::PlanningInput;
use crate::author::{naming, push_new};
use crate::plan::enums::Kind;
use crate::plan::patterns::{Pattern, PatternTask};

pub fn of_members(
    members: &[Member<'_>],
    pattern: &Pattern,
    input: &PlanningInput,
) -> Vec<DraftTask> {
    let mut tasks = Vec::new();
    for task in &pattern.tasks {
        if let Some(owner) = owner_of(task, members, pattern) {
            tasks.push(DraftTask {
                id: task.id.clone(),
                subject: task.subject.clone(),
                description: task.description.clone(),
                owner: Some(owner.name.clone()),
                kind: Some(task.kind),
                complexity: task.complexity,
                security: task.security,
                blocked_by: blockers(task, members, pattern),
                ..DraftTask::default()
            });
        }
    }

    for member in members {
        if !tasks.iter().any(|task| is_owner(member, task)) {
            tasks.push(own_task(member, &tasks));
        }
        let last_writing = tasks
            .iter_mut()
            .rfind(|task| is_owner(member, task) && task.kind.is_some_and(Kind::writes));
        if let Some(task) = last_writing {
            task.files = named_files(member, input);
            if member.is_feature {
                task.subject = format!("Build {}", member.name);
            }
        }
    }
    tasks
}

fn is_owner(member: &Member<'_>, task: &DraftTask) -> bool {
    task.owner.as_ref() == Some(&member.name)
}

fn owner_of<'a>(
    task: &PatternTask,
    members: &'a [Member<'a>],
    pattern: &Pattern,
) -> Option<&'a Member<'a>> {
    let role = &pattern.roles[pattern.role(&task.role)?];
    let mut members = members.iter();
    members.find(|member| member.role.is_some_and(|own| own.name == role.name))
}

/// A blocker whose role is absent gives way to its own blockers.
fn blockers(task: &PatternTask, members: &[Member<'_>], pattern: &Pattern) -> Vec<String> {
    let mut ids = Vec::new();
    for blocker in &pattern.tasks {
        if !task.blocked_by.contains(&blocker.id) {
            continue;
        }
        let found = match owner_of(blocker, members, pattern) {
            Some(_) => vec![blocker.id.clone()],
            None => blockers(blocker, members, pattern),
        };
        for id in found {
            push_new(&mut ids, id);
        }
    }
    ids
}

/// The task of a teammate for whom the pattern has none.
fn own_task(member: &Member<'_>, others: &[DraftTask]) -> DraftTask {
    let taken: Vec<String> = others.iter().map(|task| task.id.clone()).collect();
    let description = member.role.and_then(|role| role.description.clone());
    DraftTask {
        id: naming::unused(&member.name, &taken),
        subject: description.unwrap_or_else(|| format!("Do the part of {}", member.name)),
        owner: Some(member.name.clone()),
        kind: member.writes().then_some(Kind::Implement),
        ..DraftTask::default()
    }
}

/// The files that the user named, and that the teammate may write.
fn named_files(member: &Member<'_>, input: &PlanningInput) -> Vec<String> {
    let files = input.files.iter();
    files
        .filter(|file| input.work.files.contains(file) && member.may_write(file))
        .map(|file| DraftEntry::file(file).text().to_owned())
        .collect()
}
