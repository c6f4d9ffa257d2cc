//! A headless run should add next to nothing to the time that its tasks take, and no more to each task of a large plan.

use crate::bench::{Bench, Trial};
use crate::plans;
use crate::process::{Missing, Process};
use crate::row::Target::{CpuRatio, Milliseconds, WritingRatio};
use crate::scratch::{Scratch, write};
use crate::stand_in::{CLIENT, Site};
use crate::usage;

const TEAMMATES: [&str; 5] = ["m0", "m1", "m2", "m3", "m4"];
const TASKS: usize = 50;
/// Each teammate's share, which is also the length of the chain.
const BEST_SECONDS: usize = TASKS / TEAMMATES.len();

pub fn rows(bench: &Bench) {
    let name = format!("`headless`, {TASKS} tasks of 1 s that fit in {BEST_SECONDS} s");
    bench.row(
        &name,
        &[Milliseconds(BEST_SECONDS as f64 * 1050.0)],
        |scratch| {
            let site = Site::new(scratch, "sleep 1");
            write(&site.checkout, "bench.team.yaml", &plan());
            site.commit(&TEAMMATES);

            let emit = [
                "emit",
                "bench.team.yaml",
                "--format=headless",
                "--confirm-size",
                "--client=2.1.358",
                "-o",
                "run.sh",
            ];
            Process::teamplan(&site.checkout, &emit).rehearse();

            let script = format!("TEAMPLAN_BIN=$0 CLAUDE_BIN={CLIENT} ./run.sh --restart");
            let arguments = ["-c", &script, env!("CARGO_BIN_EXE_teamplan")];
            let run = Process::tool("bash", &site.checkout, &arguments)?;
            Ok(Trial::of(site.finishing(TASKS, run)))
        },
    );

    let targets = [CpuRatio(12.0), WritingRatio(12.0)];
    bench.row(
        "`run`, growth to 2,000 instant tasks",
        &targets,
        |scratch| {
            usage::bytes_written().ok_or_else(|| Missing("no `/proc/self/io`".to_owned()))?;
            let small = instant_run(scratch, 200);
            Ok(Trial::of(instant_run(scratch, 2000))
                .against("200 tasks", small)
                .once())
        },
    );
}

fn instant_run(scratch: &Scratch, tasks: usize) -> Process {
    let site = Site::new(scratch, "");
    write(&site.checkout, "bench.team.yaml", &plans::with_tasks(tasks));
    site.commit(&plans::TEAMMATES);
    site.run(tasks)
}

fn teammate(name: &str) -> String {
    format!("  - {{name: {name}, exclusive_write: src/{name}/}}\n")
}

fn task(at: usize) -> String {
    let blocker = if at > TASKS - BEST_SECONDS {
        format!("t{}", at - 1)
    } else {
        String::new()
    };
    format!(
        "  - {{id: t{at}, subject: Build, owner: m{}, blocked_by: [{blocker}]}}\n",
        at % TEAMMATES.len()
    )
}

/// The last tasks form a chain through the teammates, so the best time needs each link started the moment it is ready.
fn plan() -> String {
    let teammates: String = TEAMMATES.map(teammate).concat();
    let tasks: String = (0..TASKS).map(task).collect();

    format!("team_name: bench\nteammates:\n{teammates}tasks:\n{tasks}")
}
