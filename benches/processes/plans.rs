//! Sound plans of any size, and the GitHub workflow with the same job graph.

use std::path::Path;

use crate::process::Process;
use crate::scratch::write;

pub const TEAMMATES: [&str; 4] = ["api", "web", "data", "jobs"];

/// Writes `plan` in `repository`, and returns `teamplan SUBCOMMAND` on it. A plan with a warning stops the benchmark.
pub fn teamplan_on(repository: &Path, subcommand: &str, plan: &str) -> Process {
    const FILE: &str = "bench.team.yaml";
    write(repository, FILE, plan);
    Process::teamplan(repository, &["check", "--strict", FILE]).rehearse();
    Process::teamplan(repository, &[subcommand, FILE])
}

/// Four teammates with a folder each, who share `tasks` tasks.
pub fn with_tasks(tasks: usize) -> String {
    plan(tasks, |teammate| {
        vec![format!("src/{}/**", TEAMMATES[teammate])]
    })
}

/// Four teammates with `entries` entries each. Half are globs that differ from the others' only in their suffix.
pub fn with_entries(entries: usize) -> String {
    plan(TEAMMATES.len(), |teammate| {
        let name = TEAMMATES[teammate];
        (0..entries / 2)
            .flat_map(|n| {
                [
                    format!("pkg/p{n}/**/*.m{teammate}.ts"),
                    format!("src/{name}/f{n}.ts"),
                ]
            })
            .collect()
    })
}

pub fn workflow(jobs: usize) -> String {
    let mut text = String::from("on: push\njobs:\n");
    for job in 0..jobs {
        text += &format!("  t{job}:\n    name: Build part {job}\n    runs-on: ubuntu-latest\n");
        text += &blockers("needs", job);
        text += "    steps:\n      - run: make\n";
    }

    text
}

fn plan(tasks: usize, entries_of: impl Fn(usize) -> Vec<String>) -> String {
    let mut text = String::from("team_name: bench\ndescription: Build every part\nteammates:\n");
    for (teammate, name) in TEAMMATES.iter().enumerate() {
        text += &format!("  - name: {name}\n    exclusive_write:\n");
        text.extend(
            entries_of(teammate)
                .iter()
                .map(|entry| format!("      - {entry}\n")),
        );
    }

    text += "tasks:\n";
    for task in 0..tasks {
        let owner = TEAMMATES[task % TEAMMATES.len()];
        text += &format!(
            "  - id: t{task}\n    subject: Build part {task}\n    owner: {owner}\n    kind: implement\n"
        );
        text += &blockers("blocked_by", task);
    }

    text
}

/// A task waits on its parent in a binary tree and on its owner's previous task, so the graph is both wide and deep.
fn blockers(key: &str, task: usize) -> String {
    let parent = task.checked_sub(1).map(|before| before / 2);
    let previous = task
        .checked_sub(TEAMMATES.len())
        .filter(|&previous| Some(previous) != parent);
    let ids: Vec<String> = parent
        .into_iter()
        .chain(previous)
        .map(|blocker| format!("t{blocker}"))
        .collect();
    if ids.is_empty() {
        String::new()
    } else {
        format!("    {key}: [{}]\n", ids.join(", "))
    }
}
