//! What is known of one task.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CheckOutcome, CheckResult, Findings, JobId, Proof, Slot, Spending, Timestamp, Work};
use crate::os::git::CommitId;
use crate::os::git::tree::Changes;
use crate::runtime::Session;
use crate::team::lineup::Standing;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct TaskState {
    pub stage: Stage,
    /// The worktree that is kept for the task until its work has landed.
    pub slot: Option<Slot>,
    /// The judged work that has not landed. A ref keeps its commit.
    pub work: Option<Work>,
    /// Whether the agent's last changes are only in the worktree.
    pub has_unjudged_files: bool,
    /// The part of the work that gave way in a merge, until an agent has dealt with that.
    pub conflict: Option<Conflict>,

    /// Whether the task's next try takes the work as it stands, and calls no agent.
    pub skips_call: bool,
    /// Whether the user has accepted the work, with whatever it does to old tests.
    pub is_accepted: bool,
    /// Whether the task has been sent back to mend a check that it broke.
    pub is_mending: bool,

    pub tries: usize,
    /// How long the task was active, not counting the present stretch.
    pub time: Duration,
    pub spent: Spending,
    pub calls: Vec<CallRecord>,
    /// The session that the next call goes on in. An agent that crashed or gave up leaves none.
    pub session: Option<Session>,
    /// The worktree of the last try, in which alone its session can go on.
    pub last_slot: Option<Slot>,
    /// The digest of what the plan asked of the task when it last started.
    pub text: Option<String>,

    /// The agent's last message on finishing.
    pub report: String,
    /// Why the last try failed.
    pub failure: Option<String>,
    /// What evaluators hold against the work.
    pub objections: Vec<String>,
    /// What the user has told the task since its work last landed.
    pub note: Option<String>,
    /// Whether some of that has come since the agent was last called.
    pub has_unheard_note: bool,
    /// The commits of the work that `--redo` has discarded, until new work has landed.
    pub discarded: Vec<CommitId>,
    pub strays: Vec<Strays>,
    /// The last run of the task's `verify` on its own work.
    pub check: Option<CheckResult>,
    pub check_time: Duration,
    /// What was found of the work that has landed.
    pub findings: Findings,
    pub proof: Proof,
    /// The ignored files and folders in which the agent has written.
    pub ignored: BTreeSet<String>,
    /// The logs, caches, keys and large files that were left out of the work.
    pub left_out: BTreeSet<String>,

    /// What the task has landed.
    pub wrote: Changes,
    /// The task's commits on the branch, oldest first.
    pub commits: Vec<CommitId>,
    /// Those of the commits that were made to mend a check.
    pub mends: Vec<CommitId>,
    /// The tip just after the task was last done, on which its `verify` has passed.
    pub done_at: Option<CommitId>,
    /// The task's place among those that are done, in the order in which they finished.
    pub place: usize,
    /// The paths that the task was given under `unowned: grant`, from the root.
    pub grants: BTreeSet<String>,

    #[serde(skip)]
    pub in_run: TaskInRun,
}

/// What holds of a task for one run only.
#[derive(Clone, Debug, Default)]
pub struct TaskInRun {
    /// The job that is running for the task, which has one at a time.
    pub job: Option<JobId>,
    pub active_since: Option<Timestamp>,
    pub retries_spent: usize,
    /// Why the machine has failed the task's present step, each time that it has.
    pub breakdowns: Vec<String>,
    /// Whether the next call goes on with a try that was cut short.
    pub is_interrupted: bool,
    /// The dollars of `max_cost` that are set aside for the task's call.
    pub share: Option<f64>,
    /// What was left of the last share, if the agent found that too little to go on.
    pub too_little: Option<f64>,
    /// What the branch has gained since the task's last try.
    pub news: Option<String>,
    /// A line for each change that the last judging set aside.
    pub set_aside: Vec<String>,
    /// Whether `--accept` names the task, so that a failure of its check calls no agent.
    pub is_taken_as_is: bool,
    pub was_overtaken: bool,
    pub has_lost_worktree: bool,
}

/// The step that is due for a task. The job of that step may be running.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Waiting,
    /// A try begins by reading what the user, or an agent whose run was killed, has left in the worktree.
    Reading,
    /// The work of earlier tries is moved onto the tip.
    CatchingUp,
    Calling {
        /// Whether the worktree holds something that no commit can, and so goes to the agent as it is.
        keeps_files: bool,
    },
    /// The agent has ended like this, and its changes are being judged.
    Judging(Ending),
    /// The work is in the queue for the branch.
    Queued(Landing),
    /// The try is over without a landing, and the engine has yet to say what follows.
    Ended(Ending),
    Done,
    /// The agent waits for the user to answer this.
    Asking(String),
    Failed {
        reason: String,
        resume: Resume,
    },
    Stopped(Resume),
}

/// Where the next run takes a task up.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resume {
    WithCall,
    /// The agent has finished, so nothing more has to be paid for.
    WithJudging,
    /// As `WithJudging`, but the work will fail again unless the user accepts or changes it.
    OnceAccepted,
}

/// How a try has ended.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    /// An evaluator did its task, and holds this against the work.
    Rejected(Vec<String>),
    /// The agent needs a decision of the user's.
    Asked(String),
    /// The work itself has failed. Only this spends a retry.
    Failed(String),
    Interrupted(Interruption),
    Stopped,
}

/// Why an agent could not go on, through no fault of the task's.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Interruption {
    /// The model's server turns requests away, fails or cannot be reached.
    Unavailable(String),
    Quota {
        message: String,
        resets_at: Option<Timestamp>,
    },
    Login(String),
    ShareSpent,
    SessionLost,
    WorktreeLost,
}

/// How far a task in the queue has come.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Landing {
    Unmerged,
    /// The work conflicts with work ahead of it, which may yet fail to land.
    Conflicted,
    Merged(Box<Candidate>),
}

/// A task's work on top of all that is to land before it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Candidate {
    pub work: Work,
    /// What lies between the commit that the agent had and this base.
    pub news: Option<String>,
    pub verification: Verification,
    pub findings: Findings,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    Due,
    /// The machine has failed it on top of work that has yet to land, which may have been the cause.
    DueAtFront,
    /// The `verify` has failed beside another, which may have been the cause.
    DueAlone,
    /// It has ended at this time.
    Ended(CheckOutcome, Timestamp),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Conflict {
    pub paths: Vec<String>,
    pub reason: String,
    /// The part of the work that gave way.
    pub patch: String,
}

/// One start of an agent on a task.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CallRecord {
    pub runtime: String,
    pub model: String,
    /// The number of the folder that has the call's logs.
    pub log: usize,
    pub has_ended: bool,
}

/// Changes outside a task's paths, which were kept off the branch.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Strays {
    /// The changed paths, from the top of the checkout.
    pub paths: Vec<String>,
    /// The git ref of a commit that has them.
    pub kept_in: String,
}

impl Stage {
    pub fn standing(&self) -> Standing {
        match self {
            Self::Waiting => Standing::Waiting,
            Self::Done => Standing::Done,
            Self::Asking(_) | Self::Failed { .. } | Self::Stopped(_) => Standing::Out,
            _ => Standing::Active,
        }
    }

    /// Where the next run would take the task up, if this one ended now.
    pub fn resume(&self) -> Resume {
        match self {
            Self::Judging(Ending::Finished) | Self::Queued(_) => Resume::WithJudging,
            Self::Failed { resume, .. } | Self::Stopped(resume) => *resume,
            _ => Resume::WithCall,
        }
    }
}

impl TaskState {
    pub fn is_done(&self) -> bool {
        self.stage == Stage::Done
    }

    /// Whether the task was given the text that has this digest, as far as is known.
    pub fn is_for(&self, text: &str) -> bool {
        self.text.as_ref().is_none_or(|given| given == text)
    }

    /// Whether the user has asked for a change to work that has landed.
    pub fn is_amending(&self) -> bool {
        // For a task that the run has sent back, a note is only an answer or a hint.
        let is_sent_back = self.is_mending || !self.objections.is_empty();
        self.note.is_some() && self.done_at.is_some() && !is_sent_back
    }

    pub fn question(&self) -> Option<&str> {
        match &self.stage {
            Stage::Asking(question) => Some(question),
            _ => None,
        }
    }

    pub fn candidate(&self) -> Option<&Candidate> {
        match &self.stage {
            Stage::Queued(Landing::Merged(candidate)) => Some(candidate),
            _ => None,
        }
    }

    /// How long the task has been active, in all its tries.
    pub fn time_at(&self, now: Timestamp) -> Duration {
        let present = self.in_run.active_since.map(|start| now.since(start));
        self.time + present.unwrap_or_default()
    }
}
