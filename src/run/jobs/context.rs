//! What stays the same for a whole run, and all its jobs share.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::Hooks;
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::launch::preflight::Preflight;
use crate::os::ports::Ports;
use crate::os::supervisor::Supervisor;
use crate::plan::runtimes::RuntimeId;
use crate::run::model::Fact;
use crate::run::model::event::EventKind;
use crate::run::workspace::Repository;
use crate::run::workspace::python::Overlay;
use crate::run::workspace::secrets::Secrets;
use crate::run::workspace::worktree::Worktree;
use crate::runtime::{self, Agent};
use crate::team::Team;

/// What jobs tell the driver.
pub enum Message {
    Fact(Box<Fact>),
    /// A detail that changes no state.
    Event(Option<TaskId>, EventKind),
}

pub struct Context<'a> {
    pub preflight: &'a Preflight,
    pub repository: Repository,
    pub supervisor: Arc<Supervisor>,
    pub agents: BTreeMap<RuntimeId, Agent>,
    /// The arguments for Claude Code.
    pub passed_on: &'a [OsString],
    pub is_fenced: bool,
    pub hooks: Hooks,
    pub secrets: Secrets,
    /// The files that agents are handed from the checkout.
    pub briefing: BTreeSet<String>,
    /// The variables that every agent and command gets.
    pub env: Vec<(String, OsString)>,
    /// Gives the `setup` that projects of this kind have.
    pub usual_setup: &'a (dyn Fn() -> Option<String> + Sync),
    pub ports: Ports,
    pub driver: Sender<Message>,
}

impl<'a> Context<'a> {
    pub fn plan(&self) -> &'a ResolvedPlan {
        &self.preflight.checked.plan
    }

    pub fn team(&self) -> &'a Team {
        &self.plan().team
    }

    pub fn is_stopped(&self) -> bool {
        self.supervisor.signal().is_some()
    }

    pub fn agent(&self, task: TaskId) -> &Agent {
        &self.agents[&self.team().owner(task).runtime]
    }

    /// The folder of a worktree that answers to the plan's root.
    pub fn root_in(&self, worktree: &Worktree<'_>) -> PathBuf {
        self.plan().project.repo.root_in(worktree.path())
    }

    /// A plan with no `setup` installs nothing, and uses the user's environment as it is.
    pub fn python_for(&self, worktree: &Worktree<'_>) -> Option<Overlay> {
        self.team().settings.setup.as_ref()?;
        Overlay::of(&self.repository.checkout, worktree.path())
    }

    pub fn emit(&self, task: Option<TaskId>, kind: EventKind) {
        // The driver has gone only if the run is ending with an error.
        self.driver.send(Message::Event(task, kind)).ok();
    }

    pub fn record(&self, fact: Fact) {
        self.driver.send(Message::Fact(fact.into())).ok();
    }
}

/// The program of each runtime that has a task. The preflight has checked `claude`.
pub fn find_agents(team: &Team, claude: &Path) -> Result<BTreeMap<RuntimeId, Agent>> {
    let mut agents = BTreeMap::new();
    for id in team.runtimes() {
        let agent = if id.is_default() {
            Agent::at(runtime::adapter(id), claude.to_owned())
        } else {
            Agent::find(runtime::adapter(id), None)?
        };
        agents.insert(id, agent);
    }
    Ok(agents)
}
