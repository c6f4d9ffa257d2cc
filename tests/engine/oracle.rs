//! The rules that every run has to keep, stated plainly and slowly, without the engine's lineup or its shares.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use super::world::{self, World};
use crate::base::ids::TaskId;
use crate::os::git::TreeId;
use crate::run::model::{
    Answer, Blame, CheckId, CheckOutcome, Ending, Entry, Evidence, Fact, Job, Limit, Order, Probe,
    RunState, Stage, Timestamp,
};

/// Sums of dollars are not exact.
const SLACK: f64 = 1e-6;

#[derive(Clone, Default)]
pub struct Oracle {
    /// The kinds of thing that have happened.
    pub seen: BTreeSet<String>,
    /// The tasks whose own work has failed since their agent last finished, or was last called.
    at_fault: BTreeSet<TaskId>,
    /// The tasks whose agent has finished, and against whose work nothing has been found since.
    paid_for: BTreeSet<TaskId>,
    retries: BTreeMap<TaskId, usize>,
    /// Each tree on which a task's `verify` has passed in this run.
    passed: Vec<(TaskId, TreeId)>,
    /// The evaluations that have passed the present work of all that they grade.
    verdicts: BTreeSet<TaskId>,
    /// The tasks whose work the user has accepted, and whose agent has not been called since.
    accepted: BTreeSet<TaskId>,
    /// The tasks that have been told something since their agent was last called.
    unheard: BTreeSet<TaskId>,
    /// The tasks that have been called since they last landed, and not for a change that the user asked for.
    reworked: BTreeSet<TaskId>,
    has_had_trial: bool,
}

impl Oracle {
    /// `state` is as it was before the fact.
    pub fn check_fact(&mut self, state: &RunState, world: &World, entry: &Entry) {
        match &entry.fact {
            Fact::RunStarted { .. } => {
                self.retries.clear();
                self.passed.clear();
            }
            Fact::WorkDiscarded { tasks, .. } => {
                self.see("WorkDiscarded");
                for discard in tasks {
                    self.void(discard.task);
                    self.unheard.remove(&discard.task);
                }
            }
            Fact::TaskStarted { task, slot, share } => {
                assert_eq!(reason_to_wait(state, *task, entry.time), None);
                let mut others = state
                    .tasks
                    .iter_enumerated()
                    .filter(|(other, _)| other != task);
                assert!(
                    others.all(|(_, other)| other.slot != Some(*slot)),
                    "two tasks have one worktree"
                );
                let calls = !state.tasks[*task].skips_call;
                assert_eq!(share.is_some(), calls && state.outline.max_cost.is_some());
                assert!(
                    share.is_none_or(|share| share > 0.0 && share <= free_money(state) + SLACK)
                );
            }
            Fact::Ordered(_, order) => self.check_order(state, world, order),
            Fact::Answered(job, answer) => {
                self.note_answer(state, world, &state.run.jobs[job], answer)
            }
            Fact::Retried(tasks) => {
                self.see("Retried");
                for (task, _) in tasks {
                    assert!(
                        self.at_fault.contains(task),
                        "a retry is spent on no fault of the work's"
                    );
                    self.spend_retry(state, *task);
                }
            }
            Fact::Accepted(task) => {
                self.see("Accepted");
                self.accepted.insert(*task);
                self.unheard.remove(task);
            }
            Fact::Told(task, _) => {
                self.see(match state.tasks[*task].stage {
                    Stage::Done => "an amendment",
                    Stage::Asking(_) => "an answer",
                    Stage::Calling { .. } => "a note to a running agent",
                    _ => "a note",
                });
                self.unheard.insert(*task);
            }
            Fact::TaskAsked(task, _) => {
                self.see("a question");
                assert!(
                    !self.unheard.contains(task),
                    "a task asks before it has heard its note"
                );
            }
            Fact::Rebased { tasks, .. } if tasks.iter().any(|task| task.unlanded.is_some()) => {
                self.see("a rebase with a conflict")
            }
            Fact::CodeBlamed {
                test,
                tasks,
                is_final,
                ..
            } => {
                self.see("CodeBlamed");
                assert!(
                    self.at_fault.contains(test) && world::writes_tests(*test) && !tasks.is_empty()
                );
                for &task in tasks {
                    assert!(!world::writes_tests(task) && state.tasks[task].is_done());
                    if *is_final {
                        self.void(task);
                    } else {
                        self.spend_retry(state, task);
                    }
                }
            }
            Fact::SentBack { tasks, .. } => {
                self.see("SentBack");
                for &task in tasks.iter().filter(|&&task| state.tasks[task].is_done()) {
                    self.spend_retry(state, task);
                }
            }
            Fact::Reopened { task, .. } => {
                self.see("Reopened");
                self.void(*task);
            }
            Fact::TaskFailed {
                task,
                is_own_fault,
                needs_accept,
                ..
            } => {
                self.see(if *needs_accept {
                    "a stop for the user to accept"
                } else {
                    "TaskFailed"
                });
                if *is_own_fault {
                    assert!(
                        self.at_fault.contains(task),
                        "a task fails for no fault of the work's"
                    );
                    let spent = *self.retries.get(task).unwrap_or(&0);
                    assert!(
                        spent == state.outline.tasks[*task].retries || self.accepted.contains(task)
                    );
                    self.void(*task);
                }
            }
            Fact::Interrupted {
                limit: Some(Limit::Halted(_)),
                ..
            } => self.see("a halt"),
            Fact::Blamed(check, blame) => self.check_blame(state, world, *check, blame),
            Fact::RunEnded { is_success } => self.check_end(state, world, entry.time, *is_success),
            Fact::Interrupted { .. } => self.see("Interrupted"),
            Fact::Cancelled(_) => self.see("Cancelled"),
            Fact::Overtook(_) => self.see("Overtook"),
            Fact::TaskStopped(_) => self.see("TaskStopped"),
            Fact::Throttled(_) => self.see("Throttled"),
            _ => {}
        }
    }

    /// No ready task waits without a reason, and the run wakes when the first such reason ends.
    pub fn check_waiting(&self, state: &RunState, now: Timestamp, alarm: Option<Timestamp>) {
        assert!(
            alarm.is_none_or(|alarm| alarm > now),
            "the alarm is not in the future"
        );

        for task in state.tasks_where(|task| task.stage == Stage::Waiting) {
            assert!(
                reason_to_wait(state, task, now).is_some(),
                "{task:?} waits for nothing"
            );
            if let Some(Limit::Paused(pause)) = state.limit(task)
                && reason_to_wait(state, task, pause.until).is_none()
            {
                assert!(
                    alarm.is_some_and(|alarm| alarm <= pause.until),
                    "the run sleeps past a pause"
                );
            }
        }

        for task in active(state) {
            let is_queued = matches!(state.tasks[task].stage, Stage::Queued(_));
            let mut jobs = state.run.jobs.values().map(|job| &job.order);
            let is_served = jobs.any(|order| {
                order.task() == Some(task) || is_queued && !matches!(order, Order::Call { .. })
            });
            assert!(
                is_served,
                "{task:?} is active, and nothing is being done for it"
            );
        }
    }

    fn check_order(&mut self, state: &RunState, world: &World, order: &Order) {
        let running: Vec<&Order> = state.run.jobs.values().map(|job| &job.order).collect();
        assert!(
            order.task().is_none() || running.iter().all(|other| other.task() != order.task()),
            "a task has two jobs"
        );
        if let Some(slot) = order.slot() {
            let is_in_use = running.iter().any(|other| other.slot() == Some(slot))
                || state.tasks.iter().any(|task| task.slot == Some(slot));
            assert!(!is_in_use, "two jobs have one worktree");
        }

        for other in running
            .iter()
            .filter(|other| other.runs_verify() && order.runs_verify())
        {
            assert!(
                !order.is_alone() && !other.is_alone(),
                "a check that is to run alone has company"
            );
            self.see("checks side by side");
        }
        match order {
            Order::Call { task } => {
                assert!(!state.run.is_stopping);
                assert!(self.has_had_trial, "an agent is paid before the trial");
                self.accepted.remove(task);
                if !state.tasks[*task].is_amending() {
                    self.reworked.insert(*task);
                }
                assert!(
                    self.unheard.remove(task) | !self.paid_for.remove(task),
                    "finished work is paid for again"
                );
                self.at_fault.remove(task);
            }
            Order::Verify { is_alone: true, .. } => self.see("a check alone"),
            Order::Land { task } => {
                let work = &state.tasks[*task].candidate().unwrap().work;
                let tree = &work.head.tree;
                assert!(
                    !world.bends(work) || self.accepted.contains(task),
                    "a bent test lands unasked"
                );
                assert!(
                    self.passed.contains(&(*task, tree.clone())),
                    "a tree lands that was not verified"
                );
            }
            _ => {}
        }
    }

    fn note_answer(&mut self, state: &RunState, world: &World, job: &Job, answer: &Answer) {
        self.has_had_trial |= matches!(answer, Answer::Tried { .. });
        let Some(task) = job.order.task() else {
            return;
        };

        match answer {
            Answer::Called {
                ending: Ending::Finished,
                ..
            } => drop(self.paid_for.insert(task)),
            Answer::Called {
                ending: Ending::Failed(_),
                ..
            } => drop(self.at_fault.insert(task)),
            Answer::Judged {
                objection: Some(_), ..
            } if matches!(state.tasks[task].stage, Stage::Judging(_)) => {
                self.at_fault.insert(task);
                self.void(task);
            }
            Answer::Merged {
                work,
                conflict: Some(_),
                ..
            } if work.base == state.tip => {
                self.at_fault.insert(task);
                self.void(task);
            }
            Answer::Examined(found) => {
                let head = &state.tasks[task].candidate().unwrap().work.head;
                if found.outcome == CheckOutcome::Passed {
                    self.passed.push((task, head.tree.clone()));
                } else if world.is_broken(CheckId::Task(task), &head.commit) {
                    self.at_fault.insert(task);
                }
            }
            Answer::Landed { .. } => {
                let grades_it =
                    |other: &TaskId| state.outline.tasks[*other].needs.blockers.contains(&task);
                if self.reworked.remove(&task) && !state.outline.tasks[task].is_evaluation {
                    self.verdicts.retain(|evaluation| !grades_it(evaluation));
                }
                self.verdicts.insert(task);
            }
            _ => {}
        }
    }

    fn check_blame(&mut self, state: &RunState, world: &World, check: CheckId, blame: &Blame) {
        self.see("Blamed");
        let (task, commit) = match blame {
            Blame::Task { task, commit } => (task, commit),
            Blame::Tests(test) => return self.at_fault.extend([*test]),
            Blame::Commit(_) => panic!("the user is blamed"),
            Blame::Ignored { .. } => panic!("ignored files are blamed, and there are none"),
            _ => return,
        };

        // The commit breaks the check for good, and not only until its author's later mend.
        assert!(state.tasks[*task].commits.contains(commit));
        let later_commits = world
            .branch
            .iter()
            .map(|it| &it.commit)
            .skip_while(|it| *it != commit);
        let mends = later_commits
            .filter(|it| state.tasks[*task].mends.contains(it))
            .cloned()
            .collect();
        assert!(
            world.fails(&Probe {
                mends,
                ..Probe::plain(check, commit)
            }),
            "a commit is blamed that passes"
        );
        self.at_fault.insert(*task);
    }

    fn check_end(&mut self, state: &RunState, world: &World, now: Timestamp, is_success: bool) {
        assert!(state.run.jobs.is_empty() && active(state).is_empty());
        assert!((state.spent.cost.unwrap_or_default() - world.billed).abs() < SLACK);
        self.check_waiting(state, now, None);
        if free_money(state) < 0.01 {
            self.see("a run out of money");
        }
        if !is_success {
            return;
        }

        let tip = world.tip();
        assert_eq!(state.tip, tip);
        assert!(self.unheard.is_empty(), "a note has reached no agent");
        assert!(
            world::checks(state)
                .iter()
                .all(|&check| !world.is_broken(check, &tip.commit))
        );
        for (id, task) in state.outline.tasks.iter_enumerated() {
            assert!(state.tasks[id].is_done());
            if state.evidence(id) == Some(Evidence::Proved) {
                assert!(world::is_provable(id), "a collision passes for proof");
                self.see("a proof");
            }
            assert!(
                task.is_evaluation || world.files(&tip.commit).contains_key(&id.into()),
                "work is missing"
            );
            assert!(
                !task.is_evaluation || self.verdicts.contains(&id),
                "a verdict is on older work"
            );
        }
    }

    fn spend_retry(&mut self, state: &RunState, task: TaskId) {
        let spent = self.retries.entry(task).or_default();
        *spent += 1;
        assert!(
            *spent <= state.outline.tasks[task].retries,
            "a task has more retries than the plan gives"
        );
        self.void(task);
    }

    /// The task's agent may be called again.
    fn void(&mut self, task: TaskId) {
        self.paid_for.remove(&task);
    }

    fn see(&mut self, name: &str) {
        if !self.seen.contains(name) {
            self.seen.insert(name.to_owned());
        }
    }

    /// False only the first time that it is asked on a thread.
    pub fn has_been_shown(&self) -> bool {
        thread_local!(static IS_SHOWN: Cell<bool> = const { Cell::new(false) });
        IS_SHOWN.replace(true)
    }
}

fn active(state: &RunState) -> Vec<TaskId> {
    let is_at_rest = |stage: &Stage| {
        matches!(
            stage,
            Stage::Waiting
                | Stage::Done
                | Stage::Asking(_)
                | Stage::Failed { .. }
                | Stage::Stopped(_)
        )
    };
    state.tasks_where(|task| !is_at_rest(&task.stage)).collect()
}

fn waits_on(state: &RunState, task: TaskId, other: TaskId) -> bool {
    let mut blockers = state.outline.tasks[task].needs.blockers.iter();
    blockers.any(|&blocker| blocker == other || waits_on(state, blocker, other))
}

fn free_money(state: &RunState) -> f64 {
    let shares: f64 = state
        .tasks
        .iter()
        .filter_map(|task| task.in_run.share)
        .sum();
    state.outline.max_cost.unwrap_or(f64::MAX) - state.spent.cost.unwrap_or_default() - shares
}

/// Why a waiting task may not start.
fn reason_to_wait(state: &RunState, task: TaskId, now: Timestamp) -> Option<&'static str> {
    let needs = |task: TaskId| &state.outline.tasks[task].needs;
    let active = active(state);
    let is_rival = |&other: &TaskId| {
        needs(other).owner == needs(task).owner
            || needs(other)
                .resources
                .iter()
                .any(|it| needs(task).resources.contains(it))
    };
    let is_limited = match state.limit(task) {
        Some(Limit::Paused(pause)) => {
            now < pause.until || pause.probe.is_some_and(|probe| active.contains(&probe))
        }
        other => other.is_some(),
    };
    let calls = !state.tasks[task].skips_call;
    let least = state.tasks[task].in_run.too_little.unwrap_or_default() + 0.001;

    // No share is set aside for a task that is done, so one that is sent back may wait for another's.
    let was_done = state.tasks[task].done_at.is_some();

    let reasons = [
        (
            "the run ends",
            state.run.is_stopping || state.run.trouble.is_some() || state.run.refusal.is_some(),
        ),
        (
            "the trial",
            state
                .run
                .jobs
                .values()
                .any(|job| matches!(job.order, Order::Trial { .. })),
        ),
        (
            "a blocker",
            state
                .tasks_where(|it| !it.is_done())
                .any(|other| waits_on(state, task, other)),
        ),
        (
            "its work is in use",
            active.iter().any(|&other| waits_on(state, other, task)),
        ),
        ("its owner or a resource", active.iter().any(is_rival)),
        (
            "`--jobs`",
            state.outline.jobs.is_some_and(|jobs| active.len() >= jobs),
        ),
        (
            "the close",
            state.run.jobs.values().any(|job| {
                matches!(
                    job.order,
                    Order::Survey | Order::Check { .. } | Order::Deliver
                )
            }),
        ),
        ("a limit", calls && is_limited),
        (
            "`max_cost`",
            calls && free_money(state) < least && (was_done || !is_rich(state)),
        ),
    ];
    reasons
        .into_iter()
        .find(|(_, holds)| *holds)
        .map(|(reason, _)| reason)
}

/// Whether so much of `max_cost` is unspent that shares are no reason for any task to wait.
fn is_rich(state: &RunState) -> bool {
    state
        .outline
        .max_cost
        .is_some_and(|most| most - state.spent.cost.unwrap_or_default() > 500.0)
}
