//! The runs of the first release. In each, `routes` is done, `page` has failed, and `pay` has not started.

use super::LeftAs::{Done, Failed, Waiting};
use super::{Destination, PLAN, SavedRun, assert_holds};
use crate::saved::recording::FIRST;
use crate::saved::stand_in;
use crate::support::Scratch;

const REPORT: &str = "The routes are under /basket.";

const SHARED_CHECKOUT: SavedRun = SavedRun {
    release: FIRST,
    name: "shared-checkout",
    // This release did not save how a run ended.
    status: "stopped",
    tasks: &[("routes", Done), ("page", Failed), ("pay", Waiting)],
    spent: 1.75,
    users_files: &["todo.txt"],
    destination: Destination::Checkout,
    // `pay.txt` is made from `page.txt`, and that from the release's two files.
    work: &[&[
        ("api/routes.txt", Some("the routes\n")),
        ("ui/draft.txt", Some("half a page\n")),
        (
            "ui/index.txt",
            Some("the home page\na link to the basket\n"),
        ),
        ("ui/page.txt", Some("the routes\nhalf a page\n")),
        ("api/pay.txt", Some("the routes\nhalf a page\n")),
    ]],
};

const WORKTREES: SavedRun = SavedRun {
    name: "worktrees",
    users_files: &[],
    destination: Destination::Branch,
    ..SHARED_CHECKOUT
};

/// Restores a run, reads it, and takes it to the end. The open tasks must be handed the saved report.
fn read_and_finish(run: &SavedRun) -> Scratch {
    let scratch = run.restore();
    run.assert_status_is_as_left(&scratch);
    assert_holds(&scratch.run(&["report", PLAN]).success(), REPORT);

    run.finish(&scratch);
    for task in ["page", "pay"] {
        assert_holds(&stand_in::prompt(&scratch, task), REPORT);
    }
    scratch
}

#[test]
fn a_run_in_a_shared_checkout_resumes() {
    let scratch = read_and_finish(&SHARED_CHECKOUT);
    assert_eq!(scratch.read("ui/notes.local"), "notes that git ignores\n");
}

#[test]
fn a_run_with_worktrees_resumes_and_merges_the_kept_work() {
    read_and_finish(&WORKTREES);
}

/// The release spent $1.75, and each task now costs $0.25. So a limit of $1.90 lets exactly one more start.
#[test]
fn what_was_spent_counts_against_a_limit() {
    for run in [SHARED_CHECKOUT, WORKTREES] {
        run.assert_limit_starts(1.9, &["page"]);
    }
}
