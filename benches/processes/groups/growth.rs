//! Ten times the plan should cost about ten times as much, and a larger repository nothing.

use crate::bench::{Bench, Trial};
use crate::plans::{self, teamplan_on};
use crate::row::Target::{MemoryRatio, TimeRatio};

pub fn rows(bench: &Bench) {
    for subcommand in ["check", "emit", "show"] {
        bench.row(
            &format!("`{subcommand}`, growth to 20,000 tasks"),
            &[TimeRatio(12.0), MemoryRatio(12.0)],
            |scratch| {
                let on = |tasks| {
                    teamplan_on(&scratch.repository(), subcommand, &plans::with_tasks(tasks))
                };
                Ok(Trial::of(on(20_000)).against("2,000 tasks", on(2000)))
            },
        );
    }

    bench.row(
        "`check`, growth to 2,000 entries a teammate",
        &[TimeRatio(15.0)],
        |scratch| {
            let on = |entries| {
                teamplan_on(
                    &scratch.repository(),
                    "check",
                    &plans::with_entries(entries),
                )
            };
            Ok(Trial::of(on(2000)).against("200 entries", on(200)))
        },
    );

    bench.row(
        "`check`, growth to 100,000 files",
        &[TimeRatio(2.0)],
        |scratch| {
            let empty = scratch.repository();
            let on = |repository| teamplan_on(repository, "check", &plans::with_tasks(4));
            Ok(Trial::of(on(scratch.large_repository())).against("no files", on(&empty)))
        },
    );
}
