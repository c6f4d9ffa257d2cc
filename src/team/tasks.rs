//! Resolves the owners and blockers of written tasks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{OwnerSource, Task, Teammate, kinds, roster};
use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{PerTask, PerTeammate, TaskId, TeammateId};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{backticked, backticked_list, nearest};
use crate::plan::Key;
use crate::plan::profile::LEAD;
use crate::plan::{self, InvalidKeys, Text};

/// The most pairs of names that one plan's suggestions compare. Later mistakes are reported without one.
const SPELLING_COMPARISONS: usize = 500_000;

pub fn resolve(
    written: Vec<plan::Task>,
    teammates: &mut PerTeammate<Teammate>,
    invalid_keys: &InvalidKeys,
    findings: &mut Vec<Finding>,
) -> PerTask<Task> {
    let mut resolver = Resolver {
        teammates,
        invalid_keys,
        findings,
        comparisons_left: SPELLING_COMPARISONS,
    };
    let owners: Vec<(Option<TeammateId>, OwnerSource)> =
        written.iter().map(|task| resolver.owner(task)).collect();
    let links = resolver.links(&written);
    let resolve = |((task, (owner, claim)), links): (
        (plan::Task, (Option<TeammateId>, OwnerSource)),
        Links,
    )| {
        let mut invalid_keys = task.invalid_keys;
        if links.has_invalid_keys || invalid_keys.has(Key::Blocks) {
            invalid_keys.add(Key::BlockedBy);
        }
        if let Some(owner) = owner.filter(|_| invalid_keys.has_any(&[Key::BlockedBy, Key::Kind])) {
            teammates[owner].invalid_keys.add(Key::Tasks);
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
            invalid_keys,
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
    blockers: Vec<Spanned<TaskId>>,
    /// A blocker is probably misspelt, so the task may wait on more than these.
    has_invalid_keys: bool,
}

struct Resolver<'a> {
    teammates: &'a mut PerTeammate<Teammate>,
    invalid_keys: &'a InvalidKeys,
    findings: &'a mut Vec<Finding>,
    comparisons_left: usize,
}

impl Resolver<'_> {
    fn owner(&mut self, task: &plan::Task) -> (Option<TeammateId>, OwnerSource) {
        let Some(name) = &task.owner else {
            return (
                None,
                if task.invalid_keys.has(Key::Owner) {
                    OwnerSource::Broken
                } else {
                    OwnerSource::Open
                },
            );
        };
        if let Some(owner) = roster::position(self.teammates, name) {
            return (Some(owner), OwnerSource::Named(name.span));
        }
        if self.invalid_keys.has(Key::Teammates)
            || (self.teammates.is_empty() && self.invalid_keys.has(Key::Pattern))
        {
            return (None, OwnerSource::Broken);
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
                backticked_list(names(), "or")
            ),
        };
        let message = format!(
            "task {} is owned by {}, which is not a teammate",
            backticked(&task.id.value),
            backticked(&name.value)
        );
        self.findings.push(
            ReadError::UnknownOwner
                .at(name.span, message)
                .task(&task.id)
                .suggest(meant, otherwise),
        );
        if let Some(meant) = meant.and_then(|meant| roster::position(self.teammates, meant)) {
            self.teammates[meant].invalid_keys.add(Key::Tasks);
        }
        (None, OwnerSource::Broken)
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
                    links[at].has_invalid_keys |= self.unknown_task(name, task, tasks);
                    continue;
                };
                let (waiter, blocker) = if is_blocker { (at, other) } else { (other, at) };
                if edges.insert((waiter, blocker)) {
                    links[waiter]
                        .blockers
                        .push(name.span.holding(blocker.into()));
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
                let finding = ReadError::DuplicateName.at(
                    task.id.span,
                    format!("two tasks have the id {}", backticked(&task.id.value)),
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
        if self.invalid_keys.has(Key::Tasks) {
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
            backticked(&task.id.value),
            backticked(&name.value)
        );
        let otherwise = || "write the `id` of a task in this plan, or remove the name".to_owned();
        self.findings.push(
            ReadError::UnknownTask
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
