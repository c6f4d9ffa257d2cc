//! Tries the plan's commands and the project's hooks in a new worktree, before any agent is paid.

mod missing;
mod modules;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::shell::{Failure, Shell};
use super::{BranchJob, Context, hooks, prepare};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::base::text::backticked;
use crate::run::model::{Answer, Trial, Work};
use crate::run::workspace::worktree::Worktree;

/// How long the agents wait for checks. One that has run this long has found its programs.
const PATIENCE: Duration = Duration::from_secs(30);
const WITHOUT_HOOKS: &str = "`--no-hooks` leaves the hooks out";

/// The worktree of the trial, once `setup` has run in it.
struct Bench<'a> {
    context: &'a Context<'a>,
    shell: Shell<'a>,
    worktree: Worktree<'a>,
    work: Work,
    /// Whether some task is to write what `setup` installs, so that nothing can be said to be missing yet.
    is_project_unwritten: bool,
    deadline: Instant,
}

pub(super) fn run(job: &BranchJob<'_>) -> Result<Answer> {
    let (context, assignment) = (job.context, job.assignment);
    let team = context.team();
    let mut trial = Trial {
        commands: assignment.commands.clone(),
        ..Trial::default()
    };

    let mut checks = BTreeMap::new();
    for (id, task) in team.tasks.iter_enumerated().rev() {
        checks.extend(task.details.verify.as_deref().map(|command| (command, id)));
    }
    let settings = &team.settings;
    if settings.setup.is_none()
        && settings.verify.is_none()
        && checks.is_empty()
        && context.hooks.names().is_empty()
    {
        return Ok(Answer::Tried {
            trial,
            passes: None,
        });
    }

    context.repository.note(
        "trying the plan's commands in a new worktree, before any agent is called".to_owned(),
    );
    let started = Instant::now();
    let work = Work::none_on(assignment.tip.clone());
    let mut worktree = Worktree::open(&context.repository, job.slot)?;
    worktree.scrub()?;
    let shell = Shell::of_run(job, &worktree, "trial")?;
    let mut setup_failure = prepare::show_and_set_up(&shell, &mut worktree, &work)?;
    if setup_failure.as_ref().is_some_and(|it| it.status.is_some()) {
        // A download may fail once. A `setup` that ran out of time gets no second try.
        setup_failure = prepare::show_and_set_up(&shell, &mut worktree, &work)?;
    }
    trial.setup_time = started.elapsed();

    let mut bench = Bench {
        is_project_unwritten: missing::is_project_unwritten(context, &work.head.tree)?,
        deadline: Instant::now() + PATIENCE,
        context,
        shell,
        worktree,
        work,
    };
    match setup_failure {
        Some(failure) => bench.after_failed_setup(&failure, trial),
        None => bench.try_checks(&checks, trial),
    }
}

impl Bench<'_> {
    fn after_failed_setup(&self, failure: &Failure, mut trial: Trial) -> Result<Answer> {
        let setup = self.context.team().settings.setup.as_deref();
        if !self.is_project_unwritten && !missing::awaits_script(self, setup.unwrap_or_default()) {
            let program = missing::reported_in(failure);
            return missing::advice(self, &failure.text, program.as_deref()).map(Answer::Refused);
        }

        let message = "`setup` fails at the base, and is tried again once the tasks have written what it needs";
        self.context.repository.note(message.to_owned());
        trial.is_setup_awaited = true;
        Ok(Answer::Tried {
            trial,
            passes: None,
        })
    }

    /// `checks` has each task's `verify` once, with the first task that has it.
    fn try_checks(&mut self, checks: &BTreeMap<&str, TaskId>, mut trial: Trial) -> Result<Answer> {
        let of_plan = self.context.team().settings.verify.as_deref();
        if let Some(refusal) = self.try_hooks(&mut trial)? {
            return Ok(Answer::Refused(refusal));
        }

        let mut passes = None;
        if let Some(command) = of_plan {
            let failure = self.verify(command)?;
            if let Some(refusal) = missing::refusal(self, command, failure.as_ref())? {
                return Ok(Answer::Refused(refusal));
            }
            passes = failure.map_or(Some(true), |failure| failure.status.map(|_| false));
        }

        // A task's own check is run only to settle a doubt, since it may need that task's work.
        for command in missing::with_unknown_programs(self, checks.keys().copied())? {
            self.shell.name_task(checks[command]);
            let failure = self.verify(command)?;
            if let Some(refusal) = missing::refusal(self, command, failure.as_ref())? {
                return Ok(Answer::Refused(refusal));
            }
        }

        if let Some(command) = of_plan.filter(|_| passes == Some(false)) {
            self.context.repository.note(format!(
                "{} fails before any work, so the team has to make it pass; `{}` has the output",
                backticked(command),
                self.context.repository.shown(&self.shell.logs)
            ));
        }
        Ok(Answer::Tried { trial, passes })
    }

    fn verify(&self, command: &str) -> Result<Option<Failure>> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        self.shell
            .verify(command, &self.worktree, left.max(Duration::from_secs(1)))
    }

    /// Returns why the run cannot go on with the hooks.
    fn try_hooks(&mut self, trial: &mut Trial) -> Result<Option<String>> {
        self.shell.timeout = self.shell.timeout.min(PATIENCE);

        if let Some(failure) = hooks::pre_commit(&self.shell, &self.worktree, &self.work)? {
            trial.is_hook_red = true;
            if wants_terminal(&failure) || missing::reported_in(&failure).is_some() {
                return self.refusal_for_hook(&failure);
            }
        }

        let team = self.context.team();
        for task in team.task_ids().filter(|&task| team.tasks[task].may_write()) {
            if !self.context.hooks.has_message_hook() || Instant::now() > self.deadline {
                break;
            }
            if let Err(failure) = hooks::message(&self.shell, &self.worktree, &self.work, task, "")?
            {
                return self.refusal_for_hook(&failure);
            }
        }
        Ok(None)
    }

    fn refusal_for_hook(&self, failure: &Failure) -> Result<Option<String>> {
        let text = &failure.text;
        let reason = match missing::reported_in(failure) {
            _ if failure.status.is_none() => return Ok(None),
            Some(_) if self.is_project_unwritten => return Ok(None),
            Some(program) => missing::advice(self, text, Some(&program))?,
            None if wants_terminal(failure) => {
                format!("{text}\nit wants a terminal, which a run does not have")
            }
            None => format!(
                "{text}\nit refuses a task's `subject`, with the prefix of the project's commits too; reword that"
            ),
        };
        Ok(Some(format!("{reason}\n{WITHOUT_HOOKS}")))
    }
}

fn wants_terminal(failure: &Failure) -> bool {
    let text = failure.text.to_lowercase();
    ["/dev/tty", "not a tty", "not a terminal"]
        .iter()
        .any(|sign| text.contains(sign))
}
