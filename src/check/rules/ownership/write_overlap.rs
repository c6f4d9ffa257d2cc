use super::overlap_finding;
use crate::base::finding::{Finding, Fix};
use crate::base::ids::Owner;
use crate::base::text::backticked;
use crate::base::yaml;
use crate::check::rules::{Context, Rule, RuleKind, add_edge};
use crate::paths::{Intersection, PathSet, SetGlob, StepBudget};
use crate::plan::config::Level;
use crate::plan::target::Capability;
use crate::team::ownership::{Overlap, Relation, WriteSet};

pub const RULE: Rule = Rule {
    id: "write-overlap",
    level: Level::Error,
    summary: "two owners who may write one path at the same time",
    docs: "\
Under a lead, the second write replaces the first. In a run, the second task to land may conflict, which spends a retry.
Overlap is decided on the patterns, so `src/api/**` and `**/*.test.ts` overlap before anyone has written
`src/api/x.test.ts`. Mend it with a `!` entry that leaves the path to one owner, or with task edges that order the two.
To leave it to the merge, waive the finding for a run, and under a lead give one of the two a worktree.

Two owners are *ordered* when every writing task of one waits on, or is waited on by, every writing task of the other,
directly or not. Here a task writes unless its `kind` says otherwise, and an owner with no writing task is judged by
all its tasks. Tasks in one cycle are unordered, a writing task without an owner leaves every pair unordered, and the
lead is ordered with nobody. `handoff-race` and `send-back-overwrite` judge the other tasks of ordered owners.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let overlaps = context.overlaps.iter();

    overlaps
        .filter(|overlap| overlap.relation.is_unsafe())
        .map(|overlap| finding(context, overlap))
        .collect()
}

fn finding(context: &Context<'_>, overlap: &Overlap) -> Finding {
    let intersection = &overlap.intersections[0];
    let concession = concession(context, overlap, intersection);

    let mut ways_out = vec![exclusion_advice(context, intersection, concession.as_ref())];
    ways_out.extend(edge_advice(context, overlap));
    if context.is_about_run {
        ways_out.extend(waiver_advice(context, overlap));
    } else {
        ways_out.extend(worktree_advice(context, overlap));
    }

    let fix = concession.map(|first| exclusion_fix(context, overlap, first));
    let mut finding = overlap_finding(context, overlap, "").help(ways_out.join("\nor "));
    finding.fix = fix;
    finding
}

/// An owner leaves the paths of another's entry to that other.
struct Concession {
    owner: Owner,
    /// The `!` entry that says so.
    entry: String,
    /// Whether the entry that gives way comes from the pattern.
    is_inherited: bool,
}

/// One owner's part in an intersection.
#[derive(Clone, Copy)]
struct Side<'a> {
    owner: Owner,
    set: &'a WriteSet,
    member: &'a SetGlob,
}

impl<'a> Side<'a> {
    fn new(context: &Context<'a>, owner: Owner, member: &'a SetGlob) -> Self {
        Self {
            owner,
            set: &context.ownership.sets[owner],
            member,
        }
    }

    fn is_within(self, other: Self, budget: &StepBudget) -> bool {
        let outer = PathSet::from_iter([other.member.clone()]);
        PathSet::find_outside(&self.member.glob, &[&outer], budget) == Ok(None)
    }

    /// How many globs its entry has, through braces.
    fn alternatives(self) -> usize {
        self.set.entries[self.member.entry].globs.len()
    }

    fn concede_to(self, other: Self) -> Concession {
        Concession {
            owner: self.owner,
            entry: format!("!{}", other.set.entry(other.member)),
            is_inherited: self.set.span(self.member).is_inherited(),
        }
    }
}

/// The broader entry gives way to the narrower. Between two that are the same, only the plan's writer can choose.
fn concession(
    context: &Context<'_>,
    overlap: &Overlap,
    intersection: &Intersection,
) -> Option<Concession> {
    let first = Side::new(context, overlap.owners[0], &intersection.ours);
    let second = Side::new(context, overlap.owners[1], &intersection.theirs);

    if !first.is_within(second, &context.advice_budget) {
        return Some(first.concede_to(second));
    }
    if !second.is_within(first, &context.advice_budget) {
        return Some(second.concede_to(first));
    }

    match (first.alternatives(), second.alternatives()) {
        (1, 2..) => Some(second.concede_to(first)),
        (2.., 1) => Some(first.concede_to(second)),
        _ => None,
    }
}

fn exclusion_advice(
    context: &Context<'_>,
    intersection: &Intersection,
    concession: Option<&Concession>,
) -> String {
    let Some(concession) = concession else {
        let paths = backticked(intersection.theirs.glob.text());
        return format!("leave {paths} to one of them");
    };

    let entry = yaml::quoted(&concession.entry);
    let owner = backticked(&context.ownership.sets[concession.owner].name);
    let mut advice = format!("add `{entry}` to the `exclusive_write` of {owner}");
    if concession.is_inherited {
        advice += ", beside the pattern's entries";
    }
    advice
}

/// Every concession of the owner that makes the first. If both gave way at once, a path could be left to neither.
fn exclusion_fix(context: &Context<'_>, overlap: &Overlap, first: Concession) -> Fix {
    let owner = first.owner;
    let mut added = vec![first.entry];

    for intersection in &overlap.intersections[1..] {
        if let Some(next) = concession(context, overlap, intersection)
            && next.owner == owner
            && !added.contains(&next.entry)
        {
            added.push(next.entry);
        }
    }
    Fix::CarveOut { owner, added }
}

fn edge_advice(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    let tasks = &context.team.tasks;

    match overlap.relation {
        Relation::Claimable(task) => Some(format!(
            "give task {} an owner, and order the two with `blocked_by`",
            backticked(&tasks[task].id.value)
        )),
        Relation::Concurrent(Some((earlier, _))) if tasks[earlier].is_implied => {
            Some("write `tasks`, and order the two with `blocked_by`".to_owned())
        }
        Relation::Concurrent(Some((earlier, later))) => {
            Some(add_edge(&tasks[earlier], &tasks[later]))
        }
        _ => None,
    }
}

/// In a run each task has a worktree already, so all that is left is to accept that the two may conflict.
fn waiver_advice(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    if context.config.is_unwaivable(RULE.id) {
        return None;
    }

    let sets = &context.ownership.sets;
    let [first, second] = overlap.owners.map(|owner| yaml::scalar(&sets[owner].name));
    Some(format!(
        "leave it to the merge: add `{{rule: {}, for: [{first}, {second}], reason: …}}` to `allow`",
        RULE.id
    ))
}

fn worktree_advice(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    if !context.team.target.honours(Capability::Isolation) {
        return None;
    }

    let mut owners = overlap.owners.into_iter();
    let teammate = owners.rfind(|&owner| context.team.as_teammate(owner).is_some())?;
    let name = backticked(&context.ownership.sets[teammate].name);
    Some(format!("give {name} `isolation: worktree`"))
}
