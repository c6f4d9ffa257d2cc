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
                let large = teamplan_on(
                    &scratch.repository(),
                    subcommand,
                    &plans::with_tasks(20_000),
                );
                let small =
                    teamplan_on(&scratch.repository(), subcommand, &plans::with_tasks(2000));
                Ok(Trial::of(large).against("2,000 tasks", small))
            },
        );
    }

    bench.row(
        "`check`, growth to 2,000 entries a teammate",
        &[TimeRatio(15.0)],
        |scratch| {
            let large = teamplan_on(&scratch.repository(), "check", &plans::with_entries(2000));
            let small = teamplan_on(&scratch.repository(), "check", &plans::with_entries(200));
            Ok(Trial::of(large).against("200 entries", small))
        },
    );

    bench.row(
        "`check`, growth to 100,000 files",
        &[TimeRatio(2.0)],
        |scratch| {
            let plan = plans::with_tasks(4);
            let large = teamplan_on(scratch.large_repository(), "check", &plan);
            let empty = teamplan_on(&scratch.repository(), "check", &plan);
            Ok(Trial::of(large).against("no files", empty))
        },
    );
}
