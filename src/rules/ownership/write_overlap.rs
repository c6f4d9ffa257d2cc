use super::overlap_finding;
use crate::client::Setting;
use crate::config::Level;
use crate::finding::Finding;
use crate::ownership::{Overlap, Relation};
use crate::paths::{Member, PathSet};
use crate::rules::{Check, Context, Rule};
use crate::words::code;
use crate::yaml;

pub const RULE: Rule = Rule {
    id: "write-overlap",
    level: Level::Error,
    summary: "two owners who may write one path at the same time",
    docs: "\
The client lets the second write replace the first. Overlap is decided on the patterns, so `src/api/**` and
`**/*.test.ts` overlap before anyone has written `src/api/x.test.ts`. There are three ways out: a `!` entry that leaves
the path to one owner, task edges that order the two, or a worktree for one.

Two owners are *ordered* when every writing task of one waits on, or is waited on by, every writing task of the other,
directly or not. Here a task writes unless its `kind` says otherwise, and an owner with no writing task is judged by
all its tasks. Tasks in one cycle are unordered, a writing task without an owner leaves every pair unordered, and the
lead is ordered with nobody.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let overlaps = context.overlaps.iter().filter(|overlap| overlap.relation.is_unsafe());
    let findings = overlaps.map(|overlap| {
        let ways = [Some(carve_out(context, overlap)), edge(context, overlap), worktree(context, overlap)];
        overlap_finding(context, overlap, "").help(ways.into_iter().flatten().collect::<Vec<_>>().join("\nor "))
    });
    findings.collect()
}

/// The broader entry gives way to the narrower.
fn carve_out(context: &Context<'_>, overlap: &Overlap) -> String {
    let ([first, second], meeting) = (overlap.owners.map(|owner| &context.ownership.sets[owner]), &overlap.meetings[0]);
    let is_within = |inner: &Member, outer: &Member| {
        let outer: PathSet = [outer.clone()].into_iter().collect();
        PathSet::escapes(&inner.glob, &[&outer], &context.advice_budget) == Ok(None)
    };
    let ((broad, broad_member), (narrow, narrow_member)) =
        match (is_within(&meeting.ours, &meeting.theirs), is_within(&meeting.theirs, &meeting.ours)) {
            (true, true) => return format!("leave {} to one of them", code(meeting.theirs.glob.text())),
            (true, false) => ((second, &meeting.theirs), (first, &meeting.ours)),
            (false, _) => ((first, &meeting.ours), (second, &meeting.theirs)),
        };
    let entry = yaml::quoted(&format!("!{}", narrow.entry(narrow_member)));
    let inherited = if broad.span(broad_member).is_inherited() { ", beside the pattern's entries" } else { "" };
    format!("add `{entry}` to the `exclusive_write` of {}{inherited}", code(&broad.name))
}

fn edge(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    let id = |task: usize| code(&context.team.tasks[task].id.value);
    match overlap.relation {
        Relation::Claimable(task) => {
            Some(format!("give task {} an owner, and order the two with `blocked_by`", id(task)))
        }
        Relation::Concurrent(Some((earlier, _))) if context.team.tasks[earlier].is_implied => {
            Some("write `tasks`, and order the two with `blocked_by`".to_owned())
        }
        Relation::Concurrent(gap) => {
            gap.map(|(earlier, later)| format!("add {} to the `blocked_by` of task {}", id(earlier), id(later)))
        }
        _ => None,
    }
}

fn worktree(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    let teammate = overlap.owners.iter().rev().find_map(|&owner| context.team.teammates.get(owner))?;
    let advice = format!("give {} `isolation: worktree`", code(&teammate.name.value));
    context.client.honours(Setting::Isolation).then_some(advice)
}
