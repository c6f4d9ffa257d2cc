//! A plan with its pattern applied and its names resolved.

mod assign;
mod defaults;
mod graph;
mod kinds;
pub mod lineup;
mod models;
pub mod ownership;
mod resolve;
mod resources;
mod roster;
pub mod schedule;
mod task;
mod task_list;
mod teammate;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use assign::assign_unowned;
pub use graph::Graph;
pub use resolve::ResolveContext;
pub use task::{OwnerSource, SIGNATURE, Task};
pub use teammate::{AgentType, Lead, Model, Teammate};

pub use crate::plan::profile::{BUILT_IN_TYPES, GENERAL_PURPOSE};

use crate::base::ids::{Owner, PerTask, PerTeammate, TaskId, TeammateId};
use crate::base::source::{Span, Spanned};
use crate::paths::PathEntry;
use crate::plan::enums::{Unowned, Workspace};
use crate::plan::patterns::{Pattern, Role};
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::Target;
use crate::plan::{InvalidKeys, Settings, Text};

#[derive(Debug)]
pub struct Team {
    /// Empty only in a plan that has an error.
    pub name: Text,
    pub pattern: Option<Spanned<Arc<Pattern>>>,
    /// Its `shared_read` is the pattern's if the plan has none.
    pub settings: Settings,
    /// What the team was resolved for.
    pub target: Target,
    pub lead: Lead,
    /// Where findings about the team's size point.
    pub roster: Span,
    pub teammates: PerTeammate<Teammate>,
    pub tasks: PerTask<Task>,
    pub graph: Graph,
    pub invalid_keys: InvalidKeys,
}

impl Team {
    /// By name, in any letter case.
    pub fn teammate(&self, name: &str) -> Option<TeammateId> {
        roster::position(&self.teammates, name)
    }

    /// The teammate that an owner is. `None` for the lead.
    pub fn as_teammate(&self, owner: Owner) -> Option<&Teammate> {
        self.teammates.get(owner.teammate()?)
    }

    pub fn invalid_keys_of(&self, owner: Owner) -> &InvalidKeys {
        match owner {
            Owner::Teammate(teammate) => &self.teammates[teammate].invalid_keys,
            Owner::Lead => &self.lead.invalid_keys,
        }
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

    /// The teammate that [`Self::owner_of`] names.
    pub fn owner(&self, task: TaskId) -> &Teammate {
        &self.teammates[self.owner_of(task)]
    }

    pub fn find_task(&self, id: &str) -> Option<TaskId> {
        self.tasks.position(|task| task.id.value == id)
    }

    pub fn journals(&self) -> impl Iterator<Item = String> {
        self.teammates.iter().filter_map(Teammate::journal)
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

    /// Whether the team is judged for a run or, where no command names a format, its plan has `workspace`, which only a
    /// run reads. This chooses advice, and never decides whether a plan passes.
    pub fn is_meant_for_run(&self) -> bool {
        let has_workspace = self.settings.workspace.is_some();
        self.target.is_headless() || (has_workspace && !self.target.is_chosen)
    }

    /// Where a run puts its result.
    pub fn workspace(&self) -> Workspace {
        self.settings.workspace.unwrap_or(Workspace::Shared)
    }

    /// The branch that a run commits the team's work on.
    pub fn branch(&self) -> String {
        format!("teamplan/{}", self.name.value)
    }

    /// Whether a run that has passed also puts its result into the checkout.
    pub fn delivers_to_checkout(&self) -> bool {
        self.workspace() == Workspace::Shared && !self.has_isolated_work()
    }

    /// Whether a task of a run may come to own a path that nobody owns.
    pub fn grants_unowned(&self) -> bool {
        self.settings.unowned.as_deref() == Some(&Unowned::Grant)
    }

    /// The runtimes of the teammates that have work.
    pub fn runtimes(&self) -> BTreeSet<RuntimeId> {
        let at_work = self.teammates.iter().filter(|it| !it.tasks.is_empty());
        at_work.map(|teammate| teammate.runtime).collect()
    }

    /// Whether any teammate that has work asks for `isolation`, and the target honours it.
    pub fn has_isolated_work(&self) -> bool {
        self.teammates
            .iter()
            .any(|teammate| teammate.is_isolated() && !teammate.tasks.is_empty())
    }

    /// How many teammates count toward a pattern's size and the sizing table: all but those that only evaluate.
    pub fn workers(&self) -> usize {
        let teammates = self.teammates.iter();
        teammates
            .filter(|it| it.tasks.is_empty() || !self.tasks_of(it).all(Task::is_evaluation))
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

    pub fn shared_read(&self) -> &[Spanned<PathEntry>] {
        self.settings.shared_read.as_deref().unwrap_or_default()
    }

    pub fn role(&self, teammate: &Teammate) -> Option<&Role> {
        Some(&self.pattern.as_ref()?.roles[*teammate.role?])
    }

    pub fn role_name(&self, teammate: &Teammate) -> Option<&str> {
        self.role(teammate).map(|role| role.name.as_str())
    }
}
