use super::overlap_finding;
use crate::base::finding::{Finding, Fix};
use crate::base::ids::{Owner, TaskId};
use crate::base::text::backticked;
use crate::base::yaml;
use crate::check::rules::{Check, Context, Rule};
use crate::paths::{Intersection, PathSet, SetGlob};
use crate::plan::config::Level;
use crate::plan::profile::Capability;
use crate::team::ownership::{Overlap, Relation};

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
    let overlaps = context
        .overlaps
        .iter()
        .filter(|overlap| overlap.relation.is_unsafe());
    let findings = overlaps.map(|overlap| {
        let concession = concession(context, overlap, &overlap.intersections[0]);
        let carving = carving(context, &overlap.intersections[0], concession.as_ref());
        let ways = [
            Some(carving),
            edge(context, overlap),
            worktree(context, overlap),
        ];
        let help = ways.into_iter().flatten().collect::<Vec<_>>().join("\nor ");
        let fix = concession.map(|first| carve_out(context, overlap, first));
        Finding {
            fix,
            ..overlap_finding(context, overlap, "").help(help)
        }
    });
    findings.collect()
}

/// An owner leaves the paths of another's entry to that other.
struct Concession {
    owner: Owner,
    /// The `!` entry that says so.
    entry: String,
    is_inherited: bool,
}

/// The broader entry gives way to the narrower. Between two that are the same, only the plan's writer can choose.
fn concession(
    context: &Context<'_>,
    overlap: &Overlap,
    meeting: &Intersection,
) -> Option<Concession> {
    let ([first, second], sets) = (overlap.owners, &context.ownership.sets);
    let is_within = |inner: &SetGlob, outer: &SetGlob| {
        let outer: PathSet = [outer.clone()].into_iter().collect();
        PathSet::find_outside(&inner.glob, &[&outer], &context.advice_budget) == Ok(None)
    };
    let alternatives =
        |owner: Owner, member: &SetGlob| sets[owner].entries[member.entry].globs.len();
    let (ours, theirs) = ((first, &meeting.ours), (second, &meeting.theirs));
    let ((broad, broad_member), (narrow, narrow_member)) = match (
        is_within(&meeting.ours, &meeting.theirs),
        is_within(&meeting.theirs, &meeting.ours),
    ) {
        (true, true) => match (
            alternatives(first, &meeting.ours),
            alternatives(second, &meeting.theirs),
        ) {
            (1, 2..) => (theirs, ours),
            (2.., 1) => (ours, theirs),
            _ => return None,
        },
        (true, false) => (theirs, ours),
        (false, _) => (ours, theirs),
    };
    let entry = format!("!{}", sets[narrow].entry(narrow_member));
    Some(Concession {
        owner: broad,
        entry,
        is_inherited: sets[broad].span(broad_member).is_inherited(),
    })
}

fn carving(
    context: &Context<'_>,
    meeting: &Intersection,
    concession: Option<&Concession>,
) -> String {
    let Some(Concession {
        owner,
        entry,
        is_inherited,
    }) = concession
    else {
        return format!(
            "leave {} to one of them",
            backticked(meeting.theirs.glob.text())
        );
    };
    let inherited = if *is_inherited {
        ", beside the pattern's entries"
    } else {
        ""
    };
    let owner = backticked(&context.ownership.sets[*owner].name);
    format!(
        "add `{}` to the `exclusive_write` of {owner}{inherited}",
        yaml::quoted(entry)
    )
}

/// Every concession of the owner that makes the first. If both gave way at once, a path could be left to neither.
fn carve_out(context: &Context<'_>, overlap: &Overlap, first: Concession) -> Fix {
    let (owner, mut added) = (first.owner, vec![first.entry]);
    for next in overlap.intersections[1..]
        .iter()
        .filter_map(|meeting| concession(context, overlap, meeting))
    {
        if next.owner == owner && !added.contains(&next.entry) {
            added.push(next.entry);
        }
    }
    Fix::CarveOut { owner, added }
}

fn edge(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    let id = |task: TaskId| backticked(&context.team.tasks[task].id.value);
    match overlap.relation {
        Relation::Claimable(task) => Some(format!(
            "give task {} an owner, and order the two with `blocked_by`",
            id(task)
        )),
        Relation::Concurrent(Some((earlier, _))) if context.team.tasks[earlier].is_implied => {
            Some("write `tasks`, and order the two with `blocked_by`".to_owned())
        }
        Relation::Concurrent(gap) => gap.map(|(earlier, later)| {
            format!(
                "add {} to the `blocked_by` of task {}",
                id(earlier),
                id(later)
            )
        }),
        _ => None,
    }
}

fn worktree(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    let teammate = overlap
        .owners
        .into_iter()
        .rfind(|&owner| context.team.as_teammate(owner).is_some())?;
    let advice = format!(
        "give {} `isolation: worktree`",
        backticked(&context.ownership.sets[teammate].name)
    );
    context
        .client
        .honours(Capability::Isolation)
        .then_some(advice)
}
