//! Resolves the owners and blockers of written tasks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Task, Teammate, kinds, roster};
use crate::base::finding::{Fault, Finding};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{code, codes, nearest};
use crate::plan::profile::LEAD;
use crate::plan::{self, Text, Unread};

/// The most pairs of names that one plan's suggestions compare. Later mistakes are reported without one.
const SPELLING_COMPARISONS: usize = 500_000;

pub fn resolve(
    written: Vec<plan::Task>,
    teammates: &mut [Teammate],
    unread: &Unread,
    findings: &mut Vec<Finding>,
) -> Vec<Task> {
    let mut resolver = Resolver {
        teammates,
        unread,
        findings,
        comparisons_left: SPELLING_COMPARISONS,
    };
    let owners: Vec<(Option<usize>, Claim)> =
        written.iter().map(|task| resolver.owner(task)).collect();
    let links = resolver.links(&written);
    let resolve =
        |((task, (owner, claim)), links): ((plan::Task, (Option<usize>, Claim)), Links)| {
            let mut unread = task.unread;
            if links.is_in_doubt || unread.has("blocks") {
                unread.add("blocked_by");
            }
            if let Some(owner) = owner.filter(|_| unread.has_any(&["blocked_by", "kind"])) {
                teammates[owner].unread.add("tasks");
            }
            let guess = || kinds::guess(&task.subject, owner.map(|owner| &teammates[owner]));
            Task {
                kind: task.kind.unwrap_or_else(|| {
                    task.subject
                        .span
                        .with_origin(Origin::Nearby)
                        .holding(guess())
                }),
                is_kind_guessed: task.kind.is_none(),
                id: task.id,
                subject: task.subject,
                owner,
                claim,
                is_implied: false,
                blockers: links.blockers,
                details: task.details,
                unread,
            }
        };
    written
        .into_iter()
        .zip(owners)
        .zip(links)
        .map(resolve)
        .collect()
}

#[derive(Clone, Default)]
struct Links {
    blockers: Vec<Spanned<usize>>,
    /// A blocker is probably misspelt, so the task may wait on more than these.
    is_in_doubt: bool,
}

struct Resolver<'a> {
    teammates: &'a mut [Teammate],
    unread: &'a Unread,
    findings: &'a mut Vec<Finding>,
    comparisons_left: usize,
}

impl Resolver<'_> {
    fn owner(&mut self, task: &plan::Task) -> (Option<usize>, Claim) {
        let Some(name) = &task.owner else {
            return (
                None,
                if task.unread.has("owner") {
                    Claim::Broken
                } else {
                    Claim::Open
                },
            );
        };
        if let Some(owner) = roster::position(self.teammates, name) {
            return (Some(owner), Claim::Named(name.span));
        }
        if self.unread.has("teammates") || (self.teammates.is_empty() && self.unread.has("pattern"))
        {
            return (None, Claim::Broken);
        }
        let may_suggest = self.may_compare(self.teammates.len());
        let names = || self.teammates.iter().map(|teammate| teammate.name.as_str());
        let meant = may_suggest.then(|| nearest(name, names())).flatten();
        let otherwise = || match name.as_str() {
            LEAD | "lead" => {
                "the lead coordinates and owns no task; give it to a teammate".to_owned()
            }
            _ if self.teammates.is_empty() => "add it under `teammates`".to_owned(),
            _ => format!(
                "write {}, or add it under `teammates`",
                codes(names(), "or")
            ),
        };
        let message = format!(
            "task {} is owned by {}, which is not a teammate",
            code(&task.id.value),
            code(&name.value)
        );
        self.findings.push(
            Fault::UnknownOwner
                .at(name.span, message)
                .task(&task.id)
                .suggest(meant, otherwise),
        );
        if let Some(meant) = meant.and_then(|meant| roster::position(self.teammates, meant)) {
            self.teammates[meant].unread.add("tasks");
        }
        (None, Claim::Broken)
    }

    fn links(&mut self, tasks: &[plan::Task]) -> Vec<Links> {
        let positions = self.positions(tasks);
        let mut links = vec![Links::default(); tasks.len()];
        let mut edges = FxHashSet::default();
        for (at, task) in tasks.iter().enumerate() {
            let named = task
                .blocked_by
                .iter()
                .map(|name| (name, true))
                .chain(task.blocks.iter().map(|name| (name, false)));
            for (name, is_blocker) in named {
                let Some(&other) = positions.get(name.as_str()) else {
                    links[at].is_in_doubt |= self.unknown_task(name, task, tasks);
                    continue;
                };
                let (waiter, blocker) = if is_blocker { (at, other) } else { (other, at) };
                if edges.insert((waiter, blocker)) {
                    links[waiter].blockers.push(name.span.holding(blocker));
                }
            }
        }
        links
    }

    fn positions<'t>(&mut self, tasks: &'t [plan::Task]) -> FxHashMap<&'t str, usize> {
        let mut positions = FxHashMap::with_capacity_and_hasher(tasks.len(), Default::default());
        for (at, task) in tasks.iter().enumerate() {
            let first = *positions.entry(task.id.as_str()).or_insert(at);
            if first != at {
                let finding = Fault::DuplicateName.at(
                    task.id.span,
                    format!("two tasks have the id {}", code(&task.id.value)),
                );
                let finding = finding
                    .label("used again")
                    .related(tasks[first].id.span, "first used here");
                self.findings.push(
                    finding
                        .task(&task.id)
                        .help("give each task an id of its own"),
                );
            }
        }
        positions
    }

    /// Returns whether the name was probably meant for a task of the plan.
    fn unknown_task(&mut self, name: &Text, task: &plan::Task, tasks: &[plan::Task]) -> bool {
        if self.unread.has("tasks") {
            return true;
        }
        let others = || tasks.iter().filter(|other| other.id.value != task.id.value);
        let by_subject = || {
            others()
                .find(|other| other.subject.eq_ignore_ascii_case(name))
                .map(|other| other.id.as_str())
        };
        let find =
            || by_subject().or_else(|| nearest(name, others().map(|other| other.id.as_str())));
        let meant = self.may_compare(tasks.len()).then(find).flatten();
        let message = format!(
            "task {} names {}, which is not the id of a task",
            code(&task.id.value),
            code(&name.value)
        );
        let otherwise = || "write the `id` of a task in this plan, or remove the name".to_owned();
        self.findings.push(
            Fault::UnknownTask
                .at(name.span, message)
                .task(&task.id)
                .suggest(meant, otherwise),
        );
        meant.is_some()
    }

    fn may_compare(&mut self, names: usize) -> bool {
        self.comparisons_left
            .checked_sub(names)
            .inspect(|&left| self.comparisons_left = left)
            .is_some()
    }
}
