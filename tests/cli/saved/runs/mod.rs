//! The runs that releases left, each of which must go on to its end.
//!
//! These tests hold outcomes only: git, files, exit codes, JSON, and the calls that the client gets. A runner may word
//! its report, and keep its state and worktrees, as it likes.

mod restore;
mod version_1;
pub mod version_2;

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::recording::{self, Release};
use super::stand_in;
use crate::support::{Run, Scratch};

pub const PLAN: &str = "shop.team.yaml";
const SCRIPT: &str = "run.sh";
const BRANCH: &str = "teamplan/shop";

/// Changed paths, each with its new text, or `None` if it is deleted.
type Changes = &'static [(&'static str, Option<&'static str>)];

/// A recorded run: what its release left, and what it must come to.
pub struct SavedRun {
    release: Release,
    name: &'static str,
    /// The run's `status`, as `status --format json` gives it.
    status: &'static str,
    /// The tasks, in the order of the plan.
    tasks: &'static [(&'static str, LeftAs)],
    /// The dollars that the release spent.
    spent: f64,
    /// The files that the user has changed and not committed, besides the plan and its script.
    users_files: &'static [&'static str],
    destination: Destination,
    /// All that the team has changed once the run has ended, journals aside.
    work: &'static [Changes],
}

/// How the release left a task.
#[derive(Clone, Copy, PartialEq)]
enum LeftAs {
    Done,
    /// Its work has passed, so it needs no agent. The state does not say that it has landed.
    Passed,
    Failed,
    /// Its agent was at work when the run was killed.
    Stopped,
    Waiting,
}

/// Where the work of a finished run is.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    /// It is in the checkout, uncommitted.
    Checkout,
    Branch,
}

impl LeftAs {
    fn needs_agent(self) -> bool {
        !matches!(self, Self::Done | Self::Passed)
    }

    /// The statuses that are true of such a task.
    fn statuses(self) -> &'static [&'static str] {
        match self {
            Self::Done => &["done"],
            Self::Passed => &["failed", "stopped", "waiting", "done"],
            Self::Failed => &["failed"],
            Self::Stopped => &["stopped"],
            Self::Waiting => &["waiting", "blocked"],
        }
    }
}

impl SavedRun {
    pub fn restore(&self) -> Scratch {
        restore::restore(&self.release.path(self.name))
    }

    fn assert_status_is_as_left(&self, scratch: &Scratch) {
        let status = status(scratch);
        assert_eq!(status["status"], self.status, "{status:#}");

        let tasks = status["tasks"].as_array().unwrap();
        assert_eq!(tasks.len(), self.tasks.len(), "{status:#}");
        for (task, (id, left_as)) in tasks.iter().zip(self.tasks) {
            assert_eq!(task["id"], *id);
            let word = task["status"].as_str().unwrap();
            assert!(left_as.statuses().contains(&word), "`{id}` is {word}");
        }

        // The cost of a call that was cut short may be known only to its log until the next run.
        if self
            .tasks_left(|left_as| left_as == LeftAs::Stopped)
            .is_empty()
        {
            assert_eq!(status["cost"], self.spent, "{status:#}");
        }
    }

    /// Starts the saved script, which must do each open task once, lose nothing, and count what the release spent.
    fn finish(&self, scratch: &Scratch) {
        let before = refs(scratch);

        // The second start finds the run finished, and must change nothing.
        for _ in 0..2 {
            start_script(scratch).success();
            self.assert_is_finished(scratch);
            assert_refs_are_kept(scratch, &before);
        }
    }

    fn assert_is_finished(&self, scratch: &Scratch) {
        let open = self.tasks_left(LeftAs::needs_agent);
        assert_eq!(stand_in::started(scratch), open);
        self.assert_work_is_delivered(scratch);

        for path in self.users_files {
            let recorded = format!("{}/uncommitted/{path}", self.name);
            assert_eq!(scratch.read(path), self.release.read(&recorded), "{path}");
        }
        assert!(is_in_some_file(scratch, "notes that git ignores\n"));

        let status = status(scratch);
        let cost = self.spent + stand_in::COST * open.len() as f64;
        assert_eq!(status["status"], "succeeded", "{status:#}");
        assert_eq!(status["cost"], cost, "{status:#}");
    }

    /// The ids of the tasks that were left in a certain way, sorted.
    fn tasks_left(&self, is_wanted: impl Fn(LeftAs) -> bool) -> Vec<&'static str> {
        let wanted = self.tasks.iter().filter(|(_, left_as)| is_wanted(*left_as));
        let mut ids: Vec<&str> = wanted.map(|(id, _)| *id).collect();
        ids.sort_unstable();
        ids
    }

    /// Every path is compared, so this also fails on a stray, on what `setup` made, and on a checkout that is out of
    /// step with its branch.
    fn assert_work_is_delivered(&self, scratch: &Scratch) {
        let mut work = BTreeMap::new();
        for (path, text) in self.work.concat() {
            work.insert(path.to_owned(), text.map(str::to_owned));
        }

        let mut in_checkout = uncommitted_changes(scratch);
        in_checkout.retain(|path, _| !self.users_files.contains(&path.as_str()));
        match self.destination {
            Destination::Checkout => assert_eq!(in_checkout, work),
            Destination::Branch => {
                assert_eq!(changes_on_branch(scratch), work);
                assert_eq!(in_checkout, BTreeMap::new());
            }
        }
    }

    /// Gives the plan a `max_cost`, under which the run must start just these tasks and then give up.
    fn assert_limit_starts(&self, max_cost: f64, tasks: &[&str]) {
        let scratch = self.restore();
        scratch.write(
            PLAN,
            format!("{}max_cost: {max_cost}\n", scratch.read(PLAN)),
        );

        let run = stand_in::teamplan(&scratch, &["run", PLAN]);
        assert_eq!(run.code, 1, "{}: {run:?}", self.name);
        assert_eq!(stand_in::started(&scratch), tasks, "{}: {run:?}", self.name);
    }
}

fn start_script(scratch: &Scratch) -> Run {
    Run::of(&mut stand_in::script(scratch, SCRIPT), "")
}

pub fn status(scratch: &Scratch) -> Value {
    let run = scratch.run(&["status", PLAN, "--format", "json"]);
    assert_eq!(run.code, 0, "{run:?}");
    run.json()
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Each ref with its commit.
fn refs(scratch: &Scratch) -> BTreeMap<String, String> {
    let listing = scratch.git(&["for-each-ref", "--format=%(refname) %(objectname)"]);
    let pairs = listing.lines().map(|line| line.split_once(' ').unwrap());
    pairs
        .map(|(name, commit)| (name.to_owned(), commit.to_owned()))
        .collect()
}

/// The team's branch may grow. `main` must stay where it was, and so must each ref that keeps work that was set aside.
fn assert_refs_are_kept(scratch: &Scratch, before: &BTreeMap<String, String>) {
    let after = refs(scratch);
    for (name, commit) in before {
        if *name == format!("refs/heads/{BRANCH}") {
            scratch.git(&["merge-base", "--is-ancestor", commit, BRANCH]);
        } else if !name.ends_with("/delivered") && !name.contains("/work/") {
            assert_eq!(after.get(name), Some(commit), "{name}");
        }
    }
}

/// Whether a shared run leaves journals with its work is up to the runner.
fn is_journal(path: &str) -> bool {
    path.starts_with(".agents/")
}

/// The first release kept its worktrees in the checkout.
fn is_of_the_runner(path: &str) -> bool {
    is_journal(path) || path.starts_with(".claude/worktrees/") || [PLAN, SCRIPT].contains(&path)
}

fn uncommitted_changes(scratch: &Scratch) -> BTreeMap<String, Option<String>> {
    let listing = scratch.git(&["status", "--porcelain", "--no-renames", "-uall"]);
    let paths = listing.lines().map(|line| &line["XY ".len()..]);

    let mut changes = BTreeMap::new();
    for path in paths.filter(|path| !is_of_the_runner(path)) {
        let text = fs::read_to_string(scratch.root.join(path)).ok();
        changes.insert(path.to_owned(), text);
    }
    changes
}

fn changes_on_branch(scratch: &Scratch) -> BTreeMap<String, Option<String>> {
    let listing = scratch.git(&["diff", "--name-status", "--no-renames", "main", BRANCH]);
    let pairs = listing.lines().map(|line| line.split_once('\t').unwrap());

    let mut changes = BTreeMap::new();
    for (letter, path) in pairs.filter(|(_, path)| !is_journal(path)) {
        let text = (letter != "D").then(|| scratch.git(&["show", &format!("{BRANCH}:{path}")]));
        changes.insert(path.to_owned(), text);
    }
    changes
}

/// Whether any file of the repository, its git directory or the home folder holds just this text.
fn is_in_some_file(scratch: &Scratch, text: &str) -> bool {
    let mut files = recording::files_below(&scratch.root);
    files.extend(recording::files_below(&scratch.home));
    files
        .iter()
        .any(|file| fs::read(file).unwrap() == text.as_bytes())
}
