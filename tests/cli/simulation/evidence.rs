//! Reads what runs have left: in git, on the disk, in the notes of the scripts, and in the JSON of `status`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::checkout::Checkout;
use super::scenario::{BRANCH, PLAN_FILE};
use super::world::World;
use crate::support::Run;

/// The text of each file, by its path.
pub type Tree = BTreeMap<String, String>;

pub struct Evidence {
    /// The commits of the team's branch, oldest first.
    pub commits: Vec<Commit>,
    /// The tree at the branch's head.
    pub tip: Tree,
    /// In the order in which they started.
    pub calls: Vec<Call>,
    /// The folders that a `verify` passed in, with the name of its task.
    pub passes: Vec<(String, Tree)>,
    /// The ids of the processes that clients left running.
    pub leftovers: Vec<String>,
    /// Every line that a commit under some ref has.
    pub in_refs: BTreeSet<String>,
    /// Every path that a commit under some ref has.
    pub paths_in_refs: BTreeSet<String>,
    /// Every line of every file in the state folder, which keeps what no commit is to have.
    pub in_state_folder: BTreeSet<String>,
    pub checkout: Checkout,
    /// What `status --format json` says of each task, by its id.
    pub statuses: BTreeMap<String, String>,
}

pub struct Commit {
    pub id: String,
    /// Empty if it names none.
    pub task: String,
    pub paths: Vec<String>,
    pub before: Tree,
    pub after: Tree,
}

/// One start of the client.
#[derive(Default)]
pub struct Call {
    pub run: usize,
    pub task: String,
    pub number: usize,
    pub slot: String,
    pub port: String,
    pub budget: f64,
    /// The positions of the calls that were under way when it started.
    pub neighbours: Vec<usize>,
    /// What it passed to the script's `end`. Empty if it never got there.
    pub ending: String,
    /// Its folder, with the files that git ignores. `None` if it was stopped before it could say.
    pub before: Option<Tree>,
    pub after: Option<Tree>,
}

impl Evidence {
    pub fn gather(world: &World) -> Self {
        let play = world.play_folder();
        let diary = fs::read_to_string(play.join("diary")).unwrap_or_default();
        let leftovers = diary
            .lines()
            .filter_map(|line| line.split_once(" leftover "));

        let (commits, tip) = branch(world);
        Self {
            commits,
            tip,
            calls: calls(&diary, &play),
            passes: passes(&play),
            leftovers: leftovers.map(|(_, id)| id.to_owned()).collect(),
            in_refs: lines_in_refs(world),
            paths_in_refs: paths_in_refs(world),
            in_state_folder: lines_below(&world.scratch.root.join(".git/teamplan")),
            checkout: Checkout::read(&world.scratch),
            statuses: statuses(world),
        }
    }

    pub fn are_all_done(&self) -> bool {
        !self.statuses.is_empty() && self.statuses.values().all(|status| status == "done")
    }

    pub fn calls_of(&self, task: &str) -> impl DoubleEndedIterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.task == task)
    }

    pub fn commits_of(&self, task: &str) -> impl Iterator<Item = &Commit> {
        self.commits
            .iter()
            .filter(move |commit| commit.task == task)
    }
}

fn statuses(world: &World) -> BTreeMap<String, String> {
    let mut status = world.teamplan(&["status", PLAN_FILE, "--format=json"]);
    let status: Value = serde_json::from_str(&Run::of(&mut status, "").success()).unwrap();

    let text = |task: &Value, key: &str| task[key].as_str().unwrap().to_owned();
    let tasks = status["tasks"].as_array().unwrap().iter();
    tasks
        .map(|task| (text(task, "id"), text(task, "status")))
        .collect()
}

fn git(world: &World, arguments: &[&str]) -> String {
    let plain_names = ["-c", "core.quotePath=false"];
    world.scratch.git(&[&plain_names, arguments].concat())
}

fn branch(world: &World) -> (Vec<Commit>, Tree) {
    let form = [
        "--format=%x01%H%n%B%x02",
        "--name-only",
        "--no-renames",
        "-m",
    ];
    let range = [
        "--reverse",
        "--ignore-missing",
        BRANCH,
        "--not",
        &world.base,
    ];
    let log = git(world, &[&["log"], &form[..], &range].concat());
    let entries: Vec<&str> = log.split('\x01').skip(1).collect();

    let mut search = vec!["grep", "", &world.base];
    search.extend(entries.iter().filter_map(|entry| entry.lines().next()));
    let lines = git(world, &search);

    let mut tip = tree_of(&lines, &format!("{}:", world.base));
    let mut commits = Vec::new();
    for entry in entries {
        let (message, paths) = entry.split_once('\x02').unwrap();
        let id = message.lines().next().unwrap();
        let mut trailers = message
            .lines()
            .filter_map(|line| line.strip_prefix("Plan task: "));
        let paths = paths.lines().filter(|path| !path.is_empty());

        let after = tree_of(&lines, &format!("{id}:"));
        commits.push(Commit {
            id: id.to_owned(),
            task: trailers.next_back().unwrap_or_default().to_owned(),
            paths: paths.map(str::to_owned).collect(),
            before: tip,
            after: after.clone(),
        });
        tip = after;
    }
    (commits, tip)
}

/// The tree in those of grep's lines that read `PREFIX` `PATH:TEXT`.
fn tree_of(lines: &str, prefix: &str) -> Tree {
    let mut tree = Tree::new();
    for line in lines.lines().filter_map(|line| line.strip_prefix(prefix)) {
        let (path, text) = line.split_once(':').unwrap_or((line, ""));
        tree.entry(path.to_owned())
            .and_modify(|earlier| *earlier = format!("{earlier}\n{text}"))
            .or_insert_with(|| text.to_owned());
    }
    tree
}

/// A snapshot, if its last line is as given.
fn snapshot(file: &Path, last_line: &str) -> Option<Tree> {
    let lines = fs::read_to_string(file).ok()?;
    (lines.lines().next_back() == Some(last_line)).then(|| tree_of(&lines, "./"))
}

fn calls(diary: &str, play: &Path) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    for line in diary.lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            [run, "start", task, number, slot, port, budget] => {
                let run = run.parse().unwrap();
                let record = format!("{}/calls/{task}.{number}", play.display());
                let under_way = (0..calls.len())
                    .filter(|&other| calls[other].run == run && calls[other].ending.is_empty());

                let call = Call {
                    run,
                    task: task.to_owned(),
                    number: number.parse().unwrap(),
                    slot: slot.to_owned(),
                    port: port.to_owned(),
                    budget: budget.parse().unwrap(),
                    neighbours: under_way.collect(),
                    ending: String::new(),
                    before: snapshot(format!("{record}.before").as_ref(), "complete"),
                    after: snapshot(format!("{record}.after").as_ref(), "complete"),
                };
                calls.push(call);
            }
            [_, "end", task, number, ending] => {
                let number: usize = number.parse().unwrap();
                let mut started = calls.iter_mut();
                if let Some(call) = started.find(|it| it.task == task && it.number == number) {
                    ending.clone_into(&mut call.ending);
                }
            }
            _ => {}
        }
    }
    calls
}

fn passes(play: &Path) -> Vec<(String, Tree)> {
    let mut passes = Vec::new();
    for file in files_below(&play.join("checks")) {
        let task = file.file_prefix().unwrap().display().to_string();
        passes.extend(snapshot(&file, "passed").map(|tree| (task, tree)));
    }
    passes
}

fn lines_in_refs(world: &World) -> BTreeSet<String> {
    let patches = git(
        world,
        &["log", "--glob=refs/*", "--patch", "-m", "--format="],
    );
    let added = patches.lines().filter_map(|line| line.strip_prefix('+'));
    added.map(str::to_owned).collect()
}

fn paths_in_refs(world: &World) -> BTreeSet<String> {
    let paths = git(
        world,
        &["log", "--glob=refs/*", "--name-only", "-m", "--format="],
    );
    paths.lines().map(str::to_owned).collect()
}

pub fn lines_below(folder: &Path) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for file in files_below(folder) {
        let text = fs::read_to_string(file).unwrap_or_default();
        lines.extend(text.lines().map(str::to_owned));
    }
    lines
}

/// Every file below a folder, but git's own.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name() == ".git" {
            continue;
        }

        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_below(&entry.path()));
        } else {
            files.push(entry.path());
        }
    }
    files
}
