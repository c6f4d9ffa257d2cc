//! A private run keeps its worktrees from task to task, so it should cost far less than a new one for each task.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::bench::{Bench, Trial};
use crate::process::Process;
use crate::row::Target::TimeRatio;
use crate::scratch::{Scratch, git, write};

const TEAMMATES: usize = 3;
const TASKS: usize = 24;
const FOLDERS: usize = 200;
const FILES_IN_A_FOLDER: usize = 100;

/// Keeps the user's git configuration and state folder out of both scripts.
const PRELUDE: &str = r#"
set -e
export HOME=$PWD/../home XDG_STATE_HOME= XDG_CONFIG_HOME= GIT_CONFIG_NOSYSTEM=1
"#;

/// Each round starts with no workspace, so making them is timed. Deleting the last round's is timed too.
const RUN: &str = r#"
rm -rf "$HOME/.local/state" .git/teamplan
git worktree prune
git update-ref -d refs/heads/teamplan/bench
"$0" run bench.team.yaml --claude ../client
"#;

const PLAIN_GIT: &str = r#"
for task in $(seq "$0"); do
    git worktree add -q -b "task$task" ../worktree
    echo $$ >"../worktree/m0/t$task"
    git -C ../worktree add -A
    git -C ../worktree commit -qm "Task $task"
    git merge -q "task$task"
    git worktree remove ../worktree
    git branch -qd "task$task"
done
"#;

const CLIENT: &str = r#"#!/bin/sh
if [ "$1" = --version ]; then echo 2.1.358; exit; fi
echo $$ >"$TEAMPLAN_TEAMMATE/$TEAMPLAN_TASK"
echo '{"result": "Done."}'
"#;

const GIT_CONFIG: &str = "\
[user]
name = Bench
email = bench@example.com
[maintenance]
auto = false
";

pub fn rows(bench: &Bench) {
    let files = FOLDERS * FILES_IN_A_FOLDER / 1000;
    let name = format!("`run`, {TASKS} instant tasks in private workspaces of {files},000 files");

    bench.row(&name, &[TimeRatio(0.3)], |scratch| {
        let checkout = checkout(scratch);

        let script = format!("{PRELUDE}{RUN}");
        let arguments = ["-c", &script, env!("CARGO_BIN_EXE_teamplan")];
        let run = Process::tool("sh", &checkout, &arguments)?
            .printing(|closing| closing.contains(&format!("{TASKS} of {TASKS} done")));

        let script = format!("{PRELUDE}{PLAIN_GIT}");
        let plain = Process::tool("sh", &checkout, &["-c", &script, &TASKS.to_string()])?;
        Ok(Trial::of(run).against("a worktree for each", plain).slow())
    });
}

/// A repository with the files and the plan. The client and a home lie beside it.
fn checkout(scratch: &Scratch) -> PathBuf {
    let top = scratch.folder();
    let client = write(&top, "client", CLIENT);
    fs::set_permissions(client, fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(top.join("home")).unwrap();
    write(&top, "home/.gitconfig", GIT_CONFIG);

    let checkout = top.join("checkout");
    for module in 0..FOLDERS {
        let folder = checkout.join(format!("m{}/module{module}", module % TEAMMATES));
        fs::create_dir_all(&folder).unwrap();
        for file in 0..FILES_IN_A_FOLDER {
            let text = format!("export const place = [{module}, {file}];\n");
            write(&folder, &format!("file{file}.ts"), &text);
        }
    }
    write(&checkout, "bench.team.yaml", &plan());

    git(&checkout, &["init"]);
    git(&checkout, &["add", "."]);
    // Packed as in a clone, and not by an upkeep in the background while the row is timed.
    git(
        &checkout,
        &["-c", "maintenance.auto=false", "commit", "-qm", "Add files"],
    );
    git(&checkout, &["repack", "-adq"]);
    checkout
}

fn plan() -> String {
    let mut plan = "team_name: bench\nworkspace: private\nteammates:\n".to_owned();
    for at in 0..TEAMMATES {
        plan += &format!("  - {{name: m{at}, exclusive_write: m{at}/}}\n");
    }

    plan += "tasks:\n";
    for at in 0..TASKS {
        let owner = at % TEAMMATES;
        plan += &format!("  - {{id: t{at}, subject: Build, owner: m{owner}}}\n");
    }
    plan
}
