//! A scratch repository in which a scenario is played.

use std::collections::BTreeSet;
use std::env;
use std::fmt::Write;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use landlock::{ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
use serde_json::Value;

use super::checkout::{self, Checkout, Files};
use super::chores::Chore;
use super::oracle::rules;
use super::scenario::{
    GENERATED, INCLUDED, Mishap, MishapKind, PLAN_FILE, PROTECTED, Scenario, TEAMMATES,
};
use crate::support::{BINARY, Run, Scratch, project_path};

/// After this long, a run counts as hung.
const PATIENCE_SECONDS: &str = "600";

pub struct World {
    pub scenario: Scenario,
    pub scratch: Scratch,
    /// The commit that the user is on.
    pub base: String,
    /// The files of that commit.
    pub committed: Files,
    /// The checkout as it would be with the user's own changes alone.
    pub checkout: Checkout,
    pub runs: Vec<PlayedRun>,
}

pub struct PlayedRun {
    pub arguments: Vec<String>,
    /// The mishap, if the run got far enough to meet it.
    pub mishap: Option<Mishap>,
    /// Whether the user had uncommitted changes that a shared run may not start on.
    pub had_to_be_refused: bool,
    /// Standard output has the events, and standard error the closing report.
    pub output: Run,
    /// What the user did afterwards.
    pub chores: Vec<Chore>,
}

impl PlayedRun {
    /// Whether the closing report has the command that accepts a task.
    pub fn offers_to_accept(&self, task: &str) -> bool {
        self.output.stderr.contains(&format!("--accept={task}"))
    }

    pub fn events(&self) -> impl Iterator<Item = Value> {
        // A kill may have torn the last line.
        let lines = self
            .output
            .stdout
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap())
    }
}

/// Whether the kernel has the Landlock that a fence needs.
pub fn can_fence() -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = strict.handle_access(AccessFs::from_write(ABI::V2));
    ruleset.and_then(Ruleset::create).is_ok()
}

impl World {
    pub fn new(scenario: Scenario) -> Self {
        let scratch = repository(&scenario);
        Self::in_repository(scenario, scratch)
    }

    /// `scratch` holds what [`repository`] makes, in some other form.
    pub fn in_repository(scenario: Scenario, scratch: Scratch) -> Self {
        let play = scratch.home.join("play");
        for folder in ["calls", "checks", "parts", "steps"] {
            fs::create_dir_all(play.join(folder)).unwrap();
        }
        for task in &scenario.tasks {
            for (part, call) in task.parts.iter().zip(1..) {
                scratch.write(play.join(format!("parts/{}.{call}", task.id)), part);
            }
        }

        let checkout = Checkout::read(&scratch);
        Self {
            scenario,
            committed: checkout::files_of(&scratch, "HEAD"),
            scratch,
            base: checkout.commit.clone(),
            checkout,
            runs: Vec::new(),
        }
    }

    /// The folder in which the scripts take orders and leave evidence.
    pub fn play_folder(&self) -> PathBuf {
        self.scratch.home.join("play")
    }

    /// The folder that the manual names as the place of the worktrees.
    pub fn pool(&self) -> PathBuf {
        self.scratch.home.join(".local/state/teamplan/workspaces")
    }

    /// The paths at which the user has uncommitted changes.
    pub fn users_paths(&self) -> BTreeSet<&String> {
        checkout::differing_paths(&self.committed, &self.checkout.files)
    }

    /// Has the user give up their changes to these paths, staged ones too.
    pub fn put_aside(&mut self, paths: &[String]) {
        checkout::restore(&self.scratch, &paths.iter().collect(), &self.committed);
        self.scratch.git(&["reset", "-q"]);

        self.checkout.index = Checkout::read(&self.scratch).index;
        for path in paths {
            self.checkout.files.remove(path);
            let committed = self.committed.get(path).cloned();
            self.checkout
                .files
                .extend(committed.map(|file| (path.clone(), file)));
        }
    }

    /// Makes every further call do its task well.
    pub fn forget_parts(&self) {
        fs::remove_dir_all(self.play_folder().join("parts")).unwrap();
        fs::create_dir(self.play_folder().join("parts")).unwrap();
    }

    /// Runs the plan, and returns the exit code, which is -1 after a signal.
    pub fn run(&mut self, arguments: &[&str], mishap: Option<Mishap>) -> i32 {
        let output = Run::of(self.command(PLAN_FILE, mishap).args(arguments), "");

        let mark = format!("steps/{}.struck", self.runs.len());
        self.runs.push(PlayedRun {
            arguments: arguments.iter().map(|&word| word.to_owned()).collect(),
            mishap: mishap.filter(|_| self.play_folder().join(mark).exists()),
            had_to_be_refused: !rules::in_the_way_of_start(self).is_empty(),
            output,
            chores: Vec::new(),
        });
        self.note_users_edits();
        self.last_run().output.code
    }

    /// A client that acts as the user leaves a copy of each file that it writes in the checkout.
    fn note_users_edits(&mut self) {
        let mut parts = self.scenario.tasks.iter().flat_map(|task| &task.parts);
        if parts.any(|part| part.contains("edit_as_user")) {
            self.wait_for_children();
        }

        let copies = self.play_folder().join("edits");
        self.checkout.files.extend(checkout::read_files(&copies));
        fs::remove_dir_all(copies).ok();
    }

    /// Waits until all that a killed run had started has ended. Each such process has the variable `PLAY` of its world.
    pub fn wait_for_children(&self) {
        let mark = format!("PLAY={}\0", self.play_folder().display());
        let has_mark = |process: fs::DirEntry| {
            let variables = fs::read(process.path().join("environ")).unwrap_or_default();
            String::from_utf8_lossy(&variables).contains(&mark)
        };

        for _ in 0..6000 {
            if !fs::read_dir("/proc").unwrap().flatten().any(has_mark) {
                return;
            }
            sleep(Duration::from_millis(10));
        }
        panic!("a child has outlived its run by a minute\n{}", self.story());
    }

    /// A command of teamplan's, other than a run.
    pub fn teamplan(&self, arguments: &[&str]) -> Command {
        let mut command = self.scratch.command(binary());
        command.args(arguments);
        command
    }

    /// Whether the user has accepted a task, and has not had it done again since.
    pub fn has_accepted(&self, task: &str) -> bool {
        let mut runs = self.runs.iter();
        let last = runs.rfind(|run| run.arguments.iter().any(|word| word == task));
        last.is_some_and(|run| run.arguments[0] == "--accept")
    }

    pub fn last_run(&self) -> &PlayedRun {
        self.runs.last().unwrap()
    }

    /// The command of the next run.
    pub fn command(&self, plan: &str, mishap: Option<Mishap>) -> Command {
        let scripts = scripts();
        let real_path = env::var("PATH").unwrap();

        // A write past the limit on a file's size fails as on a full disk, once its signal is ignored.
        let launcher = match mishap.map(|mishap| mishap.kind) {
            Some(MishapKind::FullDisk) => r#"trap '' XFSZ; RUN_ID=$$ exec "$@""#,
            _ => r#"RUN_ID=$$ exec "$@""#,
        };

        let mut command = self.scratch.command("timeout");
        command
            .args(["--kill-after=10", PATIENCE_SECONDS, "sh", "-c", launcher])
            .args(["sh", &binary(), "run", plan, "--format=json", "--claude"])
            .arg(scripts.join("client"))
            .args(["--jobs", &self.scenario.jobs.to_string()])
            .args((!self.scenario.is_fenced).then_some("--no-fence"))
            .env("CHECKOUT", &self.scratch.root)
            .env("PLAY", self.play_folder())
            .env("SCRIPTS", &scripts)
            .env("REAL_PATH", &real_path)
            .env("RUN_NUMBER", self.runs.len().to_string());

        if let Some(mishap) = mishap {
            command
                .env("MISHAP", format!("{:?}", mishap.kind))
                .env("MISHAP_COMMAND", mishap.command)
                .env("MISHAP_STEP", mishap.step.to_string())
                .env("PATH", format!("{}/shim:{real_path}", scripts.display()));
        }
        command
    }

    /// All that is needed to understand what happened.
    pub fn story(&self) -> String {
        let mut story = self.scenario.plan();
        for task in &self.scenario.tasks {
            for (part, call) in task.parts.iter().zip(1..) {
                let part = part.replace('\n', " ;; ");
                writeln!(story, "{} call {call}: {part}", task.id).unwrap();
            }
        }

        for (number, run) in self.runs.iter().enumerate() {
            let PlayedRun {
                arguments,
                mishap,
                output,
                chores,
                ..
            } = run;
            let code = output.code;
            writeln!(
                story,
                "== run {number} {arguments:?} {mishap:?}: exit {code}"
            )
            .unwrap();
            writeln!(
                story,
                "{}{}== then {chores:?}",
                output.stdout, output.stderr
            )
            .unwrap();
        }
        story
    }
}

pub fn scripts() -> PathBuf {
    project_path("tests/cli/simulation/scripts")
}

fn binary() -> String {
    env::var("SIMULATION_BIN").unwrap_or_else(|_| BINARY.to_owned())
}

/// A repository with two commits and the plan, which is not committed. Each file but `.gitignore` has one line.
pub fn repository(scenario: &Scenario) -> Scratch {
    let mut scratch = Scratch::new();
    scratch.root = scratch.root.with_file_name("my work");
    fs::create_dir(&scratch.root).unwrap();
    scratch.git(&["init", "-q", "-b", "main", "--template="]);

    scratch.write(".gitignore", format!("*.local\nbuild/\n{INCLUDED}\n"));
    scratch.write(".worktreeinclude", format!("{INCLUDED}\n"));
    for path in [PROTECTED, GENERATED, "common/list.txt", "routes.txt"] {
        scratch.write(path, format!("first {path}\n"));
    }
    for name in TEAMMATES {
        for file in [
            "base.txt",
            "old.txt",
            "source.txt",
            "Makefile",
            "vendor/lib.txt",
        ] {
            scratch.write(format!("{name}/{file}"), format!("first {name}/{file}\n"));
        }
        scratch.write(format!("{name}/code.txt"), "first answer\n");
        scratch.write(
            format!("{name}/tests/old.txt"),
            format!("case {name}/code.txt answer\n"),
        );
    }
    scratch.commit();

    scratch.write("b/base.txt", "second b/base.txt\n");
    scratch.git(&["commit", "-qam", "second"]);
    scratch.write(PLAN_FILE, scenario.plan());
    scratch.write(INCLUDED, "COLOUR=blue\n");

    if scenario.has_hook {
        let hooks = scratch.root.join(".git/hooks");
        fs::create_dir(&hooks).unwrap();
        symlink(scripts().join("pre-commit"), hooks.join("pre-commit")).unwrap();
    }
    if scenario.is_checkout_dirty {
        scratch.write("a/base.txt", "the user's, staged\n");
        scratch.git(&["add", "a/base.txt"]);
        for path in ["a/base.txt", "a/t1.txt", "b/notes.local", "routes.txt"] {
            scratch.write(path, "the user's\n");
        }

        // A file that was only touched tempts git to write the index.
        let touched = fs::File::open(scratch.root.join("b/old.txt")).unwrap();
        touched.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    scratch
}
