//! The commands that look at a whole repository, in a large one.

use crate::bench::{Bench, Trial};
use crate::plans;
use crate::process::Process;
use crate::row::Target::{Milliseconds, TimeRatio};
use crate::scratch::{git, write};

pub fn rows(bench: &Bench) {
    for arguments in [&["suggest"][..], &["new", "bench", "-o", "-"]] {
        bench.row(
            &format!("`{}`, 100,000 files", arguments[0]),
            &[Milliseconds(1000.0)],
            |scratch| {
                let command = Process::teamplan(scratch.large_repository(), arguments);
                Ok(Trial::of(
                    command.printing(|advice| advice.contains("src/")),
                ))
            },
        );
    }

    bench.row(
        "`check --staged`, one plan among 100,000 files",
        &[TimeRatio(3.0)],
        |scratch| {
            let repository = scratch.large_repository();
            write(repository, "bench.team.yaml", &plans::with_tasks(4));
            git(repository, &["add", "bench.team.yaml"]);
            let check = Process::teamplan(repository, &["check", "--staged"]);
            let diff = Process::tool("git", repository, &["diff", "--cached", "--name-only"])?;
            Ok(
                Trial::of(check.printing(|summary| summary.contains("checked 1 plan")))
                    .against("`git diff --cached`", diff),
            )
        },
    );
}
