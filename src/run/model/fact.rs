//! Everything that can happen in a run. A fact names a task by its place in the outline of the latest run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Blame, CheckId, CheckResult, Conflict, Delivery, Ending, Examination, JobId, Limit, Order,
    Outline, Slot, Spending, Strays, Survey, TaskState, Timestamp, Trial, Work,
};
use crate::base::ids::TaskId;
use crate::os::git::tree::Changes;
use crate::os::git::{CommitId, Revision};
use crate::runtime::Session;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    pub time: Timestamp,
    pub fact: Fact,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    // What the user and the world bring about.
    /// The state of an earlier version is taken over.
    Migrated(Box<Inheritance>),
    RunStarted {
        outline: Outline,
        base: CommitId,
        tip: Revision,
    },
    /// These tasks begin again from nothing. The branch is to lose their commits, if it still has them.
    WorkDiscarded {
        tasks: Vec<Discard>,
        rewrite: Option<Rewrite>,
    },
    /// The work is moved onto another base.
    Rebased {
        base: CommitId,
        rewrite: Rewrite,
        tasks: Vec<Moved>,
    },
    /// The branch has been moved as the last rewrite asked.
    BranchRewritten,
    /// `clean` has removed a worktree, with any work that had not landed.
    WorktreeRemoved(Slot),
    /// The user takes a task's work, or its new text, as it stands.
    Accepted(TaskId),
    /// The user answers a task, gives it a note, or asks for a change to its finished work.
    Told(TaskId, String),
    StopAsked,
    /// A task's program has met a rate limit, and is trying again by itself.
    Throttled(TaskId),
    /// The task that was to find out whether a limit has lifted has had an answer from its model.
    GotThrough(TaskId),
    Answered(JobId, Answer),

    // What the engine decides.
    Ordered(JobId, Order),
    Cancelled(JobId),
    TaskStarted {
        task: TaskId,
        slot: Slot,
        share: Option<f64>,
    },
    /// A task whose `verify` has passed goes to the front of the queue, past one that is slow.
    Overtook(TaskId),
    /// The work of these tasks has failed for these reasons, and each spends a retry.
    Retried(Vec<(TaskId, String)>),
    /// An evaluation has not passed the work of these tasks. Each that is done spends a retry.
    SentBack {
        evaluation: TaskId,
        tasks: Vec<TaskId>,
        objections: Vec<String>,
    },
    /// The tests of a task fail, and the tasks that wrote the code under test answer for it.
    CodeBlamed {
        test: TaskId,
        /// These spend a retry each, if any has one. Otherwise they fail.
        tasks: Vec<TaskId>,
        is_final: bool,
        reason: String,
    },
    /// A task that was done is to be done again, on top of its work.
    Reopened {
        task: TaskId,
        reason: String,
    },
    /// A task goes back in line with no retry spent. Its runtime may be at a new limit.
    Interrupted {
        task: TaskId,
        reason: String,
        limit: Option<Limit>,
    },
    TaskFailed {
        task: TaskId,
        reason: String,
        /// Whether the task's own work is the cause, so that the next try is told.
        is_own_fault: bool,
        needs_accept: bool,
    },
    TaskAsked(TaskId, String),
    /// A task for the user is done, and what they have told it is its report.
    DoneByUser(TaskId),
    TaskStopped(TaskId),
    Blamed(CheckId, Blame),
    RunEnded {
        is_success: bool,
    },
}

/// What a job has found or done.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Called {
        ending: Ending,
        report: String,
        spent: Spending,
        session: Option<Session>,
    },
    Judged {
        work: Work,
        strays: Option<Strays>,
        /// A line for each stray, which says whose it is.
        set_aside: Vec<String>,
        /// The ignored files and folders in which the agent has written.
        ignored: Vec<String>,
        left_out: Vec<String>,
        /// Why the work cannot be the whole of the task.
        objection: Option<String>,
    },
    /// The worktree holds something that no commit can, so nothing was judged.
    Uncommittable(String),
    /// The worktree is gone, and with it what the agent had finished.
    WorktreeLost,
    Merged {
        work: Work,
        news: Option<String>,
        conflict: Option<Conflict>,
    },
    Examined(Box<Examination>),
    /// A check of the whole branch, or a run for evidence, has ended.
    Checked {
        failure: Option<String>,
        only_in_pool: Vec<String>,
    },
    /// At the close, the `pre-commit` hook has rewritten files of these tasks, such as those that landed though it failed.
    Rewritten(Vec<(TaskId, Work)>),
    Tried {
        trial: Trial,
        /// Whether the plan's `verify` passes on the tip, if it has ended in time.
        passes: Option<bool>,
    },
    /// The plan's commands cannot run here. The text says what to add.
    Refused(String),
    Landed {
        /// The new tip, unless the task changed nothing.
        commit: Option<Revision>,
        changes: Changes,
        grants: Vec<String>,
    },
    Surveyed {
        tip: Revision,
        survey: Survey,
    },
    Delivered(Delivery),
    /// The user has added commits to the branch, so the job did nothing.
    BranchMoved(Revision),
    /// The run cannot succeed, as when finished work has left the branch, or the plan has changed under it.
    Trouble(String),
    /// git, the disk or `setup` has failed, and the work is not the cause.
    BrokeDown(String),
    /// The job was stopped before it had found anything out.
    Abandoned,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Discard {
    pub task: TaskId,
    pub reason: String,
    pub note: Option<String>,
}

/// What a new base leaves of a task's work.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Moved {
    pub task: TaskId,
    /// What its commits change there.
    pub wrote: Changes,
    /// The rest, which has to land again.
    pub unlanded: Option<Work>,
}

/// A move of the branch to other commits. It is saved before it is made, so that a run that is killed can finish it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Rewrite {
    pub from: CommitId,
    pub to: Revision,
    /// The new id of each commit that was carried over.
    pub copies: BTreeMap<CommitId, CommitId>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Inheritance {
    pub outline: Outline,
    /// The state of each task, by its id.
    pub tasks: BTreeMap<String, TaskState>,
    pub base: Option<CommitId>,
    pub tip: Revision,
    /// Whether the old run put the user's checkout on the team's branch.
    pub has_switched_checkout: bool,
    /// The checks that the old run closed with.
    pub checks: Vec<CheckResult>,
}
