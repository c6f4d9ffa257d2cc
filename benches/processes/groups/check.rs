//! `check` runs on every commit: against the clock, and against a linter that people already accept there.

use crate::bench::{Bench, Trial};
use crate::plans::{self, teamplan_on};
use crate::process::Process;
use crate::row::Target::{Megabytes, Milliseconds, TimeRatio};
use crate::scratch::write;

pub fn rows(bench: &Bench) {
    for (name, tasks, targets) in [
        ("`check`, 4 tasks", 4, &[Milliseconds(10.0)][..]),
        (
            "`check`, 20,000 tasks",
            20_000,
            &[Milliseconds(1000.0), Megabytes(200.0)],
        ),
    ] {
        bench.row(name, targets, |scratch| {
            Ok(Trial::of(teamplan_on(
                &scratch.repository(),
                "check",
                &plans::with_tasks(tasks),
            )))
        });
    }

    for (name, tasks, ratio) in [
        ("`check`, 4 tasks, beside actionlint", 4, 0.5),
        ("`check`, 2,000 tasks, beside actionlint", 2000, 0.35),
    ] {
        bench.row(name, &[TimeRatio(ratio)], |scratch| {
            let repository = scratch.repository();
            write(&repository, "workflow.yaml", &plans::workflow(tasks));
            let actionlint = Process::tool(
                "actionlint",
                &repository,
                &["-shellcheck=", "-pyflakes=", "workflow.yaml"],
            )?;
            Ok(
                Trial::of(teamplan_on(&repository, "check", &plans::with_tasks(tasks)))
                    .against("actionlint", actionlint),
            )
        });
    }
}
