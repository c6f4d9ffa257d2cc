//! Headless runs, through the emitted script, with `stand-in.sh` in place of Claude Code.

mod evaluators;
mod faults;
mod leftovers;
mod misbehaviour;
mod private;
mod runtimes;
mod steering;
mod tasks;
mod watching;
mod worktrees;

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{BINARY, Run, Scratch, project_path};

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
const PRIVATE: &str = "workspace: private";
/// For a part: waits until `one` has landed.
const AFTER_ONE: &str = r#"await 'git log --format=%s teamplan/t | grep -q "Build one"'"#;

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
        let mut scratch =
            Scratch::repo(&[("README.md", "A project.\n"), (".gitignore", "*.local\n")]);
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

    fn shell(&self) -> Command {
        let mut bash = self.command("bash");
        bash.env("TEAMPLAN_BIN", BINARY)
            .env("CLAUDE_BIN", project_path("tests/cli/headless/stand-in.sh"));

        // The fence lets nothing be made in a folder above the pool, and the stand-in keeps its records in the home.
        bash.env("XDG_STATE_HOME", self.home.with_file_name("state"));
        bash
    }

    fn go(&self, arguments: &[&str]) -> Run {
        Run::of(self.shell().arg("run.sh").args(arguments), "")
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
        self.recorded(&format!("{task}.1.arguments"))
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

    /// The worktree that is kept for a task.
    fn workspace(&self, task: &str) -> PathBuf {
        let state: Value = serde_json::from_str(&self.read(".git/teamplan/t/run.json")).unwrap();
        state["tasks"][task]["workspace"].as_str().unwrap().into()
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

/// "one done, two failed", from the closing table.
fn statuses(output: &str) -> String {
    let rows = output
        .lines()
        .skip_while(|line| *line != "Tasks")
        .skip(2)
        .take_while(|line| !line.starts_with("  total"));
    let cells = rows.map(|row| row.split_whitespace().collect::<Vec<_>>());
    cells
        .map(|cells| format!("{} {}", cells[0], cells[2]))
        .collect::<Vec<_>>()
        .join(", ")
}

#[track_caller]
fn assert_ended(run: &Run, code: i32, expected: &str) {
    assert_eq!(
        (run.code, statuses(&run.stdout).as_str()),
        (code, expected),
        "{}{}",
        run.stderr,
        run.stdout
    );
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
