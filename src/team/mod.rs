//! A plan with its pattern applied and its names resolved.

mod assign;
mod defaults;
mod graph;
mod kinds;
pub mod ownership;
mod roster;
pub mod schedule;
mod tasks;

use std::sync::Arc;

pub use assign::assign_unowned;
pub use graph::Graph;

use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{Owner, PerTask, PerTeammate, TaskId, TeammateId};
use crate::base::source::{Origin, Span, Spanned};
use crate::base::text::{backticked, backticked_list, nearest};
use crate::plan::Key;
use crate::plan::config::Config;
use crate::plan::enums::{Ability, Complexity, Kind};
use crate::plan::patterns::{Catalog, Pattern, Role};
use crate::plan::profile::{Capability, RuntimeProfile};
use crate::plan::{Details, Entries, InvalidKeys, Plan, Settings, SpawnOptions, Text};
use crate::repo::Repo;

pub const GENERAL_PURPOSE: &str = "general-purpose";
/// How [`Task::signature`] starts.
pub const SIGNATURE: &str = "Plan task: ";
pub const BUILT_IN_TYPES: [(&str, Ability); 4] = [
    (GENERAL_PURPOSE, Ability::Writes),
    ("Explore", Ability::ReadOnly),
    ("Plan", Ability::ReadOnly),
    ("Bash", Ability::ShellOnly),
];

#[derive(Debug)]
pub struct Team {
    /// Empty only in a plan that has an error.
    pub name: Text,
    pub pattern: Option<Spanned<Arc<Pattern>>>,
    /// Its `shared_read` is the pattern's if the plan has none.
    pub settings: Settings,
    pub lead: Lead,
    /// Where findings about the team's size point.
    pub roster: Span,
    pub teammates: PerTeammate<Teammate>,
    pub tasks: PerTask<Task>,
    pub graph: Graph,
    pub invalid_keys: InvalidKeys,
}

#[derive(Debug)]
pub struct Lead {
    pub model: Option<Model>,
    pub agent_type: Option<AgentType>,
    pub exclusive_write: Entries,
    pub invalid_keys: InvalidKeys,
}

#[derive(Debug)]
pub struct Teammate {
    pub name: Text,
    /// A position in the pattern's roles.
    pub role: Option<Spanned<usize>>,
    pub agent_type: AgentType,
    pub model: Model,
    pub description: Option<Text>,
    pub prompt: Option<String>,
    pub exclusive_write: Entries,
    pub shared_read: Entries,
    pub launch: SpawnOptions,
    /// In plan order, with those that it is given for want of an owner.
    pub tasks: Vec<TaskId>,
    /// Has `tasks` when a mistake elsewhere leaves its tasks, or their order, in doubt.
    pub invalid_keys: InvalidKeys,
}

#[derive(Clone, Debug)]
pub struct AgentType {
    /// Spelt as the client spells it. A default is placed at the teammate's name.
    pub name: Text,
    /// `None` for a type that is defined nowhere.
    pub ability: Option<Ability>,
}

#[derive(Clone, Debug)]
pub struct Model {
    /// The short name, if the model is a known one. A default is placed at the teammate's name.
    pub name: Text,
    /// The full id that the plan gave.
    pub pinned: Option<String>,
}

#[derive(Debug)]
pub struct Task {
    pub id: Text,
    pub subject: Text,
    /// Set for every task of a checked team.
    pub owner: Option<TeammateId>,
    pub claim: OwnerSource,
    /// A guess is placed at the subject.
    pub kind: Spanned<Kind>,
    pub is_kind_guessed: bool,
    /// Made for a teammate that would otherwise have no task.
    pub is_implied: bool,
    /// Each once, with the place that says so, whether in `blocked_by` or in the blocker's `blocks`.
    pub blockers: Vec<Spanned<TaskId>>,
    pub details: Details,
    pub invalid_keys: InvalidKeys,
}

/// What the plan says of a task's owner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OwnerSource {
    Named(Span),
    /// No owner: anyone could claim it.
    Open,
    /// An owner that could not be read or found.
    Broken,
}

/// All that resolving a plan needs to know of the world.
#[derive(Clone, Copy)]
pub struct ResolveContext<'a> {
    pub catalog: &'a Catalog,
    pub client: &'a RuntimeProfile,
    pub config: &'a Config,
    pub repo: &'a Repo,
}

impl Team {
    pub fn resolve(mut plan: Plan, world: ResolveContext<'_>, findings: &mut Vec<Finding>) -> Self {
        let pattern = plan
            .pattern
            .as_ref()
            .and_then(|name| find_pattern(name, world, findings));
        if plan.pattern.is_some() && pattern.is_none() {
            plan.invalid_keys.add(Key::Pattern);
        }
        if let Some(pattern) = &pattern {
            let inherited = || defaults::inherit(&pattern.shared_read, pattern.span);
            plan.settings.shared_read.get_or_insert_with(inherited);
            if plan.teammates.is_empty() && !plan.invalid_keys.has(Key::Teammates) {
                plan.teammates = defaults::teammates(pattern);
            }
        }
        let mut teammates = roster::resolve(
            plan.teammates,
            pattern.as_deref().map(Arc::as_ref),
            &plan.invalid_keys,
            world,
            findings,
        );
        let tasks = if plan.tasks.is_empty() && !plan.invalid_keys.has(Key::Tasks) {
            defaults::tasks(pattern.as_deref().map(Arc::as_ref), &teammates)
        } else {
            tasks::resolve(plan.tasks, &mut teammates, &plan.invalid_keys, findings)
        };
        for (at, task) in tasks.iter_enumerated() {
            task.owner
                .into_iter()
                .for_each(|owner| teammates[owner].tasks.push(at));
        }
        let name = plan
            .team_name
            .unwrap_or(Span::default().holding(String::new()));
        let from_pattern = pattern
            .as_ref()
            .map(|pattern| pattern.span.with_origin(Origin::Pattern));
        Self {
            roster: plan.roster.or(from_pattern).unwrap_or(name.span),
            name,
            pattern,
            settings: plan.settings,
            lead: roster::lead(plan.lead, world),
            teammates,
            graph: Graph::new(&tasks),
            tasks,
            invalid_keys: plan.invalid_keys,
        }
    }

    /// By name, in any letter case.
    pub fn teammate(&self, name: &str) -> Option<TeammateId> {
        roster::position(&self.teammates, name)
    }

    /// The teammate that an owner is. `None` for the lead.
    pub fn as_teammate(&self, owner: Owner) -> Option<&Teammate> {
        self.teammates.get(owner.teammate()?)
    }

    pub fn task_ids(&self) -> impl DoubleEndedIterator<Item = TaskId> + Clone + use<> {
        (0..self.tasks.len()).map(TaskId::from)
    }

    /// Only for a checked team.
    pub fn owner_of(&self, task: TaskId) -> TeammateId {
        self.tasks[task]
            .owner
            .expect("every task of a checked team has an owner")
    }

    pub fn tasks_of<'a>(
        &'a self,
        teammate: &'a Teammate,
    ) -> impl Iterator<Item = &'a Task> + Clone {
        teammate.tasks.iter().map(|&task| &self.tasks[task])
    }

    pub fn blocker_ids(&self, task: &Task) -> Vec<&str> {
        task.blockers
            .iter()
            .map(|blocker| self.tasks[blocker.value].id.as_str())
            .collect()
    }

    /// How many more tries a task gets after its first.
    pub fn retries(&self, task: &Task) -> usize {
        task.details.retries.or(self.settings.retries).unwrap_or(0)
    }

    /// Whether all its tasks are `evaluate`.
    pub fn is_evaluator(&self, teammate: &Teammate) -> bool {
        !teammate.tasks.is_empty()
            && self
                .tasks_of(teammate)
                .all(|task| *task.kind == Kind::Evaluate)
    }

    /// The teammates that count toward a pattern's size and the sizing table.
    pub fn workers(&self) -> usize {
        self.teammates
            .iter()
            .filter(|teammate| !self.is_evaluator(teammate))
            .count()
    }

    /// Whether a mistake keeps some rule from seeing all that it needs.
    pub fn has_invalid_keys(&self) -> bool {
        let of_teammates = self.teammates.iter().map(|teammate| &teammate.invalid_keys);
        let of_tasks = self.tasks.iter().map(|task| &task.invalid_keys);
        of_teammates
            .chain(of_tasks)
            .chain([&self.invalid_keys, &self.lead.invalid_keys])
            .any(|invalid_keys| !invalid_keys.is_empty())
    }

    pub fn shared_read(&self) -> &[Spanned<crate::paths::PathEntry>] {
        self.settings.shared_read.as_deref().unwrap_or_default()
    }

    pub fn role(&self, teammate: &Teammate) -> Option<&Role> {
        Some(&self.pattern.as_ref()?.roles[*teammate.role?])
    }

    pub fn role_name(&self, teammate: &Teammate) -> Option<&str> {
        self.role(teammate).map(|role| role.name.as_str())
    }
}

impl Teammate {
    /// A type that is defined nowhere gets every tool from the client.
    pub fn can_write(&self) -> bool {
        self.agent_type
            .ability
            .is_none_or(|ability| ability == Ability::Writes)
    }

    /// `None` if the type is unknown or could not be read.
    pub fn ability(&self) -> Option<Ability> {
        self.agent_type
            .ability
            .filter(|_| !self.invalid_keys.has(Key::SubagentType))
    }

    /// The first entry that grants anything.
    pub fn first_path(&self) -> Option<&Spanned<crate::paths::PathEntry>> {
        self.exclusive_write.iter().find(|entry| !entry.negated)
    }

    /// Whether it asks for a worktree and the client really makes one.
    pub fn is_isolated(&self, client: &RuntimeProfile) -> bool {
        self.launch.isolation.is_some() && client.honours(Capability::Isolation)
    }

    /// The type to ask the client for. It has no `Bash`, and refuses an unknown type for a worktree subagent.
    pub fn spawned_type(&self, client: &RuntimeProfile) -> &str {
        let is_refused = self.agent_type.name.value == "Bash"
            && self.is_isolated(client)
            && !client.honours(Capability::BashType);
        if is_refused {
            GENERAL_PURPOSE
        } else {
            &self.agent_type.name
        }
    }

    pub fn journal(&self) -> Option<String> {
        self.can_write()
            .then(|| format!(".agents/{}.md", self.name.value))
    }

    /// The few words that the client shows for it.
    pub fn summary(&self) -> String {
        self.description.as_ref().map_or_else(
            || format!("Work as teammate {}", self.name.value),
            |text| text.value.clone(),
        )
    }
}

impl Task {
    pub fn writes(&self) -> bool {
        self.kind.writes() || !self.details.files.is_empty()
    }

    /// Empty unless the task is an evaluation.
    pub fn rubric(&self) -> &[crate::plan::Criterion] {
        if *self.kind == Kind::Evaluate {
            &self.details.rubric
        } else {
            &[]
        }
    }

    /// Whether `writes` and the kind are more than a guess.
    pub fn is_certain(&self) -> bool {
        !self.is_kind_guessed || !self.details.files.is_empty()
    }

    /// For ownership: a guess never makes an overlap disappear.
    pub fn may_write(&self) -> bool {
        self.writes() || self.is_kind_guessed
    }

    /// What makes the task too hard for the smallest model.
    pub fn demand(&self) -> Option<String> {
        if self.details.security {
            Some("`security: true`".to_owned())
        } else if self.details.complexity == Some(Complexity::High) {
            Some("`complexity: high`".to_owned())
        } else {
            matches!(*self.kind, Kind::Design | Kind::Evaluate)
                .then(|| format!("`kind: {}`", *self.kind))
        }
    }

    pub fn is_light(&self) -> bool {
        let is_light_kind = matches!(*self.kind, Kind::Docs | Kind::Research | Kind::Command);
        let complexity = self.details.complexity;
        !self.details.security
            && (complexity == Some(Complexity::Low)
                || (is_light_kind && complexity != Some(Complexity::High)))
    }

    /// The last line of the task's description in the client, by which the guard knows it again.
    pub fn signature(&self) -> String {
        format!("{SIGNATURE}{}", crate::base::escape::printable(&self.id))
    }

    /// Where the plan gives the task to its owner.
    pub fn owner_span(&self) -> Span {
        if let OwnerSource::Named(span) = self.claim {
            span
        } else {
            self.id.span
        }
    }
}

fn find_pattern(
    name: &Text,
    world: ResolveContext<'_>,
    findings: &mut Vec<Finding>,
) -> Option<Spanned<Arc<Pattern>>> {
    let ResolveContext {
        catalog, config, ..
    } = world;
    let pattern = catalog.find(name);
    if pattern.is_none() {
        let all = catalog.all();
        let meant = nearest(name, all.iter().map(|pattern| pattern.slug.as_str()));
        let listed = || match backticked_list(&config.pattern_folders, "and") {
            folders if folders.is_empty() => format!("write {}", catalog.choices()),
            folders => format!(
                "write {}; a project's own are looked for in {folders}",
                catalog.choices()
            ),
        };
        findings.push(
            ReadError::UnknownPattern
                .at(
                    name.span,
                    format!("there is no pattern {}", backticked(&name.value)),
                )
                .suggest(meant, listed),
        );
    }
    pattern.map(|pattern| name.span.holding(pattern))
}
