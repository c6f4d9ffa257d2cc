//! Starts saved scripts on today's binary, with `stand-in.sh` in place of Claude Code.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{BINARY, Scratch, project_path};

pub fn program() -> PathBuf {
    project_path("tests/cli/saved/stand-in.sh")
}

pub fn script(scratch: &Scratch, name: &str) -> Command {
    let mut bash = scratch.command("bash");
    bash.arg(name);
    bash.env("TEAMPLAN_BIN", BINARY);
    bash.env("CLAUDE_BIN", program());
    bash
}

/// Each task that the client was started on, in order. A session without a task is `lead`.
pub fn started(scratch: &Scratch) -> Vec<String> {
    let record = fs::read_to_string(scratch.home.join("started")).unwrap_or_default();
    record.lines().map(str::to_owned).collect()
}

pub fn prompt(scratch: &Scratch, task: &str) -> String {
    fs::read_to_string(scratch.home.join(format!("{task}.prompt"))).unwrap()
}

/// The value that the client was given for an option.
pub fn option(scratch: &Scratch, task: &str, name: &str) -> String {
    let record = fs::read_to_string(scratch.home.join(format!("{task}.arguments"))).unwrap();
    let mut from_name = record.split('\0').skip_while(|word| *word != name);
    from_name.nth(1).unwrap().to_owned()
}
