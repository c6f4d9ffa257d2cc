//! What the closing report tells the user to do: commands that only read, and then the one that would change something.

use crate::base::escape::quote;
use crate::base::ids::TaskId;
use crate::base::text::{backticked_list, dollars};
use crate::check::ResolvedPlan;
use crate::prompt;
use crate::run::engine::shares;
use crate::run::model::{Blame, Delivery, Limit, Resume, RunState, Stage, TaskState};
use crate::run::workspace::drift::Drift;
use crate::runtime;

pub struct Advice<'a> {
    plan: &'a ResolvedPlan,
    state: &'a RunState,
    /// Why the run is no success, or what to mind if it is.
    pub remarks: Vec<String>,
    /// Each command, with what it does.
    pub commands: Vec<Vec<String>>,
}

impl<'a> Advice<'a> {
    pub fn new(plan: &'a ResolvedPlan, state: &'a RunState, drift: Option<&Drift>) -> Self {
        let mut advice = Self {
            plan,
            state,
            remarks: Vec::new(),
            commands: Vec::new(),
        };

        if let Some(trouble) = &state.run.trouble {
            advice.remark(&format!("The run has failed: {trouble}."));
        }
        for limit in state.run.limits.values() {
            if let Limit::Halted(text) = limit {
                advice.remark(text);
            }
        }
        advice
            .remarks
            .extend(drift.map(|drift| format!("Note that {}.", drift.describe())));

        if state.run.closing.delivery.is_some() && state.lineup.is_complete() {
            advice.after_passing(drift);
        } else {
            advice.after_failing();
        }

        if state.outline.max_cost.is_some() && state.spent.has_unknown_cost {
            advice.remark("Some call did not report its cost, so `max_cost` could not count it.");
        }
        advice
    }

    fn after_passing(&mut self, drift: Option<&Drift>) {
        let state = self.state;
        let branch = quote(&state.outline.branch);
        let has_open_points = state
            .tasks
            .iter()
            .any(|task| !prompt::open_points(&task.report).is_empty());

        if !state.has_checks() {
            self.remark("Nothing was checked: neither the plan nor any task has a `verify`.");
        }
        let has_unchecked = state
            .outline
            .tasks
            .iter()
            .any(|task| task.writes && task.verify.is_none());
        if state.outline.verify.is_some() && has_unchecked {
            self.remark(
                "An `unchecked` task has no `verify` of its own, so only the plan's has tested it.",
            );
        }
        if has_open_points {
            self.remark("The agents have left something open. `--amend TASK --note TEXT` has one of them change its work.");
        }
        if let Some(Delivery::Obstructed(paths)) = &state.run.closing.delivery {
            self.remark(&format!(
                "It has passed, and none of it is in the checkout, since it would overwrite your changes to {}. \
                 Commit those and merge the branch, or put them aside and run again.",
                backticked_list(paths, "and")
            ));
        } else if state.outline.delivers {
            return self.command("git status".to_owned(), "see the work, then commit it");
        }

        let base = state.base.as_ref().map_or("", |base| base.short());
        self.command(format!("git log --stat {base}..{branch}"), "read the work");
        self.command(runtime::command(self.plan, "report"), "write it up");

        let merge = format!("git merge {branch}");
        match drift {
            Some(drift) if !drift.conflicts.is_empty() => {
                self.run(" --rebase", "move it onto your commits")
            }
            _ if !state.has_checks() => self.command(merge, "once you have checked it yourself"),
            _ if has_open_points => self.command(merge, "once you have read what is open"),
            _ => self.command(merge, "take it"),
        }
    }

    fn after_failing(&mut self) {
        let state = self.state;
        let first = |holds: fn(&TaskState) -> bool| state.tasks_where(holds).next();
        let failed = first(
            |task| matches!(task.stage, Stage::Failed { resume, .. } if resume != Resume::OnceAccepted),
        );
        let held =
            Vec::from_iter(state.tasks_where(|task| task.stage.resume() == Resume::OnceAccepted));
        if let Some(task) = failed {
            self.command(self.about_task("logs", task), "see why it failed");
        }

        if let Some(task) = first(|task| task.question().is_some()) {
            self.remark("A task waits for your answer. Give it, and then start the run.");
            self.command(self.about_task("tell", task) + " ANSWER", "answer it");
        } else if let Some(most) = state.outline.max_cost
            && shares::is_out_of_money(state)
        {
            self.remark(&format!(
                "The `max_cost` of {} is spent. To go on, raise it and run again.",
                dollars(most)
            ));
            self.run("", "go on");
        } else if state.run.is_stopping {
            self.remark("The run was stopped. Run again to go on: what is done is skipped.");
            self.run("", "go on");
        } else if !held.is_empty() {
            self.accept(&held);
        } else if let Some(task) = failed {
            self.after_failed_task(task);
        } else if state.lineup.is_complete() && state.has_only_idle_writers() {
            self.remark("No task has changed anything, so the run has failed.");
            self.run(" --restart", "begin again, once the plan says more");
        } else if let Some(blame) = state.run.closing.blames.values().next() {
            self.after_failed_check(blame);
        } else {
            self.run("", "go on");
        }
    }

    /// An evaluator would only say the same again of work that has no retry to be mended with.
    fn after_failed_task(&mut self, task: TaskId) {
        let outline = &self.state.outline;
        let planned = &outline.tasks[task];
        let has_rejected = planned.is_evaluation && self.state.tasks[task].failure.is_none();

        let graded = &planned.needs.blockers;
        let has_no_retry = graded.iter().all(|&it| outline.tasks[it].retries == 0);
        match graded[..] {
            [first, ..] if has_rejected && has_no_retry => self.amend(first),
            _ => {
                self.remark("Run again to go on: what is done is skipped, and a failed task is told why it failed.");
                self.run("", "go on");
            }
        }
    }

    fn after_failed_check(&mut self, blame: &Blame) {
        match blame {
            Blame::ChangedTests(tasks) => self.accept(tasks),
            Blame::Task { task, .. } | Blame::Ignored { task, .. } | Blame::Tests(task) => {
                self.amend(*task)
            }
            Blame::Flaky => self.run("", "repeat the check"),
            Blame::Commit(commit) => self.command(
                format!("git show {}", commit.short()),
                "see what to mend on the branch",
            ),
            Blame::NeverPassed => {
                self.remark("If the check itself is wrong, mend it in the plan. If not, tell a task what is missing.");
                self.run(
                    " --amend=TASK --note=TEXT",
                    "have that task change its work",
                );
            }
        }
    }

    fn accept(&mut self, tasks: &[TaskId]) {
        self.remark("The work is kept, and passes only with a change to what judges it. If that is wrong, `--amend` has it undone.");
        let flags: String = tasks
            .iter()
            .map(|&task| format!(" --accept={}", self.id(task)))
            .collect();
        self.run(&flags, "take that change");
    }

    fn amend(&mut self, task: TaskId) {
        self.run(
            &format!(" --amend={} --note=TEXT", self.id(task)),
            "have it mend that",
        );
    }

    fn id(&self, task: TaskId) -> String {
        quote(&self.state.outline.tasks[task].id)
    }

    fn about_task(&self, subcommand: &str, task: TaskId) -> String {
        let separator = if self.state.outline.tasks[task].id.starts_with('-') {
            " -- "
        } else {
            " "
        };
        runtime::command(self.plan, subcommand) + separator + &self.id(task)
    }

    fn run(&mut self, flags: &str, purpose: &str) {
        self.command(
            runtime::command(self.plan, "run") + &self.plan.project.run_flags() + flags,
            purpose,
        );
    }

    fn command(&mut self, command: String, purpose: &str) {
        self.commands.push(vec![command, format!("# {purpose}")]);
    }

    fn remark(&mut self, text: &str) {
        self.remarks.push(text.to_owned());
    }
}
