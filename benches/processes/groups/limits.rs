//! No plan, task list or config may cost more than 5 s or 1 GiB, whether it is checked or refused.

#[path = "../../../tests/cli/limits/cases.rs"]
mod cases;
#[allow(dead_code, reason = "only the tests read the messages")]
#[path = "../../../tests/cli/limits/readers.rs"]
mod readers;

use crate::bench::{Bench, Trial};
use crate::process::Process;
use crate::row::Target::{Megabytes, Milliseconds};
use crate::scratch::write;

pub fn rows(bench: &Bench) {
    for cases::Limit {
        name,
        most,
        says,
        plan,
    } in cases::LIMITS
    {
        row(
            bench,
            &format!("{most} {name}"),
            &plan(most),
            "checked 1 plan",
        );
        row(
            bench,
            &format!("{} {name}", most + 1),
            &plan(most + 1),
            says,
        );
    }

    for (name, plan, error) in cases::costly().into_iter().chain(cases::longest()) {
        row(bench, name, &plan, error.unwrap_or("checked 1 plan"));
    }

    for limit in &readers::LIMITS {
        reader_row(bench, limit, limit.most);
        reader_row(bench, limit, limit.most + 1);
    }
}

fn reader_row(bench: &Bench, limit: &readers::Limit, size: usize) {
    bench.row(
        &format!("limits: {size} {}", limit.name),
        &[Milliseconds(5000.0), Megabytes(1074.0)],
        |scratch| {
            let repository = scratch.repository();
            write(&repository, limit.file, &(limit.text)(size));

            let read = Process::teamplan(&repository, limit.arguments);
            if size <= limit.most {
                return Ok(Trial::of(read));
            }
            Ok(Trial::of(read.refused().printing(str::is_empty)))
        },
    );
}

fn row(bench: &Bench, name: &str, plan: &str, says: &'static str) {
    bench.row(
        &format!("limits: {name}"),
        &[Milliseconds(5000.0), Megabytes(1074.0)],
        |scratch| {
            let repository = scratch.repository();
            write(&repository, "bench.team.yaml", plan);
            let check =
                Process::teamplan(&repository, &["check", "bench.team.yaml"]).with_findings();
            Ok(Trial::of(check.printing(move |output| {
                output.contains(says) || output.contains("more findings")
            })))
        },
    );
}
