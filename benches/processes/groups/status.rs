//! People and programs ask about a run again and again, so the answer must be quick however large the run.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::bench::{Bench, Trial};
use crate::plans::{self, teamplan_on};
use crate::process::Process;
use crate::row::Target::{MemoryRatio, TimeRatio};
use crate::scratch::{Scratch, git, write};

const INSTANT_CLIENT: &str = r#"#!/bin/sh
if [ "$1" = --version ]; then echo 2.1.358; else echo '{"result": "Done.", "total_cost_usd": 0.01}'; fi
"#;

pub fn rows(bench: &Bench) {
    bench.row("`status`, 500 tasks", &[TimeRatio(3.0)], |scratch| {
        let small_check = teamplan_on(&scratch.repository(), "check", &plans::with_tasks(4));
        Ok(Trial::of(after_a_run(scratch, "status", 500)).against("a small `check`", small_check))
    });

    for command in ["status", "report"] {
        let name = format!("`{command}`, growth to 500 tasks");
        bench.row(&name, &[TimeRatio(12.0), MemoryRatio(12.0)], |scratch| {
            let small = after_a_run(scratch, command, 50);
            Ok(Trial::of(after_a_run(scratch, command, 500)).against("50 tasks", small))
        });
    }
}

/// `teamplan COMMAND` on a plan that has been run to its end.
fn after_a_run(scratch: &Scratch, command: &str, tasks: usize) -> Process {
    let repository = scratch.repository();
    let process = teamplan_on(&repository, command, &plans::with_tasks(tasks));

    let client = write(&repository, "client", INSTANT_CLIENT);
    fs::set_permissions(client, fs::Permissions::from_mode(0o755)).unwrap();
    git(&repository, &["add", "."]);
    git(&repository, &["commit", "--quiet", "--message", "Plan"]);

    let run = ["run", "bench.team.yaml", "--claude", "./client"];
    Process::teamplan(&repository, &run).rehearse();

    process.printing(move |printed| printed.contains(&format!("{tasks} ")))
}
