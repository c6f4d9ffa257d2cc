//! One try at one task, on a thread of its own: set up, ask the client, verify, audit.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::RunContext;
use super::workspace::commit;
use super::workspace::worktree::Worktree;
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::{backticked, backticked_list, shorten};
use crate::enforce::audit::Audit;
use crate::enforce::guard::completion;
use crate::enforce::verdict::Verdict;
use crate::plan::enums::Kind;
use crate::runtime::{self, Agent, Call, Outcome, Reply, Watch, Work};

/// In characters. The log has the rest.
const LONGEST_REPORT: usize = 8000;

pub struct Attempt<'a> {
    pub site: &'a RunContext<'a>,
    pub task: TaskId,
    pub prompt: String,
    pub worktree: Option<Worktree<'a>>,
    /// A folder for this try alone.
    pub logs: PathBuf,
}

pub struct AttemptReport {
    pub task: TaskId,
    pub time: Duration,
    pub cost: f64,
    pub denials: Vec<String>,
    pub logs: PathBuf,
    pub ending: AttemptResult,
}

pub enum AttemptResult {
    /// With the task's report.
    Passed(String),
    /// An evaluator did its task, and holds this against the work.
    Rejected(Vec<String>),
    Failed(String),
    /// The run was stopped.
    Stopped,
}

impl Attempt<'_> {
    pub fn run(self) -> AttemptReport {
        let (started, mut reply) = (Instant::now(), None);
        // The run waits for an outcome, so even a panic has to give one.
        let ending = match panic::catch_unwind(AssertUnwindSafe(|| self.work(&mut reply))) {
            Ok(Ok(ending)) => ending,
            _ if self.site.children.signal().is_some() => AttemptResult::Stopped,
            Ok(Err(error)) => {
                AttemptResult::Failed(shorten(&error.to_string(), LONGEST_REPORT).into_owned())
            }
            Err(_) => AttemptResult::Failed("teamplan failed unexpectedly".to_owned()),
        };
        let (cost, denials) = reply
            .map(|reply| (reply.usage.dollars.unwrap_or_default(), reply.denials))
            .unwrap_or_default();
        AttemptReport {
            task: self.task,
            time: started.elapsed(),
            cost,
            denials,
            logs: self.logs,
            ending,
        }
    }

    /// `reply` is set as soon as there is one, since a try that fails has cost money too.
    fn work(&self, reply: &mut Option<Reply>) -> Result<AttemptResult> {
        let (site, plan) = (self.site, self.site.plan());
        let (team, task) = (&plan.team, &plan.team.tasks[self.task]);
        let root = plan.project.repo.root_in(
            self.worktree
                .as_ref()
                .map_or(&site.checkout, |own| &own.folder),
        );
        if let Some(worktree) = self
            .worktree
            .as_ref()
            .filter(|worktree| !worktree.is_set_up())
        {
            if let Some(setup) = &team.settings.setup {
                site.run_command("setup", setup, &root, team.settings.timeout, &self.logs)?;
            }
            worktree.mark_set_up()?;
        }
        let report = self.ask(&root, reply)?;
        if let Some(verify) = &task.details.verify {
            site.run_command(
                "verify",
                verify,
                &root,
                Some(completion::timeout(team, task)),
                &self.logs,
            )?;
        }
        if let Some(worktree) = &self.worktree {
            self.audit_and_commit(worktree)?;
        }
        if *task.kind == Kind::Evaluate {
            let verdict = Verdict::read(&report, &task.details.rubric).map_err(Error::new)?;
            if !verdict.is_complete() {
                return Err(Error::new(format!(
                    "the verdict is incomplete: {}",
                    verdict.objections().join("; ")
                )));
            }
            if !verdict.passed {
                let capped = |objection: &String| shorten(objection, LONGEST_REPORT).into_owned();
                return Ok(AttemptResult::Rejected(
                    verdict.objections().iter().map(capped).collect(),
                ));
            }
        }
        Ok(AttemptResult::Passed(
            shorten(&report, LONGEST_REPORT).into_owned(),
        ))
    }

    /// The client's last message.
    fn ask(&self, root: &Path, reply: &mut Option<Reply>) -> Result<String> {
        let (site, team) = (self.site, &self.site.plan().team);
        let (task, owner) = (
            &team.tasks[self.task],
            &team.teammates[site.launch.checked.plan.team.owner_of(self.task)],
        );
        let env = [
            ("TEAMPLAN_TEAMMATE".to_owned(), (&owner.name.value).into()),
            ("TEAMPLAN_TASK".to_owned(), task.id.replace('\0', "").into()),
        ];
        let call = Call {
            work: Work::Task(site.launch.task_spec(self.task)?),
            prompt: &self.prompt,
            folder: root,
            temp_folder: &self.logs,
            is_fenced: false,
            budget: None,
            resume: None,
            env: &env,
            passed_on: site.request.passed_on,
        };
        let watch = Watch {
            supervisor: &site.children,
            fence: None,
            timeout: task.details.timeout.or(team.settings.timeout),
            logs: &self.logs,
        };
        let runtime = runtime::of(site.plan(), team.owner_of(self.task));
        let agent = Agent::at(runtime, site.claude.clone());
        let reply = reply.insert(agent.run(&call, &watch, &mut |_| {})?);
        match &reply.outcome {
            Outcome::Done => Ok(reply.text.clone()),
            Outcome::Failed(message)
            | Outcome::RateLimited(message)
            | Outcome::NotLoggedIn(message)
            | Outcome::QuotaSpent { message, .. } => Err(Error::new(message)),
            Outcome::BudgetSpent => Err(Error::new("the agent spent its budget")),
            Outcome::SessionLost | Outcome::Stopped => Err(Error::new("the agent was stopped")),
        }
    }

    fn audit_and_commit(&self, worktree: &Worktree<'_>) -> Result<()> {
        let (checked, changes) = (&self.site.launch.checked, worktree.changes()?);
        let audit = Audit::new(
            &checked.plan,
            &worktree.folder,
            &changes,
            Some(checked.plan.team.owner_of(self.task).into()),
        );
        if !audit.stray.is_empty() {
            let lines: Vec<String> = audit.stray.iter().map(ToString::to_string).collect();
            let hint = "if a tool or `verify` makes such a file, it belongs in `generated` or `.gitignore`";
            return Err(Error::new(format!(
                "the audit found changes outside its paths\n{}\n{hint}",
                lines.join("\n")
            )));
        }
        // A merge would carry only the id of such a commit, and the commit would go with the worktree.
        if let Some(path) = changes
            .iter()
            .find(|path| commit::has_private_commits(&worktree.folder.join(path)))
        {
            let problem = format!(
                "{} is a git repository with commits that exist only in this worktree",
                backticked(path)
            );
            return Err(Error::new(format!(
                "{problem}; push them, or remove its `.git` to merge its files"
            )));
        }
        commit::commit(
            &self.site.children,
            checked,
            self.task,
            &worktree.folder,
            &changes,
        )?;
        let left = worktree.uncommitted()?;
        let problem = format!(
            "{} cannot be committed: it has a name that is not UTF-8, or is in a submodule",
            backticked_list(&left, "and")
        );
        if left.is_empty() {
            Ok(())
        } else {
            Err(Error::new(problem))
        }
    }
}
