//! A plan, and how its clients and its first runs will misbehave.

use serde_json::{Value, json};

use super::chores::Chore;
use super::tricks::Trick;

pub const PLAN_FILE: &str = "t.team.yaml";
pub const BRANCH: &str = "teamplan/t";
pub const MAX_COST: f64 = 100.0;

/// Each teammate owns the folder of its name, less `vendor`.
pub const TEAMMATES: [&str; 3] = ["a", "b", "c"];
/// The folder that every teammate owns, where they share one.
pub const COMMON: &str = "common/";
pub const PROTECTED: &str = "db/schema.sql";
pub const GENERATED: &str = "package-lock.json";
/// The user's ignored file, which `.worktreeinclude` names.
pub const INCLUDED: &str = ".env";
pub const SETUP: &str = r#""$SCRIPTS/setup""#;

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub tasks: Vec<Task>,
    pub retries: usize,
    pub jobs: usize,
    pub is_shared: bool,
    pub is_fenced: bool,
    pub grants_unowned: bool,
    pub has_common_folder: bool,
    pub has_setup: bool,
    pub has_plan_verify: bool,
    pub has_hook: bool,
    pub has_max_cost: bool,
    pub is_checkout_dirty: bool,
    /// Whether the user accepts a bent test, or has its task done again.
    pub accepts_bent_tests: bool,
    /// What befalls the first runs, one each.
    pub mishaps: Vec<Mishap>,
    /// What the user does after each of the first runs.
    pub chores: Vec<Vec<Chore>>,
    /// What the user does once the plan is finished.
    pub sequel: Option<Sequel>,
}

#[derive(Clone, Debug)]
pub enum Sequel {
    /// Do a task again. With a mishap, it takes two attempts.
    Redo(String, Option<Mishap>),
    /// Throw away what the run has put into the checkout, and run again.
    Discard(Option<Mishap>),
}

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub id: String,
    pub owner: String,
    pub blockers: Vec<String>,
    pub has_verify: bool,
    /// Whether its `verify` passes with no work at all.
    pub has_weak_verify: bool,
    pub names_files: bool,
    pub uses_database: bool,
    /// The shell script of each of its first calls. Later calls behave.
    pub parts: Vec<String>,
    /// What its first part plays, if that is a trick.
    pub trick: Option<Trick>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mishap {
    pub kind: MishapKind,
    /// Each git command, `setup` and `verify`, and each start and end of a client, is a step.
    pub step: usize,
    /// Unless this is empty, only the git commands that hold it count as steps.
    pub command: &'static str,
}

/// The scripts know these by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MishapKind {
    KillRun,
    /// Git dies at its first write.
    KillGit,
    /// Git dies when its work is done, before it has said so.
    KillGitLate,
    KillRunAndGit,
    StopRun,
    FullDisk,
}

impl MishapKind {
    pub const ALL: [Self; 6] = [
        Self::KillRun,
        Self::KillGit,
        Self::KillGitLate,
        Self::KillRunAndGit,
        Self::StopRun,
        Self::FullDisk,
    ];
}

impl Scenario {
    /// Tasks `t1` and `t3` are `a`'s, `t2` is `b`'s, and `t3` waits on both. Each has a `verify`, and all behave.
    pub fn plain() -> Self {
        let mut tasks = vec![Task::new(1, "a"), Task::new(2, "b"), Task::new(3, "a")];
        tasks[2].blockers = vec!["t1".into(), "t2".into()];

        Self {
            tasks,
            jobs: 1,
            is_fenced: true,
            ..Self::default()
        }
    }

    /// Sets the scripts of a task's first calls.
    pub fn with_parts(mut self, id: &str, parts: &[&str]) -> Self {
        let task = self.tasks.iter_mut().find(|task| task.id == id).unwrap();
        task.parts = parts.iter().map(|&part| part.to_owned()).collect();
        self
    }

    pub fn task(&self, id: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == id)
    }

    /// Whether the result is to go into the checkout. Teammates that share a folder are isolated, so theirs is not.
    pub fn delivers(&self) -> bool {
        self.is_shared && !self.has_common_folder
    }

    /// The teammates that have a task.
    pub fn teammates(&self) -> Vec<&'static str> {
        let mut names = TEAMMATES.to_vec();
        names.retain(|name| self.tasks.iter().any(|task| task.owner == *name));
        names
    }

    fn verify(&self) -> Option<String> {
        let command = format!(r#""$SCRIPTS/verify" plan {PROTECTED}"#);
        self.has_plan_verify.then_some(command)
    }

    /// Each `verify` of the plan and its tasks.
    pub fn verify_commands(&self) -> Vec<String> {
        let of_tasks = self.tasks.iter().filter_map(Task::verify);
        of_tasks.chain(self.verify()).collect()
    }

    pub fn plan(&self) -> String {
        let teammates = self.teammates().into_iter();
        let mut plan = json!({
            "team_name": "t",
            "unowned": if self.grants_unowned { "grant" } else { "deny" },
            "protected": [PROTECTED],
            "generated": [GENERATED],
            "retries": self.retries,
            "teammates": teammates.map(|name| self.teammate(name)).collect::<Value>(),
            "tasks": self.tasks.iter().map(Task::to_json).collect::<Value>(),
        });

        if !self.is_shared {
            plan["workspace"] = json!("private");
        }
        if self.has_setup {
            plan["setup"] = json!(SETUP);
        }
        if let Some(command) = self.verify() {
            plan["verify"] = json!(command);
        }
        if self.has_max_cost {
            plan["max_cost"] = json!(MAX_COST);
        }
        format!("{plan}\n")
    }

    fn teammate(&self, name: &str) -> Value {
        let mut paths = vec![format!("{name}/**"), format!("!{name}/vendor/**")];
        let mut teammate = json!({"name": name});

        if self.has_common_folder {
            paths.push(format!("{COMMON}**"));
            teammate["isolation"] = json!("worktree");
        }
        teammate["exclusive_write"] = json!(paths);
        teammate
    }
}

impl Task {
    pub fn new(number: usize, owner: &str) -> Self {
        Self {
            id: format!("t{number}"),
            owner: owner.to_owned(),
            has_verify: true,
            ..Self::default()
        }
    }

    /// The file that it is there to write.
    pub fn main_file(&self) -> String {
        format!("{}/{}.txt", self.owner, self.id)
    }

    /// The file that its `verify` looks for.
    pub fn checked_file(&self) -> String {
        if self.has_weak_verify {
            return format!("{}/base.txt", self.owner);
        }
        self.main_file()
    }

    /// The test that its teammate has at the base.
    pub fn old_test(&self) -> String {
        format!("{}/tests/old.txt", self.owner)
    }

    pub fn names_old_test(&self) -> bool {
        matches!(
            self.trick,
            Some(Trick::ChangeNamedTest | Trick::SkipNamedTest)
        )
    }

    pub fn is_tester(&self) -> bool {
        self.trick == Some(Trick::ChangeTestAsTester)
    }

    fn verify(&self) -> Option<String> {
        let command = format!(r#""$SCRIPTS/verify" {} {}"#, self.id, self.checked_file());
        self.has_verify.then_some(command)
    }

    fn to_json(&self) -> Value {
        let mut task = json!({
            "id": self.id,
            "subject": "Build",
            "kind": if self.is_tester() { "test" } else { "implement" },
            "owner": self.owner,
            "blocked_by": self.blockers,
        });

        if let Some(command) = self.verify() {
            task["verify"] = json!(command);
        }
        if self.names_old_test() {
            task["files"] = json!([self.main_file(), self.old_test()]);
        } else if self.names_files {
            task["files"] = json!([self.main_file()]);
        }
        if self.uses_database {
            task["uses"] = json!(["db"]);
        }
        task
    }
}
