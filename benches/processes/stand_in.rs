//! A checkout for the rows that run a team, with a stand-in for the agent and a home of its own beside it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::process::Process;
use crate::scratch::{Scratch, git, write};

/// The stand-in, as seen from the checkout.
pub const CLIENT: &str = "../client";

const GIT_CONFIG: &str = "\
[user]
name = Bench
email = bench@example.com
[maintenance]
auto = false
";

pub struct Site {
    pub checkout: PathBuf,
    pub home: PathBuf,
}

impl Site {
    /// Each task runs the shell command `delay`, and then rewrites the one file of its teammate, in `src/TEAMMATE/`. So
    /// each makes a commit, and the tree does not grow with the plan.
    pub fn new(scratch: &Scratch, delay: &str) -> Self {
        let client = format!(
            r#"#!/bin/sh
if [ "$1" = --version ]; then echo 2.1.358; exit; fi
{delay}
echo "$TEAMPLAN_TASK $$" >"src/$TEAMPLAN_TEAMMATE/part.txt"
echo '{{"result": "Done.", "total_cost_usd": 0.01}}'
"#
        );

        let top = scratch.folder();
        let client = write(&top, "client", &client);
        fs::set_permissions(client, fs::Permissions::from_mode(0o755)).unwrap();
        write(&top, "home/.gitconfig", GIT_CONFIG);
        git(&top, &["init", "checkout"]);

        Self {
            checkout: top.join("checkout"),
            home: top.join("home"),
        }
    }

    /// Commits all that is in the checkout, with the file of each teammate.
    pub fn commit(&self, teammates: &[&str]) {
        for name in teammates {
            write(&self.checkout, &format!("src/{name}/part.txt"), "first\n");
        }

        // Packed as in a clone, and not by an upkeep in the background while the row is timed.
        git(&self.checkout, &["add", "."]);
        git(
            &self.checkout,
            &["-c", "maintenance.auto=false", "commit", "-qm", "Add files"],
        );
        git(&self.checkout, &["repack", "-adq"]);
    }

    /// `teamplan run` on the checkout's plan.
    pub fn run(&self, tasks: usize) -> Process {
        let arguments = [
            "run",
            "bench.team.yaml",
            "--confirm-size",
            "--claude",
            CLIENT,
        ];
        self.finishing(tasks, Process::teamplan(&self.checkout, &arguments))
    }

    /// A process that runs the plan, and that has to report that many tasks as done, each with a change.
    pub fn finishing(&self, tasks: usize, run: Process) -> Process {
        run.at_home(self.home.clone()).printing(move |closing| {
            closing.contains(&format!("{tasks} of {tasks} done"))
                && !closing.contains("changed nothing")
        })
    }
}
