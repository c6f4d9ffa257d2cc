//! `import` of task lists. The lists here are made up.

mod bad_input;
mod find_files;
mod gsd;
mod guesses;
mod numbered;
mod spec_kit;
mod spec_kitty;
mod superpowers;
mod task_master;

use serde::Deserialize;

use crate::support::{Run, Scratch};

/// A plan that was imported, and that passes `check --strict`.
struct Imported {
    text: String,
    messages: String,
    plan: Plan,
}

#[derive(Deserialize)]
struct Plan {
    team_name: String,
    teammates: Vec<Teammate>,
    tasks: Vec<Task>,
}

#[derive(Deserialize)]
struct Teammate {
    name: String,
    exclusive_write: Vec<String>,
}

#[derive(Deserialize)]
struct Task {
    id: String,
    subject: String,
    #[serde(default)]
    description: String,
    question: Option<String>,
    owner: String,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    blocked_by: Vec<String>,
}

#[track_caller]
fn import(scratch: &Scratch, arguments: &[&str]) -> Imported {
    Imported::new(scratch, scratch.run(&[&["import"], arguments].concat()))
}

/// Imports a list from standard input.
#[track_caller]
fn import_text(list: impl AsRef<[u8]>) -> Imported {
    let scratch = Scratch::new();
    Imported::new(&scratch, scratch.pipe(&["import", "-"], list))
}

impl Imported {
    #[track_caller]
    fn new(scratch: &Scratch, run: Run) -> Self {
        let messages = run.stderr.clone();
        let text = run.success();
        scratch.pipe(&["check", "--strict", "-"], &text).success();

        Self {
            plan: serde_yaml::from_str(&text).unwrap(),
            text,
            messages,
        }
    }

    fn ids(&self) -> Vec<&str> {
        let tasks = self.plan.tasks.iter();
        tasks.map(|task| task.id.as_str()).collect()
    }

    #[track_caller]
    fn task(&self, id: &str) -> &Task {
        self.plan.tasks.iter().find(|task| task.id == id).unwrap()
    }

    /// Each task with its blockers, as in `T1 T2<T1 T3<T1,T2`.
    fn order(&self) -> String {
        let mut words = Vec::new();
        for task in &self.plan.tasks {
            let word = format!("{}<{}", task.id, task.blocked_by.join(","));
            words.push(word.trim_end_matches('<').to_owned());
        }
        words.join(" ")
    }

    /// What the owner of a task may write.
    fn entries_of(&self, id: &str) -> &[String] {
        let mut teammates = self.plan.teammates.iter();
        let owner = teammates.find(|teammate| teammate.name == self.task(id).owner);
        &owner.unwrap().exclusive_write
    }

    fn warnings(&self) -> Vec<&str> {
        let lines = self.messages.lines();
        lines
            .filter_map(|line| line.strip_prefix("warning: "))
            .collect()
    }
}
