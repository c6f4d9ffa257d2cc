//! Starts saved scripts and runs on today's binary, with `stand-in.sh` in place of Claude Code.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{BINARY, Run, Scratch, project_path};

/// What each call of the stand-in costs, in dollars.
pub const COST: f64 = 0.25;

/// The folder in which the stand-in records its calls.
fn calls(scratch: &Scratch) -> PathBuf {
    scratch.home.join("calls")
}

fn command(scratch: &Scratch, program: &str) -> Command {
    // The fence keeps an agent from making anything directly in the home folder.
    fs::create_dir_all(calls(scratch)).unwrap();

    let mut command = scratch.command(program);
    command.env("TEAMPLAN_BIN", BINARY);
    command.env("CLAUDE_BIN", project_path("tests/cli/saved/stand-in.sh"));
    command
}

pub fn script(scratch: &Scratch, name: &str) -> Command {
    let mut bash = command(scratch, "bash");
    bash.arg(name);
    bash
}

pub fn teamplan(scratch: &Scratch, arguments: &[&str]) -> Run {
    Run::of(command(scratch, BINARY).args(arguments), "")
}

/// Each task that the client was started on, sorted, and as often as it was started. A session without a task is `lead`.
pub fn started(scratch: &Scratch) -> Vec<String> {
    let record = fs::read_to_string(calls(scratch).join("started")).unwrap_or_default();
    let mut tasks: Vec<String> = record.lines().map(str::to_owned).collect();
    tasks.sort();
    tasks
}

pub fn prompt(scratch: &Scratch, task: &str) -> String {
    recorded(scratch, task, "prompt")
}

/// The journal of the task's owner, as the client found it.
pub fn journal(scratch: &Scratch, task: &str) -> String {
    recorded(scratch, task, "journal")
}

/// The value that the client was given for an option.
pub fn option(scratch: &Scratch, task: &str, name: &str) -> Option<String> {
    let record = recorded(scratch, task, "arguments");
    let mut from_name = record.split('\0').skip_while(|word| *word != name);
    from_name.nth(1).map(str::to_owned)
}

fn recorded(scratch: &Scratch, task: &str, part: &str) -> String {
    fs::read_to_string(calls(scratch).join(format!("{task}.{part}")))
        .unwrap_or_else(|error| panic!("the {part} of `{task}`: {error}"))
}
