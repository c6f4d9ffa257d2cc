//! Stands in for the driver and the user: runs a plan again and again, until it succeeds.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use super::oracle::Oracle;
use super::plans;
use super::world::World;
use crate::base::ids::TaskId;
use crate::run::engine::{Decision, decide};
use crate::run::model::{Discard, Ending, Entry, Fact, JobId, Order, Outline, RunState, Timestamp};

/// After this many runs nothing goes wrong any more.
const UNKIND_RUNS: usize = 2;
/// A game that takes more facts than this is taken to go on for ever.
const MOST_FACTS: usize = 5000;

#[derive(Clone)]
pub struct Game {
    seed: u64,
    outline: Outline,
    state: RunState,
    world: World,
    pub oracle: Oracle,
    now: Timestamp,
    /// When each running job will answer.
    due: BTreeMap<JobId, Timestamp>,
    is_running: bool,
    is_all_redone: bool,
    has_review: bool,
    runs: usize,
    facts: Vec<Rc<Entry>>,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            seed,
            outline: plans::random(&mut rng),
            state: RunState::default(),
            world: World::new(rng),
            oracle: Oracle::default(),
            now: Timestamp(1),
            due: BTreeMap::new(),
            is_running: false,
            is_all_redone: false,
            has_review: false,
            runs: 0,
            facts: Vec::new(),
        }
    }

    /// Adds the next fact. Returns false once a run has succeeded.
    pub fn step(&mut self) -> bool {
        assert!(self.facts.len() < MOST_FACTS, "the game does not end");
        // A reviewer may ask for more.
        if self.state.is_success() && !self.has_review {
            self.has_review = true;
            if self.world.rng.bool() {
                let note = self.note();
                self.record(note);
                self.is_running = false;
                self.is_all_redone = false;
                self.start_run();
                return true;
            }
        }
        if self.state.is_success() {
            return false;
        }
        if !self.is_running || self.state.run.end.is_some() {
            self.start_run();
            return true;
        }

        match decide(&self.state, self.now) {
            Decision::Record(fact) => self.record(*fact),
            Decision::Wait(alarm) => self.wait(alarm),
        }
        true
    }

    /// Ends the run where it is. What comes after differs from the game that was not killed.
    pub fn kill(&mut self) {
        self.is_running = false;
        self.has_review = true;
        self.runs = self.runs.max(UNKIND_RUNS - 1);
        self.world.rng = Rng::with_seed(self.world.rng.u64(..));
    }

    fn record(&mut self, fact: Fact) {
        let entry = Entry {
            time: self.now,
            fact,
        };
        self.facts.push(entry.clone().into());
        self.oracle.check_fact(&self.state, &self.world, &entry);

        if let Fact::Ordered(job, order) = &entry.fact {
            self.due.insert(*job, self.now + self.world.time_for(order));
        } else if let Fact::Cancelled(job) = &entry.fact {
            self.due.insert(*job, self.now + Duration::from_millis(50));
        } else if let Fact::Answered(job, _) = &entry.fact {
            self.due.remove(job);
        }
        self.state.apply(entry);
    }

    fn wait(&mut self, alarm: Option<Timestamp>) {
        self.oracle.check_waiting(&self.state, self.now, alarm);
        if self.disturb() {
            return;
        }

        let next = self.due.iter().map(|(&job, &time)| (time, job)).min();
        match next.filter(|(time, _)| alarm.is_none_or(|alarm| *time <= alarm)) {
            Some((time, job)) => {
                self.now = self.now.max(time);
                let answer = self
                    .world
                    .answer(&self.state, &self.state.run.jobs[&job], self.now);
                self.record(Fact::Answered(job, answer));
            }
            None => self.now = alarm.expect("the run waits for nothing"),
        }
    }

    /// What can happen while jobs run. Returns whether it was a fact.
    fn disturb(&mut self) -> bool {
        if self.world.mishap(60) {
            self.world.user_commits();
        }

        let mut orders = self.state.run.jobs.values().map(|job| &job.order);
        let calling =
            orders.find_map(|order| order.task().filter(|_| matches!(order, Order::Call { .. })));
        let fact = match calling {
            _ if self.world.mishap(120) && !self.state.run.is_stopping => Fact::StopAsked,
            _ if self.world.mishap(50) => self.note(),
            Some(task) if self.state.is_probe(task) && self.world.rng.bool() => {
                Fact::GotThrough(task)
            }
            Some(task) if self.world.mishap(30) => Fact::Throttled(task),
            _ => return false,
        };
        self.record(fact);
        true
    }

    /// A note for any task: one that asks, runs, waits, or is done and so has to amend its work.
    fn note(&mut self) -> Fact {
        Fact::Told(
            TaskId::from(self.world.rng.usize(..self.state.tasks.len())),
            "a note".to_owned(),
        )
    }

    fn start_run(&mut self) {
        self.recover();
        self.runs += 1;
        self.now = self.now + Duration::from_hours(2);
        let has_failed_kindly = self.world.is_kind && self.is_running;
        self.world.is_kind = self.runs > UNKIND_RUNS;
        if self.world.is_kind {
            self.outline.max_cost = self.outline.max_cost.map(|_| self.world.billed + 1000.0);
        }

        self.record(Fact::RunStarted {
            outline: self.outline.clone(),
            base: self.world.branch[0].commit.clone(),
            tip: self.world.tip(),
        });
        self.is_running = true;

        if self.world.rng.bool() {
            let bent = self.state.tasks_where(|task| {
                task.work
                    .as_ref()
                    .is_some_and(|work| self.world.bends(work))
            });
            for task in Vec::from_iter(bent) {
                self.record(Fact::Accepted(task));
            }
        }

        for task in Vec::from_iter(self.state.tasks_where(|task| task.question().is_some())) {
            if !self.world.mishap(3) {
                self.record(Fact::Told(task, "an answer".to_owned()));
            }
        }

        // Work that was done badly may have landed, or may wait to. The user has that done again.
        if has_failed_kindly {
            assert!(!self.is_all_redone, "a run fails though nothing goes wrong");
            self.is_all_redone = true;
            self.redo(self.state.tasks.keys().collect());
        } else if self.runs > 1 && self.world.mishap(3) {
            let first = TaskId::from(self.world.rng.usize(..self.state.tasks.len()));
            let mut tasks = self.state.lineup.waiting_on([first]);
            tasks.insert(first);
            self.redo(tasks);
        } else if self.runs > 1 && self.world.mishap(2) {
            let rebased = self.world.rebase(&self.state);
            self.record(rebased);
            self.record(Fact::BranchRewritten);
        }
    }

    /// Answers the orders of a killed run, as the real start does from git and the logs.
    fn recover(&mut self) {
        for (id, job) in self.state.run.jobs.clone() {
            let answer = match job.order {
                Order::Call { task } if self.world.rng.bool() => {
                    self.world.call(&self.state, task, Ending::Stopped)
                }
                Order::Land { task } if self.world.rng.bool() => {
                    self.oracle
                        .seen
                        .insert("a landing that a kill hid".to_owned());
                    self.world.land(&self.state, task)
                }
                _ => continue,
            };
            self.record(Fact::Answered(id, answer));
        }
        self.due.clear();
    }

    fn redo(&mut self, tasks: BTreeSet<TaskId>) {
        let rewrite = Some(self.world.rewrite(&self.state, &tasks));
        let discard = |task| Discard {
            task,
            reason: String::new(),
            note: None,
        };
        let tasks = tasks.into_iter().map(discard).collect();
        self.record(Fact::WorkDiscarded { tasks, rewrite });
        self.record(Fact::BranchRewritten);
    }

    pub fn assert_saved_facts_give_the_same_state(&self) {
        let mut loaded = RunState::default();
        for entry in &self.facts {
            let line = serde_json::to_string(&**entry).unwrap();
            loaded.apply(serde_json::from_str(&line).unwrap());
        }

        assert_eq!(
            format!("{:?}", loaded.tasks),
            format!("{:?}", self.state.tasks)
        );
        assert_eq!(loaded.run.end, self.state.run.end);
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        // A copy that fails is dropped first, and its original then has nothing to add.
        if thread::panicking() && !self.oracle.has_been_shown() {
            for entry in &self.facts {
                eprintln!("{} {:?}", entry.time.0, entry.fact);
            }
            eprintln!("seed {}", self.seed);
        }
    }
}
