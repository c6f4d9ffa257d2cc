//! What stays the same for a whole run, and all its threads share.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::Request;
use super::dispatcher::Message;
use super::event::EventKind;
use super::gate::Gate;
use super::state::StateFolder;
use super::workspace::branch::Branch;
use super::workspace::ledger::Ledger;
use super::workspace::pool::Pool;
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::{backticked, backticked_list, one_line};
use crate::check::ResolvedPlan;
use crate::launch::preflight::Preflight;
use crate::os::git::Git;
use crate::os::ports::Ports;
use crate::os::supervisor::Supervisor;
use crate::os::{files, sandbox};
use crate::plan::enums::Workspace;
use crate::repo::Repo;
use crate::runtime::{self, Agent};
use crate::team::Team;

pub struct RunContext<'a> {
    pub preflight: &'a Preflight,
    pub folder: &'a StateFolder,
    /// The top of the checkout that the run was started in.
    pub checkout: PathBuf,
    /// git in that checkout.
    pub git: Git,
    /// The git directory that all the repository's worktrees share.
    pub common_git_folder: PathBuf,
    pub branch: Option<Branch>,
    /// There is one if there is a branch.
    pub pool: Option<Pool>,
    pub is_fenced: bool,

    /// By the name of their runtime.
    agents: BTreeMap<&'static str, Agent>,
    /// The arguments for Claude Code.
    pub passed_on: &'a [OsString],
    pub supervisor: Arc<Supervisor>,
    pub ports: Ports,

    pub ledger: Ledger,
    /// For whatever works on the files of the checkout. It is entered before `verify_gate`.
    pub checkout_gate: Gate,
    pub verify_gate: Gate,
    sender: Sender<Message>,
}

impl<'a> RunContext<'a> {
    pub fn new(
        preflight: &'a Preflight,
        request: &Request<'a>,
        children_lock: &File,
        sender: Sender<Message>,
    ) -> Result<Self> {
        let plan = &preflight.checked.plan;
        let checkout = checkout_of(plan);

        let agents = find_agents(plan, request)?;
        agents.values().try_for_each(Agent::prepare)?;

        let supervisor = children_lock.try_clone().and_then(Supervisor::for_run);
        let supervisor =
            supervisor.map_err(|cause| Error::new(format!("cannot watch for Ctrl-C: {cause}")))?;
        let supervisor = Arc::new(supervisor);

        let git = Git::new(&checkout, Some(Arc::clone(&supervisor)));
        let common_git_folder = checkout.join(git.line(&["rev-parse", "--git-common-dir"])?);
        let branch = Branch::of(&plan.team);
        let pool = branch
            .as_ref()
            .map(|_| Pool::open(&checkout, &plan.team.name));
        let is_private = plan.team.workspace() == Workspace::Private;

        Ok(Self {
            preflight,
            folder: &preflight.state,
            checkout,
            git,
            common_git_folder: files::real_path(&common_git_folder)?,
            branch,
            pool: pool.transpose()?,
            is_fenced: is_private && request.wants_fence && sandbox::is_available(),
            agents,
            passed_on: request.passed_on,
            supervisor,
            ports: Ports::default(),
            ledger: Ledger::default(),
            checkout_gate: Gate::default(),
            verify_gate: Gate::default(),
            sender,
        })
    }

    pub fn plan(&self) -> &'a ResolvedPlan {
        &self.preflight.checked.plan
    }

    pub fn team(&self) -> &'a Team {
        &self.plan().team
    }

    pub fn is_private(&self) -> bool {
        self.team().workspace() == Workspace::Private
    }

    pub fn is_stopped(&self) -> bool {
        self.supervisor.signal().is_some()
    }

    /// Only for a run with worktrees.
    pub fn branch(&self) -> &Branch {
        self.branch
            .as_ref()
            .expect("a run with worktrees has a branch")
    }

    /// Only for a run with worktrees.
    pub fn pool(&self) -> &Pool {
        self.pool.as_ref().expect("a run with worktrees has a pool")
    }

    pub fn agent(&self, task: TaskId) -> &Agent {
        &self.agents[runtime_name(self.plan(), task)]
    }

    pub fn send(&self, message: Message) {
        // The dispatcher has gone only if the run is ending with an error.
        self.sender.send(message).ok();
    }

    /// Has the dispatcher report an event.
    pub fn emit(&self, task: Option<TaskId>, kind: EventKind) {
        self.send(Message::Event(task, kind));
    }

    /// A task's id, as a message quotes it.
    pub fn id(&self, task: TaskId) -> String {
        backticked(one_line(&self.team().tasks[task].id))
    }

    pub fn ids(&self, tasks: impl IntoIterator<Item = TaskId>) -> String {
        let ids = tasks
            .into_iter()
            .map(|task| one_line(&self.team().tasks[task].id));
        backticked_list(ids, "and")
    }

    /// A path as someone at the top of the checkout would type it.
    pub fn shown(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.checkout).unwrap_or(path);
        short.display().to_string()
    }
}

pub fn checkout_of(plan: &ResolvedPlan) -> PathBuf {
    let root = plan.project.repo.root();
    Repo::checkout_above(root).unwrap_or(root).to_owned()
}

pub fn runtime_name(plan: &ResolvedPlan, task: TaskId) -> &'static str {
    plan.team.teammates[plan.team.owner_of(task)].runtime.name()
}

/// The program of each runtime that has a task. The preflight has checked the default one.
pub fn find_agents(
    plan: &ResolvedPlan,
    request: &Request<'_>,
) -> Result<BTreeMap<&'static str, Agent>> {
    let mut agents = BTreeMap::new();
    for task in plan.team.task_ids() {
        let owner = plan.team.owner_of(task);
        let runtime = runtime::of(plan, owner);

        if let Entry::Vacant(place) = agents.entry(runtime_name(plan, task)) {
            place.insert(if plan.team.teammates[owner].runtime.is_default() {
                Agent::at(runtime, request.claude.to_owned())
            } else {
                Agent::find(runtime, None)?
            });
        }
    }
    Ok(agents)
}
