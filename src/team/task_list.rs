//! Resolves the owners and blockers of the tasks that a plan lists.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{OwnerSource, Task, Teammate, kinds, roster};
use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{PerTask, PerTeammate, TaskId, TeammateId};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{Speller, backticked, backticked_list};
use crate::plan::profile::LEAD;
use crate::plan::{self, InvalidKeys, Key, Text};

pub fn resolve(
    written: Vec<plan::Task>,
    teammates: &mut PerTeammate<Teammate>,
    invalid_keys: &InvalidKeys,
    findings: &mut Vec<Finding>,
) -> PerTask<Task> {
    let written = PerTask::from(written);
    let mut resolver = Resolver {
        teammates,
        invalid_keys,
        findings,
        id_speller: None,
        owner_speller: None,
    };

    let owners: Vec<_> = written.iter().map(|task| resolver.owner(task)).collect();
    let links = resolver.links(&written);
    resolver.drop_fixes_if_partial();

    // `collect` puts the tasks in the memory of the written ones, which is a fifth of all that a large plan takes.
    let parts = Vec::from(written).into_iter().zip(owners).zip(links);
    let tasks: Vec<Task> = parts
        .map(|((task, (owner, claim)), links)| resolver.task(task, owner, claim, links))
        .collect();
    tasks.into()
}

/// What a task waits on.
#[derive(Clone, Default)]
struct Links {
    blockers: Vec<Spanned<TaskId>>,
    /// A blocker is probably misspelt, so the task may wait on more than these.
    is_incomplete: bool,
}

struct Resolver<'a> {
    teammates: &'a mut PerTeammate<Teammate>,
    /// Those of the plan as a whole.
    invalid_keys: &'a InvalidKeys,
    findings: &'a mut Vec<Finding>,
    /// Each is made for the first name that is wrong.
    id_speller: Option<IdSpeller>,
    owner_speller: Option<Speller>,
}

impl Resolver<'_> {
    fn task(
        &mut self,
        task: plan::Task,
        owner: Option<TeammateId>,
        claim: OwnerSource,
        links: Links,
    ) -> Task {
        let mut invalid_keys = task.invalid_keys;
        if links.is_incomplete || invalid_keys.has(Key::Blocks) {
            invalid_keys.add(Key::BlockedBy);
        }
        if let Some(owner) = owner
            && invalid_keys.has_any(&[Key::BlockedBy, Key::Kind])
        {
            self.teammates[owner].invalid_keys.add(Key::Tasks);
        }

        let kind = task.kind.unwrap_or_else(|| {
            let owner = owner.map(|owner| &self.teammates[owner]);
            let span = task.subject.span.with_origin(Origin::Nearby);
            span.holding(kinds::guess(&task.subject, owner))
        });

        Task {
            kind,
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
    }

    /// With too many misspelt names to look them all up, none gets a fix. Each round of `--fix` would otherwise mend a few
    /// more, and check the whole plan again.
    fn drop_fixes_if_partial(&mut self) {
        let of_ids = self.id_speller.as_ref().map(|speller| &speller.ids);
        let spellers = [
            (of_ids, ReadError::UnknownTask),
            (self.owner_speller.as_ref(), ReadError::UnknownOwner),
        ];

        for (speller, fault) in spellers {
            if speller.is_some_and(Speller::is_spent) {
                for finding in self
                    .findings
                    .iter_mut()
                    .filter(|it| it.fault == Some(fault))
                {
                    finding.fix = None;
                }
            }
        }
    }

    fn owner(&mut self, task: &plan::Task) -> (Option<TeammateId>, OwnerSource) {
        let name = match &task.owner {
            Some(name) => name,
            None if task.invalid_keys.has(Key::Owner) => return (None, OwnerSource::Broken),
            None => return (None, OwnerSource::Open),
        };

        if let Some(owner) = roster::position(self.teammates, name) {
            return (Some(owner), OwnerSource::Named(name.span));
        }

        let is_roster_incomplete = self.invalid_keys.has(Key::Teammates)
            || (self.teammates.is_empty() && self.invalid_keys.has(Key::Pattern));
        if !is_roster_incomplete {
            self.report_unknown_owner(name, task);
        }
        (None, OwnerSource::Broken)
    }

    fn report_unknown_owner(&mut self, name: &Text, task: &plan::Task) {
        let names = self.teammates.iter().map(|teammate| teammate.name.as_str());
        let speller = self
            .owner_speller
            .get_or_insert_with(|| Speller::new(names));
        let meant = speller.nearest(name, None);
        let meant = meant.as_deref();

        let message = format!(
            "task {} is owned by {}, which is not a teammate",
            backticked(&task.id.value),
            backticked(&name.value)
        );
        let finding = ReadError::UnknownOwner
            .at(name.span, message)
            .task(&task.id)
            .suggest(meant, || self.unknown_owner_help(name));

        // The teammate that was meant has a task that it does not know of.
        if let Some(meant) = meant.and_then(|meant| roster::position(self.teammates, meant)) {
            self.teammates[meant].invalid_keys.add(Key::Tasks);
        }
        self.findings.push(finding);
    }

    fn unknown_owner_help(&self, name: &str) -> String {
        if matches!(name, LEAD | "lead") {
            "the lead coordinates and owns no task; give it to a teammate".to_owned()
        } else if self.teammates.is_empty() {
            "add it under `teammates`".to_owned()
        } else {
            let names = backticked_list(self.teammates.iter().map(|it| &it.name.value), "or");
            format!("write {names}, or add it under `teammates`")
        }
    }

    /// The blockers of each task, from its own `blocked_by` and from the `blocks` of others.
    fn links(&mut self, tasks: &PerTask<plan::Task>) -> PerTask<Links> {
        let ids = self.index_ids(tasks);
        let mut links = PerTask::from(vec![Links::default(); tasks.len()]);
        let stated = tasks
            .iter()
            .map(|task| task.blocked_by.len() + task.blocks.len());
        let mut edges = FxHashSet::with_capacity_and_hasher(stated.sum(), FxBuildHasher);

        for (id, task) in tasks.iter_enumerated() {
            let blockers = task.blocked_by.iter().map(|name| (name, true));
            let waiters = task.blocks.iter().map(|name| (name, false));

            for (name, is_blocker) in blockers.chain(waiters) {
                let Some(&other) = ids.get(name.as_str()) else {
                    links[id].is_incomplete |= self.report_unknown_task(name, id, tasks);
                    continue;
                };

                let waiter = if is_blocker { id } else { other };
                let blocker = if is_blocker { other } else { id };
                if edges.insert((waiter, blocker)) {
                    links[waiter].blockers.push(name.span.holding(blocker));
                }
            }
        }
        links
    }

    /// Maps each `id` to the first task that has it, and reports any later one.
    fn index_ids<'t>(&mut self, tasks: &'t PerTask<plan::Task>) -> FxHashMap<&'t str, TaskId> {
        let mut ids = FxHashMap::with_capacity_and_hasher(tasks.len(), FxBuildHasher);
        for (id, task) in tasks.iter_enumerated() {
            let first = *ids.entry(task.id.as_str()).or_insert(id);
            if first != id {
                self.findings.push(duplicate_id(&tasks[first].id, &task.id));
            }
        }
        ids
    }

    /// Returns whether the name was probably meant for a task of the plan.
    fn report_unknown_task(
        &mut self,
        name: &Text,
        writer: TaskId,
        tasks: &PerTask<plan::Task>,
    ) -> bool {
        if self.invalid_keys.has(Key::Tasks) {
            return true;
        }

        let task = &tasks[writer];
        let speller = self.id_speller.get_or_insert_with(|| IdSpeller::new(tasks));
        let meant = speller.id_meant(name, writer, tasks);

        let message = format!(
            "task {} names {}, which is not the id of a task",
            backticked(&task.id.value),
            backticked(&name.value)
        );
        let help = "write the `id` of a task in this plan, or remove the name";
        let finding = ReadError::UnknownTask
            .at(name.span, message)
            .task(&task.id)
            .suggest(meant.as_deref(), || help.to_owned());
        self.findings.push(finding);

        meant.is_some()
    }
}

/// Suggests an id for a name that is none.
struct IdSpeller {
    /// The tasks that have each subject, in lower case.
    by_subject: FxHashMap<String, Vec<TaskId>>,
    ids: Speller,
}

impl IdSpeller {
    fn new(tasks: &PerTask<plan::Task>) -> Self {
        let mut by_subject = FxHashMap::<String, Vec<TaskId>>::default();
        for (id, task) in tasks.iter_enumerated() {
            let subject = task.subject.to_ascii_lowercase();
            by_subject.entry(subject).or_default().push(id);
        }

        Self {
            by_subject,
            ids: Speller::new(tasks.iter().map(|task| task.id.as_str())),
        }
    }

    /// The id of the task, other than `writer`, that has `name` as its subject or nearly as its id.
    fn id_meant(
        &mut self,
        name: &str,
        writer: TaskId,
        tasks: &PerTask<plan::Task>,
    ) -> Option<String> {
        let with_subject = self.by_subject.get(&name.to_ascii_lowercase());
        let mut with_subject = with_subject.into_iter().flatten().copied();

        match with_subject.find(|&task| task != writer) {
            Some(task) => Some(tasks[task].id.value.clone()),
            None => self.ids.nearest(name, Some(&tasks[writer].id)),
        }
    }
}

fn duplicate_id(first: &Text, second: &Text) -> Finding {
    let message = format!("two tasks have the id {}", backticked(&second.value));

    ReadError::DuplicateName
        .at(second.span, message)
        .label("used again")
        .related(first.span, "first used here")
        .task(second)
        .help("give each task an id of its own")
}
