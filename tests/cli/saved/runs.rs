//! Runs that the release left half finished: `routes` is done, `page` has failed, and `pay` has not started.
//!
//! These tests hold outcomes only. A runner may word its report, and keep its state and worktrees, as it likes.

use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use super::{recording, stand_in};
use crate::support::{Run, Scratch};

/// Puts a run back as the release left it.
fn restore(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.git(&["init", "-q", "-b", "main"]);
    let history = recording::read(&format!("{name}/history.fast-export"));
    Run::of(scratch.command("git").arg("fast-import"), history).success();

    for line in recording::read(&format!("{name}/checkouts.tsv")).lines() {
        match line.split_once('\t').unwrap() {
            (".", branch) => scratch.git(&["checkout", "-q", "--force", branch]),
            (folder, branch) => scratch.git(&["worktree", "add", "-q", folder, branch]),
        };
    }

    recording::restore_folder(&scratch, &format!("{name}/state"), ".git/teamplan");
    recording::restore_folder(&scratch, &format!("{name}/uncommitted"), "");

    // The state knows the user's own changes by their size and time, and git keeps no times.
    for line in recording::read(&format!("{name}/modified.tsv")).lines() {
        let (path, nanoseconds) = line.split_once('\t').unwrap();
        let time = UNIX_EPOCH + Duration::from_nanos(nanoseconds.parse().unwrap());
        let file = File::open(scratch.root.join(path)).unwrap();
        file.set_modified(time).unwrap();
    }
    scratch
}

/// Starts the saved script, which must do the two open tasks and hand them the saved report.
fn finish(scratch: &Scratch) {
    Run::of(&mut stand_in::script(scratch, "run.sh"), "").success();

    assert_eq!(stand_in::started(scratch), ["page", "pay"]);
    for task in ["page", "pay"] {
        let prompt = stand_in::prompt(scratch, task);
        assert!(prompt.contains("The routes are under /basket."), "{prompt}");
    }
}

/// Whether any file of the repository, its git directory or the home folder holds just this text.
fn is_kept(scratch: &Scratch, text: &str) -> bool {
    let mut files = recording::files_below(&scratch.root);
    files.extend(recording::files_below(&scratch.home));
    files
        .iter()
        .any(|file| fs::read(file).unwrap() == text.as_bytes())
}

/// Each file of the finished work. `pay.txt` is made from `page.txt`, and that from the release's two files.
const WORK: [(&str, &str); 4] = [
    ("api/routes.txt", "the routes\n"),
    ("ui/draft.txt", "half a page\n"),
    ("ui/index.txt", "the home page\na link to the basket\n"),
    ("api/pay.txt", "the routes\nhalf a page\n"),
];

#[test]
fn a_run_in_a_shared_checkout_resumes() {
    let scratch = restore("shared-checkout");
    finish(&scratch);

    for (path, text) in WORK {
        assert_eq!(scratch.read(path), text, "{path}");
    }
    assert_eq!(scratch.read("ui/notes.local"), "notes that git ignores\n");
    assert_eq!(scratch.read("todo.txt"), "a change of the user\n");
}

#[test]
fn a_run_with_worktrees_resumes_and_merges_the_kept_work() {
    let scratch = restore("worktrees");
    let main = scratch.git(&["rev-parse", "main"]);
    let merged = scratch.git(&["rev-parse", "teamplan/shop"]);
    finish(&scratch);

    for (path, text) in WORK {
        let committed = scratch.git(&["show", &format!("teamplan/shop:{path}")]);
        assert_eq!(committed, text, "{path}");
    }
    assert!(is_kept(&scratch, "notes that git ignores\n"));

    // What `setup` made in the kept worktree is still not the teammate's work.
    let files = scratch.git(&["ls-tree", "--name-only", "teamplan/shop"]);
    assert_eq!(files, ".gitignore\napi\nui\n");

    scratch.git(&[
        "merge-base",
        "--is-ancestor",
        merged.trim(),
        "teamplan/shop",
    ]);
    assert_eq!(scratch.git(&["rev-parse", "main"]), main);
}

/// The release spent $1.75 over a done task and a failed one, and each task now costs $0.25. So a limit of
/// $1.90 lets exactly one more start.
fn assert_cost_is_kept(name: &str) {
    let scratch = restore(name);
    let plan = scratch.read("shop.team.yaml") + "max_cost: 1.9\n";
    scratch.write("shop.team.yaml", plan);

    let client = stand_in::program();
    let run = scratch.run(&[
        "run",
        "shop.team.yaml",
        "--claude",
        client.to_str().unwrap(),
    ]);
    assert_eq!(run.code, 1, "{run:?}");
    assert_eq!(stand_in::started(&scratch), ["page"], "{run:?}");
}

#[test]
fn what_a_run_in_a_shared_checkout_spent_still_counts() {
    assert_cost_is_kept("shared-checkout");
}

#[test]
fn what_a_run_with_worktrees_spent_still_counts() {
    assert_cost_is_kept("worktrees");
}
