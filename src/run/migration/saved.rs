//! The `run.json` of versions 1 and 2. Version 2 only adds fields.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use crate::base::error::Result;
use crate::launch::StateFolder;
use crate::os::files;
use crate::os::git::CommitId;
use crate::os::git::tree::{Changes, accumulate};
use crate::plan::enums::Workspace;
use crate::run::model::{
    CallRecord, CheckResult, Inheritance, Outline, Resume, Spending, Stage, Strays, TaskState,
    Timestamp,
};
use crate::run::store;
use crate::run::workspace::Repository;
use crate::runtime::{self, PastCall, Session, Usage};

#[derive(Deserialize)]
pub struct SavedRun {
    #[serde(default)]
    workspace: Workspace,
    /// The plan's `description`, if that is known.
    goal: Option<String>,
    base: Option<CommitId>,
    /// The tip of the branch, once a task's work was on it.
    pub landed: Option<CommitId>,
    /// The stamp of each change in a shared checkout that was not the team's.
    pub baseline: BTreeMap<String, String>,
    /// The paths that the team had changed in a shared checkout. `None` if the run was killed.
    pub changed: Option<BTreeSet<String>>,
    pub tasks: BTreeMap<String, SavedTask>,
    #[serde(default)]
    checks: Vec<CheckResult>,
    /// What is in `status.json`, which version 1 did not have.
    #[serde(skip)]
    pub last_run: Option<SavedStatus>,
}

#[derive(Deserialize)]
pub struct SavedStatus {
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    pub is_success: Option<bool>,
    branch: Option<String>,
    tasks: Vec<StatusRow>,
}

#[derive(Deserialize)]
struct StatusRow {
    id: String,
    status: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SavedTask {
    stage: SavedStage,
    pub tries: usize,
    seconds: f64,
    #[serde(flatten)]
    spent: Spending,
    report: String,
    failure: Option<String>,
    objections: Vec<String>,
    note: Option<String>,
    calls: Vec<SavedCall>,
    session: Option<SavedSession>,
    /// Set if the cost of the last call is only in its log.
    unbilled: Option<Unbilled>,
    text: Option<String>,
    /// In a worktree, what the task had landed. In the checkout, all that it had written.
    pub wrote: Changes,
    pub order: usize,
    commits: Vec<CommitId>,
    /// The commit that the branch was about to be moved to.
    landing: Option<CommitId>,
    grants: BTreeSet<String>,
    strays: Vec<Strays>,
    check: Option<CheckResult>,
    /// The folder of the task's worktree in version 2.
    pub workspace: Option<PathBuf>,
    /// The name of the task's worktree in version 1.
    pub worktree: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedStage {
    #[default]
    Open,
    /// The work only had to reach the branch.
    Passed,
    Done,
}

#[derive(Deserialize)]
struct SavedCall {
    runtime: String,
    model: String,
    folder: PathBuf,
    /// The folder of the call's logs, from the state folder.
    logs: PathBuf,
}

#[derive(Deserialize)]
struct SavedSession {
    id: String,
    folder: PathBuf,
    totals: Usage,
}

#[derive(Deserialize)]
struct Unbilled {
    spent_before: Spending,
    resumed: Option<SavedSession>,
}

impl SavedRun {
    pub fn parse(folder: &StateFolder, bytes: &[u8]) -> Result<Self> {
        let mut saved: Self = serde_json::from_slice(bytes)
            .map_err(|cause| store::damaged(&folder.path().join("run.json"), cause))?;

        saved.last_run = files::read_json(&folder.path().join("status.json"));
        Ok(saved)
    }

    pub fn is_shared(&self) -> bool {
        self.workspace == Workspace::Shared
    }

    /// Whether the old run committed its work. If not, all of it is uncommitted in the checkout.
    pub fn has_branch(&self) -> bool {
        let branch = self.last_run.as_ref().and_then(|run| run.branch.as_ref());
        !self.is_shared()
            || self.landed.is_some()
            || branch.is_some()
            || self.tasks.values().any(|task| task.worktree.is_some())
    }

    pub fn inheritance(&self, folder: &StateFolder, mut outline: Outline) -> Inheritance {
        outline.goal = self.goal.clone().unwrap_or(outline.goal);
        outline.workspace = self.workspace;

        let mut tasks = BTreeMap::new();
        for (id, task) in &self.tasks {
            tasks.insert(id.clone(), task.state(folder));
        }

        // Only the status tells a task that was sent back from one that failed or was stopped.
        for row in self.last_run.iter().flat_map(|run| &run.tasks) {
            if let Some(task) = tasks
                .get_mut(&row.id)
                .filter(|task| !task.is_done() && task.stage.resume() == Resume::WithCall)
            {
                match row.status.as_str() {
                    "waiting" | "blocked" => task.stage = Stage::Waiting,
                    "running" | "stopped" => task.stage = Stage::Stopped(Resume::WithCall),
                    _ => {}
                }
            }
        }

        Inheritance {
            outline,
            tasks,
            base: self.base.clone(),
            checks: self.checks.clone(),
            ..Inheritance::default()
        }
    }

    /// The old run may have been killed after it had moved the branch, and before it had saved that.
    pub fn settle_landings(
        &self,
        repository: &Repository,
        inheritance: &mut Inheritance,
    ) -> Result<()> {
        for (saved, task) in self.tasks.values().zip(inheritance.tasks.values_mut()) {
            if let Some(commit) = &saved.landing
                && saved.stage == SavedStage::Passed
                && repository.git.holds(&inheritance.tip.commit, commit)?
            {
                if saved.workspace.is_some() {
                    let landed = repository.git.diff_trees(&format!("{commit}^"), commit)?;
                    accumulate(&mut task.wrote, landed);
                }
                task.stage = Stage::Done;
                task.place = self.tasks.len();
                task.commits.push(commit.clone());
            }
        }
        Ok(())
    }
}

impl SavedTask {
    pub fn is_done(&self) -> bool {
        self.stage == SavedStage::Done
    }

    /// Whether a task of a shared run worked in the checkout. A task that is done no longer names its worktree.
    pub fn was_in_checkout(&self) -> bool {
        self.tries > 0 && self.workspace.is_none() && self.worktree.is_none()
    }

    fn state(&self, folder: &StateFolder) -> TaskState {
        let mut task = TaskState {
            stage: self.stage(),
            tries: self.tries,
            time: Duration::try_from_secs_f64(self.seconds).unwrap_or_default(),
            spent: self.spent,
            calls: self.calls.iter().filter_map(SavedCall::record).collect(),
            session: self.session.as_ref().map(SavedSession::session),
            text: self.text.clone(),
            report: self.report.clone(),
            failure: self.failure.clone(),
            objections: self.objections.clone(),
            note: self.note.clone().filter(|note| !note.is_empty()),
            strays: self.strays.clone(),
            check: self.check.clone(),
            wrote: self.wrote.clone(),
            commits: self.commits.clone(),
            place: self.order,
            grants: self.grants.clone(),
            ..TaskState::default()
        };
        self.bill_last_call(folder, &mut task);
        task
    }

    fn stage(&self) -> Stage {
        match (self.stage, &self.failure) {
            (SavedStage::Done, _) => Stage::Done,
            (SavedStage::Passed, _) => Stage::Stopped(Resume::WithJudging),
            (SavedStage::Open, Some(reason)) => Stage::Failed {
                reason: reason.clone(),
                resume: Resume::WithCall,
            },
            (SavedStage::Open, None) if self.tries > 0 => Stage::Stopped(Resume::WithCall),
            (SavedStage::Open, None) => Stage::Waiting,
        }
    }

    fn bill_last_call(&self, folder: &StateFolder, task: &mut TaskState) -> Option<()> {
        let (call, unbilled) = self.calls.last().zip(self.unbilled.as_ref())?;
        let resumed = unbilled.resumed.as_ref().map(SavedSession::session);
        let past = PastCall {
            logs: &folder.path().join(&call.logs),
            folder: &call.folder,
            resumed: resumed.as_ref(),
            price: None,
        };
        let reply = past.read(runtime::named(&call.runtime)?).ok()?;

        // Without the config's prices the log may give no dollars, and what was counted before the kill then stands.
        let billed = unbilled.spent_before + reply.usage.into();
        if billed.cost >= task.spent.cost {
            task.spent = billed;
        }
        task.session = reply.session;
        Some(())
    }
}

impl SavedCall {
    fn record(&self) -> Option<CallRecord> {
        Some(CallRecord {
            runtime: self.runtime.clone(),
            model: self.model.clone(),
            log: self.logs.file_name()?.to_str()?.parse().ok()?,
            has_ended: true,
        })
    }
}

impl SavedSession {
    fn session(&self) -> Session {
        Session::new(self.id.clone(), &self.folder, self.totals)
    }
}
