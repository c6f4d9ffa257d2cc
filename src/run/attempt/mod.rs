//! One try at one task. It has two parts, each run on a thread of its own: the work, and then the landing.
//!
//! An attempt decides nothing about other tasks, and changes neither the state nor the branch. It tells the dispatcher.

mod call;

use std::panic::{self, AssertUnwindSafe};
use std::time::SystemTime;

use super::RunContext;
use super::event::{EventKind, Step};
use super::shell::Shell;
use super::state::Check;
use super::workspace::{self, CatchUp, Landing, Workspace, judge};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::{backticked_list, shorten};
use crate::enforce::guard::completion;
use crate::enforce::verdict::Verdict;
use crate::os::git::tree::Changes;
use crate::plan::enums::Kind;
use crate::prompt::{self, History};
use crate::runtime::{Outcome, Session};
use crate::team::Task;

/// In characters. The log has the rest.
const LONGEST_REPORT: usize = 8000;
/// A failure lists this many strays.
const MOST_STRAYS: usize = 20;

pub struct Attempt<'a> {
    pub run: &'a RunContext<'a>,
    pub task: TaskId,
    pub shell: Shell<'a>,
    pub workspace: Box<dyn Workspace + 'a>,
    /// Whether `verify` has passed on the work as it is.
    pub is_verified: bool,
}

/// What the dispatcher knows, and the agent's part of a try needs.
pub struct Orders {
    pub history: History,
    /// In dollars.
    pub budget: Option<f64>,
    pub session: Option<Session>,
    /// What the task has landed before.
    pub landed: Changes,
}

pub enum Ending {
    /// The work has passed, and this is its report.
    Passed(String),
    /// The work only waits for the branch to be moved.
    Ready(Landing),
    /// An evaluator did its task, and holds this against the work.
    Rejected(Vec<String>),
    /// Another try may do better.
    Failed(String),
    /// The work has passed and cannot land, which no further try would change.
    Stuck(String),
    Interrupted(Interruption),
    Stopped,
}

/// Why an agent could not go on, through no fault of the task's.
pub enum Interruption {
    RateLimit(String),
    Quota {
        message: String,
        resets_at: Option<SystemTime>,
    },
    Login(String),
    Budget,
    SessionLost,
}

impl Attempt<'_> {
    /// Has the agent do the task, judges what it changed, and verifies that.
    pub fn work(&mut self, orders: Orders) -> Ending {
        self.guarded(|attempt| attempt.try_work(orders), Ending::Failed)
    }

    /// Verifies the work again if the branch has moved, and commits it.
    pub fn land(&mut self, report: &str) -> Ending {
        self.guarded(|attempt| attempt.try_land(report), Ending::Stuck)
    }

    /// Runs one part to an ending, which the dispatcher waits for even if the part panics.
    fn guarded(
        &mut self,
        part: impl FnOnce(&mut Self) -> Result<Ending>,
        on_error: fn(String) -> Ending,
    ) -> Ending {
        let ended = panic::catch_unwind(AssertUnwindSafe(|| part(self)))
            .unwrap_or_else(|_| Err(Error::new("teamplan failed unexpectedly")));

        let ending = match ended.unwrap_or_else(|error| on_error(error.to_string())) {
            Ending::Failed(_) | Ending::Stuck(_) if self.run.is_stopped() => Ending::Stopped,
            Ending::Failed(reason) => Ending::Failed(capped(&reason)),
            ending => ending,
        };
        if !matches!(ending, Ending::Passed(_) | Ending::Ready(_)) {
            self.put_down();
        }
        ending
    }

    /// Leaves the work for a later try.
    pub fn put_down(&mut self) {
        if let Err(error) = self.workspace.put_down(&self.shell) {
            let message = format!("could not put its workspace in order: {error}");
            self.shell.emit(EventKind::Warning { message });
        }
    }

    fn planned(&self) -> &Task {
        &self.run.team().tasks[self.task]
    }

    fn is_in_checkout(&self) -> bool {
        !workspace::is_isolated(self.run.team(), self.task)
    }

    fn try_work(&mut self, mut orders: Orders) -> Result<Ending> {
        // What keeps the last try's files from being read is for the agent to put right, and it has been told.
        self.workspace.open(&self.shell).ok();
        let history = &mut orders.history;
        history.news = self.workspace.hand_over(&self.shell)?;
        if let Some(news) = &history.news {
            // After a conflict, the news says all that the failure does.
            history
                .failure
                .take_if(|failure| news.contains(failure.as_str()));
        }

        let reply = self.ask(&orders)?;
        let strays = self.workspace.collect(&self.shell);
        let report = match reply.outcome {
            Outcome::Done => reply.text,
            outcome => return Ok(ending_of(outcome)),
        };

        if let Some(reason) = prompt::reason_for_giving_up(&report) {
            return Ok(Ending::Failed(format!("it gave up: {reason}")));
        }
        let strays = strays?;
        self.judge_strays(&strays)?;
        self.ensure_files_changed(&orders.landed)?;
        self.workspace.accept()?;

        if let Some(mut failure) = self.catch_up_and_verify()? {
            if !strays.is_empty() {
                failure += &format!(
                    "\nthat is without these changes, which were set aside\n{}",
                    listed(&strays)
                );
            }
            return Ok(Ending::Failed(failure));
        }
        if *self.planned().kind == Kind::Evaluate {
            return self.read_verdict(&report);
        }
        Ok(Ending::Passed(capped(&report)))
    }

    fn try_land(&mut self, report: &str) -> Result<Ending> {
        self.workspace.open(&self.shell)?;
        if let Some(failure) = self.catch_up_and_verify()? {
            return Ok(Ending::Failed(failure));
        }

        self.shell.emit(EventKind::Step {
            step: Step::Landing,
        });
        self.workspace
            .commit(&self.shell, report)
            .map(Ending::Ready)
    }

    /// Only a `verify` can show that the work stands without its strays.
    fn judge_strays(&self, strays: &[String]) -> Result<()> {
        if strays.is_empty() || self.run.is_private() && self.planned().details.verify.is_some() {
            return Ok(());
        }

        Err(Error::new(format!(
            "it made changes outside its paths, which were set aside\n{}\n\
             if a tool makes such a file, it belongs in `generated` or `.gitignore`",
            listed(strays)
        )))
    }

    fn ensure_files_changed(&self, landed: &Changes) -> Result<()> {
        let details = &self.planned().details;
        let mut changes = self.workspace.changes().iter().chain(landed);

        let is_shown_otherwise = details.files.is_empty() || details.verify.is_some();
        if is_shown_otherwise
            || changes
                .any(|(path, change)| judge::is_named(self.run.plan(), self.task, path, change))
        {
            return Ok(());
        }

        let files = backticked_list(prompt::entry_texts(&details.files), "and");
        Err(Error::new(format!(
            "it changed none of its `files`: {files}"
        )))
    }

    /// Brings the work up to the head of the branch, and verifies what would land. Returns why it cannot, if it cannot.
    fn catch_up_and_verify(&mut self) -> Result<Option<String>> {
        let news = match self.workspace.catch_up(&self.shell)? {
            CatchUp::Conflict(reason) => return Ok(Some(reason)),
            CatchUp::Unmoved if self.is_verified => return Ok(None),
            CatchUp::Unmoved => None,
            CatchUp::Moved(news) => Some(news),
        };

        let failure = self
            .verify()
            .unwrap_or_else(|error| Some(error.to_string()));
        self.is_verified = failure.is_none();
        Ok(match (failure, news) {
            (Some(failure), Some(news)) => {
                Some(format!("merged with the branch, {failure}\n{news}"))
            }
            (failure, _) => failure,
        })
    }

    /// A failure with a neighbour at work may be the neighbour's, so the command then runs again alone.
    fn verify(&mut self) -> Result<Option<String>> {
        let run = self.run;
        let Some(command) = &run.team().tasks[self.task].details.verify else {
            return Ok(None);
        };

        self.workspace.prepare_check(&self.shell)?;
        let in_checkout = self.is_in_checkout().then(|| run.checkout_gate.enter());
        let verifying = run.verify_gate.enter();
        let mut check = self.run_verify(command);
        let had_company = in_checkout
            .iter()
            .chain([&verifying])
            .any(|pass| pass.had_company());
        drop((in_checkout, verifying));

        if check.failure.is_some() && had_company && !run.is_stopped() {
            let message =
                "failed its `verify` beside another task, and will run it again alone".to_owned();
            self.shell.emit(EventKind::Note { message });

            let _in_checkout = self
                .is_in_checkout()
                .then(|| run.checkout_gate.enter_alone());
            self.workspace.prepare_check(&self.shell)?;
            let _verifying = run.verify_gate.enter_alone();
            check = self.run_verify(command);
        }

        self.shell.emit(EventKind::Checked(check.clone()));
        Ok(check.failure)
    }

    fn run_verify(&self, command: &str) -> Check {
        self.shell.emit(EventKind::Step { step: Step::Verify });

        let timeout = completion::timeout(self.run.team(), self.planned());
        self.shell.verify(
            command,
            &self.workspace.root(),
            Some(timeout),
            self.workspace.fence(),
        )
    }

    fn read_verdict(&self, report: &str) -> Result<Ending> {
        let verdict = Verdict::read(report, &self.planned().details.rubric).map_err(Error::new)?;
        let objections = verdict.objections();

        if !verdict.is_complete() {
            let missing = objections.join("; ");
            Ok(Ending::Failed(format!(
                "the verdict is incomplete: {missing}"
            )))
        } else if verdict.passed {
            Ok(Ending::Passed(capped(report)))
        } else {
            Ok(Ending::Rejected(
                objections.iter().map(|text| capped(text)).collect(),
            ))
        }
    }
}

/// How a try ends whose agent did not finish.
fn ending_of(outcome: Outcome) -> Ending {
    let interruption = match outcome {
        Outcome::Failed(reason) => return Ending::Failed(reason),
        Outcome::Done | Outcome::Stopped => return Ending::Stopped,
        Outcome::RateLimited(message) => Interruption::RateLimit(message),
        Outcome::QuotaSpent { message, resets_at } => Interruption::Quota { message, resets_at },
        Outcome::NotLoggedIn(message) => Interruption::Login(message),
        Outcome::BudgetSpent => Interruption::Budget,
        Outcome::SessionLost => Interruption::SessionLost,
    };
    Ending::Interrupted(interruption)
}

fn listed(strays: &[String]) -> String {
    let mut lines = strays[..strays.len().min(MOST_STRAYS)].to_vec();
    if strays.len() > MOST_STRAYS {
        lines.push(format!("and {} more", strays.len() - MOST_STRAYS));
    }
    lines.join("\n")
}

fn capped(text: &str) -> String {
    shorten(text, LONGEST_REPORT).into_owned()
}
