//! A headless run should add next to nothing to the time that its tasks take.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::bench::{Bench, Trial};
use crate::process::Process;
use crate::row::Target::Milliseconds;
use crate::scratch::write;

const TEAMMATES: usize = 5;
const TASKS: usize = 50;
/// Each teammate's share, which is also the length of the chain.
const BEST_SECONDS: usize = TASKS / TEAMMATES;

const SLEEPER: &str = r#"#!/bin/sh
if [ "$1" = --version ]; then echo 2.1.358; else sleep 1; echo '{"result": "Done."}'; fi
"#;

pub fn rows(bench: &Bench) {
    let name = format!("`headless`, {TASKS} tasks of 1 s that fit in {BEST_SECONDS} s");
    bench.row(
        &name,
        &[Milliseconds(BEST_SECONDS as f64 * 1050.0)],
        |scratch| {
            let repository = scratch.repository();
            write(&repository, "bench.team.yaml", &plan());
            fs::set_permissions(
                write(&repository, "sleeper", SLEEPER),
                fs::Permissions::from_mode(0o755),
            )
            .unwrap();
            let emit = [
                "emit",
                "bench.team.yaml",
                "--format=headless",
                "--confirm-size",
                "--client=2.1.358",
                "-o",
                "run.sh",
            ];
            Process::teamplan(&repository, &emit).rehearse();
            let script = [
                "-c",
                "TEAMPLAN_BIN=$0 CLAUDE_BIN=./sleeper ./run.sh --restart",
                env!("CARGO_BIN_EXE_teamplan"),
            ];
            let run = Process::tool("bash", &repository, &script)?;
            Ok(Trial::of(run.printing(|closing| {
                closing.contains(&format!("{TASKS} of {TASKS} done"))
            })))
        },
    );
}

fn teammate(at: usize) -> String {
    format!("  - {{name: m{at}, exclusive_write: m{at}/}}\n")
}

fn task(at: usize) -> String {
    let blocker = if at > TASKS - BEST_SECONDS {
        format!("t{}", at - 1)
    } else {
        String::new()
    };
    format!(
        "  - {{id: t{at}, subject: Build, owner: m{}, blocked_by: [{blocker}]}}\n",
        at % TEAMMATES
    )
}

/// The last tasks form a chain through the teammates, so the best time needs each link started the moment it is ready.
fn plan() -> String {
    let teammates: String = (0..TEAMMATES).map(teammate).collect();
    let tasks: String = (0..TASKS).map(task).collect();

    format!("team_name: bench\nteammates:\n{teammates}tasks:\n{tasks}")
}
