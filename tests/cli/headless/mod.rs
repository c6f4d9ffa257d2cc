//! Headless runs, through the emitted script, with `stand-in.sh` in place of Claude Code.

mod checkout;
mod delivery;
mod durability;
mod evaluators;
mod evidence;
mod faults;
mod git_settings;
mod included;
mod judging;
mod landing;
mod leftovers;
mod machine;
mod misbehaviour;
mod old_tests;
mod publishing;
mod real_projects;
mod rebase;
mod redo;
mod review;
mod runtimes;
mod state;
mod steering;
mod surroundings;
mod tasks;
mod trial;
mod watching;
mod worktrees;

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{BINARY, Run, Scratch, assert_fits_schema, project_path};

const PLAN: &str = "t.team.yaml";
const TEAMMATES: &str =
    "teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}]";
/// `one` and `three` are `a`'s, and `two` is `b`'s.
const CHAIN: &str = "
tasks:
  - {id: one, subject: Build one, owner: a}
  - {id: two, subject: Build two, owner: b, blocked_by: one}
  - {id: three, subject: Build three, owner: a, blocked_by: two}";

const PAIR: &str =
    "tasks: [{id: one, subject: Build one, owner: a}, {id: two, subject: Build two, owner: b}]";
const CHAIN_DONE: &str = "one done, two done, three done";
const BOTH_DONE: &str = "one done, two done";
const PRIVATE: &str = "workspace: private";
/// For a part: waits until `one` has landed.
const AFTER_ONE: &str = r#"await 'git log --format=%s teamplan/t | grep -q "Build one"'"#;
/// For a part: waits until both tasks of a pair have begun, and so have the same base.
const BOTH_BEGUN: &str = "await 'grep -q one ~/started && grep -q two ~/started'";

/// The pair of tasks, each with a `verify`.
fn verified(one: &str, two: &str) -> String {
    format!(
        "tasks: [{{id: one, subject: Build one, owner: a, verify: {one:?}}},
                 {{id: two, subject: Build two, owner: b, verify: {two:?}}}]"
    )
}

/// A repository with a space in its path. Its plan and script are not committed.
struct Team(Scratch);

impl Deref for Team {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Team {
    fn new(plan: &[&str]) -> Self {
        Self::with_files(plan, &[])
    }

    /// A team whose repository has these files committed too.
    fn with_files(plan: &[&str], files: &[(&str, &str)]) -> Self {
        let usual = [("README.md", "A project.\n"), (".gitignore", "*.local\n")];
        Self::in_repo(Scratch::repo(&[&usual, files].concat()), plan)
    }

    fn in_repo(mut scratch: Scratch, plan: &[&str]) -> Self {
        let spaced = scratch.root.with_file_name("my work");
        fs::rename(&scratch.root, &spaced).unwrap();
        scratch.root = spaced;

        let team = Self(scratch);
        team.emit(plan).success();
        team
    }

    fn emit(&self, plan: &[&str]) -> Run {
        self.write(PLAN, format!("team_name: t\n{}\n", plan.join("\n")));
        self.run(&["emit", PLAN, "--format", "headless", "-o", "run.sh"])
    }

    /// Sets what the stand-in does for a task.
    fn part(&self, task: &str, script: &str) -> &Self {
        self.write(self.home.join("parts").join(task), script);
        self
    }

    /// A program that starts at the root, and whose runs use the stand-in.
    fn command(&self, program: &str) -> Command {
        let mut command = self.0.command(program);
        command
            .env("TEAMPLAN_BIN", BINARY)
            .env("CLAUDE_BIN", project_path("tests/cli/headless/stand-in.sh"));

        // The fence lets nothing be made in a folder above the pool, and the stand-in keeps its records in the home.
        command.env("XDG_STATE_HOME", self.state_home());
        command
    }

    /// The folder that the worktrees are made under.
    fn state_home(&self) -> PathBuf {
        self.home.with_file_name("state")
    }

    fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(arguments), "")
    }

    fn shell(&self) -> Command {
        self.command("bash")
    }

    fn go(&self, arguments: &[&str]) -> Run {
        Run::of(self.shell().arg("run.sh").args(arguments), "")
    }

    /// Runs the team, and has the user type a script in the checkout while the agent of `one` is at work.
    fn go_while(&self, script: &str) -> Run {
        let part = self.recorded("parts/one");
        self.part("one", &format!("await 'test -f ~/go'; {part}"));

        thread::scope(|scope| {
            let run = scope.spawn(|| self.go(&[]));
            wait_until(|| self.started().contains("one") || run.is_finished());
            self.sh(script);
            self.write(self.home.join("go"), "");
            run.join().unwrap()
        })
    }

    /// Has the user type a script in the checkout, which must succeed.
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        Run::of(self.shell().args(["-ec", script]), "").success()
    }

    /// Starts a run in a process group of its own, as a terminal would.
    fn spawn(&self) -> Child {
        self.shell()
            .arg("run.sh")
            .process_group(0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    fn recorded(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap_or_default()
    }

    /// Each task that the client was started on, in order.
    fn started(&self) -> String {
        self.recorded("started")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn prompt(&self, task: &str, attempt: usize) -> String {
        fs::read_to_string(self.home.join(format!("{task}.{attempt}.prompt"))).unwrap()
    }

    /// The value that the first call for a task had for an option.
    fn option(&self, task: &str, name: &str) -> Option<String> {
        self.option_of_try(task, 1, name)
    }

    fn option_of_try(&self, task: &str, attempt: usize, name: &str) -> Option<String> {
        self.recorded(&format!("{task}.{attempt}.arguments"))
            .split('\0')
            .skip_while(|word| *word != name)
            .nth(1)
            .map(Into::into)
    }

    /// The files that the team's branch has changed.
    fn landed(&self) -> String {
        let names = self.git(&["diff", "--name-only", "--no-renames", "main", "teamplan/t"]);
        names.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn on_branch(&self, path: &str) -> String {
        self.git(&["show", &format!("teamplan/t:{path}")])
    }

    /// The subjects of the commits on the team's branch, oldest first.
    fn commits(&self) -> String {
        let subjects = self.git(&["log", "--reverse", "--format=%s", "main..teamplan/t"]);
        subjects.lines().collect::<Vec<_>>().join(", ")
    }

    /// The one ref that keeps something of a kind, such as `strays`.
    fn kept(&self, kind: &str) -> String {
        let folder = format!("refs/teamplan/t/{kind}");
        let refs = self.git(&["for-each-ref", "--format=%(refname)", &folder]);
        assert_eq!(refs.lines().count(), 1, "{refs}");
        refs.trim().to_owned()
    }

    /// A file of the one ref that keeps something of a kind.
    fn kept_file(&self, kind: &str, path: &str) -> String {
        self.git(&["show", &format!("{}:{path}", self.kept(kind))])
    }

    /// Commits a submodule with two commits of a file `kit.h`, and returns the repository that it comes from.
    fn add_submodule(&self, path: &str) -> Scratch {
        let kit = Scratch::repo(&[("kit.h", "old\n")]);
        kit.write("kit.h", "new\n");
        kit.commit();

        let source = kit.root.to_str().unwrap();
        self.git(&[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            source,
            path,
        ]);
        self.git(&["commit", "-qm", "Add the kit"]);
        kit
    }

    /// The worktree in which the agent of a task last worked.
    fn worktree(&self, task: &str) -> PathBuf {
        let folder = self.recorded(&format!("{task}.folder"));
        folder.strip_suffix('\n').unwrap().into()
    }

    /// What `git status` lists in the checkout, but for the plan and the script.
    fn uncommitted(&self) -> String {
        let listing = self.git(&["status", "--short", "--untracked-files=all"]);
        let lines = listing.lines().map(str::trim);
        let lines = lines.filter(|line| !line.ends_with(PLAN) && !line.ends_with("run.sh"));
        lines.collect::<Vec<_>>().join(", ")
    }

    fn status(&self) -> Value {
        let document = self.run(&["status", PLAN, "--format", "json"]).json();
        assert_fits_schema("status", &document);
        document
    }

    /// "one done, two failed".
    fn statuses(&self) -> String {
        task_statuses(&self.status())
    }

    /// Fails unless the latest run has ended with this exit code, and has left its tasks like this.
    #[track_caller]
    fn assert_ended(&self, run: &Run, code: i32, statuses: &str) {
        assert_eq!(run.code, code, "{}{}", run.stderr, run.stdout);
        assert_eq!(self.statuses(), statuses, "{}{}", run.stderr, run.stdout);
    }

    /// Has the user commit a file on the team's branch.
    fn commit_by_hand(&self, path: &str) {
        self.git(&["switch", "-q", "teamplan/t"]);
        self.write(path, "the user's\n");
        self.git(&["add", path]);
        self.git(&["commit", "-qm", "By hand", "--author=Pat <pat@example.com>"]);
        self.git(&["switch", "-q", "main"]);
    }

    fn hook(&self, name: &str, script: &str) {
        let file = self.root.join(".git/hooks").join(name);
        self.write(&file, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// The process ids of a part that has called `hang`, and of its child.
    fn hung(&self) -> String {
        wait_until(|| !self.recorded("pids").is_empty());
        self.recorded("pids")
    }
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(
            started.elapsed() < Duration::from_mins(1),
            "waited a minute"
        );

        sleep(Duration::from_millis(20));
    }
}

fn kill(signal: &str, target: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {target}")])
            .status()
            .unwrap()
            .success()
    );
}

/// A zombie has ended, even if nobody has reaped it.
fn have_ended(pids: &str) -> bool {
    pids.split_whitespace().all(
        |pid| match fs::read_to_string(format!("/proc/{pid}/stat")) {
            Ok(status) => status.contains(") Z"),
            Err(_) => !Command::new("sh")
                .args(["-c", &format!("kill -0 {pid}")])
                .output()
                .unwrap()
                .status
                .success(),
        },
    )
}

fn task_statuses(status: &Value) -> String {
    let tasks = status["tasks"].as_array().unwrap().iter();
    let tasks = tasks.map(|task| format!("{} {}", task["id"], task["status"]));
    tasks.collect::<Vec<_>>().join(", ").replace('"', "")
}

/// The events of one kind, from a run with `--format json`.
fn events(run: &Run, kind: &str) -> Vec<Value> {
    let lines = run.stdout.lines();
    let all = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|event| event["event"] == kind).collect()
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
