//! Stands in for git, the agents and the checks. It answers each order as a job would, and touches nothing real.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;

use crate::base::ids::TaskId;
use crate::os::git::tree::{Change, Changes};
use crate::os::git::{CommitId, Revision, TreeId};
use crate::run::model::{
    Answer, CheckId, CheckOutcome, Conflict, Delivery, Ending, Examination, Fact, Findings,
    Interruption, Job, Moved, Order, Probe, Rewrite, RunState, Spending, Survey, Timestamp, Trial,
    Work,
};

/// One version of a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text {
    pub serial: u32,
    /// The check that fails while this is in the tree.
    pub breaks: Option<CheckId>,
    /// Whether it comes with a change to an old test that the user has to accept.
    pub bends: bool,
}

/// A task's file has the task's number.
pub type Files = BTreeMap<usize, Text>;
/// Any task may write this file, so two can conflict.
const COMMON_FILE: usize = 100;
const USERS_FILE: usize = 101;

#[derive(Clone)]
pub struct World {
    pub rng: Rng,
    /// Whether nothing goes wrong any more, so that a run has to succeed.
    pub is_kind: bool,
    /// By the commit's id, which is its place here.
    commits: Vec<Rc<Files>>,
    /// From the base to the tip.
    pub branch: Vec<Revision>,
    /// What each task's agent has written that has not been judged.
    unjudged: BTreeMap<TaskId, Files>,
    pub billed: f64,
    serial: u32,
}

impl World {
    pub fn new(rng: Rng) -> Self {
        let mut world = Self {
            rng,
            is_kind: false,
            commits: Vec::new(),
            branch: Vec::new(),
            unjudged: BTreeMap::new(),
            billed: 0.0,
            serial: 0,
        };
        let base = world.commit(Files::new());
        world.branch.push(base);
        world
    }

    pub fn tip(&self) -> Revision {
        self.branch.last().unwrap().clone()
    }

    pub fn files(&self, commit: &CommitId) -> &Files {
        &self.commits[commit.parse::<usize>().unwrap()]
    }

    pub fn is_broken(&self, check: CheckId, commit: &CommitId) -> bool {
        self.files(commit)
            .values()
            .any(|text| text.breaks == Some(check))
    }

    /// True once in so many times, while things may go wrong.
    pub fn mishap(&mut self, one_in: u8) -> bool {
        !self.is_kind && self.rng.u8(..one_in) == 0
    }

    fn commit(&mut self, files: Files) -> Revision {
        let serials: Vec<u32> = files.values().map(|text| text.serial).collect();
        self.commits.push(files.into());
        Revision {
            commit: CommitId((self.commits.len() - 1).to_string()),
            tree: TreeId(format!("{serials:?}")),
        }
    }

    fn text(&mut self, breaks: Option<CheckId>) -> Text {
        self.serial += 1;
        Text {
            serial: self.serial,
            breaks,
            bends: false,
        }
    }

    fn changes(&self, base: &Revision, head: &Revision) -> Files {
        let mut files = self.files(&head.commit).clone();
        files.retain(|path, text| self.files(&base.commit).get(path) != Some(text));
        files
    }

    fn work(&mut self, base: &Revision, changes: Files) -> Work {
        if changes.is_empty() {
            return Work::none_on(base.clone());
        }
        let mut files = self.files(&base.commit).clone();
        files.extend(changes);
        Work {
            base: base.clone(),
            head: self.commit(files),
        }
    }

    pub fn user_commits(&mut self) {
        let change = Files::from([(USERS_FILE, self.text(None))]);
        let work = self.work(&self.tip(), change);
        self.branch.push(work.head);
    }

    /// The branch without the commits of some tasks, as `--redo` builds it.
    pub fn rewrite(&mut self, state: &RunState, tasks: &BTreeSet<TaskId>) -> Rewrite {
        let old = self.branch.clone();
        let dropped: Vec<&CommitId> = tasks
            .iter()
            .flat_map(|&task| &state.tasks[task].commits)
            .collect();
        self.unjudged.retain(|task, _| !tasks.contains(task));
        self.branch.truncate(1);

        let mut copies = BTreeMap::new();
        for pair in old
            .windows(2)
            .filter(|pair| !dropped.contains(&&pair[1].commit))
        {
            let copy = self
                .work(&self.tip(), self.changes(&pair[0], &pair[1]))
                .head;
            copies.insert(pair[1].commit.clone(), copy.commit.clone());
            self.branch.push(copy);
        }
        Rewrite {
            from: old.last().unwrap().commit.clone(),
            to: self.tip(),
            copies,
        }
    }

    /// The branch on a base that has moved, as `--rebase` builds it.
    pub fn rebase(&mut self, state: &RunState) -> Fact {
        let old = self.branch.clone();
        let moved_file = if self.rng.bool() {
            COMMON_FILE
        } else {
            USERS_FILE + 1
        };
        let change = Files::from([(moved_file, self.text(None))]);
        self.branch = vec![self.work(&old[0], change).head];

        let mut copies = BTreeMap::new();
        let mut unlanded: BTreeMap<TaskId, Files> = BTreeMap::new();
        for pair in old.windows(2) {
            let changes = self.changes(&pair[0], &pair[1]);
            let author = state
                .tasks_where(|task| task.commits.contains(&pair[1].commit))
                .next();
            let waiting = state.lineup.waiting_on(unlanded.keys().copied());

            match author.filter(|it| {
                changes.contains_key(&moved_file)
                    || unlanded.contains_key(it)
                    || waiting.contains(it)
            }) {
                Some(task) => unlanded.entry(task).or_default().extend(changes),
                None => {
                    let copy = self.work(&self.tip(), changes).head;
                    copies.insert(pair[1].commit.clone(), copy.commit.clone());
                    self.branch.push(copy);
                }
            }
        }

        let mut tasks = Vec::new();
        for task in state.tasks_where(|task| !task.commits.is_empty()) {
            let unfinished = state.tasks[task]
                .work
                .iter()
                .flat_map(|work| self.changes(&work.base, &work.head));
            let changes = unlanded
                .remove(&task)
                .map(|landed| landed.into_iter().chain(unfinished).collect());
            let has_commit = state.tasks[task]
                .commits
                .iter()
                .any(|commit| copies.contains_key(commit));
            tasks.push(Moved {
                task,
                wrote: if has_commit {
                    state.tasks[task].wrote.clone()
                } else {
                    Changes::new()
                },
                unlanded: changes.map(|changes| self.work(&old[0], changes)),
            });
        }
        Fact::Rebased {
            base: self.branch[0].commit.clone(),
            rewrite: Rewrite {
                from: old.last().unwrap().commit.clone(),
                to: self.tip(),
                copies,
            },
            tasks,
        }
    }

    pub fn time_for(&mut self, order: &Order) -> Duration {
        Duration::from_millis(match order {
            Order::Call { .. } => self.rng.u64(1..4) * 1000,
            Order::Verify { .. } if self.rng.u8(..5) == 0 => 30_000,
            Order::Trial { .. } => self.rng.u64(..2000),
            order if order.runs_verify() => self.rng.u64(500..2000),
            _ => self.rng.u64(..20),
        })
    }

    pub fn answer(&mut self, state: &RunState, job: &Job, now: Timestamp) -> Answer {
        let is_stopped = job.is_cancelled || state.run.is_stopping;
        if self.mishap(40) {
            return Answer::BrokeDown("the disk".to_owned());
        }

        match &job.order {
            Order::Call { task } if is_stopped => self.call(state, *task, Ending::Stopped),
            Order::Call { task } => {
                let ending = self.ending(state, *task, now);
                self.call(state, *task, ending)
            }
            Order::Judge { task } => self.judge(state, *task),
            Order::Merge { task, onto, .. } => self.merge(state, *task, onto),
            order if order.runs_verify() && is_stopped && self.rng.bool() => Answer::Abandoned,
            Order::Verify { task, .. } => self.examine(state, *task, job),
            Order::Trial { .. } if self.mishap(20) => {
                Answer::Refused("a missing program".to_owned())
            }
            Order::Trial { .. } => Answer::Tried {
                trial: Trial {
                    commands: state.outline.commands.clone(),
                    ..Trial::default()
                },
                passes: state
                    .outline
                    .verify
                    .as_ref()
                    .map(|_| !self.is_broken(CheckId::Plan, &state.tip.commit)),
            },
            Order::Prove { task, .. } => {
                checked(is_provable(*task) || job.had_company && state.run.has_collided)
            }
            Order::Check { probe, .. } => {
                checked(job.had_company && self.mishap(4) || self.fails(probe))
            }
            Order::Land { task } => self.land(state, *task),
            Order::Survey => self.survey(state),
            Order::Deliver if self.tip() != state.tip => Answer::BranchMoved(self.tip()),
            Order::Deliver => Answer::Delivered(Delivery::Made),
        }
    }

    fn examine(&mut self, state: &RunState, task: TaskId, job: &Job) -> Answer {
        let work = state.tasks[task].candidate().unwrap().work.clone();
        let has_check = state.outline.tasks[task].verify.is_some();
        let has_collided = job.had_company && self.mishap(4);
        let has_failed =
            has_check && (has_collided || self.is_broken(CheckId::Task(task), &work.head.commit));

        let outcome = match has_failed {
            true if writes_tests(task) => CheckOutcome::TestsFailed("red".to_owned()),
            true => CheckOutcome::Failed("red".to_owned()),
            false if self.bends(&work) && !state.tasks[task].is_accepted => {
                CheckOutcome::NeedsAccept("bent".to_owned())
            }
            false => CheckOutcome::Passed,
        };
        Answer::Examined(Box::new(Examination {
            work,
            outcome,
            findings: Findings::default(),
        }))
    }

    pub fn bends(&self, work: &Work) -> bool {
        self.changes(&work.base, &work.head)
            .values()
            .any(|text| text.bends)
    }

    /// Whether a check fails on a commit, with some later commits laid over it.
    pub fn fails(&self, probe: &Probe) -> bool {
        let mut files = self.files(&probe.commit).clone();
        for pair in self
            .branch
            .windows(2)
            .filter(|pair| probe.mends.contains(&pair[1].commit))
        {
            files.extend(self.changes(&pair[0], &pair[1]));
        }
        files.values().any(|text| text.breaks == Some(probe.check))
    }

    fn ending(&mut self, state: &RunState, task: TaskId, now: Timestamp) -> Ending {
        let message = "no".to_owned();
        let cause = match self.rng.u8(..40) {
            _ if self.is_kind => return Ending::Finished,
            0..4 => return Ending::Failed(message),
            4..8 => Interruption::Unavailable(message),
            8 => Interruption::Quota {
                message,
                resets_at: self.rng.bool().then(|| now + Duration::from_hours(1)),
            },
            9 => Interruption::Login(message),
            10 => Interruption::SessionLost,
            38.. => return Ending::Asked(message),
            11..15 if state.outline.max_cost.is_some() => Interruption::ShareSpent,
            15..30 if state.outline.tasks[task].is_evaluation => {
                return Ending::Rejected(vec![message]);
            }
            _ => return Ending::Finished,
        };
        Ending::Interrupted(cause)
    }

    pub fn call(&mut self, state: &RunState, task: TaskId, ending: Ending) -> Answer {
        if !state.outline.tasks[task].is_evaluation {
            self.write(state, task);
        }

        let share = state.tasks[task].in_run.share.unwrap_or(f64::MAX);
        let has_run_out = ending == Ending::Interrupted(Interruption::ShareSpent);
        let cost = if has_run_out { share } else { share.min(0.5) };
        self.billed += cost;

        Answer::Called {
            ending,
            report: String::new(),
            spent: Spending {
                cost: Some(cost),
                ..Spending::default()
            },
            session: None,
        }
    }

    fn write(&mut self, state: &RunState, task: TaskId) {
        let other = TaskId::from(self.rng.usize(..state.tasks.len()));
        let victims = [CheckId::Task(task), CheckId::Task(other), CheckId::Plan];
        let breaks = self.mishap(4).then(|| victims[self.rng.usize(..3)]);

        let text = Text {
            bends: self.mishap(12),
            ..self.text(breaks)
        };
        let mut files = Files::from([(usize::from(task), text)]);
        if self.mishap(4) {
            files.insert(COMMON_FILE, self.text(None));
        }
        self.unjudged.entry(task).or_default().extend(files);
    }

    fn judge(&mut self, state: &RunState, task: TaskId) -> Answer {
        let Work { base, head } = state.tasks[task].work.as_ref().unwrap();
        let mut changes = self.changes(base, head);
        changes.extend(self.unjudged.remove(&task).unwrap_or_default());

        Answer::Judged {
            work: self.work(base, changes),
            strays: None,
            set_aside: Vec::new(),
            ignored: Vec::new(),
            left_out: Vec::new(),
            objection: self.mishap(15).then(|| "a stray".to_owned()),
        }
    }

    fn merge(&mut self, state: &RunState, task: TaskId, onto: &Revision) -> Answer {
        let Work { base, head } = state.tasks[task].work.as_ref().unwrap();
        let mut changes = self.changes(base, head);
        let gained = self.changes(base, onto);
        let has_conflict =
            gained.contains_key(&COMMON_FILE) && changes.remove(&COMMON_FILE).is_some();

        Answer::Merged {
            work: self.work(onto, changes),
            news: None,
            conflict: has_conflict.then(|| Conflict {
                paths: Vec::new(),
                reason: "a conflict".to_owned(),
                patch: String::new(),
            }),
        }
    }

    pub fn land(&mut self, state: &RunState, task: TaskId) -> Answer {
        let work = &state.tasks[task].candidate().unwrap().work;
        let mut changes = Changes::new();
        let mut commit = None;

        if !work.is_empty() {
            if self.tip() != state.tip {
                return Answer::BranchMoved(self.tip());
            }
            assert_eq!(
                work.base.tree,
                self.tip().tree,
                "a landing would undo other work"
            );

            let new = self.commit(self.files(&work.head.commit).clone());
            let entry = serde_json::json!({"mode": "100644", "id": *new.tree});
            let new_entry = serde_json::from_value(entry).ok();
            changes.insert(
                format!(
                    "{}/{task:?}",
                    if writes_tests(task) { "tests" } else { "src" }
                ),
                Change {
                    old: None,
                    new: new_entry,
                },
            );
            self.branch.push(new.clone());
            commit = Some(new);
        }
        Answer::Landed {
            commit,
            changes,
            grants: Vec::new(),
        }
    }

    fn survey(&self, state: &RunState) -> Answer {
        Answer::Surveyed {
            tip: self.tip(),
            survey: Survey {
                commits: self
                    .branch
                    .iter()
                    .map(|revision| revision.commit.clone())
                    .collect(),
                checks: checks(state),
            },
        }
    }
}

pub fn checks(state: &RunState) -> Vec<CheckId> {
    let tasks = state.outline.tasks.iter_enumerated();
    let of_tasks = tasks.filter_map(|(id, task)| task.verify.as_ref().map(|_| CheckId::Task(id)));
    state
        .outline
        .verify
        .iter()
        .map(|_| CheckId::Plan)
        .chain(of_tasks)
        .collect()
}

/// Every third task writes only tests.
pub fn writes_tests(task: TaskId) -> bool {
    usize::from(task) % 3 == 2
}

/// Whether a task's check fails without its code.
pub fn is_provable(task: TaskId) -> bool {
    usize::from(task) % 2 == 0
}

fn checked(has_failed: bool) -> Answer {
    Answer::Checked {
        failure: has_failed.then(|| "red".to_owned()),
        only_in_pool: Vec::new(),
    }
}
