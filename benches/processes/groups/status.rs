//! People and programs ask about a run again and again, so the answer must be quick however large the run.

use crate::bench::{Bench, Trial};
use crate::plans::{self, teamplan_on};
use crate::process::Process;
use crate::row::Target::{MemoryRatio, TimeRatio};
use crate::scratch::Scratch;
use crate::stand_in::Site;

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
    let site = Site::new(scratch, "");
    let process = teamplan_on(&site.checkout, command, &plans::with_tasks(tasks));
    site.commit(&plans::TEAMMATES);
    site.run(tasks).rehearse();

    process
        .at_home(site.home)
        .printing(move |printed| printed.contains(&format!("{tasks} ")))
}
