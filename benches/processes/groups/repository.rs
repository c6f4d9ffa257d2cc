//! The commands that look at a whole repository, in a large one.

use crate::bench::{Bench, Trial};
use crate::plans;
use crate::process::Process;
use crate::row::Target::{Milliseconds, TimeRatio};
use crate::scratch::{git, write};
use crate::sources;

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
        "`new` with ten paths, 100,000 source files",
        &[TimeRatio(3.0)],
        |scratch| {
            let repository = sources::repository(scratch);
            let paths = sources::ten_paths();
            let mut arguments = vec!["new", "bench", "-o", "-"];
            arguments.extend(paths.iter().map(String::as_str));

            let new = Process::teamplan(&repository, &arguments);
            let grep = Process::tool("git", &repository, &["grep", "-c", "import"])?;
            Ok(Trial::of(new.printing(|plan| plan.contains("blocked_by")))
                .against("`git grep -c import`", grep))
        },
    );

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
