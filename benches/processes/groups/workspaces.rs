//! A run keeps its worktrees from task to task, so it should cost far less than a new one for each task.

use crate::bench::{Bench, Trial};
use crate::process::Process;
use crate::row::Target::TimeRatio;
use crate::scratch::{Scratch, write};
use crate::stand_in::Site;

const TEAMMATES: [&str; 3] = ["m0", "m1", "m2"];
const TASKS: usize = 24;
const FOLDERS: usize = 200;
const FILES_IN_A_FOLDER: usize = 100;

/// Each round starts with no worktree, so making them is timed. Deleting the last round's is timed too.
const RUN: &str = r#"
rm -rf "$HOME/.local/state" .git/teamplan
git worktree prune
git update-ref -d refs/heads/teamplan/bench
"$0" run bench.team.yaml --claude ../client
"#;

const PLAIN_GIT: &str = r#"
for task in $(seq "$0"); do
    git worktree add -q -b "task$task" ../worktree
    echo "$task $$" >../worktree/src/m0/part.txt
    git -C ../worktree add -A
    git -C ../worktree commit -qm "Task $task"
    git merge -q "task$task"
    git worktree remove ../worktree
    git branch -qd "task$task"
done
"#;

pub fn rows(bench: &Bench) {
    let files = FOLDERS * FILES_IN_A_FOLDER / 1000;
    let name = format!("`run`, {TASKS} instant tasks in worktrees of {files},000 files");

    bench.row(&name, &[TimeRatio(0.3)], |scratch| {
        let site = large_site(scratch);

        let arguments = ["-ec", RUN, env!("CARGO_BIN_EXE_teamplan")];
        let run = site.finishing(TASKS, Process::tool("sh", &site.checkout, &arguments)?);

        let arguments = ["-ec", PLAIN_GIT, &TASKS.to_string()];
        let plain = Process::tool("sh", &site.checkout, &arguments)?.at_home(site.home);
        Ok(Trial::of(run).against("a worktree for each", plain).slow())
    });
}

fn large_site(scratch: &Scratch) -> Site {
    let site = Site::new(scratch, "");
    for module in 0..FOLDERS {
        let owner = TEAMMATES[module % TEAMMATES.len()];
        for file in 0..FILES_IN_A_FOLDER {
            let path = format!("src/{owner}/module{module}/file{file}.ts");
            write(
                &site.checkout,
                &path,
                &format!("export const place = [{module}, {file}];\n"),
            );
        }
    }

    write(&site.checkout, "bench.team.yaml", &plan());
    site.commit(&TEAMMATES);
    site
}

fn plan() -> String {
    let mut plan = "team_name: bench\nworkspace: private\nteammates:\n".to_owned();
    for name in TEAMMATES {
        plan += &format!("  - {{name: {name}, exclusive_write: src/{name}/}}\n");
    }

    plan += "tasks:\n";
    for at in 0..TASKS {
        let owner = TEAMMATES[at % TEAMMATES.len()];
        plan += &format!("  - {{id: t{at}, subject: Build, owner: {owner}}}\n");
    }
    plan
}
