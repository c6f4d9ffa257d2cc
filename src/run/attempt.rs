//! One try at one task, on a thread of its own: set up, ask the client, verify, audit.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::RunContext;
use super::workspace::commit;
use super::workspace::worktree::Worktree;
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::{backticked, backticked_list, one_line, shorten};
use crate::enforce::audit::Audit;
use crate::enforce::guard::completion;
use crate::enforce::verdict::Verdict;
use crate::os::supervisor::Job;
use crate::os::{files, process};
use crate::plan::enums::Kind;
use crate::runtime::claude::command;
use crate::runtime::claude::output::Reply;

/// In characters. The log has the rest.
const LONGEST_REPORT: usize = 8000;
const LONGEST_OUTPUT: u64 = 64 << 20;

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
            .map(|reply| (reply.cost(), reply.denials()))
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
        let [prompt, output, errors] =
            ["prompt.md", "output.json", "errors.txt"].map(|name| self.logs.join(name));
        files::save(&prompt, &self.prompt)?;
        let mut client = Command::new(&site.claude);
        client
            .args(command::arguments(&site.launch.task_spec(self.task)?))
            .args(site.request.passed_on)
            .current_dir(root);
        client
            .env("TEAMPLAN_TEAMMATE", &owner.name.value)
            .env("TEAMPLAN_TASK", task.id.replace('\0', ""));
        let timeout = task.details.timeout.or(team.settings.timeout);
        let run = || {
            let status = site.children.run(&Job {
                command: &client,
                input: Some(&prompt),
                output: &output,
                errors: Some(&errors),
                timeout,
                fence: None,
            })?;
            Ok((
                status,
                process::tail(&File::open(&output)?, LONGEST_OUTPUT)?,
                File::open(&errors)?,
            ))
        };
        let (status, printed, errors) =
            run().map_err(|cause: std::io::Error| Error::file("run", &site.claude, cause))?;
        *reply = Reply::find(&printed);
        let problem = match (reply.as_ref(), process::fault(status, timeout)) {
            (Some(reply), _) if let Some(error) = reply.error() => {
                format!("reported an error: {error}")
            }
            (_, Some(fault)) => format!(
                "{fault}\n{}",
                process::tail(&errors, process::TAIL_BYTES).unwrap_or_default()
            ),
            (Some(reply), None) => return Ok(reply.message().to_owned()),
            (None, None) if printed.trim().is_empty() => "printed no result".to_owned(),
            (None, None) => format!(
                "printed {}, which is no result",
                backticked(one_line(&printed))
            ),
        };
        Err(Error::new(format!("Claude Code {}", problem.trim_end())))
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
