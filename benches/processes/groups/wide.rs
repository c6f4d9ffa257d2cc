//! Landings must not queue: a wide team's checks run side by side, so its run should be close to the ideal.

use crate::bench::{Bench, Trial};
use crate::row::Target::Milliseconds;
use crate::scratch::write;
use crate::stand_in::Site;

const TEAMMATES: [&str; 9] = ["m0", "m1", "m2", "m3", "m4", "m5", "m6", "m7", "m8"];
const TASKS: usize = 27;
const WORK_SECONDS: usize = 5;
const VERIFY_SECONDS: usize = 1;
/// Each teammate's tasks in turn, and then one round of closing checks.
const IDEAL_SECONDS: usize =
    TASKS / TEAMMATES.len() * (WORK_SECONDS + VERIFY_SECONDS) + VERIFY_SECONDS;

pub fn rows(bench: &Bench) {
    for (ending, keys) in [("", ""), (", with `max_cost`", "max_cost: 100\n")] {
        let name = format!(
            "`run`, {TASKS} checked tasks on nine teammates that fit in {IDEAL_SECONDS} s{ending}"
        );

        bench.row(
            &name,
            &[Milliseconds(IDEAL_SECONDS as f64 * 1250.0)],
            |scratch| {
                let site = Site::new(scratch, &format!("sleep {WORK_SECONDS}"));
                write(&site.checkout, "bench.team.yaml", &plan(keys));
                site.commit(&TEAMMATES);
                Ok(Trial::of(site.run(TASKS)).once())
            },
        );
    }
}

fn plan(keys: &str) -> String {
    let mut plan = format!("team_name: bench\nworkspace: private\n{keys}teammates:\n");
    for name in TEAMMATES {
        plan += &format!("  - {{name: {name}, exclusive_write: src/{name}/}}\n");
    }

    plan += "tasks:\n";
    for at in 0..TASKS {
        let owner = TEAMMATES[at % TEAMMATES.len()];
        let verify = format!("sleep {VERIFY_SECONDS} && test -f src/{owner}/part.txt");
        plan += &format!("  - {{id: t{at}, subject: Build, owner: {owner}, verify: {verify}}}\n");
    }
    plan
}
